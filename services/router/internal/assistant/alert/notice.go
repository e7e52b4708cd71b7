package alert

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify"
)

// passedBytes is as much of an alert as a chat message holds comfortably.
const passedBytes = 2000

// notice keeps all but the name, severity and id in the quote, which a local-only alert keeps from clouds.
func (r *record) notice(event, quote string) *notify.Message {
	text := fmt.Sprintf("%s %s (%s).", r.GetName(), event, r.GetId())
	if r.GetSeverity() != "" {
		text = "[" + r.GetSeverity() + "] " + text
	}
	return &notify.Message{
		Text: text, Quote: quote, LocalOnly: r.GetLocalOnly(), Page: "alerts/" + r.GetId(), Urgent: r.urgency() == critical,
		RequestID: r.GetTriage().GetRequestId(), Key: r.GetKey(),
	}
}

// playbooks lists the sources that the triage cites or, if it cites none, the documents that matched.
func playbooks(t *routerv1.Triage) string {
	var cited, matched []string
	for _, source := range t.GetSources() {
		// Such a source makes a triage local-only, but not an alert that has none.
		if source.GetLocalOnly() && t.GetState() != routerv1.TriageState_TRIAGE_STATE_DONE {
			continue
		}
		title := source.GetTitle()
		if source.GetModelDerived() {
			title += " (a model's note)"
		}
		if mark := fmt.Sprintf("[%d]", source.GetNumber()); strings.Contains(t.GetText(), mark) {
			cited = append(cited, mark+" "+title)
		} else if !slices.Contains(matched, title) {
			matched = append(matched, title)
		}
	}
	switch {
	case len(cited) > 0:
		return "\nPlaybooks: " + strings.Join(cited, "; ")
	case len(matched) > 0:
		return "\nPlaybooks that match: " + strings.Join(matched, "; ")
	}
	return ""
}

// passOnLate tells on-call of each alert whose triage is late, or has failed.
func (s *Service) passOnLate(ctx context.Context) error {
	for {
		var late *record
		err := s.opts.DB.Read(ctx, func(tx *sql.Tx) (err error) {
			late, err = first(ctx, tx, `WHERE pass_on_at > 0 AND pass_on_at <= $1 ORDER BY urgency DESC, pass_on_at`, time.Now().UnixMicro())
			return err
		})
		if late == nil || err != nil {
			return err
		}
		if err := s.passOn(ctx, late); err != nil {
			return err
		}
	}
}

// passOn needs no lease: of routers that race, the first to write tells on-call.
func (s *Service) passOn(ctx context.Context, checked *record) error {
	local := checked.GetLocalOnly() || s.staysLocal(ctx, checked)
	return s.opts.Outbox.Commit(ctx, func(ctx context.Context, tx *sql.Tx) (*notify.Message, error) {
		r, err := byID(ctx, tx, checked.GetId())
		if r == nil || err != nil || r.passOnAt != checked.passOnAt || r.Round != checked.Round {
			return nil, err
		}
		r.passOnAt, r.LocalOnly = 0, r.GetLocalOnly() || local
		// The quote is of the text that was checked, whatever has been delivered since.
		event, quote := "is firing, and has no triage yet", clip(checked.describe(), passedBytes)
		if r.triageAt == 0 {
			event = "is firing, and no model could triage it"
		}
		if t := r.GetTriage(); t.GetState() == routerv1.TriageState_TRIAGE_STATE_FAILED {
			quote += playbooks(t)
		}
		return r.notice(event, quote), r.save(ctx, tx)
	})
}

// staysLocal is also true when no decision can be made.
func (s *Service) staysLocal(ctx context.Context, r *record) bool {
	run, err := s.opts.Decider.Decide(ctx, r.call())
	if err != nil {
		return true
	}
	defer run.Close()
	return run.Decision().GetLocalOnly()
}
