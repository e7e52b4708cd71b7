package account

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
)

const leaseTime = 10 * time.Second

// A tokens is the tokens service in memory, for budgets of providers.
type tokens struct {
	mu      sync.Mutex
	fault   fault
	rows    []*tokensv1.Attempt
	applied map[string]int64
	leases  map[meterID]map[string]int64
	noticed bool
}

type fault int

const (
	none fault = iota
	down
	frozen
	answersLost
)

func newTokens() *tokens {
	return &tokens{applied: make(map[string]int64), leases: make(map[meterID]map[string]int64)}
}

func (s *tokens) set(f fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = f
}

func (s *tokens) Sync(ctx context.Context, req *tokensv1.SyncRequest) (*tokensv1.SyncResponse, error) {
	s.mu.Lock()
	fault := s.fault
	s.mu.Unlock()
	if fault == frozen {
		<-ctx.Done()
	}
	if fault == frozen || fault == down {
		return nil, errors.New("unavailable")
	}
	resp, err := s.apply(req)
	if fault == answersLost {
		return nil, errors.New("connection reset")
	}
	return resp, err
}

func (s *tokens) apply(req *tokensv1.SyncRequest) (*tokensv1.SyncResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, data := range req.Attempts {
		row := new(tokensv1.Attempt)
		if err := proto.Unmarshal(data, row); err != nil {
			return nil, err
		}
		if req.Positions[i] > s.applied[req.SpoolId] {
			s.rows, s.applied[req.SpoolId] = append(s.rows, row), req.Positions[i]
		}
	}
	for _, leases := range s.leases {
		if req.ReleaseOthers {
			delete(leases, req.SpoolId)
		}
	}
	resp := &tokensv1.SyncResponse{LeaseDuration: durationpb.New(leaseTime)}
	for i, c := range req.Claims {
		resp.Grants = append(resp.Grants, s.grant(req.SpoolId, c))
		if c.Exhausted && !s.noticed {
			resp.Notices, s.noticed = append(resp.Notices, &tokensv1.BudgetNotice{Claim: int32(i), Percent: 100}), true
		}
	}
	return resp, nil
}

func (s *tokens) grant(spoolID string, c *tokensv1.Claim) *tokensv1.Grant {
	id := meterID{c.Scope, c.Unit, c.Name, c.Period}
	if s.leases[id] == nil {
		s.leases[id] = make(map[string]int64)
	}
	delete(s.leases[id], spoolID)
	g := new(tokensv1.Grant)
	for _, amount := range s.leases[id] {
		g.LeasedElsewhere += amount
	}
	for _, row := range s.rows {
		switch {
		case row.Provider != c.Name || row.Charge.Day[:len(c.Period)] != c.Period:
		case c.Unit == tokensv1.BudgetUnit_BUDGET_UNIT_USD:
			g.Spent += row.Charge.CostNanoUsd
		default:
			g.Spent += row.Charge.QuotaTokens
		}
	}
	g.Granted = max(min(c.Want, c.Limit-g.Spent-g.LeasedElsewhere-c.Keep), 0)
	s.leases[id][spoolID] = c.Keep + g.Granted
	return g
}

// ledger returns the rows that have arrived once the books are flushed.
func (s *tokens) ledger(tb testing.TB, books ...*Book) []*tokensv1.Attempt {
	tb.Helper()
	for _, b := range books {
		must(tb, b.Flush(tb.Context()))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.rows)
}

// policy has a free local model, and Claude with the given settings.
func policy(tb testing.TB, claude string) *config.Config {
	tb.Helper()
	cfg, err := config.Parse("", []byte("providers: {ollama: {}, claude: {"+claude+"}}"), func(name string) string {
		return map[string]string{"ANTHROPIC_API_KEY": "test"}[name]
	})
	must(tb, err)
	return cfg
}

func openBook(tb testing.TB, opts Options) *Book {
	tb.Helper()
	if opts.Dir == "" {
		opts.Dir = tb.TempDir()
	}
	opts.Log = slog.New(slog.DiscardHandler)
	b, err := Open(opts)
	must(tb, err)
	tb.Cleanup(func() { must(tb, b.Close()) })
	return b
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func (b *Book) ask(target string, input, maxOutput int) Ask {
	return Ask{Model: b.cfg.Target(target), Input: input, MaxOutput: maxOutput, Row: &tokensv1.Attempt{Key: "ci"}}
}

func answered(input, output int) *tokensv1.Attempt {
	return &tokensv1.Attempt{
		Key: "ci", Outcome: tokensv1.Outcome_OUTCOME_ANSWERED, Tokens: &tokensv1.TokenCounts{Input: int64(input), Output: int64(output)},
	}
}

// call makes an attempt that uses all that it asked for, at once.
func (b *Book) call(ctx context.Context, target string, input, output int) error {
	h, err := b.Reserve(ctx, b.ask(target, input, output))
	if err == nil {
		h.Settle(answered(input, h.MaxOutput))
	}
	return err
}
