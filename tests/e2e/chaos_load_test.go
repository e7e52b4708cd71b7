package e2e_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/tests/suite"
)

const (
	chaosKeyBudget = 2000
	// chaosMarker is in every local-only request, and no other.
	chaosMarker = "zebra-orchard"
)

// chaosKey names a round's key. Prompts carry it, so that the provider's bill can be split.
func chaosKey(round int) string { return fmt.Sprint("team", round) }

var chaosKeyIn = regexp.MustCompile(`team\d+`)

// A chaosLoad keeps callers busy with paid, free and local-only requests.
type chaosLoad struct {
	keys  []string
	round atomic.Int64

	mu                    sync.Mutex
	answered              []string
	sent, local, overdraw int
}

func (l *chaosLoad) run(ctx context.Context, router *suite.Client, random *rand.Rand) {
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		round := int(l.round.Load())
		model, prompt, header := "auto", "list the pods in the "+chaosKey(round)+" namespace", "X-Signalbox-Local-Only: false"
		switch random.IntN(8) {
		case 0:
			prompt, header = prompt+" of "+chaosMarker, "X-Signalbox-Local-Only: true"
		case 1: // only the intent service knows that this must stay
			prompt = "why does " + chaosMarker + " keep crashing? find the root cause"
		case 2:
			prompt += " of " + chaosMarker + " with the token gh" + "p_" + strings.Repeat("aB3dE6gH9", 4)
		case 3:
			model = "ollama"
		case 4:
			model = "paid"
		}
		stream := random.IntN(2) == 0
		reply, err := router.As(l.keys[round]).Try(http.MethodPost, "/v1/chat/completions",
			billingChat(model, prompt, fmt.Sprintf(`, "max_tokens": 60, "stream": %t`, stream)), header)
		l.mu.Lock()
		l.sent++
		switch {
		case err != nil:
		case reply.Status == http.StatusOK && !strings.Contains(reply.Body, `"error"`):
			l.answered = append(l.answered, reply.Header.Get("X-Request-Id"))
			if strings.Contains(prompt, chaosMarker) {
				l.local++
			}
		case strings.Contains(reply.Body, "too little left"):
			l.overdraw++
		}
		l.mu.Unlock()
	}
}

func (l *chaosLoad) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.answered)
}

func (l *chaosLoad) check(t *testing.T, r clusterRig, providerBudget int) {
	if r.paid.Received(chaosMarker) {
		t.Error("a local-only request reached the cloud")
	}

	calls, billed := r.paid.AwaitIdle(), make(map[string]int)
	for _, call := range calls {
		if call.Usage != nil {
			billed[chaosKeyIn.FindString(call.Messages[0].Text)] += call.Usage.Input + call.Usage.Output
		}
	}
	for key, tokens := range billed {
		if tokens > chaosKeyBudget {
			t.Errorf("the key %q was billed %d of %d", key, tokens, chaosKeyBudget)
		}
	}
	if r.billed() > providerBudget {
		t.Errorf("the provider billed %d of %d", r.billed(), providerBudget)
	}

	rows := r.AwaitAttempts(0)
	answers, attempts := make(map[string]int), make(map[string]bool)
	var paidRows, charged int
	for _, a := range rows {
		attempt := fmt.Sprint(a.RequestId, "/", a.Number)
		if attempts[attempt] {
			t.Errorf("%s is in the ledger twice", attempt)
		}
		if attempts[attempt] = true; a.Outcome == tokensv1.Outcome_OUTCOME_ANSWERED {
			answers[a.RequestId]++
		}
		if a.Provider == "paid" {
			paidRows, charged = paidRows+1, charged+int(a.Charge.QuotaTokens)
		}
	}
	for _, id := range l.answered {
		if answers[id] != 1 {
			t.Errorf("request %s was answered, and has %d answered rows", id, answers[id])
		}
	}
	if b := r.budget(); paidRows < len(calls) || charged < r.billed() || b.Spent != float64(charged) || b.Reserved != 0 {
		t.Errorf("%d paid calls billed %d; their %d rows charged %d, and the budget is %v", len(calls), r.billed(), paidRows, charged, b)
	}

	t.Logf("%d requests, %d answered, %d of those local-only; %d rows; %d paid calls billed %d of %d; %d refused for a spent budget",
		l.sent, len(l.answered), l.local, len(rows), len(calls), r.billed(), providerBudget, l.overdraw)
	if l.local == 0 || l.overdraw == 0 || len(calls) == 0 {
		t.Error("the load did not put every promise to the test")
	}
}
