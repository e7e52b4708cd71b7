package providertest

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

// FuzzStream feeds the codec any bytes, starting from the cases' bodies. It must not
// panic, its pieces must keep the rules of [llm.Piece], a proper end must have a
// finish reason, and none of that may depend on how the bytes are split.
func FuzzStream(f *testing.F, codec provider.Codec, seeds []Case) {
	for i, c := range seeds {
		f.Add([]byte(c.Response.Body), uint8(i), false)
		f.Add([]byte(c.Response.Body), uint8(0), true)
	}
	f.Fuzz(func(t *testing.T, body []byte, step uint8, relay bool) {
		req := &llm.Request{Stream: true, StreamUsage: step%2 == 0}
		if relay {
			req.Source.Wire = codec.Wire()
		}
		call := NewCall(codec, req, "model")
		whole := Play(codec, call, bytes.NewReader(body))
		if err := whole.broken(); err != nil {
			t.Fatal(err)
		}
		if whole.Err == nil && whole.Finish == llm.FinishNone {
			t.Fatal("the stream ended properly with no finish reason")
		}
		split := Play(codec, call, &trickle{body, int(step) + 1})
		if diff := cmp.Diff(whole.describe(), split.describe()); diff != "" {
			t.Fatalf("whole, and in reads of %d bytes:\n%s", int(step)+1, diff)
		}
		unstreamed := Decode(codec, call, string(body))
		if err := unstreamed.broken(); err != nil {
			t.Fatalf("as a whole reply: %v", err)
		}
	})
}

// madeUpID matches the random part of an id that a codec made, as [llm.NewToolID] does.
var madeUpID = regexp.MustCompile(`[_-][A-Z2-7]{26}`)

func (a *Answer) describe() string {
	text := fmt.Appendf(nil, "%s\n%+v\n%v\n", a.Raw, a.Outcome, a.Err)
	for _, p := range a.Pieces {
		text = fmt.Appendf(text, "%d %d %d %q %q %q %q\n", p.Kind, p.Choice, p.Index, p.ID, p.Name, p.Text, p.Signature)
	}
	return string(madeUpID.ReplaceAll(text, nil))
}

// A trickle gives at most step bytes to each read.
type trickle struct {
	rest []byte
	step int
}

func (r *trickle) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.rest[:min(r.step, len(r.rest))])
	r.rest = r.rest[n:]
	return n, nil
}
