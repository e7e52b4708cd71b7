package alert

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/ground"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/lease"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify/notifytest"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

// A rig is a running service, in a synctest bubble, whose model is a function of the call's number.
type rig struct {
	*Service
	t      *testing.T
	outbox *notifytest.Outbox
	asked  atomic.Int32
	model  func(ctx context.Context, n int32) (*ground.Answer, *llm.Error)
}

func good(context.Context, int32) (*ground.Answer, *llm.Error) {
	return &ground.Answer{Text: "Summary: Bad."}, nil
}

func (r *rig) Ask(ctx context.Context, _ ground.Question) (*ground.Answer, *llm.Error) {
	return r.model(ctx, r.asked.Add(1))
}

func (r *rig) Decide(context.Context, pipeline.Call) (*pipeline.Run, *llm.Error) {
	return nil, llm.Errorf(llm.CodeNoTarget, "no target")
}

// onBoth runs a test on each engine, with a fake clock.
func onBoth(t *testing.T, test func(*testing.T, config.Storage)) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		synctest.Test(t, func(t *testing.T) { test(t, storage) })
	})
}

func start(t *testing.T, storage config.Storage, model func(context.Context, int32) (*ground.Answer, *llm.Error)) *rig {
	db := databasetest.Open(t, storage, lease.Schema, Schema)
	leases, err := lease.Open(t.Context(), db, "router")
	if err != nil {
		t.Fatal(err)
	}
	defaults, err := config.Parse("", []byte("{}"), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t: t, outbox: &notifytest.Outbox{DB: db}, model: model}
	r.Service = New(Options{
		Config: func() config.Alerts { return defaults.Alerts },
		DB:     db, Leases: leases, Asker: r, Decider: r, Outbox: r.outbox, Log: slog.New(slog.DiscardHandler),
	})
	var running sync.WaitGroup
	running.Go(func() { r.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return r
}

// one reads an instance written as "status name severity pod start", with the start in seconds.
func one(spec string) *instance {
	var state, name, severity, pod string
	var began int64
	_, _ = fmt.Sscan(spec, &state, &name, &severity, &pod, &began)
	return &instance{Status: state, Labels: map[string]string{"alertname": name, "severity": severity, "pod": pod}, StartsAt: &timestamppb.Timestamp{Seconds: began}}
}

func (r *rig) send(specs ...string) string {
	r.t.Helper()
	req := &routerv1.ReceiveAlertsRequest{GroupKey: "group"}
	for _, spec := range specs {
		req.Alerts = append(req.Alerts, one(spec))
	}
	resp, err := r.ReceiveAlerts(r.t.Context(), req)
	if err != nil {
		r.t.Fatal(err)
	}
	synctest.Wait()
	return resp.GetId()
}

// told gives a word for each notice.
func (r *rig) told() string {
	synctest.Wait()
	var words []string
	for _, m := range r.outbox.Messages() {
		for part, word := range map[string]string{"is firing (": "triage", "no triage yet": "late", "no model": "failed", "is resolved": "resolved"} {
			if strings.Contains(m.Text, part) {
				words = append(words, word)
			}
		}
	}
	return strings.Join(words, " ")
}

func TestWhatDeliveriesOfOneGroupComeTo(t *testing.T) {
	const a, aOver = "firing A warning p1 10", "resolved A warning p1 10"
	for _, tt := range []struct {
		name string
		// Each is a pause, or a delivery's instances.
		steps  []string
		alerts int
		told   string
	}{
		{"repeats", []string{a, a, "20m", a}, 1, "triage"},
		{"more pods", []string{a, a + ",firing A warning p2 20", "firing A warning p3 30"}, 1, "triage"},
		{"a new name", []string{a, a + ",firing B warning p1 20", a + ",firing B warning p1 20"}, 1, "triage triage"},
		{"a rise in urgency", []string{a, "firing A critical p1 20", a}, 1, "triage triage"},
		{"some resolved", []string{a + ",firing A warning p2 10", aOver + ",firing A warning p2 10"}, 1, "triage"},
		{"resolved twice", []string{a, aOver, aOver}, 1, "triage resolved"},
		{"resolved but never seen", []string{aOver}, 1, ""},
		{"a second sender is late", []string{a, aOver, "30s", a}, 1, "triage resolved"},
		{"it fires on after a false resolution", []string{a, aOver, "2m", a}, 2, "triage resolved triage"},
		{"it flaps", []string{a, aOver, "firing A warning p1 50"}, 2, "triage resolved triage"},
		{"the old resolution comes after the new firing", []string{a, aOver, "firing A warning p1 50", aOver}, 2, "triage resolved triage"},
		{"no resolution is sent", []string{a, "10m", "firing A warning p1 500"}, 2, "triage triage"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, storage config.Storage) {
				r, ids := start(t, storage, good), make(map[string]bool)
				for _, step := range tt.steps {
					if pause, err := time.ParseDuration(step); err == nil {
						time.Sleep(pause)
					} else {
						ids[r.send(strings.Split(step, ",")...)] = true
					}
				}
				time.Sleep(time.Minute)
				if len(ids) != tt.alerts || r.told() != tt.told || int(r.asked.Load()) != strings.Count(tt.told, "triage") {
					t.Errorf("%d alerts, %d calls and the notices %q; want %d alerts and %q", len(ids), r.asked.Load(), r.told(), tt.alerts, tt.told)
				}
			})
		})
	}
}

