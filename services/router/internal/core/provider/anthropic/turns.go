package anthropic

import (
	"slices"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// A conversation is a request's messages in the order that Claude accepts: the user
// first, roles in turn, nothing empty, and each call answered in the next turn.
type conversation struct {
	*encoding
	system []block
	turns  []turn

	// lateSystem is the system messages that wait for the end of the user's turn.
	lateSystem []block
	// bound means that the turns hold thinking, so what precedes it must not change.
	bound   bool
	prefix  prefix
	waiting provider.Waiting[*toolUse]
}

type turn struct {
	role   llm.Role
	blocks []block
	// answers is the calls of the turn before, whose results open this one.
	answers []*toolUse

	// These are for the assistant's turns.
	first   int // index of the first message
	signed  bool
	calls   []*toolUse
	opening []block // thinking from a seal, which comes before the blocks
}

type block struct {
	*llm.Part
	use *toolUse
}

type toolUse struct {
	id     string
	result *llm.Part
}

func words(t jsondoc.Text) block { return block{Part: &llm.Part{Text: t}} }

func (c *conversation) arrange() {
	c.turns = make([]turn, 0, len(c.req.Messages)+1)
	for i := range c.req.Messages {
		switch m := &c.req.Messages[i]; m.Role {
		case llm.System:
			c.addSystem(m)
		case llm.Assistant:
			c.addAssistant(m, i)
		default:
			c.addUser(m)
		}
	}
	if len(c.turns) == 0 || len(c.last().calls) > 0 {
		c.userTurn()
	}
}

func (c *conversation) last() *turn { return &c.turns[len(c.turns)-1] }

func (c *conversation) endsWith(role llm.Role) bool { return len(c.turns) > 0 && c.last().role == role }

func (c *conversation) userTurn() *turn {
	switch {
	case len(c.turns) == 0:
		c.turns = append(c.turns, turn{role: llm.User})
	case !c.endsWith(llm.User):
		c.turns = append(c.turns, turn{role: llm.User, answers: c.last().calls})
	}
	return c.last()
}

// endUserTurn closes the user's turn. Only there may a system turn stand.
func (c *conversation) endUserTurn() {
	c.userTurn()
	if len(c.lateSystem) > 0 {
		c.turns, c.lateSystem = append(c.turns, turn{role: llm.System, blocks: c.lateSystem}), nil
	}
}

// addSystem adds to the system prompt, which every model takes, unless that would
// make earlier thinking invalid.
func (c *conversation) addSystem(m *llm.Message) {
	if c.bound && c.model.takesSystemTurns() {
		c.lateSystem = appendContent(c.lateSystem, m.Parts)
	} else {
		c.system = appendContent(c.system, m.Parts)
	}
}

func (c *conversation) addUser(m *llm.Message) {
	t := c.userTurn()
	for i := range m.Parts {
		part := &m.Parts[i]
		if part.Kind != llm.PartToolResult {
			t.blocks = appendContent(t.blocks, m.Parts[i:i+1])
		} else if use, ok := c.waiting.Take(llm.PortableID(part.ID)); ok {
			use.result = part
		} else {
			t.blocks = appendContent(append(t.blocks, words(provider.StrayResult(part.ID))), part.Result)
		}
	}
}

func (c *conversation) addAssistant(m *llm.Message, index int) {
	for i := range m.Parts {
		switch part := &m.Parts[i]; {
		case part.Kind == llm.PartToolCall:
			c.addCall(c.assistantTurn(index), part)
		case part.Kind == llm.PartThinking || part.Kind == llm.PartRedactedThinking:
			if part.Signature.Empty() || c.call.DropThinking {
				c.Drop("reasoning_content")
				continue
			}
			t := c.assistantTurn(index)
			t.blocks, t.signed, c.bound = append(t.blocks, block{Part: part}), true, true
		case isContent(part):
			t := c.assistantTurn(index)
			t.blocks = append(t.blocks, block{Part: part})
		}
	}
}

func (c *conversation) assistantTurn(index int) *turn {
	if !c.endsWith(llm.Assistant) {
		c.endUserTurn()
		c.turns = append(c.turns, turn{role: llm.Assistant, first: index})
	}
	return c.last()
}

func (c *conversation) addCall(t *turn, call *llm.Part) {
	if !t.signed {
		if thinking := c.restoreThinking(t, call.ID); len(t.calls) == 0 {
			t.opening = thinking
		} else {
			t.blocks = append(t.blocks, thinking...)
		}
	}
	use := &toolUse{id: c.ids.next(call.ID)}
	t.blocks, t.calls = append(t.blocks, block{call, use}), append(t.calls, use)
	c.waiting.Add(llm.PortableID(call.ID), len(c.turns), use)
}

func (c *conversation) restoreThinking(t *turn, id string) (blocks []block) {
	before, thinking := openThinking(id)
	if len(thinking) == 0 {
		return nil
	}
	if c.call.DropThinking || !c.model.classic() && before != c.prefix.upTo(c.req, t.first) {
		c.Drop("reasoning_content")
		return nil
	}
	for i := range thinking {
		blocks = append(blocks, block{Part: &thinking[i]})
	}
	c.bound = true
	return blocks
}

// finish ends the conversation with the user's turn, unless the model may go on
// with the assistant's.
func (c *conversation) finish(prefill bool) {
	if c.endsWith(llm.Assistant) {
		t := c.last()
		if end := &t.blocks[len(t.blocks)-1]; prefill && end.Kind == llm.PartText {
			end.Part = &llm.Part{Text: trimEnd(end.Text), Cache: end.Cache}
			return
		}
		c.Drop("prefill")
		c.userTurn().blocks = []block{words(provider.CarryOn)}
	}
	c.endUserTurn()
}

func isContent(part *llm.Part) bool {
	return part.Kind == llm.PartImage || part.Kind == llm.PartFile || part.Kind == llm.PartText && !blank(part.Text)
}

func appendContent(blocks []block, parts []llm.Part) []block {
	blocks = slices.Grow(blocks, len(parts))
	for i := range parts {
		if isContent(&parts[i]) {
			blocks = append(blocks, block{Part: &parts[i]})
		}
	}
	return blocks
}
