package replay

import (
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/privacy"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

var errRagged = status.Error(codes.Internal, "the tokens service sent a history that does not hold together")

// A comparison runs calls through both policies.
type comparison struct {
	current, candidate *side
	// written is the candidate as it was written, even when it is the policy in force.
	written *config.Config
	preview *upstream.Preview
	keys    *access.Snapshot
	holders map[string]*access.Principal
	windows []int64

	shapes      []shape
	first, last int64
}

// A shape is planned once for each span of sizes between two windows.
type shape struct {
	recorded *tokensv1.Attempt
	groups   []*group
}

// A group is the requests of one shape that get the same plans.
type group struct {
	span     int
	key      *access.Principal
	from, to route
	// inherited means that they took their mark from earlier work.
	inherited bool

	requests      int64
	nanoUSDChange float64
}

func newComparison(inForce, candidate *config.Config, fleet *upstream.Fleet, keys *access.Snapshot) (c *comparison, err error) {
	c = &comparison{written: candidate, preview: fleet.Preview(candidate), keys: keys, holders: keys.ByName()}
	if c.current, err = newSide(inForce, fleet.Preview(inForce)); err != nil {
		return nil, err
	}
	if candidate.Hash == inForce.Hash { // with its stand-ins, which a file would not have
		c.candidate, err = newSide(inForce, c.current.preview)
	} else {
		c.candidate, err = newSide(candidate, c.preview)
	}
	c.windows = windows(c.current, c.candidate)
	return c, err
}

// take counts a request at its first call, and its tokens at the call that did not fail.
// The two have the same facts, so no request has to be remembered.
func (c *comparison) take(page *tokensv1.ReadHistoryResponse) error {
	for _, recorded := range page.GetNewShapes() {
		c.shapes = append(c.shapes, shape{recorded: recorded})
	}
	if !c.holdsTogether(page) {
		return errRagged
	}
	tokens := new(tokensv1.TokenCounts)
	for i, nanos := range page.Times {
		g := c.groupOf(&c.shapes[page.Shapes[i]], page.PromptTokens[i])
		if c.last = nanos; c.first == 0 {
			c.first = nanos
		}
		if !page.FollowsCall[i] {
			g.requests++
		}
		if !page.Failed[i] {
			tokens.Input, tokens.Output = page.Input[i], page.Output[i]
			tokens.Cached, tokens.CacheWrite, tokens.CacheWriteHour = page.Cached[i], page.CacheWrite[i], page.CacheWriteHour[i]
			at := time.Unix(0, nanos)
			g.nanoUSDChange += c.candidate.answer(&g.to, at, g.key, tokens) - c.current.answer(&g.from, at, g.key, tokens)
		}
	}
	return nil
}

func (c *comparison) holdsTogether(p *tokensv1.ReadHistoryResponse) bool {
	lengths := []int{
		len(p.Shapes), len(p.Times), len(p.FollowsCall), len(p.Failed), len(p.PromptTokens),
		len(p.Input), len(p.Cached), len(p.CacheWrite), len(p.CacheWriteHour), len(p.Output),
	}
	return slices.Min(lengths) == slices.Max(lengths) &&
		(len(p.Shapes) == 0 || slices.Min(p.Shapes) >= 0 && int(slices.Max(p.Shapes)) < len(c.shapes))
}

func (c *comparison) groupOf(s *shape, promptTokens int64) *group {
	span, _ := slices.BinarySearch(c.windows, promptTokens)
	for _, g := range s.groups {
		if g.span == span {
			return g
		}
	}
	name := s.recorded.GetKey()
	if c.holders[name] == nil { // the admin, a keyless caller, or Signalbox itself
		c.holders[name] = &access.Principal{Name: name}
	}
	key := c.holders[name]
	g := &group{
		span: span, key: key,
		from: c.current.route(s.recorded, key, promptTokens), to: c.candidate.route(s.recorded, key, promptTokens),
		inherited: slices.ContainsFunc(s.recorded.GetFacts().GetPrivacyFindings(), func(f *routerv1.PrivacyFinding) bool {
			return privacy.Category(f.GetCategory()) == privacy.Inherited
		}),
	}
	s.groups = append(s.groups, g)
	return g
}

// groups yields each group that has been met.
func (c *comparison) groups(yield func(*group) bool) {
	for _, s := range c.shapes {
		for _, g := range s.groups {
			if !yield(g) {
				return
			}
		}
	}
}
