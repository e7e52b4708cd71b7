package e2e_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestLedgerKeepsEveryCallThroughAPromptShutdown(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		r := startBilling(t, topology, fake.Anthropic, "daily_quota: 10000000", "")
		for _, reply := range r.together(100, billingChat("paid", billingPrompt, `, "max_tokens": 100`))() {
			reply.Want(http.StatusOK)
		}
		r.Restart()
		if got := r.Usage(""); got.Requests != 100 || got.Estimated != 0 || got.InputTokens+got.OutputTokens != int64(r.billed()) {
			t.Errorf("recorded %v; the provider billed %d", got, r.billed())
		}
	})
}

// A killLoad keeps callers busy. Each request has an output cap of its own, by which
// the provider's calls and the ledger's rows can be matched even if no reply came.
type killLoad struct {
	sent     atomic.Int64
	mu       sync.Mutex
	answered []string
}

func (l *killLoad) run(ctx context.Context, client *suite.Client) {
	const most = 50_000
	for n := l.sent.Add(1); ctx.Err() == nil && n < most; n = l.sent.Add(1) {
		model, stream := []string{"paid", "paid", "ollama"}[n%3], n%2 == 0
		reply, err := client.Try(http.MethodPost, "/v1/chat/completions",
			billingChat(model, billingPrompt, fmt.Sprintf(`, "max_tokens": %d, "stream": %t`, 100+n, stream)))
		if err != nil || reply.Status != http.StatusOK {
			time.Sleep(5 * time.Millisecond)
			continue
		}
		l.mu.Lock()
		l.answered = append(l.answered, reply.Header.Get("X-Request-Id"))
		l.mu.Unlock()
	}
}

func (l *killLoad) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.answered)
}

func TestLedgerIsExactThroughTwentyKills(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		r := startBilling(t, topology, fake.Anthropic, "monthly_quota: 1e12", "")
		r.paid.Always(fake.Reply{Delay: 3 * time.Millisecond})
		var load killLoad
		var callers sync.WaitGroup
		ctx, stop := context.WithCancel(t.Context())
		defer callers.Wait()
		defer stop()
		for range 8 {
			callers.Go(func() { load.run(ctx, r.Client) })
		}
		rnd := rand.New(rand.NewPCG(6, 6))
		for range 20 {
			enough := load.count() + 10
			suite.Eventually(t, "more answers", func() bool { return load.count() >= enough })
			time.Sleep(time.Duration(rnd.IntN(60_000)) * time.Microsecond)
			victim := []*suite.Process{r.Router, r.Tokens}[rnd.IntN(2)]
			victim.Kill()
			victim.Start()
		}
		stop()
		callers.Wait()
		r.Restart()

		rows := r.AwaitAttempts(len(load.answered))
		answers, paidRows, attempts := make(map[string]int), make(map[int]int), make(map[string]bool)
		var charged, lost int64
		for _, a := range rows {
			attempt := fmt.Sprint(a.RequestId, "/", a.Number)
			if attempts[attempt] {
				t.Errorf("%s is in the ledger twice", attempt)
			}
			attempts[attempt] = true
			switch a.Outcome {
			case tokensv1.Outcome_OUTCOME_ANSWERED:
				answers[a.RequestId]++
			case tokensv1.Outcome_OUTCOME_LOST:
				lost++
			}
			if a.Provider == "paid" {
				paidRows[int(a.Facts.MaxOutputTokens)]++
				charged += a.Charge.QuotaTokens
			}
		}
		for _, id := range load.answered {
			if answers[id] != 1 {
				t.Errorf("request %s was answered, and has %d answered rows", id, answers[id])
			}
		}
		calls := r.paid.AwaitIdle()
		for _, call := range calls {
			if call.Rejected == "" && paidRows[call.MaxTokens] != 1 {
				t.Errorf("the paid call with the cap %d has %d rows", call.MaxTokens, paidRows[call.MaxTokens])
			}
		}
		if b := r.budget(); b.Spent != float64(charged) || b.Reserved != 0 || charged < int64(r.billed()) {
			t.Errorf("the provider billed %d, the ledger charged %d, and the budget is %v", r.billed(), charged, b)
		}
		if t.Logf("%d answers, %d paid calls, %d rows, %d of them lost", len(load.answered), len(calls), len(rows), lost); lost == 0 {
			t.Error("no kill caught a paid call in flight")
		}
	})
}
