package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/account"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

const (
	normal = routerv1.Level_LEVEL_NORMAL
	retry  = routerv1.Level_LEVEL_RETRY
	backup = routerv1.Level_LEVEL_BACKUP
	canned = routerv1.Level_LEVEL_CANNED
	human  = routerv1.Level_LEVEL_HUMAN
)

// A rig is a pipeline whose providers are functions, so that it can run on a fake clock.
// Requests go to the provider "a", and then to the others in order.
type rig struct {
	*pipeline.Pipeline
	t       testing.TB
	a, b, c *stub
	peers   *peers
}

// newRig takes each provider's settings, which may name a kind and an address, and more of the policy.
func newRig(t testing.TB, policy string, settings ...string) *rig {
	t.Helper()
	r := &rig{t: t, a: &stub{}, b: &stub{}, c: &stub{}, peers: &peers{}}
	names := []string{"a", "b", "c"}[:len(settings)]
	policy += fmt.Sprintf("\ncomplexity_routing: {1: a, 3: a}\nfallbacks: {1: [%[1]s], 3: [%[1]s]}\nproviders:\n", strings.Join(names[1:], ", "))
	for i, name := range names {
		if !strings.Contains(settings[i], "kind:") {
			settings[i] = "kind: openai, " + settings[i]
		}
		if !strings.Contains(settings[i], "base_url:") {
			settings[i] = "base_url: 'https://" + name + ".invalid', " + settings[i]
		}
		policy += fmt.Sprintf("  %s: {model: %[1]s-model, %s}\n", name, settings[i])
	}
	cfg, err := config.Parse("policy", []byte(policy), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	log := slog.New(slog.DiscardHandler)
	book, err := account.Open(account.Options{Dir: t.TempDir(), Config: cfg, Peer: r.peers, Log: log})
	if err != nil {
		t.Fatal(err)
	}
	fleet := upstream.NewFleet(cfg, func(p *config.Provider) upstream.Transport {
		return map[string]*stub{"a": r.a, "b": r.b, "c": r.c}[p.Name]
	}, nil)
	r.Pipeline, err = pipeline.New(pipeline.Options{
		Config: cfg, Log: log, Intent: r.peers, Scorer: r.peers, Fleet: fleet, Book: book, Desk: r.peers, Notifier: r.peers,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(r.Close(), fleet.Close(), book.Close()) })
	return r
}

func onFakeClock(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

// An outcome is a result, with what was streamed and how long it took.
type outcome struct {
	pipeline.Result
	text string
	took time.Duration
	// onFrames is called with the text so far, after each batch of frames.
	onFrames func(string)
}

func (*outcome) Begin(*pipeline.Result) error { return nil }

func (o *outcome) Frames(frames []llm.Frame, _ bool) error {
	for _, f := range frames {
		for _, p := range f.Pieces {
			o.text += string(p.Text)
		}
	}
	if o.onFrames != nil {
		o.onFrames(o.text)
	}
	return nil
}

type option func(*pipeline.Call, *outcome)

func streamed(c *pipeline.Call, _ *outcome) { c.Request.Stream = true }

func critical(c *pipeline.Call, _ *outcome) { c.Context = &scorerv1.Context{Severity: new("critical")} }

func saying(text string) option {
	return func(c *pipeline.Call, _ *outcome) { c.Request.Messages[0].Parts[0].Text = jsondoc.Quote(text) }
}

func (r *rig) ask(ctx context.Context, options ...option) *outcome {
	began, o := time.Now(), &outcome{}
	call := pipeline.Call{ID: pipeline.NewID(), Caller: &access.Principal{Name: "tester"}, Request: &llm.Request{
		Messages: []llm.Message{{Parts: []llm.Part{{Text: jsondoc.Quote("hello there")}}}},
	}}
	for _, apply := range options {
		apply(&call, o)
	}
	run, err := r.Decide(ctx, call)
	if err != nil {
		o.Err = err
		return o
	}
	defer run.Close()
	o.Result = *run.Answer(ctx, o)
	if !call.Request.Stream {
		_ = o.Frames([]llm.Frame{{Pieces: o.Reply.Pieces}}, true)
	}
	o.took = time.Since(began)
	return o
}

func (r *rig) want(o *outcome, level routerv1.Level, calls ...int) {
	r.t.Helper()
	got := []int{r.a.count(), r.b.count(), r.c.count()}[:len(calls)]
	if o.Level != level || fmt.Sprint(got) != fmt.Sprint(calls) {
		r.t.Fatalf("%v after calls %v (%s; %v), want %v after %v", o.Level, got, o.Cause, o.Err, level, calls)
	}
}

// peers stands in for everything around the pipeline but the providers.
type peers struct {
	mu                   sync.Mutex
	intentErr, scorerErr error
	deskErr              error
	forced               routerv1.Level
	handoffs             []pipeline.Handoff
	notices              []string
	classified           *intentv1.ClassifyRequest
}

func (p *peers) Classify(_ context.Context, req *intentv1.ClassifyRequest) (*intentv1.ClassifyResponse, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.classified = req
	return &intentv1.ClassifyResponse{Intent: intentv1.Intent_UNKNOWN}, p.intentErr
}

func (p *peers) Score(context.Context, *scorerv1.ScoreRequest) (*scorerv1.ScoreResponse, error) {
	return &scorerv1.ScoreResponse{Score: 1}, p.scorerErr
}

func (*peers) Sync(context.Context, *tokensv1.SyncRequest) (*tokensv1.SyncResponse, error) {
	return &tokensv1.SyncResponse{}, nil
}

func (p *peers) Forced() routerv1.Level { return p.forced }

func (p *peers) HandOff(_ context.Context, h pipeline.Handoff) (string, error) {
	p.handoffs = append(p.handoffs, h)
	return "receipt-1", p.deskErr
}

func (p *peers) Notify(text string) { p.notices = append(p.notices, text) }

// A behaviour answers one call to a provider.
type behaviour func(*http.Request) (*http.Response, error)

// A stub is a provider. It answers "fine" unless it has been told otherwise.
type stub struct {
	mu     sync.Mutex
	bodies []string
	script []behaviour
	usual  behaviour
}

func (s *stub) next(script ...behaviour) { s.with(func() { s.script = script }) }
func (s *stub) always(b behaviour)       { s.with(func() { s.usual = b }) }
func (s *stub) count() (n int)           { s.with(func() { n = len(s.bodies) }); return n }
func (*stub) CloseIdleConnections()      {}

func (s *stub) with(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *stub) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	if req.Body != nil {
		body, _ = io.ReadAll(req.Body)
		req.Body.Close()
	}
	b := says(`{"choices":[{"message":{"content":"fine"},"finish_reason":"stop"}],"usage":{"prompt_tokens":3,"completion_tokens":1}}`)
	if strings.Contains(string(body), `"stream":true`) {
		b = streams(0, "fine")
	}
	s.with(func() {
		if s.usual != nil {
			b = s.usual
		}
		if req.Method == http.MethodPost {
			if s.bodies = append(s.bodies, string(body)); len(s.script) > 0 {
				b, s.script = s.script[0], s.script[1:]
			}
		}
	})
	return b(req)
}

func says(body string) behaviour { return fails(http.StatusOK, body) }

func fails(status int, body string, header ...string) behaviour {
	return func(*http.Request) (*http.Response, error) {
		resp := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
		if len(header) > 0 {
			resp.Header.Set(header[0], header[1])
		}
		return resp, nil
	}
}

func hangs(req *http.Request) (*http.Response, error) {
	<-req.Context().Done()
	return nil, req.Context().Err()
}

func takes(d time.Duration) behaviour {
	return func(req *http.Request) (*http.Response, error) {
		select {
		case <-time.After(d):
			return says(`{"choices":[{"message":{"content":"slow"},"finish_reason":"stop"}]}`)(req)
		case <-req.Context().Done():
			return nil, req.Context().Err()
		}
	}
}

// streams sends each text as a delta after a pause. One that starts with "~" is reasoning.
func streams(pause time.Duration, texts ...string) behaviour {
	return func(req *http.Request) (*http.Response, error) {
		r, w := io.Pipe()
		context.AfterFunc(req.Context(), func() { w.CloseWithError(req.Context().Err()) })
		go func() {
			for _, text := range texts {
				select {
				case <-time.After(pause):
				case <-req.Context().Done():
					return
				}
				field := "content"
				if thought, ok := strings.CutPrefix(text, "~"); ok {
					field, text = "reasoning", thought
				}
				fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{%q:%s}}]}\n\n", field, []byte(jsondoc.Quote(text)))
			}
			_, _ = io.WriteString(w, "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n")
			w.Close()
		}()
		return &http.Response{StatusCode: http.StatusOK, Body: r}, nil
	}
}
