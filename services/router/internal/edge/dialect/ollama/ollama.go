// Package ollama reads and writes Ollama's native API: chat, generate, embed and the
// routes that describe models.
//
// Ollama borrowed OpenAI's shape for tools, so those are read by that package.
package ollama

import (
	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
)

// Errors is the [dialect.ErrorWriter] of all of Ollama's routes.
type Errors struct{}

// WriteError implements [dialect.ErrorWriter]. The format has only a message.
func (Errors) WriteError(e *jx.Encoder, err *llm.Error, _ string) {
	message := err.Message
	if message == "" { // clients take an empty one for no error
		message = openai.ErrorCode(err.Code)
	}
	e.ObjStart()
	openai.Field(e, "error", message)
	e.ObjEnd()
}
