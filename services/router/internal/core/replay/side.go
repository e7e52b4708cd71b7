package replay

import (
	"slices"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/complexity"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/account"
	"github.com/signalbox-router/signalbox/services/router/internal/core/plan"
	"github.com/signalbox-router/signalbox/services/router/internal/core/privacy"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

// A side is one of the two policies, with what the requests have come to under it.
type side struct {
	cfg     *config.Config
	preview *upstream.Preview
	rule    *complexity.Rule

	accounts             *account.Forecast
	nanoUSD              float64
	diverted, unanswered int64
	unpriced             map[*config.Model]bool
}

func newSide(cfg *config.Config, preview *upstream.Preview) (*side, error) {
	rule, err := complexity.New(cfg.Complexity.Weights)
	return &side{cfg: cfg, preview: preview, rule: rule, accounts: account.NewForecast(cfg), unpriced: make(map[*config.Model]bool)}, err
}

// A route is where one policy sends the requests of one shape and size.
type route struct {
	// targets is empty when the policy refuses them.
	targets   []plan.Target
	local     bool // the first target is
	localOnly bool
	// guessed means that localOnly rests on more than was recorded.
	guessed bool
}

// name spells the first target in a way that both policies share.
func (r *route) name() string {
	if len(r.targets) == 0 {
		return ""
	}
	return r.targets[0].Model.Provider.Name + "/" + r.targets[0].Model.ID
}

func (s *side) route(shape *tokensv1.Attempt, key *access.Principal, promptTokens int64) route {
	f := shape.GetFacts()
	score := f.GetScore()
	if !f.GetUnscored() {
		score = s.rule.Rescore(f.GetFactorItems())
	}
	var r route
	r.localOnly, r.guessed = privacy.Rejudge(f.GetPrivacyFindings(), s.cfg.Privacy.AllowCloud, key.AllowCloud)
	planned, refusal := s.preview.Policy.Plan(&plan.Facts{
		Model: f.GetRequestedModel(), Embed: shape.GetOperation() == tokensv1.Operation_OPERATION_EMBED, Intent: f.GetIntent(), Score: int(score),
		LocalOnly: r.localOnly, WhyLocal: new(privacy.Verdict), Allowed: key.Targets,
		Tools: f.GetTools(), Images: f.GetImages(), InputTokens: int(promptTokens),
		Untranslatable: f.GetOnlyKind(), Wire: upstream.WireOf(config.Kind(f.GetOnlyKind())),
	}, s.preview)
	if refusal == nil {
		r.targets, r.local = planned.Targets, s.preview.Traits(planned.Targets[0].Model).Local
	}
	return r
}

// answer charges an answer to the first target whose budgets have room, and returns its cost.
func (s *side) answer(r *route, at time.Time, key *access.Principal, tokens *tokensv1.TokenCounts) (nanoUSD float64) {
	for i, t := range r.targets {
		cost, ok := s.accounts.Spend(at, t.Model, key, tokens)
		if !ok {
			continue
		}
		if i > 0 {
			s.diverted++
		}
		if t.Model.Price == nil {
			s.unpriced[t.Model] = true
		}
		s.nanoUSD += float64(cost)
		return float64(cost)
	}
	s.unanswered++
	return 0
}

// windows lists the sizes of prompt past which a plan may change.
func windows(sides ...*side) []int64 {
	var sizes []int64
	for _, s := range sides {
		for _, t := range s.preview.Policy.Named() {
			sizes = append(sizes, int64(s.preview.Traits(t.Model).Window))
		}
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}
