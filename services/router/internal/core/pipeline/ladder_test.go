package pipeline_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

var broken = fails(http.StatusInternalServerError, `{"error":{"message":"boom"}}`)

func refusesConnections(*http.Request) (*http.Response, error) {
	return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
}

func TestRetriesAndTimeouts(t *testing.T) {
	onFakeClock(t, "a silent provider times out, and the fallback answers within the deadline", func(t *testing.T) {
		r := newRig(t, "degradation: {deadline: 60}", "", "")
		r.a.always(hangs)
		o := r.ask(t.Context())
		if r.want(o, backup, 1, 1); o.took != 30*time.Second || o.Cause != "a: timeout" {
			t.Errorf("it took %v, because of %q", o.took, o.Cause)
		}
	})
	onFakeClock(t, "the caller's own deadline leaves the fallback time too", func(t *testing.T) {
		r := newRig(t, "", "", "")
		r.a.always(hangs)
		ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
		defer cancel()
		r.want(r.ask(ctx), backup, 1, 1)
	})
	onFakeClock(t, "the first target is retried once, and each other is tried once", func(t *testing.T) {
		r := newRig(t, "", "", "", "")
		r.a.always(broken)
		r.b.always(broken)
		r.c.always(broken)
		o := r.ask(t.Context())
		if r.want(o, canned, 2, 1, 1); o.Err.Code != llm.CodeUnavailable || o.Err.RetryAfter <= 0 || strings.Contains(o.Notice, "boom") {
			t.Errorf("the error is %+v", o.Err)
		}
	})
	onFakeClock(t, "one allowance covers the request", func(t *testing.T) {
		r := newRig(t, "degradation: {max_attempts: 3}", "", "", "")
		r.a.always(broken)
		r.b.always(broken)
		r.want(r.ask(t.Context()), canned, 2, 1, 0)
	})
	onFakeClock(t, "malformed output is retried cooler", func(t *testing.T) {
		r := newRig(t, "", "")
		r.a.next(says(`{"choices":[{"message":{"content":""},"finish_reason":"stop"}]}`))
		if r.want(r.ask(t.Context()), retry, 2); strings.Contains(r.a.bodies[0], "temperature") || !strings.Contains(r.a.bodies[1], `"temperature":0.2`) {
			t.Errorf("the bodies are %q", r.a.bodies)
		}
	})
	onFakeClock(t, "a stream may outlast the deadline, but not a silence", func(t *testing.T) {
		r := newRig(t, "degradation: {deadline: 60}", "timeouts: {silence: 40}", "")
		r.a.next(streams(25*time.Second, "one. ", "two. ", "three. ", "four."), streams(29*time.Second, "one. "))
		if o := r.ask(t.Context(), streamed); o.Err != nil || o.text != "one. two. three. four." {
			t.Errorf("got %q, %v", o.text, o.Err)
		}
		r = newRig(t, "", "timeouts: {silence: 10}", "")
		r.a.next(streams(20*time.Second, "one. ", "two. "))
		if o := r.ask(t.Context(), streamed); o.Err == nil || o.text != "one. " || r.b.count() > 0 {
			t.Errorf("got %q, %v", o.text, o.Err)
		}
	})
	onFakeClock(t, "a prompt that is too long for one target goes to the next", func(t *testing.T) {
		r := newRig(t, "", "context_window: 100", "context_window: 200")
		tooLong := fails(http.StatusBadRequest, `{"error":{"code":"context_length_exceeded"}}`)
		r.a.always(tooLong)
		r.want(r.ask(t.Context()), backup, 1, 1)
		r.b.always(tooLong)
		if o := r.ask(t.Context()); o.Err.Code != llm.CodeContextLength || !strings.Contains(o.Err.Message, "200 tokens") {
			t.Errorf("the error is %+v", o.Err)
		}
	})
}

// The list is asked for over a real connection, which rules out the fake clock.
func TestAMissingModelListDoesNotOpenTheBreaker(t *testing.T) {
	bare := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(bare.Close)
	r := newRig(t, "", "local: true", "kind: ollama, base_url: '"+bare.URL+"'")
	r.a.always(fails(http.StatusUnauthorized, "{}"))
	r.b.always(says(`{"message":{"role":"assistant","content":"fine"},"done":true}`))
	for range 4 {
		o := r.ask(t.Context(), func(c *pipeline.Call, _ *outcome) { c.LocalOnly = true })
		if !strings.HasSuffix(o.Cause, "b: no_model_list") {
			t.Errorf("the cause is %q", o.Cause)
		}
	}
	r.want(r.ask(t.Context()), backup, 3, 1)
}

