package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/suite"
)

// sparseServer serves fixed bodies at a few paths, as a proxy or a stand-in for a provider might.
func sparseServer(t *testing.T, bodies map[string]string) (url string) {
	mux := http.NewServeMux()
	for path, body := range bodies {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func TestSparseProviders(t *testing.T) {
	t.Parallel()
	const chat = `{"message":{"role":"assistant","content":"hello"},"done":true}`
	policy := fmt.Sprintf(`providers:
  ollama: {base_url: %q, models: {default: "listed:latest"}}
  bare: {kind: ollama, base_url: %q, model: hidden}
  page: {kind: ollama, base_url: %q, model: walled}
  gateway: {kind: openai, base_url: %q, model: endless}`,
		sparseServer(t, map[string]string{"/api/chat": chat, "/api/tags": `{"models":[{"name":"listed:latest"}]}`}),
		sparseServer(t, map[string]string{"/api/chat": chat}),
		sparseServer(t, map[string]string{"/api/chat": chat, "/api/tags": "<html>Sign in</html>"}),
		sparseServer(t, map[string]string{"/v1/chat/completions": `data: {"choices":[{"delta":{"content":"hello"}}]}` + "\n\n"})+"/v1")
	sys := suite.Start(t, suite.OneProcess, policy)

	for _, tt := range []struct{ path, fields, want string }{
		{"/v1/generate", `"model": "listed", "local_only": true`, `"text":"hello"`},
		{"/v1/generate", `"model": "bare"`, `"text":"hello"`},
		{"/v1/generate", `"model": "bare", "local_only": true`, "answer GET /api/tags (HTTP 404)"},
		{"/v1/generate", `"model": "page", "local_only": true`, "page does not list its models, so walled might forward to a cloud"},
		{"/v1/generate:stream", `"model": "gateway"`, "no finish reason"},
	} {
		if reply := sys.Post(tt.path, `{"prompt": "list the pods", `+tt.fields+`}`); !strings.Contains(reply.Body, tt.want) {
			t.Errorf("with %s, the reply lacks %q: %s", tt.fields, tt.want, reply.Body)
		}
	}
	if got := sys.Get("/v1/degradation").Get(`models.#(model=="hidden").absence`).String(); got != "no_model_list" {
		t.Errorf("the absence is %q", got)
	}
	suite.Eventually(t, "the log to give both causes", func() bool {
		return strings.Contains(sys.Logs(), "but its models cannot be listed") && strings.Contains(sys.Logs(), "no finish reason")
	})
	checked := sys.CLI("check", "--live", "--json", suite.WriteFile(t, "models.yaml", policy)).Want(1)
	for model, want := range map[string]string{"listed:latest": "ok", "hidden": "failed"} {
		if got := checked.Get(`live.#(model=="` + model + `").result`).String(); got != want {
			t.Errorf("check --live found %s %q, want %q: %s", model, got, want, checked.Stdout)
		}
	}
}

func TestSparseRequests(t *testing.T) {
	t.Parallel()
	sys := suite.Start(t, suite.OneProcess, "")
	sys.CLI("handoffs", "force", "4").Want(0)
	receipt := sys.Post("/v1/generate/", `{"prompt": "list the pods"}`).Want(http.StatusOK).Get("handoff_receipt").String()
	sys.Post("/v1/handoffs/"+receipt+":claim", "").Want(http.StatusOK)
	if got := sys.Get("/v1/handoffs?state=claimed").Get("handoffs.0.receipt").String(); got != receipt {
		t.Errorf("the claimed handoff is %q, want %q", got, receipt)
	}
	if list := sys.Get("/v1/models/").Want(http.StatusOK); list.Get("data.0.id").String() != "auto" {
		t.Errorf("the models are %s", list.Body)
	}
	sys.Get("/ui/").Want(http.StatusOK)
}
