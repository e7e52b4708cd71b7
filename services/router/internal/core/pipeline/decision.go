package pipeline

import (
	"fmt"
	"strings"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/core/plan"
)

// Decision says where the request goes, and why.
func (r *Run) Decision() *routerv1.Decision {
	d := &routerv1.Decision{
		Intent:           r.Intent(),
		IntentConfidence: r.intent.GetConfidence(),
		IntentStage:      r.intent.GetStage(),
		IntentEvidence:   r.intent.GetEvidence(),
		Complexity:       &routerv1.Complexity{Score: r.score.GetScore(), Factors: r.score.GetFactors()},
		Model:            r.FirstTarget().Name,
		LocalOnly:        r.verdict.LocalOnly(),
		PrivacyFindings:  r.findings(),
		Reason:           r.reason(),
		NeedsHumanReview: r.Score() == 5 || r.Context.GetRequiresMultisig() || r.hasFactor("requires_multisig"),
	}
	for _, t := range r.plan.Targets[1:] {
		d.FallbackModels = append(d.FallbackModels, t.Name)
	}
	for _, s := range r.plan.Skipped {
		d.Skipped = append(d.Skipped, &routerv1.SkippedTarget{Model: s.Name, Reason: s.Reason()})
	}
	return d
}

func (r *Run) findings() (findings []*routerv1.PrivacyFinding) {
	for _, f := range r.verdict.Findings() {
		findings = append(findings, &routerv1.PrivacyFinding{
			Category: string(f.Category), Rule: f.Rule, MessageIndex: int32(f.Message), Offset: int32(f.Offset), Released: f.Released,
		})
	}
	return findings
}

func (r *Run) reason() string {
	var b strings.Builder
	first := r.FirstTarget().Name
	switch r.plan.Basis {
	case plan.ByName:
		fmt.Fprintf(&b, "The caller asked for %s.", first)
	case plan.ByIntent:
		fmt.Fprintf(&b, "%s goes to %s, whatever its complexity.", r.Intent(), first)
	case plan.ByTools:
		fmt.Fprintf(&b, "A request with tools goes to %s.", first)
	case plan.ByScore:
		fmt.Fprintf(&b, "Complexity %d goes to %s.", r.Score(), first)
	}
	if r.unscored {
		b.WriteString(" The scorer gave no answer.")
	}
	if r.verdict.LocalOnly() {
		fmt.Fprintf(&b, " It stays local because %s.", &r.verdict)
	}
	for _, s := range r.plan.Skipped {
		if !r.verdict.LocalOnly() || s.Model.Local {
			fmt.Fprintf(&b, " %s is skipped: %s.", s.Name, s.Reason())
		}
	}
	return b.String()
}
