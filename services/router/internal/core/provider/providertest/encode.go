package providertest

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

// Encoded is a call as a codec wrote it.
type Encoded struct {
	// URL is the path with its query, and Dropped the names with spaces between.
	URL, Body, Dropped string
}

// Encode writes a call, which must give valid JSON, and the same bytes each time.
func Encode(tb testing.TB, codec provider.Codec, call *provider.Call) Encoded {
	tb.Helper()
	var e, again jx.Encoder
	envelope, err := codec.Encode(&e, call)
	if err != nil || !json.Valid(e.Bytes()) {
		tb.Fatalf("Encode wrote %s, with the error %v", e.Bytes(), err)
	}
	if _, err := codec.Encode(&again, call); err != nil || again.String() != e.String() {
		tb.Fatalf("the same call gave %s and then %s (%v)", e.Bytes(), again.Bytes(), err)
	}
	url := strings.TrimSuffix(envelope.Path+"?"+envelope.Query, "?")
	return Encoded{url, e.String(), strings.Join(envelope.Dropped, " ")}
}

// CheckUnsupported makes sure that a call is refused, in words that include cause.
func CheckUnsupported(tb testing.TB, codec provider.Codec, call *provider.Call, cause string) {
	tb.Helper()
	_, err := codec.Encode(new(jx.Encoder), call)
	if f, ok := errors.AsType[*llm.Failure](err); !ok || f.Class != llm.Unsupported || !strings.Contains(f.Message, cause) {
		tb.Errorf("got the error %v, want one that is unsupported and mentions %q", err, cause)
	}
}
