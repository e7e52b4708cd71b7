package ollama

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/signalbox-router/signalbox/internal/config"
)

// ErrTooLong means that a question might not fit, on a server that would then cut it.
var ErrTooLong = errors.New("the question may not fit the model's window; upgrade Ollama to v0.12.6 or later")

const (
	// smallestWindow is the least that any version gives a model with no num_ctx.
	smallestWindow = 2048
	// templateTokens allows for what a chat template adds to two messages.
	templateTokens = 128
)

// AskOptions shape an answer. Each zero value leaves the server's default.
type AskOptions struct {
	MaxTokens int
	// Format is a JSON Schema that the answer must follow.
	Format json.RawMessage
	// KeepAlive is how long the model stays loaded afterwards.
	KeepAlive time.Duration
}

// An Answer is a model's whole reply.
type Answer struct {
	Text                      string
	InputTokens, OutputTokens int64
	// Sent means that the question was put to the server. It is set beside an
	// error too, so that a failed call can be accounted for.
	Sent bool
}

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type chatRequest struct {
	Model     string          `json:"model"`
	Messages  []chatMessage   `json:"messages,omitempty"`
	Stream    bool            `json:"stream"`
	Think     bool            `json:"think"`
	Truncate  bool            `json:"truncate"`
	Shift     bool            `json:"shift"` // off as in every other call, since a change reloads the model
	Format    json.RawMessage `json:"format,omitempty"`
	KeepAlive float64         `json:"keep_alive,omitempty"`
	Options   chatOptions     `json:"options"`
}

type chatOptions struct {
	Window      int     `json:"num_ctx,omitempty"`
	MaxTokens   int     `json:"num_predict,omitempty"`
	Temperature float64 `json:"temperature"`
}

type chatReply struct {
	Message      chatMessage `json:"message"`
	Done         bool        `json:"done"`
	InputTokens  int64       `json:"prompt_eval_count"`
	OutputTokens int64       `json:"eval_count"`
}

// Ask puts one short question to a model, at temperature zero and with no thinking.
// It sends nothing unless a fresh inventory shows that the model does not forward,
// and the model sees the whole question or none of it.
func (w *Watcher) Ask(ctx context.Context, model *config.Model, system, user string, opts AskOptions) (Answer, error) {
	inv, name, err := w.localName(ctx, model)
	if err != nil {
		return Answer{}, err
	}
	window := inv.Window(model)
	// At worst, each byte is a token.
	if !inv.CanRefuseTruncation() && len(system)+len(user)+templateTokens+opts.MaxTokens > cmp.Or(window, smallestWindow) {
		return Answer{}, ErrTooLong
	}
	var reply chatReply
	err = w.client.call(ctx, "/api/chat", chatRequest{
		Model:     name,
		Messages:  []chatMessage{{"system", system}, {"user", user}},
		Format:    opts.Format,
		KeepAlive: opts.KeepAlive.Seconds(),
		Options:   chatOptions{Window: window, MaxTokens: opts.MaxTokens},
	}, &reply)
	if err == nil && !reply.Done {
		err = fmt.Errorf("model %q did not finish its answer", model.ID)
	}
	if err != nil {
		return Answer{Sent: true}, err
	}
	return Answer{Text: reply.Message.Content, InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens, Sent: true}, nil
}

// Load has the server load a model, and keep it for that long. It sends no text and
// uses no tokens. A server gives up loading when the caller hangs up, so a model that
// is only ever asked with a short deadline needs this.
func (w *Watcher) Load(ctx context.Context, model *config.Model, keepAlive time.Duration) error {
	inv, name, err := w.localName(ctx, model)
	if err != nil {
		return err
	}
	request := chatRequest{Model: name, KeepAlive: keepAlive.Seconds(), Options: chatOptions{Window: inv.Window(model)}}
	return w.client.call(ctx, "/api/chat", request, new(chatReply))
}

func (w *Watcher) localName(ctx context.Context, model *config.Model) (*Inventory, string, error) {
	inv, err := w.Fresh(ctx)
	if err != nil {
		return nil, "", err
	}
	name, err := inv.LocalName(model.ID)
	return inv, name, err
}
