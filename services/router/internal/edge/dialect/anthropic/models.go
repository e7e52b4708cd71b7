package anthropic

import (
	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
)

// WriteModels writes the reply to GET /v1/models, as one page. This API has no
// embeddings, so their models are left out.
func WriteModels(e *jx.Encoder, models []dialect.Model) {
	var first, last string
	e.ObjStart()
	e.FieldStart("data")
	e.ArrStart()
	for _, model := range models {
		if model.Embedding {
			continue
		}
		if last = model.Name; first == "" {
			first = model.Name
		}
		WriteModel(e, model)
	}
	e.ArrEnd()
	flag(e, "has_more", false)
	strOrNull(e, "first_id", first)
	strOrNull(e, "last_id", last)
	e.ObjEnd()
}

// WriteModel writes the reply to GET /v1/models/{id}.
func WriteModel(e *jx.Encoder, model dialect.Model) {
	e.ObjStart()
	str(e, "type", "model")
	str(e, "id", model.Name)
	str(e, "display_name", model.Name)
	str(e, "created_at", "1970-01-01T00:00:00Z") // the API's way to say that the date is unknown
	if model.Window > 0 {
		number(e, "max_input_tokens", model.Window)
	}
	e.FieldStart("capabilities")
	e.ObjStart()
	e.FieldStart("image_input")
	e.ObjStart()
	flag(e, "supported", model.Images)
	e.ObjEnd()
	e.ObjEnd()
	e.ObjEnd()
}
