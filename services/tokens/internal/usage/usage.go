// Package usage answers questions about the ledger and the budgets.
//
// A caller who is not an admin is shown only the use of its own key.
package usage

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"log/slog"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/services/tokens/internal/budget"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger"
)

// A Service implements [tokensv1.UsageServiceServer].
type Service struct {
	tokensv1.UnimplementedUsageServiceServer

	Ledger  *ledger.Ledger
	Budgets budget.Reporter
	// Zone is where days and months begin.
	Zone *time.Location
	Log  *slog.Logger
}

// ListAttempts implements [tokensv1.UsageServiceServer].
func (s *Service) ListAttempts(ctx context.Context, req *tokensv1.ListAttemptsRequest) (*tokensv1.ListAttemptsResponse, error) {
	filter, err := s.filter(ctx, req)
	if err != nil {
		return nil, err
	}
	after, err := readToken[ledger.Mark](req.PageToken)
	if err != nil {
		return nil, err
	}
	if req.Intent != 0 {
		narrow(&filter, func(s *ledger.Series) bool { return s.Facts.GetIntent() == req.Intent })
	}
	if req.Local != nil {
		narrow(&filter, func(s *ledger.Series) bool { return s.Local == *req.Local })
	}
	page := ledger.Page{RequestID: req.RequestId, Failed: req.Failed, After: after, Size: pageSize(req.PageSize, 100, 1000)}
	attempts, next, err := s.Ledger.List(ctx, filter, page)
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	return &tokensv1.ListAttemptsResponse{Attempts: attempts, NextPageToken: writeToken(next)}, nil
}

// ListBudgets implements [tokensv1.UsageServiceServer].
func (s *Service) ListBudgets(ctx context.Context, _ *tokensv1.ListBudgetsRequest) (_ *tokensv1.ListBudgetsResponse, err error) {
	resp := new(tokensv1.ListBudgetsResponse)
	if caller := access.From(ctx); caller.Admin {
		resp.Budgets, err = s.Budgets.All(ctx)
	} else {
		resp.Budgets, err = s.Budgets.Of(ctx, caller)
	}
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	return resp, nil
}

// failed keeps the database's own words, which may name its address, from callers.
func (s *Service) failed(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	s.Log.Error("the ledger cannot be read", "error", err)
	return status.Error(codes.Unavailable, "the ledger cannot be read; the server's log says why")
}

func pageSize(asked int32, usual, most int) int {
	if asked <= 0 {
		return usual
	}
	return min(int(asked), most)
}

// A position is where a page ended. It grants nothing, so it needs no signature.
type position interface{ ledger.Mark | group }

func writeToken[P position](p *P) string {
	if p == nil {
		return ""
	}
	data, _ := json.Marshal(p) // numbers and strings cannot fail
	return base64.RawURLEncoding.EncodeToString(data)
}

// readToken returns nil for the first page.
func readToken[P position](token string) (*P, error) {
	if token == "" {
		return nil, nil
	}
	p := new(P)
	data, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || json.Unmarshal(data, p) != nil || writeToken(p) != token {
		return nil, status.Error(codes.InvalidArgument, "page_token: send the next_page_token of the page before, unchanged")
	}
	return p, nil
}
