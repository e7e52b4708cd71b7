package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// alertsStorm makes deliveries of ten groups that keep growing, from sixteen senders.
func alertsStorm(t *testing.T, deliveries int, routers ...*suite.Client) {
	var all sync.WaitGroup
	for sender := range 16 {
		all.Go(func() {
			for i := sender; i < deliveries; i += 16 {
				body := alertsBody("firing", fmt.Sprint("Storm", i%10), "warning", "The p99 latency is above 2s", "checkout-0", fmt.Sprint("checkout-", i/50))
				if reply, err := routers[i/10%len(routers)].Try(http.MethodPost, "/v1/alerts", body); err != nil || reply.Status != http.StatusOK {
					t.Errorf("delivery %d: %v %v", i, reply, err)
					return
				}
			}
		})
	}
	all.Wait()
}

// alertsWantTen waits for a storm's triages, each of which must reach the webhook once.
func alertsWantTen(t *testing.T, rig *alertsRig, deliveries int) {
	t.Helper()
	rig.hook.await(t, 10, "Checkout answers slowly")
	list := rig.Get("/v1/alerts").Want(http.StatusOK).Get("alerts").Array()
	for _, alert := range list {
		if posts := rig.hook.with(alert.Get("id").String()); len(posts) != 1 || alert.Get("delivery_count").Int() != int64(deliveries/10) {
			t.Errorf("%s had %s deliveries, and the posts %q", alert.Get("name"), alert.Get("delivery_count"), posts)
		}
	}
	if len(list) != 10 {
		t.Errorf("%d alerts", len(list))
	}
}

func TestAThousandDeliveriesOfTenGroupsMakeTenTriages(t *testing.T) {
	t.Parallel()
	rig := newAlertsRig(t).start(suite.OneProcess, "", "")
	alertsStorm(t, 1000, rig.Client)
	alertsWantTen(t, rig, 1000)
	if rig.Stop(); len(rig.calls()) != 10 {
		t.Errorf("%d calls to models", len(rig.calls()))
	}
}

func TestAKillLosesNeitherAnAlertNorItsNotice(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		rig := newAlertsRig(t).start(topology, "", "alerts: {triage_wait: 5m}")
		rig.answer(fake.Reply{Fault: fake.Hang})
		rig.hook.down.Store(true)
		alertsStorm(t, 100, rig.Client)
		rig.Router.Kill()

		rig.answer(fake.Text(alertsTriage))
		rig.Router.Start()
		for _, id := range rig.Get("/v1/alerts").Get("alerts.#.id").Array() {
			rig.triaged(id.String())
		}
		rig.Router.Kill()

		calls := len(rig.calls())
		rig.hook.down.Store(false)
		rig.Router.Start()
		if alertsWantTen(t, rig, 100); len(rig.calls()) != calls {
			t.Error("a stored triage was made again")
		}
	})
}

func TestCriticalAlertsGoFirstAndOthersAreShed(t *testing.T) {
	t.Parallel()
	rig := newAlertsRig(t).start(suite.OneProcess, "", "alerts: {concurrency: 1, backlog: 4, triage_wait: 5m}")
	gate := make(chan struct{})
	rig.answer(fake.Reply{Text: []string{alertsTriage}, Gate: gate})
	rig.send(alertsFiring("First", "info"))
	suite.Eventually(t, "a triage to begin", func() bool { return len(rig.calls()) == 1 })
	rig.send(alertsFiring("Slight", "info"))
	rig.send(alertsFiring("Passing", "warning"))
	rig.send(alertsFiring("Serious", "error"))

	alertsWant(t, rig.Post("/v1/alerts", alertsFiring("Shed", "warning")).Want(http.StatusServiceUnavailable).Body, "alerts.backlog")
	rig.send(alertsFiring("Slight", "info"))
	rig.send(alertsFiring("Grave", "critical"))
	suite.Eventually(t, "the CRITICAL triage to begin", func() bool { return len(rig.calls()) == 2 })
	passing := rig.send(alertsBody("resolved", "Passing", "warning", "", "checkout-0"))

	close(gate)
	rig.hook.await(t, 4, "is firing")
	var order []string
	for _, call := range rig.local.Calls() {
		order = append(order, rulesCaptures(`\[FIRING\] (\w+)`, call.LastUserText())...)
	}
	if got := strings.Join(order, " "); got != "First Grave Serious Slight" {
		t.Errorf("triaged %s", got)
	}
	alertsFields(t, rig.triaged(passing), map[string]string{"state": "ALERT_STATE_RESOLVED", "triage.state": "TRIAGE_STATE_SKIPPED"})
}
