package pipeline

import (
	"context"
	"fmt"

	"github.com/signalbox-router/signalbox/services/router/internal/core/admit"
)

// refusalSpike is how many refusals within a minute on-call hears of.
const refusalSpike = 10

// alarms tell on-call of each kind of trouble at most once a minute.
type alarms struct {
	notifier                       Notifier
	refusals, spikeTold, lastsTold *admit.Limiter
}

func newAlarms(n Notifier) alarms {
	return alarms{notifier: n, refusals: perMinute(refusalSpike - 1), spikeTold: perMinute(1), lastsTold: perMinute(1)}
}

func (a alarms) refusal(ctx context.Context) {
	if !within(ctx, a.refusals) && within(ctx, a.spikeTold) {
		a.notifier.Notify(fmt.Sprintf("Signalbox: %d or more requests were refused for safety within a minute. "+
			"The router's log has their ids and keys.", refusalSpike))
	}
}

func (a alarms) lastResort(ctx context.Context, requestID string) {
	if within(ctx, a.lastsTold) {
		a.notifier.Notify("Signalbox: request " + requestID + " got no answer, and could not be stored for a person. " +
			"Check the models and the router's database.")
	}
}

func perMinute(n int) *admit.Limiter { return admit.NewLimiter(admit.Limits{RPM: n}) }

// within counts an event, if the limiter's minute has room for it.
func within(ctx context.Context, l *admit.Limiter) bool {
	slot, err := l.Acquire(ctx, admit.Rank{}, 0, 0)
	slot.Release(0)
	return err == nil
}
