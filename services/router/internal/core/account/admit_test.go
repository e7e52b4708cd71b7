package account

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/signalbox-router/signalbox/internal/access"
)

func TestRacingCallersSpendMostOfABudgetAndNeverMore(t *testing.T) {
	for seed := range uint64(6) {
		routers, limit := 1+int(seed%3), []int64{1600, 20_000}[seed/3]
		t.Run(fmt.Sprintf("%d routers on %d tokens", routers, limit), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				service := newTokens()
				var books []*Book
				for range routers {
					books = append(books, openBook(t, Options{Config: policy(t, fmt.Sprint("daily_quota: ", limit)), Peer: service}))
				}
				var billed atomic.Int64
				var callers sync.WaitGroup
				for i := range 64 {
					callers.Go(func() {
						rnd, b := rand.New(rand.NewPCG(seed, uint64(i))), books[i%routers]
						for range 20 {
							input, n := 10+rnd.IntN(40), 1+rnd.IntN(2)
							ask := b.ask("claude", input+input/3, []int{0, 50, 32_000}[rnd.IntN(3)])
							ask.N = n
							h, err := b.Reserve(t.Context(), ask)
							if err != nil {
								continue
							}
							output := n * rnd.IntN(200)
							if h.MaxOutput > 0 {
								output = min(output, n*h.MaxOutput)
							}
							time.Sleep(time.Duration(rnd.IntN(300)) * time.Millisecond)
							billed.Add(int64(input + output))
							h.Settle(answered(input, output))
						}
					})
				}
				callers.Wait()
				var recorded int64
				for _, row := range service.ledger(t, books...) {
					recorded += row.Charge.QuotaTokens
				}
				if got := billed.Load(); got > limit || got < limit*85/100 || recorded != got {
					t.Errorf("billed %d and recorded %d", got, recorded)
				}
			})
		})
	}
}

func TestReservationsAloneNeverSpendABudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := openBook(t, Options{Config: policy(t, ""), Peer: newTokens()})
		var reserved atomic.Int64
		var callers sync.WaitGroup
		for range 5 {
			callers.Go(func() {
				h, err := b.Reserve(t.Context(), b.ask("claude", 10, 32_000))
				if err != nil {
					t.Error(err)
					return
				}
				if reserved.Add(int64(10+h.MaxOutput)) > 50_000 || h.Lowered != (h.MaxOutput < 32_000) || h.MaxOutput < usefulCap {
					t.Errorf("a cap of %d, lowered: %t, with %d reserved", h.MaxOutput, h.Lowered, reserved.Load())
				}
				time.Sleep(time.Minute)
				h.Settle(answered(10, 20))
			})
		}
		callers.Wait()
	})
}

func TestBusyBudgetIsToldFromASpentOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var notices []Notice
		b := openBook(t, Options{
			Config: policy(t, "daily_quota: 1000"), Peer: newTokens(), Notify: func(n Notice) { notices = append(notices, n) },
		})
		h, err := b.Reserve(t.Context(), b.ask("claude", 900, 50))
		must(t, err)
		if err := b.call(t.Context(), "claude", 100, 50); !errors.Is(err, ErrBusy) {
			t.Errorf("beside a call in flight: %v", err)
		}
		h.Settle(answered(900, 50))
		err = b.call(t.Context(), "claude", 100, 50)
		if !errors.Is(err, ErrSpent) || !strings.Contains(err.Error(), `daily budget of provider "claude" (1000 tokens)`) {
			t.Errorf("after it: %v", err)
		}
		if synctest.Wait(); len(notices) != 1 || notices[0].Percent != 100 || notices[0].Spent != 950 {
			t.Errorf("notices = %v", notices)
		}
		spent, _ := errors.AsType[*BudgetError](err)
		time.Sleep(time.Until(spent.Resets))
		must(t, b.call(t.Context(), "claude", 100, 50))
	})
}

func TestCancelGivesBackEverythingAndLeavesNoRow(t *testing.T) {
	service := newTokens()
	b := openBook(t, Options{Config: policy(t, "daily_quota: 1000"), Peer: service})
	for range 3 {
		h, err := b.Reserve(t.Context(), b.ask("claude", 900, 100))
		must(t, err)
		h.Cancel()
		h.Settle(answered(900, 100))
	}
	if rows := service.ledger(t, b); len(rows) > 0 {
		t.Errorf("recorded %v", rows)
	}
}

func TestKeyBudgetBindsPaidModelsOnly(t *testing.T) {
	b := openBook(t, Options{Config: policy(t, ""), Peer: newTokens()})
	for target, want := range map[string]error{"claude": ErrSpent, "ollama": nil} {
		ask := b.ask(target, 10, 10)
		ask.KeyBudget = access.Budget{MonthlyTokens: new(int64(0))}
		if _, err := b.Reserve(t.Context(), ask); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", target, err, want)
		}
	}
}

func TestDollarBudgetLowersTheCapAndNeedsAPrice(t *testing.T) {
	b := openBook(t, Options{Config: policy(t, "daily_usd: 0.01, fallback_models: [unlisted]"), Peer: newTokens()})
	h, err := b.Reserve(t.Context(), b.ask("claude", 1000, 0))
	must(t, err)
	// The input might all be written to the one-hour cache, at $4; output costs $10.
	if h.MaxOutput != 600 || !h.Lowered {
		t.Errorf("a cap of %d, lowered: %t; want 600", h.MaxOutput, h.Lowered)
	}
	if err := b.call(t.Context(), "unlisted", 1, 1); !errors.Is(err, ErrUnpriced) {
		t.Errorf("an unpriced model: %v", err)
	}
}
