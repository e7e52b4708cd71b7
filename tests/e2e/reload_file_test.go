package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A reloadRig has two paid providers, "one" and "two", and a policy that can be changed.
type reloadRig struct {
	*suite.System
	t                *testing.T
	ollama, one, two *fake.Provider
}

func startReloading(t *testing.T, topology suite.Topology, settings, more string) *reloadRig {
	r := &reloadRig{t: t, ollama: fake.New(t, fake.Ollama, fake.Options{})}
	r.one, r.two = fake.New(t, fake.OpenAI, fake.Options{}), fake.New(t, fake.OpenAI, fake.Options{})
	r.System = suite.Start(t, topology, r.policy(settings, more))
	return r
}

// policy adds settings to the provider "one", and more lines.
func (r *reloadRig) policy(settings, more string) string {
	return fmt.Sprintf(`providers:
  ollama: {base_url: %q, concurrency: 64}
  one: {kind: openai, base_url: %q, model: %q, %s}
  two: {kind: openai, base_url: %q, model: %[3]q}
%[6]s
`, r.ollama.URL, r.one.URL, r.one.Models()[0].Name, settings, r.two.URL, more)
}

func (r *reloadRig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *reloadRig) write(path, policy string) { r.must(os.WriteFile(path, []byte(policy), 0o600)) }

// awaitAll makes a change, and waits until every process has logged something once more.
func (r *reloadRig) awaitAll(line string, change func()) {
	r.t.Helper()
	before := make(map[*suite.Process]int)
	for _, p := range r.Processes() {
		before[p] = strings.Count(p.Logs(), line)
	}
	change()
	for p, n := range before {
		suite.Eventually(r.t, p.Name+" to log "+line, func() bool { return strings.Count(p.Logs(), line) > n })
	}
}

const reloadedLine = "reloaded the policy"

func (r *reloadRig) hangUp() {
	for _, p := range r.Processes() {
		p.Signal(syscall.SIGHUP)
	}
}

func (r *reloadRig) reload(settings, more string) {
	r.t.Helper()
	r.awaitAll(reloadedLine, func() {
		r.write(r.PolicyFile, r.policy(settings, more))
		r.hangUp()
	})
}

func (r *reloadRig) ask(model string) *suite.Reply {
	r.t.Helper()
	return chatWire.send(r.Client, wireRequest{model: model}).Reply
}

func (r *reloadRig) hasAlias(name string) bool {
	return r.Get("/v1/models/"+name).Status == http.StatusOK
}

func TestEveryServiceFollowsThePolicyFile(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		r := startReloading(t, topology, "", "")
		r.awaitAll(reloadedLine, func() {
			r.write(r.PolicyFile, r.policy("daily_quota: 12345", `
intent: {keywords: {ROLLBACK: [frobnicate]}}
complexity: {weights: {cross_cluster: 4}}
intent_overrides: {ROLLBACK: two}`))
		})
		decision := r.Post("/v1/route", `{"text": "frobnicate it", "context": {"cross_cluster": true}}`).Want(http.StatusOK)
		if got := decision.Get("[intent,complexity.score,model]").Raw; got != `["ROLLBACK",5,"two"]` {
			t.Errorf("the decision is %s", decision.Body)
		}
		if budgets := r.Get("/v1/budgets").Want(http.StatusOK); budgets.Get(`budgets.#(name=="one").limit`).Int() != 12345 {
			t.Errorf("the budgets are %s", budgets.Body)
		}
	})
}

func TestKnowledgeFollowsTheEmbeddingModel(t *testing.T) {
	t.Parallel()
	r := startReloading(t, suite.OneProcess, "", "")
	r.Post("/v1/knowledge", `{"title": "Failover", "text": "Promote the standby database."}`).Want(http.StatusOK)
	for _, model := range []string{"nomic-embed-text", ""} {
		policy := strings.Replace(r.policy("", ""), "concurrency", fmt.Sprintf("models: {embedding: %q}, concurrency", model), 1)
		r.awaitAll(reloadedLine, func() { r.write(r.PolicyFile, policy); r.hangUp() })
		found := r.Post("/v1/knowledge:search", `{"query": "promote the standby"}`).Want(http.StatusOK)
		if found.Get("hybrid").Bool() != (model != "") || found.Get("passages.0.title").String() != "Failover" {
			t.Errorf("with the model %q: %s", model, found.Body)
		}
	}
}

