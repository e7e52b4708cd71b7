package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

const (
	alertsTriage   = "**Summary:** Checkout answers slowly.\n**Likely cause:** Its pool is used up [1].\n**Next steps:**\n- Raise the pool's size [1].\n- Watch the latency."
	alertsPlaybook = `{"title": "Checkout latency", "text": "When CheckoutLatencyHigh fires, the connection pool of checkout is used up. Raise POOL_SIZE to 80."}`
)

// An alertsRig has a local model and a cloud, which both give alertsTriage.
type alertsRig struct {
	*suite.System
	t            *testing.T
	hook         *webhook
	local, cloud *fake.Provider
}

func newAlertsRig(t *testing.T) *alertsRig {
	r := &alertsRig{t: t, hook: startWebhook(t), local: fake.New(t, fake.Ollama, fake.Options{}), cloud: fake.New(t, fake.Anthropic, fake.Options{})}
	r.answer(fake.Text(alertsTriage))
	return r
}

func (r *alertsRig) answer(reply fake.Reply) {
	r.local.Always(reply)
	r.cloud.Always(reply)
}

// policy adds settings to notify, after a comma, and more lines.
func (r *alertsRig) policy(notify, more string) string {
	return fmt.Sprintf(`providers:
  ollama: {base_url: %q, concurrency: 16}
  claude: {base_url: %q, daily_quota: unlimited, monthly_quota: unlimited}
notify: {webhook_url: %q, public_url: "https://signalbox.example/"%s}
%s`, r.local.URL, r.cloud.URL, r.hook.URL, notify, more)
}

func (r *alertsRig) start(topology suite.Topology, notify, more string, env ...string) *alertsRig {
	r.System = suite.Start(r.t, topology, r.policy(notify, more), append(env, "ANTHROPIC_API_KEY=test")...)
	return r
}

func (r *alertsRig) reload(notify string) {
	r.t.Helper()
	reloads := func() int { return strings.Count(r.Logs(), "reloaded the policy") }
	before := reloads()
	if err := os.Rename(suite.WriteFile(r.t, "next.yaml", r.policy(notify, "")), r.PolicyFile); err != nil {
		r.t.Fatal(err)
	}
	r.Router.Signal(syscall.SIGHUP)
	suite.Eventually(r.t, "the reload", func() bool { return reloads() > before })
}

func (r *alertsRig) calls() []fake.Call { return append(r.local.Calls(), r.cloud.Calls()...) }

func (r *alertsRig) send(body string, headers ...string) (id string) {
	r.t.Helper()
	return r.Post("/v1/alerts", body, headers...).Want(http.StatusOK).Get("id").String()
}

// triaged returns the alert once its triage has ended.
func (r *alertsRig) triaged(id string) (alert *suite.Reply) {
	r.t.Helper()
	suite.Eventually(r.t, "the triage of "+id, func() bool {
		alert = r.Get("/v1/alerts/" + id).Want(http.StatusOK)
		return alert.Get("triage.state").String() != "TRIAGE_STATE_PENDING"
	})
	return alert
}

// alertsBody is a delivery as Alertmanager writes it, with an instance for each pod.
func alertsBody(status, name, severity, summary string, pods ...string) string {
	var alerts []string
	for _, pod := range pods {
		alerts = append(alerts, fmt.Sprintf(`{"status": %q, "labels": {"alertname": %q, "severity": %q, "namespace": "shop", "service": "checkout", "pod": %q},
			"annotations": {"summary": %s}, "startsAt": "2027-01-02T03:04:05.678Z", "endsAt": "0001-01-01T00:00:00Z",
			"generatorURL": "http://prometheus.example/graph?g0.expr=up", "fingerprint": "%x"}`, status, name, severity, pod, suite.Quote(summary), name+pod))
	}
	return fmt.Sprintf(`{"receiver": "signalbox", "status": %q, "alerts": [%s], "notification_reason": "first notification", "routeLabels": {},
		"groupLabels": {"alertname": %[3]q}, "commonLabels": {"alertname": %[3]q}, "commonAnnotations": {},
		"externalURL": "http://alertmanager.example", "version": "4", "groupKey": "{}:{alertname=\"%[3]s\"}", "truncatedAlerts": 0}`,
		status, strings.Join(alerts, ","), name)
}

func alertsFiring(name, severity string) string {
	return alertsBody("firing", name, severity, "The p99 latency of checkout is above 2s", "checkout-0")
}

func alertsWant(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func alertsFields(t *testing.T, reply *suite.Reply, want map[string]string) {
	t.Helper()
	for path, value := range want {
		if got := reply.Get(path).String(); got != value {
			t.Errorf("%s is %s, want %s", path, got, value)
		}
	}
}
