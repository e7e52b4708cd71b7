package suite

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// A Reply is an HTTP response, read to its end.
type Reply struct {
	Status int
	Header http.Header
	Body   string

	t       testing.TB
	request string
}

// Want ends the test unless the reply has this status.
func (r *Reply) Want(status int) *Reply {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s: status %d, want %d: %.2000s", r.request, r.Status, status, r.Body)
	}
	return r
}

// Get returns a part of a JSON body by its GJSON path, such as "choices.0.message.content".
func (r *Reply) Get(path string) gjson.Result { return gjson.Get(r.Body, path) }

// Into reads the body as a message of the native API.
func (r *Reply) Into(m proto.Message) {
	r.t.Helper()
	if err := protojson.Unmarshal([]byte(r.Body), m); err != nil {
		r.t.Fatalf("%s: %v: %.2000s", r.request, err, r.Body)
	}
}

// Events returns the JSON objects of a stream, be it server-sent events or JSON lines.
func (r *Reply) Events() []gjson.Result {
	var events []gjson.Result
	for line := range strings.Lines(r.Body) {
		if data := strings.TrimSpace(strings.TrimPrefix(line, "data:")); strings.HasPrefix(data, "{") {
			events = append(events, gjson.Parse(data))
		}
	}
	return events
}

// Join returns the text at a path in each of the [Reply.Events], put together.
func (r *Reply) Join(path string) string {
	var text strings.Builder
	for _, event := range r.Events() {
		text.WriteString(event.Get(path).String())
	}
	return text.String()
}
