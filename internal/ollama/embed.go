package ollama

import (
	"context"
	"fmt"

	"github.com/signalbox-router/signalbox/internal/config"
)

// Embeddings are a model's vectors, one for each input.
type Embeddings struct {
	Vectors     [][]float32 `json:"embeddings"`
	InputTokens int64       `json:"prompt_eval_count"`
	// Sent means that the inputs were put to the server. It is set beside an error
	// too, so that a failed call can be accounted for.
	Sent bool `json:"-"`
}

type embedRequest struct {
	Model   string       `json:"model"`
	Input   []string     `json:"input"`
	Options embedOptions `json:"options"`
}

type embedOptions struct {
	Window int `json:"num_ctx,omitempty"`
}

// Embed returns a vector for each input. It sends nothing unless a fresh inventory
// shows that the model does not forward. An input that is longer than the model's
// window is embedded by its beginning.
func (w *Watcher) Embed(ctx context.Context, model *config.Model, inputs []string) (Embeddings, error) {
	inv, name, err := w.localName(ctx, model)
	if err != nil {
		return Embeddings{}, err
	}
	reply := Embeddings{Sent: true}
	err = w.client.call(ctx, "/api/embed", embedRequest{name, inputs, embedOptions{inv.Window(model)}}, &reply)
	if err == nil && len(reply.Vectors) != len(inputs) {
		err = fmt.Errorf("model %q gave %d vectors for %d inputs", model.ID, len(reply.Vectors), len(inputs))
	}
	return reply, err
}
