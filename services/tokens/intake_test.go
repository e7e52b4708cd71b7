package tokens

import (
	"math/rand/v2"
	"testing"

	"google.golang.org/grpc/codes"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger/ledgertest"
)

func TestAttemptsCountOnceHoweverTheyAreResent(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		rnd := rand.New(rand.NewPCG(1, 1))
		replicas := []*Service{start(t, storage, smallBudget), start(t, storage, smallBudget)}
		const each = 150
		for _, id := range []string{"a", "b"} {
			r := &router{tb: t, id: id}
			for r.place < each {
				r.service = replicas[rnd.IntN(2)]
				r.place = max(r.place-rnd.Int64N(10), 0)
				var attempts []*tokensv1.Attempt
				for n := r.place + 1; n <= min(r.place+20, each); n++ {
					attempts = append(attempts, paid("ci", n))
				}
				req := r.request(ledgertest.Marshal(t, attempts...))
				for range 1 + rnd.IntN(2) {
					r.send(req)
				}
				if rnd.IntN(3) == 0 {
					must(t, r.service.ledger.Fold(t.Context()))
				}
			}
		}
		const tokens = each * (each + 1)
		for _, s := range replicas {
			if got := s.totals(t); got.Requests != 2*each || got.InputTokens != tokens {
				t.Errorf("totals = %v, want %d requests and %d tokens", got, 2*each, tokens)
			}
			if got := s.budgets(t)[1].Spent; got != tokens {
				t.Errorf("the month's budget has spent %v, want %d", got, tokens)
			}
		}
	})
}

func TestDelayedTurnChangesNothing(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r := &router{tb: t, id: "a", service: start(t, storage, smallBudget)}
		delayed := r.request(nil)
		delayed.ReleaseOthers = true
		r.claim(0, 600)
		_, err := r.service.Ledger().Sync(t.Context(), delayed)
		wantCode(t, err, codes.Aborted)
		other := &router{tb: t, id: "b", service: r.service}
		if got := other.claim(0, 1000).Granted; got != 400 {
			t.Errorf("granted %d, want 400", got)
		}
	})
}

func TestDamagedAttemptHoldsUpNoOther(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r := &router{tb: t, id: "a", service: start(t, storage, "{}")}
		rows := ledgertest.Marshal(t, paid("ci", 1), paid("ci", 10), paid("ci", 100))
		rows[1] = rows[1][:len(rows[1])-1]
		r.send(r.request(rows))
		if got := r.service.totals(t); got.Requests != 2 || got.InputTokens != 101 {
			t.Errorf("totals = %v, want the first and last attempts", got)
		}
	})
}

func TestPositionsMustMatchAttempts(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r := &router{tb: t, id: "a", service: start(t, storage, "{}")}
		for _, positions := range [][]int64{{1}, {2, 1}} {
			req := r.request(ledgertest.Marshal(t, paid("ci", 1), paid("ci", 1)))
			req.Positions = positions
			_, err := r.service.Ledger().Sync(t.Context(), req)
			wantCode(t, err, codes.InvalidArgument)
		}
	})
}
