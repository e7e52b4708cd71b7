package e2e_test

import (
	"bufio"
	"context"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// An openCall is a request whose reply is read a line at a time.
type openCall struct {
	// lines is closed at the reply's end.
	lines  chan string
	hangUp context.CancelFunc
	read   *strings.Builder
}

func (w clientWire) open(t *testing.T, c *suite.Client, req wireRequest) openCall {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	call := openCall{make(chan string, 256), cancel, new(strings.Builder)}
	request, err := c.NewRequest(ctx, http.MethodPost, w.path, w.body(req))
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(call.lines)
		response, err := c.HTTP.Do(request)
		if err != nil {
			return
		}
		defer response.Body.Close()
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			call.lines <- lines.Text()
		}
	}()
	return call
}

// await reports whether a line with the text came before the reply's end.
func (c openCall) await(text string) bool {
	for line := range c.lines {
		if c.read.WriteString(line + "\n"); strings.Contains(line, text) {
			return true
		}
	}
	return false
}

// finish waits for the reply's end, and returns all of it.
func (c openCall) finish() string {
	c.await("\n") // no line holds one
	return c.read.String()
}

func TestKeepAlivesReachTheCallerOfASilentModel(t *testing.T) {
	t.Parallel() // it only waits
	rig := startKinds(t, kindsOptions{})
	gate := make(chan struct{})
	rig.fakes[fake.Anthropic].Always(fake.Reply{Text: []string{"Finally."}, Gate: gate})
	var calls []openCall
	for _, wire := range clientWires {
		calls = append(calls, wire.open(t, rig.Client, wireRequest{model: "anthropic", stream: true}))
	}
	for i, call := range calls {
		if line, ok := <-call.lines; !ok || strings.Contains(line, "error") {
			t.Fatalf("%s got %q while the model was silent", clientWires[i].name, line)
		}
	}
	close(gate)
	for i, call := range calls {
		if !call.await("Finally.") {
			t.Errorf("%s got no answer after its keep-alive", clientWires[i].name)
		}
	}
}

func TestACallerWhoLeavesCancelsTheCall(t *testing.T) {
	t.Parallel()
	withBackup(t, "", func(t *testing.T, p kindsPair, backup *fake.Provider) {
		for _, moment := range []struct {
			name   string
			stream bool
			after  int
		}{{"during a whole call", false, 0}, {"before the first byte", true, 0}, {"mid-stream", true, 2}} {
			before := len(p.provider.Calls())
			// Only the caller's leaving can end this call: its timeouts are minutes away.
			p.provider.Script(fake.Reply{Text: []string{"First. ", "Second. ", "Third."}, Fault: fake.Hang, After: moment.after})
			call := p.wire.open(t, p.Client, wireRequest{stream: moment.stream})
			if p.provider.AwaitCalls(before + 1); moment.after > 0 && !call.await("First") {
				t.Fatalf("%s: no content came", moment.name)
			}
			call.hangUp()
			p.provider.AwaitIdle()
			p.AwaitUsage(before + 1)
			if calls := p.provider.Calls(); len(calls) != before+1 || calls[before].HungUp.IsZero() || len(backup.Calls()) > 0 {
				t.Errorf("%s: %d new calls, and %d to the backup", moment.name, len(calls)-before, len(backup.Calls()))
			}
		}
	})
}

func TestACallerWhoLeavesTheQueueIsNeverSent(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{route: []fake.Kind{fake.Ollama, fake.Gemini}, settings: "concurrency: 1"})
	rig.eachPair(t, func(t *testing.T, p kindsPair) {
		gate, before := make(chan struct{}), len(p.provider.Calls())
		p.provider.Script(fake.Reply{Text: []string{"Served."}, Gate: gate})
		first := p.wire.open(t, p.Client, wireRequest{})
		p.provider.AwaitCalls(before + 1)

		queued := p.wire.open(t, p.Client, wireRequest{prompt: "List the pods of the impatient."})
		awaitQueued := func(n float64) {
			suite.Eventually(t, "the queue's length", func() bool { return routerGauge(p.Client, "signalbox_queue_length") == n })
		}
		awaitQueued(1)
		queued.hangUp()
		awaitQueued(0)

		if close(gate); !first.await("Served.") {
			t.Error("the first caller got no answer")
		}
		p.send(wireRequest{}).says(t, fake.DefaultText)
		if p.provider.Received("impatient") || rig.fakes[fake.Gemini].Received("impatient") {
			t.Error("a provider got the request of the caller who left")
		}
	}, fake.Ollama)
}

// routerGauge sums a metric over its labels.
func routerGauge(c *suite.Client, name string) (sum float64) {
	for _, match := range regexp.MustCompile(`(?m)^`+name+`(?:\{.*\})? (\S+)$`).FindAllStringSubmatch(c.Get("/metrics").Body, -1) {
		value, _ := strconv.ParseFloat(match[1], 64)
		sum += value
	}
	return sum
}

func TestResourcesLevelOffInALongMixedRun(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{settings: "concurrency: 8"})
	replies := map[string]fake.Reply{
		"Say it all.": {}, "Say half.": {Fault: fake.CutAfterToken, After: 3, Pace: time.Millisecond}, "Say nonsense.": {Fault: fake.Garbage, After: 3, Pace: time.Millisecond},
		"Say and wait.": {Fault: fake.Hang, After: 3},
	}
	for _, provider := range rig.fakes {
		provider.Respond(func(req fake.Request) fake.Reply { return replies[req.LastUserText()] })
	}
	run := func(rounds int) {
		var callers sync.WaitGroup
		for _, wire := range clientWires {
			callers.Go(func() {
				for i := range rounds * len(fake.Kinds) {
					for prompt, reply := range replies {
						call := wire.open(t, rig.Client, wireRequest{model: string(fake.Kinds[i%len(fake.Kinds)]), prompt: prompt, stream: true})
						if call.await("All"); reply.Fault == fake.Hang {
							call.hangUp()
						}
						call.finish()
					}
				}
			})
		}
		callers.Wait()
		rig.HTTP.CloseIdleConnections()
	}
	run(3)
	limits := map[string]float64{"go_goroutines": 60, "process_open_fds": 30, "go_memstats_next_gc_bytes": 16 << 20}
	for name := range limits {
		warm := routerGauge(rig.Client, name)
		if limits[name] += warm; warm == 0 {
			t.Fatalf("there is no metric %s", name)
		}
	}
	run(20)
	for name, limit := range limits {
		suite.Eventually(t, name+" to level off", func() bool { return routerGauge(rig.Client, name) <= limit })
	}
}
