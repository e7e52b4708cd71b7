package pipeline_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

func TestBackgroundWork(t *testing.T) {
	background := func(c *pipeline.Call, _ *outcome) { c.Background = true }

	onFakeClock(t, "waits behind later work", func(t *testing.T) {
		r := newRig(t, "", "concurrency: 1, queue: 5")
		r.a.always(takes(time.Second))
		for _, options := range [][]option{{saying("first")}, {saying("idle"), background, critical}, {saying("second")}} {
			go r.ask(t.Context(), options...)
			synctest.Wait()
		}
		time.Sleep(time.Minute)
		r.a.with(func() {
			if !strings.Contains(r.a.bodies[2], "idle") {
				t.Errorf("the calls were %q", r.a.bodies)
			}
		})
	})
	onFakeClock(t, "uses neither its key's rate nor a person", func(t *testing.T) {
		r := newRig(t, "", "")
		r.a.always(fails(500, "{}"))
		for range 2 {
			r.want(r.ask(t.Context(), background, critical, func(c *pipeline.Call, _ *outcome) { c.Caller = &access.Principal{Name: "slow", RPM: 1} }), canned)
		}
	})
	onFakeClock(t, "yields its model at once", func(t *testing.T) {
		r := newRig(t, "", "concurrency: 1, queue: 5")
		r.a.next(hangs)
		go r.ask(t.Context(), background, func(c *pipeline.Call, _ *outcome) { c.Yields = true })
		time.Sleep(time.Second + time.Millisecond)
		o := r.ask(t.Context())
		if r.want(o, normal, 2); o.took > 20*time.Millisecond {
			t.Errorf("the reply waited %v", o.took)
		}
	})
}
