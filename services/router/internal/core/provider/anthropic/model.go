package anthropic

import (
	"math"
	"strconv"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

// A model says what one Claude accepts, going by its id.
type model struct {
	version int // 45 for 4.5
	sonnet  bool
}

// modelOf reads ids such as claude-haiku-4-5-20251001, claude-3-7-sonnet-latest and
// us.anthropic.claude-opus-4-1-v1:0. Any other is taken for the newest model.
func modelOf(id string) model {
	_, rest, _ := strings.Cut(id, "claude-")
	m := model{version: math.MaxInt, sonnet: strings.Contains(rest, "sonnet")}
	rest = strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz-")
	if major, ok := digitAt(rest, 0); ok {
		minor, _ := digitAt(rest, 2)
		m.version = 10*major + minor
	}
	return m
}

// digitAt returns a number of one digit, which is not the start of a date.
func digitAt(s string, i int) (int, bool) {
	isDigit := func(i int) bool { return i < len(s) && '0' <= s[i] && s[i] <= '9' }
	if !isDigit(i) || isDigit(i+1) {
		return 0, false
	}
	return int(s[i] - '0'), true
}

// classic models take sampling values, forced tools and a thinking budget, and do
// not bind thinking to the conversation.
func (m model) classic() bool { return m.version < 47 }

func (m model) takesPrefill() bool { return m.version < 46 }

// adaptive models take adaptive thinking and an effort.
func (m model) adaptive() bool { return m.version >= 46 }

func (m model) takesSystemTurns() bool { return m.version >= 48 && (!m.sonnet || m.version >= 55) }

// takesBetweenTools reports whether thinking can be held to the gaps between tool
// calls. In the other recent models, the least of it is a low effort.
func (m model) takesBetweenTools() bool { return m.sonnet && m.version >= 55 }

var (
	efforts = [...]string{llm.EffortNone: "low", llm.EffortLow: "low", llm.EffortMedium: "medium", llm.EffortHigh: "high", llm.EffortMax: "max"}
	budgets = [...]int{llm.EffortDefault: 8192, llm.EffortLow: 2048, llm.EffortMedium: 8192, llm.EffortHigh: 16_384, llm.EffortMax: 24_000}
)

// fitBudget returns a thinking budget that leaves room for an answer under the cap,
// or zero if there can be none.
func fitBudget(budget, maxTokens int) int {
	const least = 1024
	if budget = min(budget, maxTokens-maxTokens/4); budget < least {
		return 0
	}
	return budget
}

// temperature returns the value to send to a classic model, whose range is half of OpenAI's.
func (c *encoding) temperature() []byte {
	asked := c.call.Temperature()
	if asked == nil {
		return nil
	}
	if t, _ := strconv.ParseFloat(string(asked), 64); t < 0 || t > 1 {
		c.Drop("temperature")
		return strconv.AppendFloat(nil, min(max(t, 0), 1), 'f', -1, 64)
	}
	return asked
}

// sampling returns the values that may be sent, and names the rest. No Claude takes
// any of them while it thinks, or both a temperature and top_p.
func (c *encoding) sampling(allowed bool) (temperature, topP, topK []byte) {
	asked := &c.req.Sampling
	if allowed && c.model.classic() {
		if temperature, topK = c.temperature(), asked.TopK; temperature == nil {
			topP = asked.TopP
		}
	}
	if asked.Temperature != nil && temperature == nil {
		c.Drop("temperature")
	}
	if asked.TopP != nil && topP == nil {
		c.Drop("top_p")
	}
	if asked.TopK != nil && topK == nil {
		c.Drop("top_k")
	}
	return temperature, topP, topK
}
