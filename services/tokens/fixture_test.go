package tokens

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger/ledgertest"
)

func start(tb testing.TB, storage config.Storage, policy string) *Service {
	tb.Helper()
	s, err := New(tb.Context(), ledgertest.Config(tb, policy), storage, slog.New(slog.DiscardHandler))
	must(tb, err)
	tb.Cleanup(func() { must(tb, s.Close()) })
	return s
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantCode(t *testing.T, err error, want codes.Code) {
	t.Helper()
	if status.Code(err) != want {
		t.Errorf("got %v, want the code %v", err, want)
	}
}

func asAdmin(tb testing.TB) context.Context {
	return access.With(tb.Context(), &access.Principal{Name: access.AdminName, Admin: true})
}

// A router numbers its turns and attempts as a real one does.
type router struct {
	tb                    testing.TB
	service               *Service
	id                    string
	turn, answered, place int64
}

func (r *router) request(rows [][]byte, claims ...*tokensv1.Claim) *tokensv1.SyncRequest {
	r.turn++
	req := &tokensv1.SyncRequest{SpoolId: r.id, Turn: r.turn, AnsweredTurn: r.answered, Attempts: rows, Claims: claims}
	req.Positions = make([]int64, len(rows))
	for i := range rows {
		r.place++
		req.Positions[i] = r.place
	}
	return req
}

func (r *router) send(req *tokensv1.SyncRequest) *tokensv1.SyncResponse {
	r.tb.Helper()
	resp, err := r.service.Ledger().Sync(r.tb.Context(), req)
	must(r.tb, err)
	r.answered = req.Turn
	return resp
}

func (r *router) record(attempts ...*tokensv1.Attempt) {
	r.tb.Helper()
	r.send(r.request(ledgertest.Marshal(r.tb, attempts...)))
}

// paid is a call to Claude just now, at a millionth of a dollar a token.
func paid(key string, tokens int64) *tokensv1.Attempt {
	return &tokensv1.Attempt{
		Time: timestamppb.Now(), Key: key, Operation: tokensv1.Operation_OPERATION_CHAT,
		Provider: "claude", Model: "sonnet", Host: "api.anthropic.com", Tokens: &tokensv1.TokenCounts{Input: tokens},
		Charge: &tokensv1.Charge{QuotaTokens: tokens, CostNanoUsd: tokens * 1000, Day: time.Now().UTC().Format(time.DateOnly)},
	}
}

func at(tb testing.TB, instant string, a *tokensv1.Attempt) *tokensv1.Attempt {
	t, err := time.Parse(time.RFC3339, instant)
	must(tb, err)
	a.Time = timestamppb.New(t)
	return a
}

func (s *Service) totals(tb testing.TB) *tokensv1.Totals {
	tb.Helper()
	resp, err := s.usage.GetUsage(asAdmin(tb), &tokensv1.GetUsageRequest{})
	must(tb, err)
	return resp.Totals
}

func (s *Service) budgets(tb testing.TB) []*tokensv1.Budget {
	tb.Helper()
	resp, err := s.usage.ListBudgets(asAdmin(tb), &tokensv1.ListBudgetsRequest{})
	must(tb, err)
	return resp.Budgets
}
