package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// A language has sentences with slots such as <service>.
type language struct {
	// troubles ask for a diagnosis, and requests for anything else.
	requests, troubles, prose []string
}

var english = language{
	requests: []string{
		"Scale <service> in <place> to <n> replicas before the evening peak.",
		"List the deployments in <place> with their replica counts.",
		"Deploy version 2.<n>.0 of <service> to <place>.",
		"Set the request timeout of <service> to <n> seconds in its ConfigMap.",
		"Roll back <service> in <place> to the previous release.",
		"How many replicas does <service> run in <place>?",
	},
	troubles: []string{
		"Why does <service> keep crashing in <place>?",
		"The <service> pods were OOMKilled <n> times today; find the root cause.",
		"<service> returns 502 for one request in <n>. What is wrong?",
		"Work out why <service> has been so slow in <place> since this morning.",
		"<service> is stuck in CrashLoopBackOff, can you investigate?",
		"Debug the connection timeouts from <service> in <place>.",
	},
	prose: []string{
		"The <service> team reviews its capacity plan every <n> days, and shares the result with finance.",
		"Releases to <place> go out on weekday mornings, after a second engineer has approved them.",
		"Each new API of <service> needs a named owner, a short design note and a line in the catalogue.",
		"We expect traffic in <place> to grow by <n> percent next quarter, mostly from mobile clients.",
		"A key goal for <service> is to halve its build time without adding machines.",
		"Charts live under deploy/<service>, with one values file for <place> and one for local work.",
		"Access to <place> is granted by role, and the list is checked by the platform group each month.",
		"Prefer small changes: they are quicker to review, and easier to explain <n> weeks later.",
	},
}

var chinese = language{
	requests: []string{
		"請在晚間高峰前把 <place> 的 <service> 擴容到 <n> 個副本。",
		"列出 <place> 里所有的 deployment 和副本数。",
		"把 <service> 的 2.<n>.0 版部署到 <place>。",
		"请把 <place> 的 <service> 回滚到上一个版本。",
	},
	prose: []string{
		"<service> 團隊每 <n> 天檢視一次容量規劃，並把結果提供給財務部門。",
		"发布到 <place> 安排在工作日上午，而且需要另一位工程师先行批准。",
		"<service> 的每個新介面都要有負責人、簡短的設計說明，並登記在服務目錄中。",
		"预计下个季度 <place> 的流量会增长百分之 <n>，主要来自移动客户端。",
		"變更越小越好：審閱比較快，過了 <n> 週也比較容易說明。",
	},
}

var logLines = []string{
	`<time> INFO  <service> GET /api/v2/items/<n> 200 <n>ms trace=<hex> peer=10.4.<n>.<n>`,
	`<time> WARN  <service> pool is <n>% full, waiting for a connection to postgres.<place>.svc:5432`,
	`{"ts":"<time>","level":"error","service":"<service>","msg":"upstream timed out after <n>s","request":"<hex>"}`,
	`<time> INFO  kubelet Readiness probe failed for <place>/<service>-<hex>: HTTP 503`,
}

var slotValues = map[string][]string{
	"<service>": {"checkout", "search-api", "catalog", "billing-worker", "gateway", "inventory", "mailer", "recommender"},
	"<place>":   {"staging", "production", "eu-west", "platform", "canary"},
}

var slot = regexp.MustCompile(`<\w+>`)

type writer struct {
	*language
	random *rand.Rand
}

// text returns random lines, of at least so many bytes in all.
func (g writer) text(lines []string, size int) string {
	var b strings.Builder
	for b.Len() < size {
		b.WriteString(g.fill(g.pick(lines)) + "\n")
	}
	return b.String()
}

func (g writer) pick(from []string) string { return from[g.random.IntN(len(from))] }

func (g writer) fill(line string) string {
	return slot.ReplaceAllStringFunc(line, func(name string) string {
		switch name {
		case "<n>":
			return fmt.Sprint(2 + g.random.IntN(90))
		case "<hex>":
			return fmt.Sprintf("%08x", g.random.Uint32())
		case "<time>":
			return fmt.Sprintf("2027-01-15T08:%02d:%02d.%03dZ", g.random.IntN(60), g.random.IntN(60), g.random.IntN(1000))
		}
		return g.pick(slotValues[name])
	})
}
