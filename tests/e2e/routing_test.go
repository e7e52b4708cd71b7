package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func planOf(reply *suite.Reply) string {
	targets := []string{reply.Get("model").String()}
	for _, name := range reply.Get("fallback_models").Array() {
		targets = append(targets, name.String())
	}
	return strings.NewReplacer("qwen2.5:7b-instruct", "qwen", "llama3.2:3b", "llama").Replace(strings.Join(targets, " "))
}

func TestEveryRowOfTheRoutingTable(t *testing.T) {
	t.Parallel()
	contexts := map[int]string{
		1: `{}`,
		2: `{"cross_namespace": true}`,
		3: `{"cross_cluster": true}`,
		4: `{"cross_cluster": true, "severity": "Critical"}`,
		5: `{"cross_cluster": true, "severity": "CRITICAL", "stateful_resource": true}`,
	}
	byScore := map[int]string{1: "llama qwen gemini claude", 2: "qwen llama gemini claude", 3: "qwen gemini claude", 4: "gemini claude qwen", 5: "claude gemini qwen"}
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		// Routing calls no provider, so the built-in clouds are never reached.
		sys := suite.Start(t, topology, "", "GEMINI_API_KEY=unused", "ANTHROPIC_API_KEY=unused")
		for _, tt := range []struct{ text, intent, plan string }{
			{"restart it", "RESTART", ""},
			{"請幫我重啟這個服務", "RESTART", ""},
			{"scale it up to five replicas", "SCALE", ""},
			{"roll back to the previous version", "ROLLBACK", ""},
			{"why does it keep crashing?", "DIAGNOSE", "qwen llama"},
			{"review this pull request", "CODE_REVIEW", "qwen llama gemini claude"},
			{"list the pods", "QUERY", "llama qwen gemini claude"},
		} {
			for score, context := range contexts {
				d := sys.Post("/v1/route", fmt.Sprintf(`{"text": %q, "context": %s}`, tt.text, context)).Want(http.StatusOK)
				want := tt.plan
				if want == "" {
					want = byScore[score]
				}
				if planOf(d) != want || d.Get("intent").String() != tt.intent || int(d.Get("complexity.score").Int()) != score ||
					d.Get("local_only").Bool() != (tt.intent == "DIAGNOSE") || d.Get("needs_human_review").Bool() != (score == 5) {
					t.Errorf("%q at %d: want %s, got %s", tt.text, score, want, d.Body)
				}
			}
		}
		if d := sys.Post("/v1/route", `{"text": "restart it", "local_only": true, "context": `+contexts[5]+`}`); planOf(d) != "qwen llama" {
			t.Errorf("a local-only request: %s", d.Body)
		}
		if d := sys.Post("/v1/route", `{"text": "restart it"}`, "X-Signalbox-Context: "+contexts[4]); planOf(d) != byScore[4] {
			t.Errorf("context in a header: %s", d.Body)
		}
	})
}

func TestTheCommandLineNeedsNoServer(t *testing.T) {
	t.Parallel()
	ollama := fake.New(t, fake.Ollama, fake.Options{Models: fake.Named("mistral:7b")})
	env := []string{"SIGNALBOX_DATA=" + t.TempDir(), "OLLAMA_HOST=" + ollama.URL}
	run := func(stdin string, args ...string) *suite.Result {
		return suite.Command{Args: append(args, "--data", strings.TrimPrefix(env[0], "SIGNALBOX_DATA=")), Env: env, Stdin: stdin}.Run(t)
	}
	if out := run("", "route", "--json", "why is the api slow?").Want(0); out.Get("intent").String() != "DIAGNOSE" || !out.Get("local_only").Bool() {
		t.Errorf("route printed %s", out.Stdout)
	}
	body := `{"model":"gpt-4o","max_tokens":9,"system":"Be brief.","messages":[{"role":"user","content":"hi"},{"role":"assistant","content":"Hello."},` +
		`{"role":"user","content":[{"type":"text","text":"connect to postgres://app:` + `Zq81mNw7x@db/orders"}]}]}`
	if out := run("", "route", "--body", suite.WriteFile(t, "body.json", "\uFEFF"+body)).Want(0); !strings.Contains(out.Stdout, "in message 2") || strings.Contains(out.Stdout, "Zq81") {
		t.Errorf("route --body printed %s", out.Stdout)
	}
	// The built-in policy's models are missing, so the installed one stands in.
	if out := run("panic: out of memory\r\n", "ask", "why?").Want(0); out.Stdout != fake.DefaultText+"\n" {
		t.Errorf("ask printed %q", out.Stdout)
	}
	if asked := latestCall(ollama).LastUserText(); asked != "why?\n\npanic: out of memory" {
		t.Errorf("the model was asked %q", asked)
	}
	rows := suite.WriteFile(t, "rows.jsonl", `{"text": "restart the api", "intent": "restart"}`+"\r\n")
	if out := run("", "eval", "--json", rows).Want(0); out.Get("accuracy").Float() != 1 {
		t.Errorf("eval printed %s", out.Stdout)
	}
	run("", "route").Want(2)
	run("", "route", "--context", `{"severty": "x"}`, "hello").Want(2)
	if out := (suite.Command{Args: []string{"usage"}}).Run(t).Want(1); !strings.Contains(out.Stderr, "signalbox serve") {
		t.Errorf("usage printed %q", out.Stderr)
	}
}

func TestCheckNamesThePlaceAndTheFix(t *testing.T) {
	t.Parallel()
	check := func(policy string) *suite.Result {
		return suite.Command{Args: []string{"check", "--config", suite.WriteFile(t, "models.yaml", policy)}}.Run(t)
	}
	if out := check("providers: {claude: {model: claude-3-5-sonnet}}").Want(0); !strings.Contains(out.Stdout, "retired") || !strings.Contains(out.Stdout, "ANTHROPIC_API_KEY") {
		t.Errorf("check printed %s", out.Stdout)
	}
	if out := check("providers:\n  ollama:\n    base_ulr: http://127.0.0.1:1\n").Want(1); !strings.Contains(out.Stderr, "models.yaml:3") || !strings.Contains(out.Stderr, "base_url") {
		t.Errorf("check printed %s", out.Stderr)
	}
}

func TestServeSaysWhatItFound(t *testing.T) {
	t.Parallel()
	ollama := fake.New(t, fake.Ollama, fake.Options{Models: fake.Named("llama3.2:3b")})
	sys := suite.Start(t, suite.OneProcess, "", "OLLAMA_HOST="+ollama.URL)
	for _, want := range []string{"Ollama is reachable", "ollama pull qwen2.5:7b-instruct", "set GEMINI_API_KEY", "50000 tokens a day", "curl " + sys.URL} {
		suite.Eventually(t, "the report says "+want, func() bool { return strings.Contains(sys.Logs(), want) })
	}
	if got := sys.Get("/v1/degradation").Get(`models.#(absence=="not_installed")#.model`).String(); got != `["qwen2.5:7b-instruct"]` {
		t.Errorf("the models that are not installed: %s", got)
	}
}
