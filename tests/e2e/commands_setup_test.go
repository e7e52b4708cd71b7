package e2e_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func commandsRead(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestInitWritesWhatItFinds(t *testing.T) {
	t.Parallel()
	ollama := fake.New(t, fake.Ollama, fake.Options{Models: []fake.Model{
		{Name: "far:120b", RemoteHost: "https://ollama.invalid"}, {Name: "mistral:7b"}, {Name: "llama3.2:3b"}, {Name: "nomic-embed-text"}, {Name: "qwen2.5:7b-instruct"},
	}})
	dir := t.TempDir()
	run := func(args ...string) *suite.Result {
		return suite.Command{Args: args, Dir: dir, Env: []string{"OLLAMA_HOST=" + ollama.URL, "GEMINI_API_KEY=the-gemini-key"}}.Run(t)
	}
	if out := run("init").Want(0).Stdout; !strings.Contains(out, "may train on prompts") || !strings.Contains(out, "ANTHROPIC_API_KEY is not set") {
		t.Errorf("init printed %s", out)
	}
	written := commandsRead(t, dir, "models.json")
	got := gjson.Get(written, `[providers.ollama.models.default,providers.ollama.models.fast,providers.gemini.daily_quota,providers.gemini.monthly_quota,providers.claude,complexity_routing.5]`).Raw
	if got != `["qwen2.5:7b-instruct","llama3.2:3b",100000,2000000,"gemini"]` || !strings.Contains(written, "nomic-embed-text") || strings.Contains(written, "the-gemini-key") {
		t.Errorf("init wrote %s", written)
	}

	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(commandsRead(t, dir, gjson.Get(written, `\$schema`).String())), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for policy, valid := range map[string]bool{
		written: true,
		`{"providers": {"claude": {"daily_quota": "unlimited", "rpm": 5, "timeouts": {"connect": "2s", "reply": 9}}}, "chat": {"retention": "7d"}}`: true,
		`{"providers": {"ollama": {"base_ulr": "x"}}}`: false, `{"complexity_routing": {"6": "claude"}}`: false,
		`{"privacy": {"allow_cloud": ["credentials"]}}`: false, `{"providers": {"gemini": {"daily_quota": "lots"}}}`: false,
	} {
		byCheck := run("check", suite.WriteFile(t, "models.json", policy))
		if err := resolved.Validate(gjson.Parse(policy).Value()); (err == nil) != valid || (byCheck.Code == 0) != valid {
			t.Errorf("%s: the schema says %v, and check %s", policy, err, byCheck.Stderr)
		}
	}

	ollama.SetModels(fake.Model{Name: "far:120b", RemoteHost: "https://ollama.invalid"}, fake.Model{Name: "mistral:7b"})
	if out := run("init").Want(1); !strings.Contains(out.Stderr, "--force") || commandsRead(t, dir, "models.json") != written {
		t.Errorf("a second init said %s", out.Stderr)
	}
	run("init", "--force").Want(0)
	run("init", "models.yaml").Want(0)
	for _, file := range []string{"models.json", "models.yaml"} {
		if out := run("route", "--json", "--config", file, "list the pods").Want(0); out.Get("model").String() != "mistral:7b" {
			t.Errorf("under %s: %s", file, out.Stdout)
		}
	}
	if out := run("check").Want(0).Stdout; !strings.Contains(out, "models.json in this folder is not in use") {
		t.Errorf("check printed %s", out)
	}
}

func TestInitWithNothingToFind(t *testing.T) {
	t.Parallel()
	out := suite.Command{Args: []string{"init", "--json"}}.Run(t).Want(0)
	if out.Get("providers|@ugly").Raw != `["ollama"]` || !strings.Contains(out.Get("notes").Raw, "ollama serve") {
		t.Errorf("init printed %s", out.Stdout)
	}
}

func TestCheckLiveSaysHowToFixEachProvider(t *testing.T) {
	t.Parallel()
	ollama := fake.New(t, fake.Ollama, fake.Options{Models: fake.Named("llama3.2:3b")})
	gemini, claude := fake.New(t, fake.Gemini, fake.Options{Key: "right"}), fake.New(t, fake.Anthropic, fake.Options{Key: "right"})
	openai, garbled := fake.New(t, fake.OpenAI, fake.Options{Key: "right"}), fake.New(t, fake.OpenAI, fake.Options{})
	garbled.FailLookups(fake.Garbage)
	for _, tt := range []struct{ kind, url, more, advice string }{
		{"ollama", ollama.URL, `model: "llama3.2:3b"`, ""},
		{"ollama", ollama.URL, `model: "qwen3:8b"`, "ollama pull qwen3:8b"},
		{"ollama", "http://" + suite.DeadEnd(t), "model: m", "ollama serve"},
		{"ollama", "https" + strings.TrimPrefix(ollama.URL, "http"), "model: m", "start base_url with http://"},
		{"gemini", gemini.URL, "api_key_env: RIGHT", ""},
		{"gemini", gemini.URL, "api_key_env: WRONG", "a valid one in WRONG"},
		{"gemini", gemini.URL, "api_key_env: RIGHT, model: gemini-1.5-flash", "no such model"},
		{"anthropic", claude.URL, "api_key_env: RIGHT", ""},
		{"anthropic", claude.URL, "api_key_env: WRONG", "a valid one in WRONG"},
		{"anthropic", claude.URL, "api_key_env: UNSET", "set UNSET"},
		{"openai", openai.URL, "api_key_env: RIGHT, model: gpt-6-luna", ""},
		{"openai", openai.URL, "api_key_env: WRONG, model: gpt-6-luna", "a valid one in WRONG"},
		{"openai", openai.URL, "model: gpt-6-luna", "set api_key_env"},
		{"openai", openai.URL, "api_key_env: RIGHT, model: gpt-6-lunar", `did you mean "gpt-6-luna"`},
		{"openai", strings.TrimSuffix(openai.URL, "/v1"), "api_key_env: RIGHT, model: m", "ends in /v1"},
		{"openai", garbled.URL, "model: m", "check base_url and kind"},
	} {
		policy := fmt.Sprintf("providers: {p: {kind: %s, base_url: %q, %s}}", tt.kind, tt.url, tt.more)
		out := suite.Command{Args: []string{"check", "--live", "--json", suite.WriteFile(t, "m.yaml", policy)}, Env: []string{"RIGHT=right", "WRONG=mistaken-key"}}.Run(t)
		works := out.Code == 0 && out.Get("live.0.result").String() == "ok"
		if works != (tt.advice == "") || out.Code > 1 || !strings.Contains(out.Get("live.0.advice").String(), tt.advice) || strings.Contains(out.Stdout+out.Stderr, "mistaken") {
			t.Errorf("%s: exit code %d, %s", policy, out.Code, out.Get("live").Raw)
		}
	}
	for _, p := range []*fake.Provider{ollama, gemini, claude, openai} {
		if len(p.Calls()) > 0 {
			t.Errorf("%s was asked for tokens", p.Kind)
		}
	}
}

func TestCheckRefusesAllThatServeWould(t *testing.T) {
	t.Parallel()
	for policy, want := range map[string]string{
		"complexity: {weights: {metrics: 5000}}":               "complexity.weights.metrics",
		"intent: {keywords: {RESTART: [kick], SCALE: [kick]}}": "keep one",
	} {
		if out := (suite.Command{Args: []string{"check", "--json", suite.WriteFile(t, "m.yaml", policy)}}).Run(t).Want(1); !strings.Contains(out.Get("error").String(), want) {
			t.Errorf("%s: %s", policy, out.Stdout)
		}
	}
}
