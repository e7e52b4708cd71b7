package providertest

import (
	"errors"
	"fmt"
	"io"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// An Answer is all that a codec made of one reply.
type Answer struct {
	llm.Reply
	// Err is nil for a proper end. Raw and Pieces hold what came before it.
	Err error
}

// NewCall returns the call that sends req to a model with no special settings,
// relayed if the request is in the codec's own format.
func NewCall(codec provider.Codec, req *llm.Request, model string) *provider.Call {
	return &provider.Call{
		Request:   req,
		Model:     &config.Model{Provider: &config.Provider{}, ID: model},
		Name:      model,
		Relay:     req.Source.Wire == codec.Wire(),
		MaxTokens: req.MaxTokens,
	}
}

// Decode reads a whole reply.
func Decode(codec provider.Codec, call *provider.Call, body string) (a Answer) {
	a.Err = codec.Decode(call, []byte(body), new(jsondoc.Doc), &a.Reply)
	return a
}

// Play reads a stream to its end.
func Play(codec provider.Codec, call *provider.Call, body io.Reader) (a Answer) {
	stream := provider.NewStream(codec, call, body)
	defer stream.Release()
	for a.Err == nil {
		var frames []llm.Frame
		frames, a.Err = stream.Next()
		for _, frame := range frames {
			frame = frame.Clone()
			a.Raw, a.Pieces = append(a.Raw, frame.Raw...), append(a.Pieces, frame.Pieces...)
		}
	}
	if a.Outcome = stream.Outcome; errors.Is(a.Err, io.EOF) {
		a.Err = nil
	}
	return a
}

// Joined returns the text of the first choice's pieces of one kind.
func (a *Answer) Joined(kind llm.PieceKind) string {
	var text []byte
	for _, p := range a.Pieces {
		if p.Kind == kind && p.Choice == 0 {
			text = append(text, p.Text...)
		}
	}
	return string(text)
}

// Calls returns the first choice's tool calls, one piece each. It fails if the
// pieces break the rules of [llm.Piece].
func (a *Answer) Calls() ([]llm.Piece, error) {
	var calls []llm.Piece
	for _, p := range a.Pieces {
		switch {
		case p.Kind != llm.PieceToolCall || p.Choice != 0:
		case p.Index == len(calls) && p.ID != "" && p.Name != "":
			p.Text = append([]byte(nil), p.Text...)
			calls = append(calls, p)
		case p.Index >= 0 && p.Index < len(calls) && p.ID == "" && p.Name == "":
			calls[p.Index].Text = append(calls[p.Index].Text, p.Text...)
		default:
			return nil, fmt.Errorf("after %d calls came a piece with index %d, id %q and name %q", len(calls), p.Index, p.ID, p.Name)
		}
	}
	return calls, nil
}

// broken says how the answer breaks the rules that hold for any input.
func (a *Answer) broken() error {
	if _, classified := errors.AsType[*llm.Failure](a.Err); a.Err != nil && !classified {
		return fmt.Errorf("an error is not classified: %w", a.Err)
	}
	for _, p := range a.Pieces {
		if len(p.Text)+len(p.Signature)+len(p.Name) == 0 {
			return fmt.Errorf("a piece of kind %d is empty", p.Kind)
		}
	}
	_, err := a.Calls()
	return err
}