func TestEveryWayOfSavingIsNoticed(t *testing.T) {
	t.Parallel()
	r := startReloading(t, suite.OneProcess, "", "")
	dir, file := filepath.Split(r.PolicyFile)
	// Kubernetes links the file through "..data", and swaps only that link.
	swap := func(version, policy string) {
		r.must(os.Mkdir(dir+version, 0o700))
		r.write(filepath.Join(dir, version, file), policy)
		r.must(os.Symlink(version, dir+"..data_tmp"))
		r.must(os.Rename(dir+"..data_tmp", dir+"..data"))
	}
	for _, way := range []struct {
		name string
		save func(policy string)
	}{
		{"rename", func(policy string) {
			r.must(os.Rename(r.PolicyFile, r.PolicyFile+"~"))
			r.write(r.PolicyFile+".new", policy)
			r.must(os.Rename(r.PolicyFile+".new", r.PolicyFile))
		}},
		{"halves", func(policy string) { // of which the first is a valid policy
			half, _, _ := strings.Cut(policy, "aliases")
			r.write(r.PolicyFile, half)
			time.Sleep(300 * time.Millisecond)
			r.write(r.PolicyFile, policy)
		}},
		{"link", func(policy string) {
			swap("..1", policy)
			r.must(os.Symlink("..data/"+file, dir+"link"))
			r.must(os.Rename(dir+"link", r.PolicyFile))
		}},
		{"swap", func(policy string) {
			swap("..2", policy)
			r.must(os.RemoveAll(dir + "..1"))
		}},
	} {
		r.awaitAll(reloadedLine, func() { way.save(r.policy("", "aliases: {"+way.name+": one}")) })
		if !r.hasAlias(way.name) {
			t.Errorf("%s: another policy than the one saved is in force", way.name)
		}
	}
	if n := routerGauge(r.Client, "signalbox_config_reloads_total"); n != 4 {
		t.Errorf("4 saves made %v reloads", n)
	}
}

func TestABadFileLeavesTheOldPolicyInEveryService(t *testing.T) {
	t.Parallel()
	r := startReloading(t, suite.OneProcess, "", "aliases: {old: one}")
	good, err := os.ReadFile(r.PolicyFile)
	r.must(err)
	const changes = "aliases: {new: one}\nintent: {keywords: {ROLLBACK: [frobnicate]}}\n"
	for cause, spoil := range map[string]func(){
		"not valid JSON or YAML": func() { r.write(r.PolicyFile, r.policy("", changes+"privacy: {patterns: [")) },
		"the file is empty":      func() { r.write(r.PolicyFile, "") },
		"no such file":           func() { r.must(os.Remove(r.PolicyFile)) },
		"nowhere":                func() { r.write(r.PolicyFile, r.policy("", changes+"intent_overrides: {QUERY: nowhere}")) },
		"budgets.timezone":       func() { r.write(r.PolicyFile, r.policy("", changes+"budgets: {timezone: Asia/Taipei}")) },
	} {
		r.awaitAll(cause, func() { spoil(); r.hangUp() })
		intent := r.Post("/v1/classify", `{"text": "frobnicate it"}`).Want(http.StatusOK).Get("intent").String()
		if intent == "ROLLBACK" || r.hasAlias("new") || r.ask("old").Status != http.StatusOK {
			t.Errorf("%s: the old policy is not in force", cause)
		}
		if routerGauge(r.Client, "signalbox_config_failing") != 1 {
			t.Errorf("%s: the metric does not show it", cause)
		}
		r.awaitAll("the policy is unchanged", func() { r.write(r.PolicyFile, string(good)); r.hangUp() })
		if routerGauge(r.Client, "signalbox_config_failing") != 0 {
			t.Errorf("%s: the metric outlasts it", cause)
		}
	}
}

func TestSIGHUPDoesNotEndAProgramWithNoFile(t *testing.T) {
	t.Parallel()
	r := &reloadRig{System: suite.Start(t, suite.Apart, ""), t: t}
	r.awaitAll("there is no policy file", r.hangUp)
	r.Stop()
}
