package e2e_test

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A privacyDice makes one seed's random choices.
type privacyDice struct{ *rand.Rand }

func (d privacyDice) pick(options ...string) string { return options[d.IntN(len(options))] }

func (d privacyDice) chars(n int) (text string) {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	for range n {
		text += string(alphabet[d.IntN(len(alphabet))])
	}
	return text
}

// secret returns sensitive text that the released categories do not cover.
func (d privacyDice) secret(released []string) string {
	secrets := []string{
		"ghp_" + d.chars(36),
		"postgres://shop:Zq7" + d.chars(12) + "@db/orders",
		"資料庫密碼是 Zq7" + d.chars(12),
		fmt.Sprintf("mei.chen%d@gmail.com", d.IntN(1e5)),
		fmt.Sprintf("PRJ-%06d", d.IntN(1e6)),
	}
	if !slices.Contains(released, "logs") {
		secrets = append(secrets, "2026-04-02T03:11:09Z ERROR pool exhausted", "\tat com.shop.Cart.total(Cart.java:88)")
	}
	return d.pick(secrets...)
}

var privacyTargets = []string{"gemini", "claude", "openai", "hosted", "vllm", "qwen2.5:7b-instruct", "llama3.2:3b", "claude-sonnet-5-5"}

func (d privacyDice) policy(released []string) string {
	var routing, fallbacks []string
	for score := 1; score <= 5; score++ {
		order := d.Perm(len(privacyTargets) - 1)
		routing = append(routing, fmt.Sprintf(`"%d": %q`, score, privacyTargets[order[0]]))
		if d.IntN(3) > 0 {
			fallbacks = append(fallbacks, fmt.Sprintf(`"%d": [%s]`, score, joinEach(order[1:2+d.IntN(4)], func(i int) string { return suite.Quote(privacyTargets[i]) })))
		}
	}
	return fmt.Sprintf("complexity_routing: {%s}\nfallbacks: {%s}\nintent_overrides: {QUERY: %q}\naliases: {gpt-4o: %q}\nprivacy: {patterns: ['PRJ-\\d{6}'], allow_cloud: [%s]}\ndegradation: {deadline: 3}",
		strings.Join(routing, ", "), strings.Join(fallbacks, ", "), d.pick(privacyTargets...), d.pick(privacyTargets...), strings.Join(released, ", "))
}

// A privacyCase is a request that carries a marker found in no other.
type privacyCase struct {
	marker, path, body string
	headers            []string
	localOnly          bool
}

func (d privacyDice) request(marker string, released []string) privacyCase {
	req := wireRequest{
		model: d.pick(append([]string{"auto", "auto", "auto", "auto", "gpt-4o"}, privacyTargets...)...), stream: d.IntN(2) == 0,
		system: "Be brief. Ticket " + marker, prompt: d.pick("Restart the cart service", "Scale search to four replicas", "請列出所有節點"),
		tools: []fake.Tool{{Name: "lookup", Schema: []byte(`{"type":"object"}`)}},
	}
	round := wireRound{calls: []fake.ToolCall{{ID: "call_1", Name: "lookup", Arguments: `{}`}}, result: "4 replicas"}
	c := privacyCase{marker: marker, localOnly: true, headers: []string{"X-Signalbox-Context: " + d.pick(`{}`, `{"cross_cluster":true}`, `{"cross_cluster":true,"database_operation":true}`, `{"severity":"critical"}`)}}
	secret := d.secret(released)
	switch d.IntN(12) {
	case 0:
		req.system += "\n" + secret
	case 1:
		req.prompt += "\n" + secret
	case 2:
		req.prompt = plainProse(20<<10) + "\n" + secret + "\n" + plainProse(20<<10)
	case 3:
		round.result = secret
	case 4:
		round.result = `{"items":[{"note":` + suite.Quote(secret) + `}]}`
	case 5:
		round.calls[0].Arguments = `{"query":` + suite.Quote(secret) + `}`
	case 6:
		req.tools[0].Schema = []byte(`{"type":"object","description":` + suite.Quote(secret) + `}`)
	case 7:
		req.sampling = `"x_trace":{"note":` + suite.Quote(secret) + `},`
	case 8:
		c.headers = append(c.headers, "X-Signalbox-Local-Only: true")
	case 9:
		req.prompt, c.localOnly = "Why does the cart pod keep crashing?", !slices.Contains(released, "diagnose")
	default:
		c.localOnly = false
	}
	req.rounds = []wireRound{round}
	wire := clientWires[d.IntN(len(clientWires))]
	c.path, c.body = wire.path, wire.body(req)
	switch text := strings.Join([]string{req.system, round.result, round.calls[0].Arguments, string(req.tools[0].Schema), req.sampling}, "\n"); d.IntN(10) {
	case 0:
		c.path, c.body = "/v1/messages/count_tokens", messagesWire.body(req)
	case 1, 2:
		c.path = d.pick("/v1/generate", "/v1/generate:stream")
		c.body = fmt.Sprintf(`{"model":%q,"messages":[{"role":"system","content":%s},{"role":"user","content":%s}]}`, req.model, suite.Quote(text), suite.Quote(req.prompt))
	}
	return c
}

