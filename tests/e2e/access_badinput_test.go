package e2e_test

import (
	"io"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/tests/suite"
)

const badInputLimit = 32 << 20

// badInputFields names, for each route, the field that it cannot do without.
var badInputFields = map[string]string{
	"/v1/route": "text", "/v1/classify": "text", "/v1/generate": "messages", "/v1/generate:stream": "messages",
	"/v1/generate:countTokens": "messages", "/v1/embed": "inputs", "/v1/keys": "name",
	"/v1/chat/completions": "messages", "/v1/responses": "input", "/v1/embeddings": "input",
	"/v1/messages": "messages", "/v1/messages/count_tokens": "messages",
	"/api/chat": "messages", "/api/generate": "prompt", "/api/embed": "input",
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		sys := accessStart(t, topology, "", accessAdminEnv)
		t.Run("HTTP", func(t *testing.T) { badInputOverHTTP(t, sys.In(t)) })
		t.Run("too large", func(t *testing.T) { badInputTooLarge(t, sys.In(t)) })
		t.Run("headers", func(t *testing.T) { badInputInHeaders(t, sys.In(t)) })
		t.Run("gRPC", func(t *testing.T) { badInputOverGRPC(t, sys.In(t)) })
		if calls := len(sys.ollama.Calls()) + len(sys.claude.Calls()); calls != 0 {
			t.Errorf("bad input made %d calls to providers", calls)
		}
		accessExpect(t, sys.Client, "auto", http.StatusOK, "")
	})
}

func badInputWant(t *testing.T, what string, reply *suite.Reply, httpStatus int, cause string) {
	t.Helper()
	if reply.Status != httpStatus || !strings.Contains(reply.Body, cause) || !gjson.Valid(reply.Body) || len(reply.Body) > 2000 {
		t.Errorf("%.120q: %d %.300s, want a short %d in JSON with %q", what, reply.Status, reply.Body, httpStatus, cause)
	}
}

func badInputOverHTTP(t *testing.T, c *suite.Client) {
	for path, field := range badInputFields {
		open := `{"model": "auto", "max_tokens": 9, "` + field + `": `
		if field == "text" || field == "name" || field == "inputs" {
			open = `{"` + field + `": `
		}
		for body, cause := range map[string]string{
			"": "", "null": "", "[]": "", `"hi"`: "", "\x00\xff": "", open: "", open + `"hi"} x`: "", open + "\"\xff\"": "",
			open + `5}`: field, open + `{"a": 1}}`: field, open + `[true]}`: field,
			open + strings.Repeat("[", 1e6):                                              "",
			open + strings.Repeat(`[{"a":`, 1e5) + "1" + strings.Repeat("}]", 1e5) + "}": "",
		} {
			badInputWant(t, path+" "+body, c.Post(path, body), http.StatusBadRequest, cause)
		}
		// Ollama's clients send such a request to have a model loaded.
		if !strings.HasPrefix(path, "/api/") {
			badInputWant(t, path+" with an empty "+field, c.Post(path, open+"null}"), http.StatusBadRequest, field)
		}
	}
	for _, door := range accessDoors {
		for _, model := range []string{"no-such-model", strings.Repeat("m", 1e5)} {
			badInputWant(t, door.path+" for "+model, door.ask(c, model, accessQuery), http.StatusNotFound, "model")
		}
	}
	for query, cause := range map[string]string{"since=soon": "since", "group_by=colour": "group_by", "provder=x": "provider", "page_token=x": "page_token"} {
		badInputWant(t, query, c.Get("/v1/usage?"+query), http.StatusBadRequest, cause)
	}
}

func badInputTooLarge(t *testing.T, c *suite.Client) {
	body := `{"model": "` + strings.Repeat("a", badInputLimit)
	for path := range badInputFields {
		badInputWant(t, path, c.Post(path, body, "Expect: 100-continue"), http.StatusRequestEntityTooLarge, "32 MiB")
	}
	for _, door := range []accessDoor{accessNative, accessOpenAI} {
		ofUnknownLength := io.MultiReader(strings.NewReader(body))
		badInputWant(t, door.path, c.Post(door.path, ofUnknownLength), http.StatusRequestEntityTooLarge, "32 MiB")
	}
}

// A misspelt request to stay local must not be taken for none.
func badInputInHeaders(t *testing.T, c *suite.Client) {
	for _, door := range accessDoors {
		for _, header := range []string{"x-signalbox-local-only: ture", "x-signalbox-context: {", `x-signalbox-context: {"severty": "HIGH"}`} {
			name, _, _ := strings.Cut(header, ":")
			badInputWant(t, door.path+" "+header, door.ask(c, "auto", accessQuery, header), http.StatusBadRequest, name)
		}
	}
}

func badInputOverGRPC(t *testing.T, c *suite.Client) {
	router := routerv1.NewRouterServiceClient(c.Conn())
	for field, req := range map[string]*routerv1.GenerateRequest{
		"prompt":       {},
		"messages":     {Prompt: "hi", Messages: []*routerv1.Message{{Role: "user", Content: "hi"}}},
		"role":         {Messages: []*routerv1.Message{{Role: "robot", Content: "hi"}}},
		"tool_call_id": {Messages: []*routerv1.Message{{Role: "user", Content: "hi"}, {Role: "tool", Content: "hi"}}},
		"max_tokens":   {Prompt: "hi", MaxTokens: -1},
		"temperature":  {Prompt: "hi", Temperature: new(math.NaN())},
		"parameters":   {Prompt: "hi", Tools: []*routerv1.Tool{{Name: "f", Parameters: strings.Repeat(`{"a":`, 1e6)}}},
		"schema":       {Prompt: "hi", Json: &routerv1.JsonFormat{Schema: "{"}},
	} {
		_, wholeErr := router.Generate(t.Context(), req)
		stream, streamErr := router.GenerateStream(t.Context(), req)
		if streamErr == nil {
			_, streamErr = stream.Recv()
		}
		for _, err := range []error{wholeErr, streamErr} {
			if status.Code(err) != codes.InvalidArgument || !strings.Contains(err.Error(), field) {
				t.Errorf("a bad %s: %.300v", field, err)
			}
		}
	}
	_, err := router.Generate(t.Context(), &routerv1.GenerateRequest{Prompt: strings.Repeat("a", badInputLimit)})
	if status.Code(err) != codes.ResourceExhausted || !strings.Contains(err.Error(), "larger than max") {
		t.Errorf("past the limit: %v", err)
	}
}
