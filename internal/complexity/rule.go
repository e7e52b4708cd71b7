// Package complexity turns the factors of a request into a score from 1 to 5.
//
// Weights are summed as whole millionths, so a tie is exactly a tie, and is
// rounded to the even score whatever the order or number of the terms.
package complexity

import (
	"fmt"
	"math"
	"slices"
	"strings"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/config"
)

const (
	unit            = 1_000_000
	lowest, highest = 1, 5
	// maxWeight keeps every sum far from overflowing.
	maxWeight = 1000
)

// A Rule is a set of weights.
type Rule struct{ weights [factorCount]int64 }

// New returns the rule with these weights.
func New(w config.Weights) (*Rule, error) {
	r := new(Rule)
	for f, weight := range [factorCount]float64{
		w.AffectedServices, w.Metrics, w.CrossNamespace, w.CrossCluster, w.StatefulResource,
		w.DatabaseOperation, w.Severity, w.HasPlaybook, w.RequiresMultisig,
	} {
		if math.IsNaN(weight) || math.Abs(weight) > maxWeight {
			return nil, fmt.Errorf("complexity.weights.%s is %v; write a number from -%d to %[3]d", Factor(f), weight, maxWeight)
		}
		r.weights[f] = int64(math.Round(weight * unit))
	}
	return r, nil
}

// A basis is what is known of one factor.
type basis struct {
	// stated means that the caller settled it, even if to say that it does not apply.
	stated bool
	// items counts the times that the factor's weight applies.
	items    int
	evidence []string
}

func list(items []string) basis { return basis{len(items) > 0, len(items), items} }

func flag(set *bool) basis {
	if set != nil && *set {
		return basis{stated: true, items: 1}
	}
	return basis{stated: set != nil}
}

func severity(level *string) basis {
	if level != nil && strings.EqualFold(strings.TrimSpace(*level), "CRITICAL") {
		return basis{true, 1, []string{*level}}
	}
	return basis{stated: level != nil}
}

func stated(c *scorerv1.Context) [factorCount]basis {
	if c == nil {
		return [factorCount]basis{}
	}
	return [factorCount]basis{
		list(c.AffectedServices), list(c.Metrics), flag(c.CrossNamespace), flag(c.CrossCluster), flag(c.StatefulResource),
		flag(c.DatabaseOperation), severity(c.Severity), flag(c.HasPlaybook), flag(c.RequiresMultisig),
	}
}

// Score rates a request. Findings count only for the factors that the caller's
// context, which may be nil, leaves open.
func (r *Rule) Score(context *scorerv1.Context, found []Finding) *scorerv1.ScoreResponse {
	bases, applying := stated(context), 0
	words := make([]string, 0, len(found))
	for f := range factorCount {
		b := &bases[f]
		if !b.stated {
			from := len(words)
			for _, finding := range found {
				if finding.Factor == f {
					words = append(words, finding.Words)
				}
			}
			b.evidence, b.items = words[from:len(words):len(words)], len(words)-from
			if !f.PerItem() {
				b.items = min(b.items, 1)
			}
		}
		applying += min(b.items, 1)
	}

	factors := make([]scorerv1.Factor, applying)
	resp := &scorerv1.ScoreResponse{Factors: make([]*scorerv1.Factor, 0, applying)}
	sum := int64(lowest * unit)
	for f, b := range bases {
		if b.items == 0 {
			continue
		}
		weight := r.weights[f] * int64(b.items)
		sum += weight
		factor := &factors[len(resp.Factors)]
		factor.Name, factor.Weight, factor.Evidence, factor.Inferred = names[f], float64(weight)/unit, b.evidence, !b.stated
		resp.Factors = append(resp.Factors, factor)
	}
	resp.Score = round(sum)
	return resp
}

// Items says how many times each factor of a score applied, in the factors' order and
// without the zeros at the end. It is all that [Rule.Rescore] needs.
func Items(factors []*scorerv1.Factor) []int32 {
	if len(factors) == 0 {
		return nil
	}
	items := make([]int32, 0, factorCount)
	for _, factor := range factors {
		f := slices.Index(names[:], factor.GetName())
		if f < 0 {
			continue
		}
		items = items[:max(len(items), f+1)]
		if items[f] = 1; Factor(f).PerItem() {
			items[f] = int32(len(factor.GetEvidence()))
		}
	}
	return items
}

// Rescore rates a request again from its [Items].
func (r *Rule) Rescore(items []int32) int32 {
	sum := int64(lowest * unit)
	for f, n := range items[:min(len(items), len(r.weights))] {
		sum += r.weights[f] * int64(n)
	}
	return round(sum)
}

func round(sum int64) int32 {
	sum = min(max(sum, lowest*unit), highest*unit)
	whole, rest := sum/unit, sum%unit
	if rest > unit/2 || rest == unit/2 && whole%2 == 1 {
		whole++
	}
	return int32(whole)
}
