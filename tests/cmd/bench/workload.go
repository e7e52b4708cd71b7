package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/signalbox-router/signalbox/tests/suite"
)

// Each request has a tag of its own, which the answer must repeat.
const (
	tagPrefix = "Ticket no. "
	blankTag  = tagPrefix + "0000000"
)

func tag(n int) string { return fmt.Sprintf("%s%07d", tagPrefix, n%1e7) }

// A workload describes prompts.
type workload struct {
	name     string
	variants int
	// pasted is the bytes that come before the question, and turns the tool calls before that.
	pasted, turns int
	// A clean prompt has nothing that must stay local, so it is scanned to its end.
	clean    bool
	language *language
	// A stream's 200 chunks come in one burst, or else pace apart.
	stream bool
	pace   time.Duration
	// alone means one caller, whose latency is measured.
	alone bool
}

var (
	small  = workload{name: "small", variants: 1024, pasted: 80, language: &english}
	agent  = workload{variants: 128, pasted: 80, turns: 10, language: &english}
	stream = workload{name: "stream", variants: 1024, pasted: 80, language: &english, stream: true}
	medium = workload{name: "51 KB", variants: 64, pasted: 51_200, language: &english}
	large  = workload{name: "512 KB", variants: 16, pasted: 512_000, language: &english}
)

func (w workload) cleaned() workload {
	w.clean = true
	return w
}

func (w workload) inChinese() workload {
	w.language = &chinese
	return w
}

// A prompt's history and tools are JSON in OpenAI's dialect, each empty or ending in a comma.
type prompt struct{ question, history, tools string }

func shortest(prompts []prompt) int {
	size := math.MaxInt
	for _, p := range prompts {
		size = min(size, len(p.question)+len(p.history)+len(p.tools))
	}
	return size
}

func (w workload) prompts(seed uint64) []prompt {
	g := writer{w.language, rand.New(rand.NewPCG(seed, 0))}
	questions, material, tool := w.language.requests, w.language.prose, "read_handbook"
	if !w.clean {
		questions = append(questions[:len(questions):len(questions)], w.language.troubles...)
		if w.turns > 0 || w.pasted > small.pasted {
			material, tool = logLines, "get_pod_logs"
		}
	}
	prompts := make([]prompt, w.variants)
	for i := range prompts {
		prompts[i].question = g.text(material, w.pasted) + g.text(questions, 1) + blankTag
		if w.turns > 0 {
			prompts[i].history, prompts[i].tools = g.history(w.turns, tool, material), g.tools(tool)
		}
	}
	return prompts
}

func (g writer) history(turns int, tool string, results []string) string {
	var b strings.Builder
	fmt.Fprintf(&b, `{"role":"system","content":%s},{"role":"user","content":%s},`, suite.Quote(g.text(g.prose, 4000)), suite.Quote(g.text(g.requests, 1)))
	for i := range turns {
		fmt.Fprintf(&b, `{"role":"assistant","content":null,"tool_calls":[{"id":"call_%d","type":"function","function":{"name":%q,"arguments":%s}}]},`,
			i, tool, suite.Quote(g.fill(`{"name":"<service>","namespace":"<place>","limit":<n>}`)))
		fmt.Fprintf(&b, `{"role":"tool","tool_call_id":"call_%d","content":%s},`, i, suite.Quote(g.text(results, 1950)))
	}
	return b.String()
}

func (g writer) tools(used string) string {
	var tools []string
	for _, name := range strings.Fields(used + " list_services get_owner get_quota list_releases get_schedule list_regions get_cost scale open_review") {
		tools = append(tools, fmt.Sprintf(`{"type":"function","function":{"name":%q,"description":%s,"parameters":{"type":"object","properties":{`+
			`"name":{"type":"string"},"namespace":{"type":"string"},"limit":{"type":"integer","minimum":1}},"required":["name"]}}}`, name, suite.Quote(g.text(g.prose, 200))))
	}
	return `"tools":[` + strings.Join(tools, ",") + "],"
}
