package replay

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/account"
)

func (c *comparison) report() *routerv1.ReplayResponse {
	from, to := c.current, c.candidate
	r := &routerv1.ReplayResponse{
		CurrentCostUsd: from.nanoUSD / config.NanoPerUSD, CandidateCostUsd: to.nanoUSD / config.NanoPerUSD, CostChangeUsd: (to.nanoUSD - from.nanoUSD) / config.NanoPerUSD,
		CurrentDiverted: from.diverted, CandidateDiverted: to.diverted, CurrentUnanswered: from.unanswered, CandidateUnanswered: to.unanswered,
		Moves: c.moves(), Budgets: c.budgets(),
	}
	for g := range c.groups {
		r.Requests += g.requests
	}
	for _, m := range r.Moves {
		r.Moved += m.Requests
	}
	if len(c.shapes) > 0 {
		r.FirstTime, r.LastTime = timestamppb.New(time.Unix(0, c.first)), timestamppb.New(time.Unix(0, c.last))
	}
	return r
}

func (c *comparison) moves() []*routerv1.ReplayMove {
	byEnds := make(map[[2]string]*routerv1.ReplayMove)
	for g := range c.groups {
		ends := [2]string{g.from.name(), g.to.name()}
		// A name may stay while its provider is pointed at a cloud.
		leaves := g.from.local && !g.to.local && ends[1] != ""
		if ends[0] == ends[1] && g.from.local == g.to.local {
			continue
		}
		if byEnds[ends] == nil {
			byEnds[ends] = &routerv1.ReplayMove{From: ends[0], To: ends[1], LeavesLocal: leaves}
		}
		byEnds[ends].Requests += g.requests
		byEnds[ends].CostChangeUsd += g.nanoUSDChange
	}
	for _, m := range byEnds {
		m.CostChangeUsd /= config.NanoPerUSD
	}
	return slices.SortedFunc(maps.Values(byEnds), func(a, b *routerv1.ReplayMove) int {
		return cmp.Or(cmp.Compare(b.Requests, a.Requests), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
}

func (c *comparison) budgets() []*routerv1.ReplayBudget {
	byName := make(map[[4]string]*routerv1.ReplayBudget)
	row := func(b account.Budget) *routerv1.ReplayBudget {
		name := [4]string{b.Scope, b.Name, b.Period, b.Unit}
		if byName[name] == nil {
			byName[name] = &routerv1.ReplayBudget{Scope: b.Scope, Name: b.Name, Period: b.Period, Unit: b.Unit}
		}
		return byName[name]
	}
	for _, o := range c.current.accounts.Outlooks(c.current.cfg, c.keys.Principals()) {
		row(o.Budget()).Current = c.outlook(o)
	}
	for _, o := range c.candidate.accounts.Outlooks(c.candidate.cfg, c.keys.Principals()) {
		row(o.Budget()).Candidate = c.outlook(o)
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *routerv1.ReplayBudget) int {
		return cmp.Or(cmp.Compare(b.Scope, a.Scope), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Period, b.Period), cmp.Compare(a.Unit, b.Unit))
	})
}

func (c *comparison) outlook(o *account.Outlook) *routerv1.BudgetOutlook {
	b := o.Budget()
	outlook := &routerv1.BudgetOutlook{Limit: b.Limit, Peak: b.Spent, ExhaustedPeriods: int32(o.ExhaustedPeriods)}
	if o.ExhaustedPeriods > 0 {
		outlook.ExhaustedTime = timestamppb.New(o.ExhaustedAt)
	} else if at := o.Projected(time.Unix(0, c.last)); !at.IsZero() {
		outlook.ProjectedTime = timestamppb.New(at)
	}
	return outlook
}
