package ledger

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger/ledgertest"
)

func TestHistoryHasEachCallOnceAndInOrder(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		f, r := open(t, storage, "{}"), rand.New(rand.NewPCG(3, 4))
		start := time.Now().Add(-24 * time.Hour)
		// Blocks overlap, the last batch stays in the inbox, and there are several pages.
		for batch := range 8 {
			must(t, f.Fold(t.Context()))
			attempts := make([]*tokensv1.Attempt, 2500)
			for i := range attempts {
				a := ledgertest.Varied(r, start.Add(time.Duration(batch)*time.Hour+time.Duration(r.Int64N(int64(3*time.Hour)))), 3)
				if attempts[i], a.FollowsCall = a, r.IntN(4) == 0; r.IntN(9) == 0 {
					a.Level = routerv1.Level_LEVEL_UNSPECIFIED
				}
			}
			f.append("spool", attempts...)
		}
		filter := Filter{Since: start.Add(50 * time.Minute), Until: start.Add(9 * time.Hour)}
		calls := slices.DeleteFunc(f.picked(filter), func(a *tokensv1.Attempt) bool {
			return a.Level == routerv1.Level_LEVEL_UNSPECIFIED || a.Operation != tokensv1.Operation_OPERATION_CHAT
		})
		slices.SortFunc(calls, func(a, b *tokensv1.Attempt) int { return a.Time.AsTime().Compare(b.Time.AsTime()) })

		var shapes []*tokensv1.Attempt
		must(t, f.History(t.Context(), filter, func(p *tokensv1.ReadHistoryResponse) error {
			shapes = append(shapes, p.NewShapes...)
			for i, at := range p.Times {
				a := calls[0]
				calls = calls[1:]
				got := fmt.Sprint(at, p.FollowsCall[i], p.Failed[i], p.PromptTokens[i], p.Input[i], p.Cached[i], p.CacheWrite[i], p.CacheWriteHour[i], p.Output[i])
				want := fmt.Sprint(a.Time.AsTime().UnixNano(), a.FollowsCall, a.Outcome == tokensv1.Outcome_OUTCOME_FAILED, a.Facts.GetPromptTokens(),
					a.Tokens.Input, a.Tokens.Cached, a.Tokens.CacheWrite, a.Tokens.CacheWriteHour, a.Tokens.Output)
				shape := &tokensv1.Attempt{Key: a.Key, Operation: a.Operation, Facts: new(tokensv1.Facts)}
				proto.Merge(shape.Facts, a.Facts)
				if shape.Facts.PromptTokens = 0; got != want || !proto.Equal(shapes[p.Shapes[i]], shape) {
					t.Fatalf("got %s of %v\nwant %s of %v", got, shapes[p.Shapes[i]], want, shape)
				}
			}
			return nil
		}))
		if len(calls) > 0 {
			t.Errorf("%d calls were left out", len(calls))
		}
	})
}
