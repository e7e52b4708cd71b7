package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"google.golang.org/grpc/status"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

const (
	accessAdminKey = "the-admin-of-these-tests"
	accessAdminEnv = "SIGNALBOX_ADMIN_KEY=" + accessAdminKey
	// accessQuery starts at the fast local model, and may fall back to Claude.
	accessQuery = "List the deployments in staging."
)

// An accessSystem has one local and one cloud provider.
type accessSystem struct {
	*suite.System
	ollama, claude *fake.Provider
}

func accessStart(t *testing.T, topology suite.Topology, morePolicy string, env ...string) accessSystem {
	t.Helper()
	s := accessSystem{ollama: fake.New(t, fake.Ollama, fake.Options{}), claude: fake.New(t, fake.Anthropic, fake.Options{})}
	policy := fmt.Sprintf(`providers:
  ollama: {base_url: %q, models: {default: "qwen2.5:7b-instruct", fast: "llama3.2:3b", embedding: nomic-embed-text}}
  claude: {base_url: %q, model: claude-sonnet-5-5}
`, s.ollama.URL, s.claude.URL)
	s.System = suite.Start(t, topology, policy+morePolicy, append(env, "ANTHROPIC_API_KEY=open-sesame")...)
	return s
}

// An accessDoor is an HTTP route that has a text answered by a model.
type accessDoor struct {
	path string
	// body is a format, given the model, the text in JSON and whether to stream.
	body string
}

const accessTurns = `{"model": %q, "max_tokens": 200, "messages": [{"role": "user", "content": %s}], "stream": %t}`

var accessDoors = []accessDoor{
	{"/v1/generate", `{"model": %[1]q, "prompt": %[2]s}`},
	{"/v1/generate:stream", `{"model": %[1]q, "prompt": %[2]s}`},
	{"/v1/chat/completions", accessTurns},
	{"/v1/responses", `{"model": %q, "input": %s, "stream": %t}`},
	{"/v1/messages", accessTurns},
	{"/api/chat", accessTurns},
	{"/api/generate", `{"model": %q, "prompt": %s, "stream": %t}`},
}

var accessNative, accessOpenAI = accessDoors[0], accessDoors[2]

func (d accessDoor) request(model, text string, stream bool) string {
	return fmt.Sprintf(d.body, model, suite.Quote(text), stream)
}

func (d accessDoor) ask(c *suite.Client, model, text string, headers ...string) *suite.Reply {
	return c.Post(d.path, d.request(model, text, false), headers...)
}

// accessExpect asks through every door and over gRPC, and expects one outcome of all.
func accessExpect(t *testing.T, c *suite.Client, model string, httpStatus int, cause string) {
	t.Helper()
	for _, door := range accessDoors {
		if reply := door.ask(c, model, accessQuery); reply.Status != httpStatus || !strings.Contains(reply.Body, cause) {
			t.Errorf("%s: %d %.300s, want %d with %q", door.path, reply.Status, reply.Body, httpStatus, cause)
		}
	}
	_, err := routerv1.NewRouterServiceClient(c.Conn()).Generate(t.Context(), &routerv1.GenerateRequest{Model: model, Prompt: accessQuery})
	want := map[int]string{
		http.StatusOK: "OK", http.StatusUnauthorized: "Unauthenticated", http.StatusForbidden: "PermissionDenied",
		http.StatusTooManyRequests: "ResourceExhausted", http.StatusServiceUnavailable: "Unavailable",
	}[httpStatus]
	if st := status.Convert(err); st.Code().String() != want || !strings.Contains(st.Message(), cause) {
		t.Errorf("gRPC: %v, want %s with %q", err, want, cause)
	}
}
