package fake_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/signalbox-router/signalbox/tests/fake"
)

func TestErrorFaultsHaveEachKindsStatusAndCause(t *testing.T) {
	type want struct {
		status int
		cause  string
	}
	// The columns are in the order of fake.Kinds.
	for fault, wants := range map[fake.Fault][4]want{
		fake.BadRequest:  {{400, "invalid"}, {400, "INVALID_ARGUMENT"}, {400, "invalid_request_error"}, {400, "invalid_request_error"}},
		fake.BadKey:      {{401, "unauthorized"}, {400, "API_KEY_INVALID"}, {401, "authentication_error"}, {401, key}},
		fake.NoCredit:    {{402, "subscription"}, {402, "RESOURCE_EXHAUSTED"}, {402, "billing_error"}, {429, "credit_balance_exhausted"}},
		fake.RateLimited: {{429, "too many"}, {429, `"retryDelay": "48s"`}, {429, "rate_limit_error"}, {429, "rate_limit_exceeded"}},
		fake.QuotaSpent:  {{429, "usage limit"}, {429, "PerDay"}, {429, "enforced_spend_limit_reached"}, {429, "insufficient_quota"}},
		fake.ServerError: {{500, "runner"}, {500, "INTERNAL"}, {500, "api_error"}, {500, "server_error"}},
		fake.Overloaded:  {{503, "server busy"}, {503, "UNAVAILABLE"}, {529, "overloaded_error"}, {503, "server_is_overloaded"}},
		fake.ErrorIn200:  {{200, `{"error":"`}, {200, "UNAVAILABLE"}, {200, "overloaded_error"}, {200, "server_is_overloaded"}},
	} {
		for i, kind := range fake.Kinds {
			p := start(t, kind, fake.Options{})
			p.Always(fake.Reply{Fault: fault, RetryAfter: 48 * time.Second})
			status, body := post(t, p, chatPath[kind], nil, valid[kind])
			if call := p.Calls()[0]; status != wants[i].status || !strings.Contains(body, wants[i].cause) || call.Rejected != "" || call.Usage != nil {
				t.Errorf("%s, %s: got %d %s, want %v", kind, fault, status, body, wants[i])
			}
		}
	}
}

func TestNoFaultButEmptyAndRefusalEndsNormally(t *testing.T) {
	everyWay(t, func(t *testing.T, p *fake.Provider, a ask) {
		for _, fault := range fake.Faults {
			if fault == fake.Hang {
				continue
			}
			p.Script(fake.Reply{Fault: fault})
			got, err := a.send(t.Context(), p)
			wantText, wantFinish := "", ""
			switch {
			case fault == fake.Empty:
				wantFinish = stopWord[p.Kind]
			case fault == fake.Refusal && p.Kind == fake.Ollama:
				wantText, wantFinish = "I'm sorry, but I can't help with that.", "stop"
			case fault == fake.Refusal:
				wantFinish = refuseWord[p.Kind]
			case fault == fake.CutAfterToken && a.stream:
				wantText = "All "
			case fault == fake.Reset && !errors.Is(err, syscall.ECONNRESET):
				t.Errorf("reset gave %v", err)
			}
			if got.Text != wantText || got.Finish != wantFinish {
				t.Errorf("%s: got %+v, %v", fault, got, err)
			}
		}
	})
}

func TestStreamFaultsStrikeAfterTheGivenChunks(t *testing.T) {
	for _, kind := range fake.Kinds {
		p := start(t, kind, fake.Options{})
		for _, fault := range []fake.Fault{fake.Reset, fake.Garbage, fake.ErrorIn200, fake.CutAfterToken} {
			p.Script(fake.Reply{Text: []string{"a", "b", "c"}, Fault: fault, After: 2})
			got, err := ask{stream: true}.send(t.Context(), p)
			if got.Text != "ab" || got.Finish != "" || (err == nil) != (fault == fake.CutAfterToken) {
				t.Errorf("%s, %s: got %+v, %v", kind, fault, got, err)
			}
		}
	}
}

