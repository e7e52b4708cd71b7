package console_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

var samplePrompts = []string{
	query, query, query, query, diagnosis, diagnosis, diagnosis, "Restart the api", "Scale checkout to 6 replicas",
	"Review this pull request for the retry logic", "Set LOG_LEVEL to debug on the gateway",
}

// The contexts make a change of complexity 4, which goes to Gemini, and one of 5, to Claude.
const (
	risky   = `, "context": {"cross_cluster": true, "cross_namespace": true, "has_playbook": false, "affected_services": ["orders"]}`
	riskier = `, "context": {"cross_cluster": true, "database_operation": true, "stateful_resource": true, "severity": "critical", "affected_services": ["orders", "checkout"]}`
)

// sample gives every page something to show, and returns the routes of one of each thing.
// The system must run apart, and be keyed.
func (r *rig) sample(t *testing.T) (details []string) {
	callers := []*suite.Client{
		r.As(r.NewKey(`{"name": "chatops", "monthly_usd": 40, "priority": 5}`)),
		r.As(r.NewKey(`{"name": "ci", "daily_usd": 0.35, "rpm": 600, "ttl": "7776000s"}`)),
	}
	r.NewKey(`{"name": "log-shipper", "local_only": true, "targets": ["ollama"]}`)
	r.NewKey(`{"name": "old-bot", "allow_cloud": ["logs"]}`)
	r.Do(http.MethodDelete, "/v1/keys/old-bot", nil).Want(http.StatusOK)

	for i, provider := range []*fake.Provider{r.ollama, r.gemini, r.claude} {
		provider.Always(fake.Reply{Delay: time.Duration(20+40*i) * time.Millisecond, Usage: &fake.Usage{Input: 420, Output: 130}})
	}
	for i, prompt := range samplePrompts {
		generate(callers[i%2], prompt, "")
	}
	generate(callers[0], "Deploy orders v2.4 to both clusters", risky)
	generate(callers[1], "Roll back the orders database", riskier)
	r.backdate(t, r.AwaitAttempts(len(samplePrompts)+2))

	document := r.Post("/v1/knowledge", pairs{"text": playbook, "source": "runbooks/checkout-latency.md"}).Want(http.StatusOK).Get("id").String()
	r.Post("/v1/knowledge", pairs{"title": "資料庫故障切換", "text": "主庫無回應時，先確認複寫延遲，再提升副本。"}).Want(http.StatusOK)
	callers[0].Post("/v1/knowledge", `{"text": "The gateway drains for 30 s before a restart.", "model_derived": true, "local_only": true}`).Want(http.StatusOK)

	for _, provider := range []*fake.Provider{r.ollama, r.gemini, r.claude} {
		provider.Always(fake.Reply{Text: []string{triage}, Delay: 60 * time.Millisecond})
	}
	alert := fire(callers[0], pairs{"alertname": "CheckoutLatencyHigh", "severity": "warning", "service": "checkout", "namespace": "shop"},
		pairs{"summary": "The p99 latency of checkout is 2.4 s", "description": "It has been above 1 s for 10 minutes."}, r.URL+"/graph")
	suite.Eventually(t, "the triage", func() bool { return r.Get("/v1/alerts/"+alert).Get("triage.model").String() != "" })
	receipt := r.handOff(callers[0], "請幫我把 checkout 回滾到上一個版本", "The orders primary is not answering. Should we fail over to the replica now?")

	r.Post("/v1/chat", pairs{"conversation_id": "incident", "message": "Why is the latency of checkout high?"}).Want(http.StatusOK)

	var degraded string
	r.gemini.Always(fake.Reply{Fault: fake.Overloaded, Delay: 90 * time.Millisecond})
	for range 2 {
		id := generate(callers[0], "Deploy orders v2.4 to both clusters", risky).Get("request_id").String()
		if degraded == "" {
			degraded = id
		}
	}
	return []string{"requests/" + degraded, "handoffs/" + receipt, "alerts/" + alert, "knowledge/" + document, "conversations", "conversations/incident"}
}

// backdate puts copies of real attempts in the ledger, over the past hour, as another router would.
func (r *rig) backdate(t *testing.T, attempts []*tokensv1.Attempt) {
	random := rand.New(rand.NewPCG(1, 1))
	batch := &tokensv1.SyncRequest{SpoolId: "an-earlier-router", Turn: 1}
	for minute := range 60 {
		for range 22 + int(9*math.Sin(float64(minute)/7)) + random.IntN(9) {
			a := proto.CloneOf(attempts[random.IntN(len(attempts))])
			a.RequestId = fmt.Sprintf("req_%016x", random.Uint64())
			a.Time = timestamppb.New(time.Now().Add(-time.Duration(minute)*time.Minute - time.Duration(random.Int64N(int64(time.Minute)))))
			a.Latency = durationpb.New(time.Duration(300+random.IntN(2000)) * time.Millisecond)
			if a.GetProvider() == "gemini" && minute < 9 || a.GetFacts().GetIntent() == intentv1.Intent_QUERY && random.IntN(90) == 0 {
				a.Outcome, a.Failure, a.Tokens = tokensv1.Outcome_OUTCOME_FAILED, "unavailable", nil
				a.Charge = &tokensv1.Charge{Day: a.GetCharge().GetDay()}
			}
			row, err := proto.Marshal(a)
			r.must(err)
			batch.Attempts, batch.Positions = append(batch.Attempts, row), append(batch.Positions, int64(len(batch.Positions)+1))
		}
	}
	stream, err := tokensv1.NewLedgerServiceClient(r.Tokens.Conn()).Sync(t.Context())
	r.must(err)
	r.must(stream.Send(batch))
	_, err = stream.Recv()
	r.must(err)
	r.must(stream.CloseSend())
}
