package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func rulesFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(suite.Root(t), "deploy", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func rulesPromtool(t *testing.T, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), suite.Need(t, "promtool"), args...)
	cmd.Dir = filepath.Join(suite.Root(t), "deploy", "prometheus")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("promtool %v: %v\n%s", args, err, out)
	}
}

// rulesCaptures returns the first group of each match.
func rulesCaptures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func rulesDashboardQueries(t *testing.T) (queries []string) {
	t.Helper()
	dashboard := rulesFile(t, "grafana/signalbox.json")
	for _, query := range gjson.Get(dashboard, "panels.#.targets.#.expr|@flatten").Array() {
		queries = append(queries, strings.NewReplacer("$__rate_interval", "5m", "$__range", "6h").Replace(query.String()))
	}
	if !gjson.Valid(dashboard) || len(queries) != strings.Count(dashboard, `"expr"`) {
		t.Fatal("the dashboard is not valid JSON, or has queries outside its panels")
	}
	return queries
}

func TestPromtoolPassesTheRulesAndTheDashboard(t *testing.T) {
	t.Parallel()
	rulesPromtool(t, "check", "rules", "--lint-fatal", "rules.yml")
	rulesPromtool(t, "test", "rules", "rules_test.yml")
	cases := rulesFile(t, "prometheus/rules_test.yml")
	for _, name := range rulesCaptures(`alert: (\w+)`, rulesFile(t, "prometheus/rules.yml")) {
		if !strings.Contains(cases, "- alertname: "+name+"\n") {
			t.Errorf("no case makes %s fire", name)
		}
	}
	asRules := "groups:\n- name: dashboard\n  rules:\n"
	for i, query := range rulesDashboardQueries(t) {
		asRules += fmt.Sprintf("  - {record: query%d, expr: %q}\n", i, query)
	}
	rulesPromtool(t, "check", "rules", suite.WriteFile(t, "dashboard.yml", asRules))
}

// rulesSeries makes everything happen that is counted, and returns each metric's lines.
func rulesSeries(t *testing.T) map[string]string {
	rig := startBilling(t, suite.Apart, fake.OpenAI, "monthly_quota: 100000", "safety: {deny: [forbidden]}\nnotify: {webhook_url: http://"+suite.DeadEnd(t)+"}")
	rig.Post("/v1/alerts", alertsFiring("Slow", "warning")).Want(http.StatusOK)
	suite.Eventually(t, "a notice to fail", func() bool { return strings.Contains(rig.Get("/metrics").Body, "notices_failed") })
	rig.paid.Script(fake.Reply{Fault: fake.BadKey}, fake.Text("forbidden"))
	for range 3 {
		rig.chat("auto", "").Want(http.StatusOK)
	}
	rig.Intent.Stop()
	rig.chat("auto", "").Want(http.StatusOK)
	rig.free.Always(fake.Reply{Fault: fake.BadKey})
	rig.chat("auto", "").Want(http.StatusServiceUnavailable)
	series := map[string]string{"up": `up{job="signalbox"}`}
	for _, p := range []*suite.Process{rig.Router, rig.Tokens} {
		for line := range strings.Lines(p.Get("/metrics").Want(http.StatusOK).Body) {
			series[line[:strings.IndexAny(line, "{ ")]] += line
		}
	}
	return series
}

func TestRulesAndDashboardUseMetricsThatExist(t *testing.T) {
	t.Parallel()
	series := rulesSeries(t)
	rules := rulesFile(t, "prometheus/rules.yml")
	series["budget:signalbox_budget_spent:ratio"] = series["signalbox_budget_spent"]
	for _, query := range append(rulesCaptures(`expr: (.*)`, rules), rulesDashboardQueries(t)...) {
		// What remains without functions, labels, ranges and numbers is the metrics' names.
		bare := regexp.MustCompile(`\w+ by \(.*?\)|\w+\(|\{.*?\}|\[.*?\]`).ReplaceAllString(query, " ")
		names := rulesCaptures(`([a-z][\w:]*)`, bare)
		if len(names) == 0 {
			t.Errorf("%s names no metric", query)
		}
		labels := rulesCaptures(`(\w+)(?:=~?|!=)"`, query)
		labels = append(labels, rulesCaptures(`(\w+)`, strings.Join(rulesCaptures(`by \((.*?)\)`, query), ","))...)
		for _, name := range names {
			if series[name] == "" {
				t.Errorf("%s: no program serves %s", query, name)
				continue
			}
			for _, label := range labels {
				if !strings.Contains(series[name], "{"+label+`="`) && !strings.Contains(series[name], ","+label+`="`) {
					t.Errorf("%s: %s has no label %s", query, name, label)
				}
			}
			for _, pair := range rulesCaptures(`(\w+="\w+")`, query) {
				if !strings.Contains(series[name], pair) {
					t.Errorf("%s: no series of %s has %s", query, name, pair)
				}
			}
		}
	}
}