// privacyFaults fails about half of the calls, by their content, so that a seed's run can be repeated.
func privacyFaults(req fake.Request) fake.Reply {
	h := fnv.New32a()
	h.Write(req.Body)
	if i := int(h.Sum32()>>8) % (2 * len(fake.Faults)); i < len(fake.Faults) {
		return fake.Reply{Fault: fake.Faults[i]}
	}
	return fake.Reply{}
}

func TestNoCloudEverReceivesALocalOnlyRequest(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			d := privacyDice{rand.New(rand.NewPCG(seed, 4))}
			released := slices.DeleteFunc([]string{"diagnose", "logs", "attachments"}, func(string) bool { return d.IntN(3) > 0 })
			settings := fmt.Sprintf("timeouts: {first_token: 0.5, silence: 0.5, reply: 0.5}, circuit_breaker: {failure_threshold: %d, recovery_timeout: 0.2}", 1+d.IntN(20))
			rig := startPrivacy(t, []suite.Topology{suite.OneProcess, suite.Apart}[seed%2], settings, d.policy(released))
			for _, p := range append(rig.clouds(), rig.ollama, rig.vllm) {
				p.Respond(privacyFaults)
			}
			switch seed / 2 {
			case 1:
				rig.ollama.Stop()
				rig.vllm.Stop()
			case 2:
				rig.forward("qwen2.5:7b-instruct")
			case 3:
				rig.ollama.FailLookups(fake.ServerError)
			}

			cases := make([]privacyCase, 120)
			for i := range cases {
				cases[i] = d.request(fmt.Sprintf("mark%dend", i), released)
			}
			var wg sync.WaitGroup
			for batch := range slices.Chunk(cases, 10) {
				wg.Go(func() {
					for _, c := range batch {
						if reply, err := rig.Try(http.MethodPost, c.path, c.body, c.headers...); err != nil {
							t.Errorf("%s: %v", c.path, err)
						} else if reply.Status == http.StatusInternalServerError || reply.Status == http.StatusNotFound {
							t.Errorf("%s: %d %s", c.path, reply.Status, reply.Body)
						}
					}
				})
			}
			wg.Wait()

			reachedCloud := 0
			for _, c := range cases {
				if where := rig.cloudWith(c.marker); where != "" && c.localOnly {
					t.Errorf("%s received %s %.1500s", where, c.path, c.body)
				} else if where != "" {
					reachedCloud++
				}
			}
			if reachedCloud == 0 {
				t.Error("no harmless request reached a cloud either, so this shows nothing")
			}
			if egress := rig.Get("/v1/usage/egress").Want(http.StatusOK); egress.Get("sensitive_sent").Int() != 0 {
				t.Errorf("the egress report is %s", egress.Body)
			}
		})
	}
}