func TestAStormIsBoundedAndStillHearsANewName(t *testing.T) {
	onBoth(t, func(t *testing.T, storage config.Storage) {
		r := start(t, storage, good)
		var specs []string
		for i := range 500 {
			specs = append(specs, fmt.Sprintf("firing A critical p%d 10", i))
		}
		r.send(specs...)
		r.send(append(specs, "firing B info p1 20")...)
		got, err := r.GetAlert(t.Context(), &routerv1.GetAlertRequest{Id: r.send(append(specs, "firing B info p1 20")...)})
		if err != nil {
			t.Fatal(err)
		}
		if kept := got.GetAlert().GetInstances(); len(kept) != 100 || nameOf(kept[1]) != "B" || got.GetAlert().GetFiringCount() != 501 || r.told() != "triage triage" {
			t.Errorf("kept %d of %d, and told %q", len(kept), got.GetAlert().GetFiringCount(), r.told())
		}
	})
}

func slow(ctx context.Context, n int32) (*ground.Answer, *llm.Error) {
	background.Pause(ctx, 45*time.Second, nil)
	return good(ctx, n)
}

func TestAnAlertWaitsThirtySecondsForItsTriage(t *testing.T) {
	onBoth(t, func(t *testing.T, storage config.Storage) {
		r := start(t, storage, slow)
		r.send("firing A warning p1 10")
		for _, step := range []struct {
			pause time.Duration
			told  string
		}{{29 * time.Second, ""}, {time.Second, "late"}, {15 * time.Second, "late triage"}} {
			if time.Sleep(step.pause); r.told() != step.told {
				t.Errorf("told %q, want %q", r.told(), step.told)
			}
		}
		if late := r.outbox.Messages()[0]; !late.LocalOnly {
			t.Errorf("an alert that could not be checked may leave: %+v", late)
		}
	})
}

func TestNewsDuringATriageIsNotLost(t *testing.T) {
	for spec, want := range map[string]string{"firing B warning p1 20": "late triage triage", "resolved A warning p1 10": "resolved"} {
		onBoth(t, func(t *testing.T, storage config.Storage) {
			r := start(t, storage, slow)
			r.send("firing A warning p1 10")
			r.send(spec)
			if time.Sleep(2 * time.Minute); r.told() != want {
				t.Errorf("after %q: told %q, want %q", spec, r.told(), want)
			}
		})
	}
}

func TestWhichFailedTriagesAreTriedAgain(t *testing.T) {
	refused := pipeline.Result{Notice: "No."}
	refused.Reply.Finish = llm.FinishRefusal
	for name, tt := range map[string]struct {
		result  pipeline.Result
		failure *llm.Error
		told    string
	}{
		"an outage":      {result: pipeline.Result{Notice: "Down."}, told: "failed triage"},
		"no target":      {failure: llm.Errorf(llm.CodeNoTarget, "none"), told: "failed triage"},
		"the key's rate": {failure: &llm.Error{Code: llm.CodeRateLimited, RetryAfter: 5 * time.Second}, told: "triage"},
		"a handoff":      {result: pipeline.Result{Notice: "Wait.", Receipt: "ho_1"}, told: "failed"},
		"a refusal":      {result: refused, told: "failed"},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, storage config.Storage) {
				r := start(t, storage, func(ctx context.Context, n int32) (*ground.Answer, *llm.Error) {
					if n > 1 {
						return good(ctx, n)
					} else if tt.failure != nil {
						return nil, tt.failure
					}
					return &ground.Answer{Text: tt.result.Notice, Result: tt.result}, nil
				})
				for range 3 {
					r.send("firing A warning p1 10")
					time.Sleep(3 * time.Minute)
				}
				if r.told() != tt.told {
					t.Errorf("told %q, want %q", r.told(), tt.told)
				}
			})
		})
	}
}

func TestATriageThatNeverEndsWellIsGivenUp(t *testing.T) {
	onBoth(t, func(t *testing.T, storage config.Storage) {
		r := start(t, storage, func(context.Context, int32) (*ground.Answer, *llm.Error) { panic("broken") })
		r.send("firing A warning p1 10")
		if time.Sleep(time.Minute); r.told() != "failed" || r.asked.Load() != mostTries {
			t.Errorf("told %q after %d calls", r.told(), r.asked.Load())
		}
	})
}

func TestADeliveryThatCannotBeStoredIsWorthARetry(t *testing.T) {
	onBoth(t, func(t *testing.T, storage config.Storage) {
		r := start(t, storage, good)
		r.outbox.DB.Close()
		if _, err := r.ReceiveAlerts(t.Context(), &routerv1.ReceiveAlertsRequest{Alerts: []*instance{one("firing A info p1 10")}}); status.Code(err) != codes.Unavailable {
			t.Errorf("got %v", err)
		}
	})
}
