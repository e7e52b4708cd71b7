// Package replay tries a candidate policy on the requests in the ledger.
//
// Each request's recorded facts are planned twice, under the policy in force and under
// the candidate, by the planner that routes. What happened at the time (a retry, a
// fallback, an earlier policy) is therefore never mistaken for a move. A candidate is
// only text: nothing that it names is contacted, and it is shown no secret.
package replay

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

// longest keeps a frozen tokens service from holding a caller for good.
const longest = 10 * time.Minute

// A History hands over the ledger's calls, oldest first.
type History func(ctx context.Context, req *tokensv1.ReadHistoryRequest, take func(*tokensv1.ReadHistoryResponse) error) error

// A Service implements [routerv1.ReplayServiceServer].
type Service struct {
	routerv1.UnimplementedReplayServiceServer

	// InForce returns the policy in force, and its fleet.
	InForce func() (*config.Config, *upstream.Fleet)
	History History
	Keys    access.Source
}

// Replay implements [routerv1.ReplayServiceServer].
func (s *Service) Replay(ctx context.Context, req *routerv1.ReplayRequest) (*routerv1.ReplayResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	keys := s.Keys.Snapshot()
	if keys == nil {
		return nil, status.Error(codes.Unavailable, "the API keys are not known yet; try again")
	}
	cfg, fleet := s.InForce()
	candidate, assumed, err := readCandidate(req.GetPolicy(), cfg)
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	c, err := newComparison(cfg, candidate, fleet, keys)
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	if err := s.History(ctx, &tokensv1.ReadHistoryRequest{Since: req.GetSince(), Until: req.GetUntil()}, c.take); err != nil {
		return nil, err
	}
	report := c.report()
	report.Notes = c.notes(assumed, req.GetSince() != "")
	return report, nil
}
