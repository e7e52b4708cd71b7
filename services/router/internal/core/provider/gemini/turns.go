package gemini

import (
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// A conversation is a request's messages in the order that Gemini accepts: the user
// first and last, roles in turn, nothing empty, and each call answered at once.
type conversation struct {
	system []*llm.Part
	turns  []turn

	waiting provider.Waiting[*exchange]
}

type turn struct {
	model bool
	// parts has text, media and calls. The results are in calls.
	parts []*llm.Part
	calls []*exchange
}

// An exchange is a call, and its result if the caller gave one.
type exchange struct{ call, result *llm.Part }

func (w *writer) arrange() *conversation {
	c := &conversation{turns: make([]turn, 0, len(w.req.Messages)+1)}
	for i := range w.req.Messages {
		m := &w.req.Messages[i]
		for j := range m.Parts {
			switch part := &m.Parts[j]; {
			case part.Kind == llm.PartThinking || part.Kind == llm.PartRedactedThinking:
				w.Drop("reasoning_content") // Gemini resumes from signatures, not from summaries
			case part.Kind == llm.PartText && part.Text.Empty():
			case part.Kind == llm.PartText && m.Role == llm.System:
				c.system = append(c.system, part)
			case part.Kind == llm.PartToolCall:
				c.addCall(part)
			case part.Kind == llm.PartToolResult:
				c.addResult(part)
			default:
				c.add(m.Role == llm.Assistant, part)
			}
		}
	}
	if len(c.turns) == 0 {
		c.say(provider.NoMessage)
	} else if last := c.last(); last.model && len(last.calls) == 0 && w.req.Operation == llm.Chat {
		w.Drop("prefill")
		c.say(provider.CarryOn)
	}
	return c
}

func (c *conversation) last() *turn { return &c.turns[len(c.turns)-1] }

// turn returns the current turn of the model or of the user, beginning one if need be.
func (c *conversation) turn(model bool) *turn {
	if len(c.turns) == 0 && model {
		c.say(provider.NoMessage)
	}
	if len(c.turns) == 0 || c.last().model != model {
		c.turns = append(c.turns, turn{model: model})
	}
	return c.last()
}

func (c *conversation) add(model bool, part *llm.Part) {
	t := c.turn(model)
	t.parts = append(t.parts, part)
}

func (c *conversation) say(text jsondoc.Text) { c.add(false, &llm.Part{Text: text}) }

func (c *conversation) addCall(call *llm.Part) {
	c.add(true, call)
	x := &exchange{call: call}
	c.last().calls = append(c.last().calls, x)
	c.waiting.Add(llm.PortableID(call.ID), len(c.turns), x)
}

// addResult gives a result to its call. Its media follow as the user's, which every model takes.
func (c *conversation) addResult(result *llm.Part) {
	if len(c.turns) > 0 && len(c.last().calls) > 0 {
		c.turn(false) // the results end the model's turn, even if the user adds nothing
	}
	x, called := c.waiting.Take(llm.PortableID(result.ID))
	if called {
		x.result = result
	} else {
		c.say(provider.StrayResult(result.ID))
	}
	for i := range result.Result {
		if part := &result.Result[i]; part.Media != nil || !called && !part.Text.Empty() {
			c.add(false, part)
		}
	}
}
