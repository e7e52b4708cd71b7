package alert

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/ground"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/lease"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

const (
	// mostTries ends a triage that is cut off every time, and is paid for every time.
	mostTries = 10
	// retryPause is how long after a failed triage a delivery asks for another.
	retryPause = 5 * time.Minute
	// candidates is more than all routers triage at once.
	candidates = 500
)

// due names the alerts to triage, which are also the names of their leases. A router that
// is busy still takes as many CRITICAL ones again, so that they wait for no lesser one.
func (s *Service) due(ctx context.Context, running int) (ids []string, err error) {
	least := informational
	if most := s.opts.Config().Concurrency; running >= 2*most {
		return nil, nil
	} else if running >= most {
		least = critical
	}
	err = s.opts.DB.Read(ctx, func(tx *sql.Tx) error {
		return database.Each(ctx, tx, func(rows *sql.Rows) error {
			ids = append(ids, "")
			return rows.Scan(&ids[len(ids)-1])
		}, `SELECT id FROM alerts WHERE triage_at > 0 AND triage_at <= $1 AND urgency >= $2 ORDER BY urgency DESC, created_at LIMIT $3`,
			time.Now().UnixMicro(), least, candidates)
	})
	return ids, err
}

func (s *Service) triage(ctx context.Context, held *lease.Lease) error {
	asked, err := s.begin(ctx, held.Name)
	if asked == nil || err != nil {
		return err
	}
	var answer *ground.Answer
	failure := llm.Errorf(llm.CodeInternal, "the triage was cut off %d times; the router's log says why", mostTries)
	if asked.Tries <= mostTries {
		answer, failure = s.opts.Asker.Ask(ctx, ground.Question{Call: asked.call(), Query: asked.query()})
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	defer s.toPassOn.Ring()
	return s.opts.Outbox.Commit(ctx, func(ctx context.Context, tx *sql.Tx) (*notify.Message, error) {
		if err := held.Confirm(ctx, tx); err != nil {
			return nil, err
		}
		r, err := byID(ctx, tx, held.Name)
		if r == nil || err != nil {
			return nil, err
		}
		m := r.settle(asked.Round, answer, failure, time.Now())
		return m, r.save(ctx, tx)
	})
}

// begin returns nil if the triage is no longer due.
func (s *Service) begin(ctx context.Context, id string) (r *record, err error) {
	err = s.opts.DB.Write(ctx, func(tx *sql.Tx) error {
		if r, err = first(ctx, tx, `WHERE id = $1 AND triage_at > 0 AND triage_at <= $2`, id, time.Now().UnixMicro()); r == nil || err != nil {
			return err
		}
		r.Tries++
		return r.save(ctx, tx)
	})
	return r, err
}

// settle takes in the outcome of a round's triage, and returns the notice of a good one.
// The alert may have had more news, or been resolved, in the meantime.
func (r *record) settle(round int, answer *ground.Answer, failure *llm.Error, now time.Time) *notify.Message {
	if failure != nil && failure.Code == llm.CodeRateLimited { // by the key's own rpm
		if r.Tries = 0; r.fires() {
			r.triageAt = now.Add(max(failure.RetryAfter, time.Second)).UnixMicro()
		}
		return nil
	}
	t := outcome(answer, failure, now)
	done, latest := t.GetState() == routerv1.TriageState_TRIAGE_STATE_DONE, r.Round == round
	if done || r.GetTriage().GetState() != routerv1.TriageState_TRIAGE_STATE_DONE {
		r.Triage = t
	}
	r.LocalOnly = r.GetLocalOnly() || t.GetDecision().GetLocalOnly() || done && answer.LocalOnly
	if latest {
		r.triageAt = 0
	}
	switch {
	case !r.fires():
	case done:
		if latest {
			r.passOnAt = 0
		}
		return r.notice("is firing", t.GetText()+playbooks(t))
	default:
		r.passOnAt = min(r.passOnAt, now.UnixMicro())
		// What was refused, or is with a person, is not put to a model again.
		if latest && t.GetHandoffReceipt() == "" && (answer == nil || !answer.Result.Refused()) {
			r.RetryAt = now.Add(retryPause)
		}
	}
	return nil
}

func outcome(answer *ground.Answer, failure *llm.Error, now time.Time) *routerv1.Triage {
	t := &routerv1.Triage{State: routerv1.TriageState_TRIAGE_STATE_FAILED, CreateTime: timestamppb.New(now)}
	if failure != nil {
		t.Text = strings.ToValidUTF8(failure.Message, "\uFFFD")
		return t
	}
	t.Text, t.Sources, t.Decision, t.RequestId = strings.TrimSpace(answer.Text), answer.Sources, answer.Decision, answer.RequestID
	t.Level, t.HandoffReceipt = answer.Result.Level, answer.Result.Receipt
	if answer.Answered() && t.GetText() == "" {
		t.Text = "The model wrote no answer."
	} else if answer.Answered() {
		t.State, t.Model = routerv1.TriageState_TRIAGE_STATE_DONE, answer.Result.Target.Name
		setParts(t)
	}
	return t
}
