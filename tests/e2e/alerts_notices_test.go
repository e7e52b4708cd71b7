package e2e_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// alertsSecret is built here so that no file holds what looks like a credential.
var alertsSecret = "postgres://orders:" + "zanzibar-" + "Xq81kLm2" + "@db.internal:5432/orders"

func TestALateTriageFollowsTheAlert(t *testing.T) {
	t.Parallel()
	rig := newAlertsRig(t).start(suite.OneProcess, "", "alerts: {triage_wait: 100ms}")
	gate := make(chan struct{})
	rig.answer(fake.Reply{Text: []string{"Tell <!channel> & see <https://a.example|this>."}, Gate: gate})
	open := rig.send(alertsBody("firing", "Slow<b>", "warning", "The p99 latency is > 2s <!here>", "checkout-0"))
	private := rig.send(alertsBody("firing", "Private", "warning", "Cannot reach "+alertsSecret, "checkout-0"))
	alertsWant(t, rig.hook.await(t, 1, open)[0], "Slow&lt;b&gt; is firing, and has no triage yet", "is &gt; 2s &lt;!here&gt;")
	if got, want := rig.hook.await(t, 1, private)[0], "[WARNING] Private is firing, and has no triage yet ("+private+
		").\nThe rest must stay local.\nhttps://signalbox.example/ui/#/alerts/"+private; got != want {
		t.Errorf("on-call was told %q, want %q", got, want)
	}
	close(gate)
	alertsWant(t, rig.hook.await(t, 2, open)[1], "Tell &lt;!channel&gt; &amp; see &lt;https://a.example|this&gt;.")
}

func TestAnAlertThatNoModelTriagesIsPassedOnAtOnce(t *testing.T) {
	t.Parallel()
	rig := newAlertsRig(t).start(suite.OneProcess, "", "alerts: {triage_wait: 5m}")
	rig.Post("/v1/knowledge", alertsPlaybook).Want(http.StatusOK)
	rig.answer(fake.Reply{Fault: fake.BadKey})
	id := rig.send(alertsFiring("CheckoutLatencyHigh", "critical"))
	alertsWant(t, rig.hook.await(t, 1, id)[0], "no model could triage it", "above 2s", "Playbooks that match: Checkout latency")
	alert := rig.triaged(id)
	alertsFields(t, alert, map[string]string{"triage.state": "TRIAGE_STATE_FAILED", "triage.level": "LEVEL_HUMAN", "triage.summary": ""})
	rig.hook.await(t, 1, "https://signalbox.example/ui/#/handoffs/"+alert.Get("triage.handoff_receipt").String())
}

func TestLocalOnlyAlertsReachNoCloud(t *testing.T) {
	t.Parallel()
	rig := newAlertsRig(t).start(suite.OneProcess, "", `complexity_routing: {"1": claude, "2": claude, "3": claude}`, adminEnv)
	rig.local.Always(fake.Text("It is about zanzibar."))
	plain := func(name string) string {
		return alertsBody("firing", name, "warning", "zanzibar is slow", "checkout-0")
	}
	ids := []string{
		rig.send(alertsBody("firing", "Secret", "warning", "Cannot reach "+alertsSecret, "checkout-0")),
		rig.send(plain("Header"), "X-Signalbox-Local-Only: true"),
		rig.As(rig.NewKey(`{"name": "private", "local_only": true}`)).Post("/v1/alerts", plain("Key")).Want(http.StatusOK).Get("id").String(),
	}
	for _, id := range ids {
		alertsFields(t, rig.triaged(id), map[string]string{"local_only": "true", "triage.summary": "It is about zanzibar."})
		rig.hook.await(t, 1, "/ui/#/alerts/"+id)
	}
	// The mark stays when a later delivery, which asks for nothing, brings another triage.
	rig.send(alertsBody("firing", "Header", "critical", "zanzibar is down", "checkout-0"))
	rig.hook.await(t, 1, "[CRITICAL] Header")
	rig.hook.await(t, 1, rig.send(alertsFiring("Harmless", "warning")))
	if leaked := rig.hook.with("zanzibar"); len(leaked) > 0 || rig.cloud.Received("zanzibar") || len(rig.cloud.Calls()) != 1 || strings.Contains(rig.Logs(), "zanzibar") {
		t.Errorf("the webhook got %q, and the cloud %d calls", leaked, len(rig.cloud.Calls()))
	}
}

func TestATriageFromAPrivatePlaybookStaysLocalUnlessTheChannelIsAllowed(t *testing.T) {
	t.Parallel()
	rig := newAlertsRig(t).start(suite.OneProcess, "", "")
	rig.Post("/v1/knowledge", strings.Replace(alertsPlaybook, "{", `{"local_only": true, `, 1)).Want(http.StatusOK)
	if post := rig.hook.await(t, 1, rig.send(alertsFiring("CheckoutLatencyHigh", "warning")))[0]; strings.Contains(post, "pool") || strings.Contains(post, "Checkout latency") {
		t.Errorf("on-call was told %q", post)
	}

	rig.reload(", allow_local_only: true")
	alertsWant(t, rig.hook.await(t, 1, rig.send(alertsFiring("CheckoutLatencyHigh", "critical"))+").\n**")[0], "Its pool is used up")
	suite.Eventually(t, "the ledger to say what let it go", func() bool {
		return slices.ContainsFunc(rig.AwaitAttempts(2), func(row *tokensv1.Attempt) bool {
			return row.GetProvider() == "webhook" && row.GetFacts().GetLocalOnly() && slices.Equal(row.GetAllowCloud(), []string{"allow_local_only"})
		})
	})
}
