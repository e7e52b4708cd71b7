package tokens

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/services/tokens/internal/budget"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger/ledgertest"
)

const smallBudget = "providers: {claude: {daily_quota: 1000, monthly_quota: 5000}}"

// daily is a claim on Claude's tokens for today.
func daily(keep, want int64) *tokensv1.Claim {
	return &tokensv1.Claim{
		Scope: tokensv1.BudgetScope_BUDGET_SCOPE_PROVIDER, Name: "claude", Period: time.Now().UTC().Format(time.DateOnly),
		Unit: tokensv1.BudgetUnit_BUDGET_UNIT_TOKENS, Limit: 1000, Keep: keep, Want: want,
	}
}

func (r *router) claim(keep, want int64) *tokensv1.Grant {
	r.tb.Helper()
	return r.send(r.request(nil, daily(keep, want))).Grants[0]
}

// spend returns the marks that the router is told of.
func (r *router) spend(tokens int64) (percents []int32) {
	r.tb.Helper()
	for _, n := range r.send(r.request(ledgertest.Marshal(r.tb, paid("ci", tokens)), daily(0, 0))).Notices {
		percents = append(percents, n.Percent)
	}
	return percents
}

func TestRacingRoutersSpendTheBudgetAndNoMore(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		replicas := []*Service{start(t, storage, smallBudget), start(t, storage, smallBudget)}
		claim, attempt := daily(0, 0), paid("ci", 0)
		var spent atomic.Int64
		var routers sync.WaitGroup
		for i := range 4 {
			routers.Go(func() {
				rnd := rand.New(rand.NewPCG(uint64(i), 1))
				r := &router{tb: t, id: fmt.Sprint(i)}
				var lease int64
				for more := true; more; {
					used := min(lease, rnd.Int64N(40))
					spent.Add(used)
					lease -= used
					a, c := paid("ci", used), daily(lease, rnd.Int64N(50))
					a.Charge.Day, c.Period = attempt.Charge.Day, claim.Period
					r.service = replicas[rnd.IntN(2)]
					g := r.send(r.request(ledgertest.Marshal(t, a), c)).Grants[0]
					if rnd.IntN(5) > 0 { // or else the answer is lost
						lease += g.Granted
						more = lease > 0 || g.Spent+g.LeasedElsewhere < 1000
					}
				}
			})
		}
		routers.Wait()
		if spent.Load() != 1000 {
			t.Errorf("spent %d, want 1000", spent.Load())
		}
	})
}

func TestSilentRoutersLeaseCountsAsSpentUntilItReturns(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		synctest.Test(t, func(t *testing.T) {
			s := start(t, storage, smallBudget)
			silent, other := &router{tb: t, id: "a", service: s}, &router{tb: t, id: "b", service: s}
			c := daily(300, 500)
			c.Reserved = 300
			lasts := silent.send(silent.request(nil, c)).LeaseDuration.AsDuration()
			if b := s.budgets(t)[0]; b.Spent != 0 || b.Reserved != 300 {
				t.Errorf("with a call in flight: %v", b)
			}
			time.Sleep(lasts)
			if b := s.budgets(t)[0]; b.Spent != 800 || b.Unsettled != 800 || b.Reserved != 0 || b.UsedRatio != 0.8 {
				t.Errorf("after the lease: %v", b)
			}
			resp := other.send(other.request(nil, daily(0, 1000)))
			if g := resp.Grants[0]; g.Granted != 200 || g.Spent != 800 || len(resp.Notices) > 0 {
				t.Errorf("the other router got %v, want 200 and no notice", resp)
			}

			back := silent.request(ledgertest.Marshal(t, paid("ci", 50)))
			back.ReleaseOthers = true
			silent.send(back)
			if g := other.claim(200, 1000); g.Granted != 750 || g.Spent != 50 {
				t.Errorf("after the return, the other router got %v, want 750 more", g)
			}
		})
	})
}

func TestRepeatedTurnNeverShrinksALease(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		s := start(t, storage, smallBudget)
		a, b := &router{tb: t, id: "a", service: s}, &router{tb: t, id: "b", service: s}
		req := a.request(nil, daily(0, 1000))
		a.send(req)
		b.record(paid("ci", 400))
		a.send(req)
		if got := b.claim(0, 0).LeasedElsewhere; got != 1000 {
			t.Errorf("the lease is %d, want the 1000 that was first granted", got)
		}
	})
}

