package e2e_test

import (
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// classified routes a request, and reports whether the intent service answered.
func (r *billingRig) classified() bool {
	r.t.Helper()
	return r.Post("/v1/route", `{"text": "`+billingPrompt+`"}`).Want(http.StatusOK).Get("intent").String() == "QUERY"
}

// failures routes so many requests, and counts those that the intent service did not answer.
func (r *billingRig) failures(requests int) (n int) {
	for range requests {
		if !r.classified() {
			n++
		}
	}
	return n
}

func classifyCalls(p *suite.Process) int { return strings.Count(p.Logs(), "IntentService/Classify") }

func TestCallsFollowTheReplicasOfAName(t *testing.T) {
	t.Parallel()
	r := startBilling(t, suite.Apart, fake.OpenAI, "", "", "SIGNALBOX_LOG_LEVEL=debug")
	first, dns := r.Intent, suite.NewDNS(t)
	_, port, _ := net.SplitHostPort(first.GRPCAddr)
	r.Router.SetFlag("--intent", "dns://"+dns.Addr+"/intent.test.:"+port)
	r.Router.Restart()
	if r.classified() {
		t.Fatal("a name that does not exist was reached")
	}
	dns.Set("127.0.0.1")
	suite.Eventually(t, "the name to be found", r.classified)

	second := r.AddReplica(first, "127.0.0.2")
	dns.Set("127.0.0.1", "127.0.0.2")
	suite.Eventually(t, "the new replica to get calls", func() bool { return r.classified() && classifyCalls(second) > 0 })
	dns.Set() // trouble with DNS takes none away

	first.Freeze()
	if n := r.failures(30); n > 1 {
		t.Errorf("%d requests waited for the frozen replica", n)
	}
	first.Thaw()
	calls := classifyCalls(first) + 1 // the one that it was sent while frozen
	suite.Eventually(t, "the thawed replica to get calls", func() bool { return r.classified() && classifyCalls(first) > calls })

	first.SetFlag("--drain-delay", "1m")
	first.Restart()
	calls = classifyCalls(first)
	suite.Eventually(t, "the restarted replica to get calls", func() bool { return r.classified() && classifyCalls(first) > calls })
	first.Signal(syscall.SIGTERM)
	suite.Eventually(t, "the draining replica to get no calls", func() bool {
		calls = classifyCalls(first)
		return r.failures(30) == 0 && classifyCalls(first) == calls
	})

	first.Kill()
	first.Start()
	calls = classifyCalls(first)
	suite.Eventually(t, "both to get calls", func() bool { return r.classified() && classifyCalls(first) > calls })
	second.Kill()
	if n := r.failures(30); n > 0 {
		t.Errorf("%d requests failed with the replica that died", n)
	}
}

func TestFrozenPeersAreWaitedForOnce(t *testing.T) {
	t.Parallel()
	r := startBilling(t, suite.Apart, fake.OpenAI, "", "")
	r.Intent.Freeze()
	r.Scorer.Freeze()
	// Waiting for either each time would take three times as long as is allowed here.
	const requests = 40
	began := time.Now()
	if n, took := r.failures(requests), time.Since(began); n != requests || took > requests*150*time.Millisecond {
		t.Errorf("%d requests went unclassified in %v", n, took)
	}
	r.Post("/v1/classify", `{"text": "list the pods"}`).Want(http.StatusServiceUnavailable)
	r.Intent.Thaw()
	r.Scorer.Thaw()
	suite.Eventually(t, "intent to be asked again", r.classified)
}