func TestNotesWhenTheCallerHangsUp(t *testing.T) {
	everyWay(t, func(t *testing.T, p *fake.Provider, a ask) {
		for i, reply := range []fake.Reply{{Fault: fake.Hang}, {Delay: time.Hour}, {Gate: make(chan struct{}), After: 1}} {
			p.Script(reply)
			ctx, cancel := context.WithCancel(t.Context())
			var wg sync.WaitGroup
			wg.Go(func() { _, _ = a.send(ctx, p) })
			p.AwaitCalls(i + 1)
			before := time.Now()
			cancel()
			wg.Wait()
			if call := p.AwaitIdle()[i]; call.HungUp.Before(before) || call.Usage != nil {
				t.Errorf("reply %d: hung up at %v, with usage %v", i, call.HungUp, call.Usage)
			}
		}
	})
}

func TestGateHoldsConcurrentCalls(t *testing.T) {
	const callers = 40
	everyWay(t, func(t *testing.T, p *fake.Provider, a ask) {
		gate := make(chan struct{})
		p.Always(fake.Reply{Gate: gate})
		var wg sync.WaitGroup
		for range callers {
			wg.Go(func() {
				if got, err := a.send(t.Context(), p); got.Text != fake.DefaultText {
					t.Errorf("got %+v, %v", got, err)
				}
			})
		}
		p.AwaitCalls(callers)
		close(gate)
		wg.Wait()
		if got := p.MaxInFlight(); got != callers {
			t.Errorf("MaxInFlight() = %d, want %d", got, callers)
		}
	})
}

func TestRestartsOnTheSamePort(t *testing.T) {
	p := start(t, fake.Ollama, fake.Options{})
	p.Stop()
	if _, err := (ask{}).send(t.Context(), p); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("while stopped: %v", err)
	}
	p.Start()
	ask{}.must(t, p)
}

func TestLookupsFailOnlyWhenTold(t *testing.T) {
	p := start(t, fake.Ollama, fake.Options{})
	p.Always(fake.Reply{Fault: fake.ServerError})
	if version, err := ollamaClient(p.URL).Version(t.Context()); version != "0.24.0" {
		t.Errorf("Version() = %q, %v", version, err)
	}
	p.FailLookups(fake.Overloaded)
	if _, err := ollamaClient(p.URL).List(t.Context()); err == nil {
		t.Error("List() succeeded")
	}
}

func TestSendsARawResponseUnchanged(t *testing.T) {
	p := start(t, fake.Gemini, fake.Options{})
	const raw = "data: {}\r\n\r\n{\n"
	p.Script(fake.Reply{Raw: &fake.Raw{Status: 418, Body: raw}, Bytewise: true})
	if status, body := post(t, p, chatPath[p.Kind], nil, valid[p.Kind]); status != 418 || body != raw {
		t.Errorf("got %d %q", status, body)
	}
}

func TestReceivedSeesEveryPartOfEveryRequest(t *testing.T) {
	p := start(t, fake.OpenAI, fake.Options{})
	post(t, p, "//nowhere?q=in%20query", map[string]string{"X-Note": "in header"}, `{"a":"\u91cd\u555f","b":"{\"c\":\"\\u003cdeep\"}","cut of`)
	for _, text := range []string{"nowhere", "in query", "in header", "重啟", "<deep", "cut of"} {
		if !p.Received(text) {
			t.Errorf("Received(%q) = false", text)
		}
	}
	if p.Received("never sent") {
		t.Error("it received what was never sent")
	}
}

func BenchmarkChat(b *testing.B) {
	for _, kind := range fake.Kinds {
		b.Run(fmt.Sprint(kind), func(b *testing.B) {
			p := fake.New(b, kind, fake.Options{})
			for b.Loop() {
				post(b, p, chatPath[kind], nil, valid[kind])
			}
		})
	}
}