func TestBreakers(t *testing.T) {
	trip := func(t *testing.T, how behaviour) *rig {
		r := newRig(t, "", "", "")
		r.a.always(how)
		r.ask(t.Context())
		r.want(r.ask(t.Context()), backup, 3, 2)
		return r
	}
	onFakeClock(t, "three failures keep traffic away for a minute", func(t *testing.T) {
		r := trip(t, broken)
		r.a.always(nil)
		time.Sleep(59 * time.Second)
		o := r.ask(t.Context())
		if r.want(o, backup, 3, 3); o.took != 0 || o.Cause != "a: breaker_open" {
			t.Errorf("it took %v, because of %q", o.took, o.Cause)
		}
		time.Sleep(time.Second)
		r.want(r.ask(t.Context()), normal, 4, 3)
	})
	onFakeClock(t, "a server that comes back is found by a probe that costs nothing", func(t *testing.T) {
		r := trip(t, refusesConnections)
		r.a.always(nil)
		time.Sleep(11 * time.Second)
		r.want(r.ask(t.Context()), normal, 4, 2)
	})
	onFakeClock(t, "an open breaker still gives the remedy", func(t *testing.T) {
		r := trip(t, refusesConnections)
		r.b.always(broken)
		if o := r.ask(t.Context()); !strings.Contains(o.Notice, "check that a is running at a.invalid") {
			t.Errorf("the notice is %q", o.Notice)
		}
	})
	onFakeClock(t, "callers in a hurry do not open it", func(t *testing.T) {
		r := newRig(t, "", "", "")
		r.a.always(takes(time.Second))
		for range 10 {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			r.ask(ctx)
			cancel()
		}
		r.want(r.ask(t.Context()), normal, 11)
	})
	onFakeClock(t, "bad requests and refusals do not open it", func(t *testing.T) {
		r := newRig(t, "", "", "")
		for _, how := range []behaviour{
			fails(http.StatusBadRequest, `{"error":{"message":"bad tool"}}`),
			says(`{"choices":[{"message":{"content":null},"finish_reason":"content_filter"}]}`),
		} {
			r.a.next(how, how, how, how)
			for range 4 {
				r.ask(t.Context())
			}
		}
		r.want(r.ask(t.Context()), normal, 9, 0)
	})
	onFakeClock(t, "a trial that is canceled or hangs does not hold it open", func(t *testing.T) {
		r := trip(t, broken)
		r.a.always(nil)
		r.a.next(hangs, hangs)
		time.Sleep(time.Minute)
		ctx, cancel := context.WithCancel(t.Context())
		go r.ask(ctx)
		synctest.Wait()
		r.want(r.ask(t.Context()), backup, 4, 3)
		cancel()
		synctest.Wait()
		go r.ask(t.Context())
		time.Sleep(time.Minute)
		r.want(r.ask(t.Context()), normal, 6, 3)
	})
}

func TestPeersThatGiveNoAnswer(t *testing.T) {
	onFakeClock(t, "without intent a request is local-only", func(t *testing.T) {
		r := newRig(t, "", "", "local: true")
		r.peers.intentErr = errors.New("down")
		r.want(r.ask(t.Context()), normal, 0, 1)
	})
	onFakeClock(t, "without a scorer it is still answered", func(t *testing.T) {
		r := newRig(t, "", "")
		r.peers.scorerErr = errors.New("down")
		r.want(r.ask(t.Context()), normal, 1)
	})
	onFakeClock(t, "they get both ends of a long turn, and no more", func(t *testing.T) {
		r := newRig(t, "", "")
		r.ask(t.Context(), saying("first "+strings.Repeat("很長的文字", 100_000)+" last"))
		if text := r.peers.classified.GetText(); len(text) > 9000 || !strings.HasPrefix(text, "first") || !strings.HasSuffix(text, "last") {
			t.Errorf("the excerpt has %d bytes", len(text))
		}
	})
}

// With the first provider hanging and its breaker open, a request should cost what one costs that goes straight to the backup.
func BenchmarkOpenBreaker(b *testing.B) {
	for name, settings := range map[string][]string{
		"straight to the backup": {""},
		"past an open breaker":   {"timeouts: {reply: 1ms}, circuit_breaker: {recovery_timeout: 1h}", ""},
	} {
		b.Run(name, func(b *testing.B) {
			r := newRig(b, "", settings...)
			if len(settings) > 1 {
				r.a.always(hangs)
			}
			for range 3 {
				r.ask(b.Context())
			}
			for b.Loop() {
				if o := r.ask(b.Context()); o.text != "fine" {
					b.Fatal(o.Err)
				}
			}
		})
	}
}
