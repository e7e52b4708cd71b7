package pipeline

import (
	"context"
	"slices"
	"strings"
	"time"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/core/admit"
	"github.com/signalbox-router/signalbox/services/router/internal/core/estimate"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/plan"
	"github.com/signalbox-router/signalbox/services/router/internal/core/privacy"
	"github.com/signalbox-router/signalbox/services/router/internal/core/safety"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

var (
	// nothingAsked is the intent of a request in which the user wrote nothing.
	nothingAsked = &intentv1.ClassifyResponse{Intent: intentv1.Intent_UNKNOWN, Confidence: 1, Stage: intentv1.Stage_STAGE_BUILT_IN}
	// middling stands in when the scorer gives no answer.
	middling = &scorerv1.ScoreResponse{Score: 3}
)

// Decide works out where a call may go. It fails when the policy leaves no target.
func (p *Edition) Decide(ctx context.Context, call Call) (*Run, *llm.Error) {
	r := &Run{Call: call, p: p, started: time.Now()}
	ctx = r.startSpan(ctx)
	req := call.Request
	scratch := jsondoc.NewScratch()
	defer jsondoc.FreeScratch(scratch)
	latest, earlier := userTurns(req, scratch)
	r.excerpt = excerpt(latest.Plain, latestBytes)
	r.injects = req.Operation == llm.Chat && safety.Injection(latest.Plain)
	r.classify(ctx, earlier)
	r.rate(ctx)
	r.verdict = p.privacy.Check(req, privacy.Signals{
		Classified: r.intent != nil, MayDiagnose: r.intent.GetMayDiagnose() || r.Intent() == intentv1.Intent_DIAGNOSE,
		CallerAsked: call.LocalOnly, KeyAsked: call.Caller.LocalOnly, Inherits: call.Inherits, AllowCloud: call.Caller.AllowCloud, Known: latest,
	}, call.Quotes...)
	r.sent, r.prompt = r.verdict, estimate.Prompt(r.essence(), latest)
	r.plan, r.result.Err = p.Fleet.Policy().Plan(&plan.Facts{
		Model: req.Model, Embed: req.Operation == llm.Embed, Intent: r.Intent(), Score: r.Score(),
		LocalOnly: r.verdict.LocalOnly(), WhyLocal: &r.verdict, Allowed: call.Caller.Targets,
		Tools: len(req.Tools) > 0, Images: req.Has(llm.PartImage), InputTokens: r.windowNeeded(),
		Untranslatable: req.Source.Untranslatable, Wire: req.Source.Wire,
	}, p.Fleet)
	r.recordPeerCalls(ctx, tokensv1.Operation_OPERATION_EMBED, call.Lookups...)
	r.recordPeerCalls(ctx, tokensv1.Operation_OPERATION_INTENT, r.intent.GetModelCall())
	if err := r.result.Err; err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Run) classify(ctx context.Context, earlier []string) {
	if r.excerpt == "" {
		r.intent = nothingAsked
		return
	}
	var err error
	if r.intent, err = r.p.Intent.Classify(ctx, &intentv1.ClassifyRequest{Text: r.excerpt, EarlierTurns: earlier}); err != nil {
		r.intent = nil
		r.p.PeerFailed(ctx, "intent", err)
	}
}

func (r *Run) rate(ctx context.Context) {
	var err error
	if r.score, err = r.p.Scorer.Score(ctx, &scorerv1.ScoreRequest{Text: r.excerpt, Context: r.Context}); err != nil {
		r.score, r.unscored = middling, true
		r.p.PeerFailed(ctx, "scorer", err)
	}
}

// PeerFailed counts and logs a service that gave no answer.
func (p *Edition) PeerFailed(ctx context.Context, peer string, err error) {
	if ctx.Err() == nil && p.metrics.peerFailure(ctx, peer) {
		p.Log.Warn("a service gives no answer; this is reported at most once a minute", "service", peer, "error", err)
	}
}

// windowNeeded is a low estimate. Each input of an embedding has a window of its own.
func (r *Run) windowNeeded() int {
	if r.Request.Operation == llm.Embed {
		return r.prompt.Low() / max(len(r.Request.Messages), 1)
	}
	return r.prompt.Low()
}

func (r *Run) hasFactor(name string) bool {
	return slices.ContainsFunc(r.score.GetFactors(), func(f *scorerv1.Factor) bool { return f.GetName() == name })
}

// critical reads the context too, since a team may have given severity no weight.
func (r *Run) critical() bool {
	return r.hasFactor("severity") || strings.EqualFold(strings.TrimSpace(r.Context.GetSeverity()), "critical")
}

func (r *Run) rank() admit.Rank {
	rank := admit.Rank{Severity: admit.Routine, Priority: r.Caller.Priority}
	switch strings.ToLower(r.Context.GetSeverity()) {
	case "high", "major", "error", "warning":
		rank.Severity = admit.Elevated
	}
	if r.Background {
		rank.Severity = admit.Background
	} else if r.critical() {
		rank.Severity = admit.Critical
	}
	return rank
}
