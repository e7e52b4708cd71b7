package openai

import (
	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
)

// WriteModels writes the reply to GET /v1/models.
func WriteModels(e *jx.Encoder, models []dialect.Model) {
	e.ObjStart()
	Field(e, "object", "list")
	e.FieldStart("data")
	e.ArrStart()
	for _, model := range models {
		WriteModel(e, model)
	}
	e.ArrEnd()
	e.ObjEnd()
}

// WriteModel writes one model. OpenAI has no field for the usable window, so it
// goes under each name that clients look for: Groq's, OpenRouter's and vLLM's.
func WriteModel(e *jx.Encoder, model dialect.Model) {
	e.ObjStart()
	Field(e, "id", model.Name)
	Field(e, "object", "model")
	Count(e, "created", 0)
	Field(e, "owned_by", model.Owner)
	if model.Window > 0 {
		Count(e, "context_window", model.Window)
		Count(e, "context_length", model.Window)
		Count(e, "max_model_len", model.Window)
	}
	e.ObjEnd()
}
