package ollama

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

const (
	// apiVersion is what clients compare to find features. It is the first Ollama that
	// could refuse to cut a prompt, and is older than the ":local" suffix, which is not served.
	apiVersion = "0.12.6"
	// family is also the prefix under which clients look for the window.
	family = "signalbox"
	// modified is a date for models that have none. Clients fail without one.
	modified = "1970-01-01T00:00:00Z"
)

// WriteVersion writes the reply to GET /api/version.
func WriteVersion(e *jx.Encoder) {
	e.ObjStart()
	openai.Field(e, "version", apiVersion)
	e.ObjEnd()
}

// WriteTags writes the reply to GET /api/tags.
func WriteTags(e *jx.Encoder, models []dialect.Model) {
	e.ObjStart()
	e.FieldStart("models")
	e.ArrStart()
	for _, model := range models {
		digest := sha256.Sum256([]byte(model.Name)) // "ollama list" shows its start as the id
		e.ObjStart()
		openai.Field(e, "name", model.Name)
		openai.Field(e, "model", model.Name)
		openai.Count(e, "size", 0)
		openai.Field(e, "digest", hex.EncodeToString(digest[:]))
		describe(e, model)
		e.ObjEnd()
	}
	e.ArrEnd()
	e.ObjEnd()
}

// ShowName reads the model that POST /api/show asks about. Older clients call it name.
func ShowName(body jsondoc.Value) string {
	if name := body.Get("name").Str(); name != "" && body.Get("model").Text().Empty() {
		return untagged(name)
	}
	return readModel(body)
}

// WriteShow writes the reply to POST /api/show.
func WriteShow(e *jx.Encoder, model dialect.Model) {
	e.ObjStart()
	for _, field := range [...]string{"modelfile", "parameters", "template"} {
		openai.Field(e, field, "")
	}
	e.FieldStart("model_info")
	e.ObjStart()
	openai.Field(e, "general.architecture", family)
	openai.Field(e, "general.basename", model.Name)
	if model.Window > 0 {
		openai.Count(e, family+".context_length", model.Window)
	}
	e.ObjEnd()
	describe(e, model)
	e.ObjEnd()
}

func describe(e *jx.Encoder, model dialect.Model) {
	openai.Field(e, "modified_at", modified)
	e.FieldStart("details")
	e.RawStr(`{"parent_model":"","format":"","family":"` + family + `","families":["` + family + `"],"parameter_size":"","quantization_level":""}`)
	e.FieldStart("capabilities")
	e.ArrStart()
	if model.Embedding {
		e.Str("embedding")
	} else {
		e.Str("completion")
		if model.Tools {
			e.Str("tools")
		}
		if model.Images {
			e.Str("vision")
		}
	}
	e.ArrEnd()
}
