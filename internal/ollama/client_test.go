package ollama

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/signalbox-router/signalbox/internal/config"
)

const (
	tags = `{"models":[{"name":"tiny:latest","digest":"a","size":7},{"name":"copy:latest","digest":"b","remote_model":"huge"},
		{"name":"huge:cloud","digest":"c"},{"name":"sly:latest","digest":"d"}]}`
	shownTiny = `{"capabilities":["completion","tools"],"model_info":{"general.architecture":"llama","llama.context_length":8192}}`
	answered  = `{"message":{"role":"assistant","content":"yes"},"done":true,"prompt_eval_count":21,"eval_count":2}`
)

// A server has one local model, and three that forward in different ways.
type server struct {
	*Watcher
	mu     sync.Mutex
	bodies map[string][]string
}

func serve(t *testing.T, version string, chat http.HandlerFunc) *server {
	s := &server{bodies: make(map[string][]string)}
	ts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.bodies[r.URL.Path] = append(s.bodies[r.URL.Path], strings.TrimSpace(string(body)))
		s.mu.Unlock()
		switch route := r.Method + " " + r.URL.Path; {
		case route == "GET /api/tags":
			fmt.Fprint(w, tags)
		case route == "GET /api/version" && version != "":
			fmt.Fprintf(w, `{"version":%q}`, version)
		case route == "POST /api/show" && strings.Contains(string(body), "sly"):
			fmt.Fprint(w, `{"remote_model":"huge"}`)
		case route == "POST /api/show":
			fmt.Fprint(w, shownTiny)
		case route == "POST /api/chat":
			chat(w, r)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(ts.Close)
	base, err := url.Parse(ts.URL)
	if err != nil {
		t.Fatal(err)
	}
	s.Watcher = Watch(New(&config.Provider{URL: base}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) got(path string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bodies[path]
}

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

var tiny = &config.Model{ID: "tiny", Settings: config.Settings{ContextWindow: 4096}}

func TestInventoryShowsEachLocalModelOnce(t *testing.T) {
	s := serve(t, "0.24.0", nil)
	for range 2 {
		inv, err := s.client.Inventory(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		want := Model{Name: "tiny:latest", Tools: true, CapabilitiesKnown: true, ContextLength: 8192, Size: 7}
		if got, _ := inv.Model("tiny"); got != want || inv.Version != "0.24.0" {
			t.Errorf("version %q has %+v, want %+v", inv.Version, got, want)
		}
	}
	if shown := s.got("/api/show"); len(shown) != 2 {
		t.Errorf("shown: %v, want only tiny and sly", shown)
	}
}

func TestAskPinsTheModelAndForbidsTruncation(t *testing.T) {
	s := serve(t, "0.24.0", reply(http.StatusOK, answered))
	got, err := s.Ask(t.Context(), tiny, "sys", "hi", AskOptions{MaxTokens: 8, Format: []byte(`"json"`), KeepAlive: time.Minute})
	if want := (Answer{Text: "yes", InputTokens: 21, OutputTokens: 2, Sent: true}); got != want || err != nil {
		t.Fatalf("Ask() = %+v, %v; want %+v", got, err, want)
	}
	want := `{"model":"tiny:latest:local","messages":[{"role":"system","content":"sys"},{"role":"user","content":"hi"}],"stream":false,` +
		`"think":false,"truncate":false,"shift":false,"format":"json","keep_alive":60,"options":{"num_ctx":4096,"num_predict":8,"temperature":0}}`
	if sent := s.got("/api/chat")[0]; sent != want {
		t.Errorf("sent %s\nwant %s", sent, want)
	}
}

func TestLoadSendsNoTextAndTheSameWindow(t *testing.T) {
	s := serve(t, "0.24.0", reply(http.StatusOK, `{"done":true,"done_reason":"load"}`))
	if err := s.Load(t.Context(), tiny, time.Minute); err != nil {
		t.Fatal(err)
	}
	if sent := s.got("/api/chat")[0]; strings.Contains(sent, "messages") || !strings.Contains(sent, `"num_ctx":4096`) {
		t.Errorf("sent %s", sent)
	}
}

func TestAskSendsNothingThatCouldLeaveOrBeCut(t *testing.T) {
	s := serve(t, "", nil)
	for id, want := range map[string]error{
		"copy": ErrForwards, "sly": ErrForwards, "huge:cloud": ErrForwards, "absent": ErrNotInstalled, "tiny": ErrTooLong,
	} {
		if got, err := s.Ask(t.Context(), &config.Model{ID: id}, "", strings.Repeat("x", 9000), AskOptions{}); got.Sent || !errors.Is(err, want) {
			t.Errorf("Ask(%s) = %+v, %v; want %v", id, got, err, want)
		}
	}
	if sent := s.got("/api/chat"); len(sent) > 0 {
		t.Errorf("%d questions were sent", len(sent))
	}
}

func TestAFailedAnswerIsAnErrorThatQuotesNothing(t *testing.T) {
	for name, chat := range map[string]http.HandlerFunc{
		"error":      reply(http.StatusInternalServerError, `{"error":"bad prompt: marker"}`),
		"redirect":   reply(http.StatusTemporaryRedirect, ""),
		"unfinished": reply(http.StatusOK, `{"message":{"content":"marker"}}`),
		"cut short":  reply(http.StatusOK, `{"message":{"content":"marker`),
	} {
		s := serve(t, "0.24.0", chat)
		got, err := s.Ask(t.Context(), tiny, "", "marker", AskOptions{})
		if err == nil || strings.Contains(err.Error(), "marker") || got != (Answer{Sent: true}) || len(s.got("/elsewhere")) > 0 {
			t.Errorf("%s: Ask() = %+v, %v", name, got, err)
		}
	}
}

func TestAStaleInventoryIsKeptButNotTrusted(t *testing.T) {
	s := serve(t, "0.24.0", nil)
	for range 3 {
		if _, err := s.Fresh(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if n := len(s.got("/api/tags")); n != 1 {
		t.Errorf("%d fetches while fresh, want 1", n)
	}
	s.latest.Store(&snapshot{s.Current(), time.Now().Add(-maxAge)})
	s.Close()
	s.Run(t.Context())
	if got, err := s.Ask(t.Context(), tiny, "", "hi", AskOptions{}); got.Sent || !errors.Is(err, context.Canceled) || s.Current() == nil {
		t.Errorf("with no way to refresh, Ask() = %+v, %v and Current() = %v", got, err, s.Current())
	}
}
