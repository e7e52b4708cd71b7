package account

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/core/account/spool/spooltest"
)

func TestOutageStopsPaidCallsWhenTheLeaseEndsAndLosesNoRow(t *testing.T) {
	for name, f := range map[string]fault{"down": down, "frozen": frozen, "answers lost": answersLost} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				service := newTokens()
				b := openBook(t, Options{Config: policy(t, ""), Peer: service})
				must(t, b.call(t.Context(), "claude", 10, 10))
				synctest.Wait()
				service.set(f)
				must(t, b.call(t.Context(), "claude", 10, 10))

				time.Sleep(leaseTime)
				began := time.Now()
				if err := b.call(t.Context(), "claude", 10, 10); !errors.Is(err, ErrUnreachable) || time.Since(began) > time.Second {
					t.Errorf("after the lease: %v, in %v", err, time.Since(began))
				}
				must(t, b.call(t.Context(), "ollama", 10, 10))

				service.set(none)
				time.Sleep(exchangeTimeout + time.Second)
				must(t, b.call(t.Context(), "claude", 10, 10))
				if rows := service.ledger(t, b); len(rows) != 4 {
					t.Errorf("%d rows, want 4", len(rows))
				}
			})
		})
	}
}

func TestCrashChargesCallsInFlightInFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service, dir := newTokens(), t.TempDir()
		opts := Options{Dir: dir, Config: policy(t, "daily_quota: 1000"), Peer: service}
		b := openBook(t, opts)
		must(t, b.call(t.Context(), "claude", 50, 50))
		_, err := b.Reserve(t.Context(), b.ask("claude", 600, 200))
		must(t, err)
		synctest.Wait()
		opts.Dir = spooltest.Crash(t, dir)
		service.set(down)
		must(t, b.Close())
		service.set(none)

		b = openBook(t, opts)
		if err := b.call(t.Context(), "claude", 100, 50); !errors.Is(err, ErrSpent) {
			t.Errorf("the crash refilled the budget: %v", err)
		}
		rows := service.ledger(t, b)
		if len(rows) != 2 || rows[1].Outcome != tokensv1.Outcome_OUTCOME_LOST || !rows[1].Estimated || rows[1].Charge.QuotaTokens != 800 {
			t.Errorf("rows = %v", rows)
		}
	})
}

func TestLeasesGoBackWhenIdleOrClosed(t *testing.T) {
	for name, end := range map[string]func(*Book){
		"idle":   func(*Book) { time.Sleep(idleLease + 3*heartbeat) },
		"closed": func(b *Book) { b.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				opts := Options{Config: policy(t, ""), Peer: newTokens()}
				b := openBook(t, opts)
				must(t, b.call(t.Context(), "claude", 50, 50))
				end(b)
				must(t, openBook(t, opts).call(t.Context(), "claude", 49_899, 1))
			})
		})
	}
}

func TestFullDiskStopsOnlyPaidCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service, dir := newTokens(), t.TempDir()
		b := openBook(t, Options{Dir: dir, Config: policy(t, ""), Peer: service})
		const before = 2000
		for range before {
			b.Record(nil, &tokensv1.Attempt{Provider: strings.Repeat("x", 900)})
		}
		inFlight, err := b.Reserve(t.Context(), b.ask("claude", 10, 10))
		must(t, err)

		mend := spooltest.FillDisk(t, filepath.Join(dir, "spool"), 5)
		inFlight.Settle(answered(10, 10))
		if err := b.call(t.Context(), "claude", 10, 10); !errors.Is(err, ErrDisk) {
			t.Errorf("a paid call: %v", err)
		}
		must(t, b.call(t.Context(), "ollama", 10, 10))
		time.Sleep(time.Second)
		mend()

		time.Sleep(heartbeat)
		must(t, b.call(t.Context(), "claude", 10, 10))
		if rows := service.ledger(t, b); len(rows) != before+3 {
			t.Errorf("%d rows, want %d", len(rows), before+3)
		}
	})
}

func TestNoTextKeepsARowOutOfTheLedger(t *testing.T) {
	service := newTokens()
	b := openBook(t, Options{Config: policy(t, ""), Peer: service})
	row := answered(1, 2)
	row.AnsweredBy, row.Facts = "\xff", &tokensv1.Facts{RequestedModel: strings.Repeat("長", 100_000)}
	for i := range 5000 {
		row.Facts.PrivacyFindings = append(row.Facts.PrivacyFindings, &routerv1.PrivacyFinding{Category: fmt.Sprint(i / 4999)})
	}
	b.Record(b.cfg.Target("ollama"), row)
	rows := service.ledger(t, b)
	if len(rows) != 1 || rows[0].Tokens.Output != 2 || rows[0].Facts.PrivacyFindings[1].Category != "1" {
		t.Errorf("rows = %v", rows)
	}
}

// generous grants every claim, and does no other work.
type generous struct{ *tokens }

func (g generous) Sync(ctx context.Context, req *tokensv1.SyncRequest) (*tokensv1.SyncResponse, error) {
	return g.tokens.Sync(ctx, &tokensv1.SyncRequest{Claims: req.Claims})
}

// BenchmarkAttempt includes the work of syncing, reading and shipping the spool.
func BenchmarkAttempt(b *testing.B) {
	cpu := func() float64 {
		var u syscall.Rusage
		must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &u))
		return float64(u.Utime.Nano() + u.Stime.Nano())
	}
	for _, target := range []string{"ollama", "claude"} {
		b.Run(target, func(b *testing.B) {
			book := openBook(b, Options{Config: policy(b, "daily_quota: 1e12, monthly_quota: 1e12"), Peer: generous{newTokens()}})
			before := cpu()
			b.ReportAllocs()
			for b.Loop() {
				if err := book.call(b.Context(), target, 100, 100); err != nil {
					b.Fatal(err)
				}
			}
			must(b, book.Flush(b.Context()))
			b.ReportMetric((cpu()-before)/1e3/float64(b.N), "cpu-µs/op")
		})
	}
}