func TestEachMarkIsNoticedOnceAPeriod(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		synctest.Test(t, func(t *testing.T) {
			a, b := &router{tb: t, id: "a", service: start(t, storage, smallBudget)}, &router{tb: t, id: "b", service: start(t, storage, smallBudget)}
			check := func(when string, got []int32, want ...int32) {
				t.Helper()
				if !slices.Equal(got, want) {
					t.Errorf("%s: noticed %v, want %v", when, got, want)
				}
			}
			check("at 699", a.spend(699))
			answered := a.answered
			check("at 700", a.spend(1), 70)
			check("on another router", b.spend(1))
			a.answered = answered
			check("after a lost answer", a.spend(1), 70)
			check("after that", a.spend(1))
			check("at 1000", b.spend(297), 100)
			check("beyond", append(a.spend(1), b.spend(1)...))
		})
	})
}

func TestBudgetsStartAgainEachPeriod(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		synctest.Test(t, func(t *testing.T) {
			r := &router{tb: t, id: "a", service: start(t, storage, smallBudget)}
			lastMonth := paid("ci", 900)
			lastMonth.Charge.Day = "1999-12-31"
			yesterday := daily(0, 0)
			yesterday.Period = "1999-12-31"
			if got := r.send(r.request(ledgertest.Marshal(t, lastMonth), yesterday)).Notices; len(got) != 1 {
				t.Errorf("yesterday's notices = %v, want one", got)
			}
			if got := r.spend(1000); !slices.Equal(got, []int32{70, 100}) {
				t.Errorf("today's notices = %v, want both", got)
			}
			later := paid("ci", 30)
			later.Charge.Day = "2000-01-31"
			r.record(later)
			must(t, budget.Prune(t.Context(), r.service.db))
			day, month := r.service.budgets(t)[0], r.service.budgets(t)[1]
			if day.Spent != 1000 || month.Spent != 1030 || month.ResetTime.AsTime().Format(time.DateOnly) != "2000-02-01" {
				t.Errorf("day = %v, month = %v", day, month)
			}
		})
	})
}

func TestExhaustedBudgetIsNoticedShortOfItsLimit(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r := &router{tb: t, id: "a", service: start(t, storage, smallBudget)}
		r.spend(950)
		exhausted, off := daily(0, 0), daily(0, 0)
		exhausted.Exhausted, off.Exhausted, off.Limit, off.Name = true, true, 0, "gemini"
		if got := r.send(r.request(nil, off, exhausted)).Notices; len(got) != 1 || got[0].Claim != 1 || got[0].Percent != 100 {
			t.Errorf("notices = %v, want 100%% for the second claim", got)
		}
	})
}

func TestKeyPaysOnlyForPaidCallsAndSeesOnlyItsBudgets(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		synctest.Test(t, func(t *testing.T) {
			s := start(t, storage, smallBudget)
			key, err := s.keys.CreateKey(asAdmin(t), &tokensv1.CreateKeyRequest{Name: "ci", DailyTokens: new(int64(400)), MonthlyUsd: new(0.001)})
			must(t, err)
			free := paid("ci", 7)
			free.Provider, free.Charge.Free, free.Charge.CostNanoUsd = "ollama", true, 0
			(&router{tb: t, id: "a", service: s}).record(paid("ci", 100), paid("other", 20), free)

			holder, err := s.Keys().Snapshot().Authenticate(key.GetSecret())
			must(t, err)
			caller := &access.Principal{Name: holder.Name, Budget: holder.Budget}
			own, err := s.usage.ListBudgets(access.With(t.Context(), caller), &tokensv1.ListBudgetsRequest{})
			must(t, err)
			if b := own.Budgets; len(b) != 2 || b[0].Spent != 100 || b[0].UsedRatio != 0.25 || b[1].Spent != 0.0001 {
				t.Errorf("the key sees %v", b)
			}
			if all := s.budgets(t); len(all) != 4 || all[0].Spent != 120 {
				t.Errorf("an admin sees %v", all)
			}
		})
	})
}

func TestRevocationOnOneReplicaReachesAnother(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		synctest.Test(t, func(t *testing.T) {
			one := start(t, storage, "{}")
			key, err := one.keys.CreateKey(asAdmin(t), &tokensv1.CreateKeyRequest{Name: "ci"})
			must(t, err)
			other := start(t, storage, "{}")
			synctest.Wait()
			_, err = one.keys.RevokeKey(asAdmin(t), &tokensv1.RevokeKeyRequest{Name: "ci"})
			must(t, err)
			time.Sleep(2 * time.Second)
			if _, err := other.Keys().Snapshot().Authenticate(key.GetSecret()); err == nil {
				t.Error("the key still works")
			}
		})
	})
}
