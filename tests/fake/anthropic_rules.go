package fake

import (
	"fmt"
	"slices"
	"strings"
)

const anthropicMaxOutput = 128_000

func (c *claudeReader) checkFields() *rejection {
	if c.MaxTokens != nil {
		c.req.MaxTokens = *c.MaxTokens
	}
	switch {
	case len(c.Messages) == 0:
		return invalid("messages: at least one message is required")
	case c.req.Op == Count && (c.MaxTokens != nil || c.Stream || c.StopSequences != nil || c.Temperature != nil || c.TopP != nil):
		return invalid("max_tokens, stream, stop_sequences and sampling values: Extra inputs are not permitted")
	case c.req.Op == Count:
		return c.extra("", c.Rest, "cache_control speed")
	case c.MaxTokens == nil:
		return invalid("max_tokens: Field required")
	case *c.MaxTokens < 0 || *c.MaxTokens > anthropicMaxOutput:
		return invalid("max_tokens: %d > %d, which is the maximum allowed number of output tokens for %s", *c.MaxTokens, anthropicMaxOutput, c.Model)
	case slices.ContainsFunc(c.StopSequences, func(s string) bool { return strings.TrimSpace(s) == "" }):
		return invalid("stop_sequences: each stop sequence must contain non-whitespace")
	}
	return c.extra("", c.Rest, "cache_control container diagnostics inference_geo metadata service_tier speed")
}

func (c *claudeReader) checkSampling() *rejection {
	name := ""
	switch {
	case c.TopK != nil:
		name = "top_k"
	case c.TopP != nil:
		name = "top_p"
	case c.Temperature != nil:
		name = "temperature"
	default:
		return nil
	}
	switch {
	case c.newVersion:
		return invalid("%s: not supported in API version %s", name, anthropicNewVersion)
	case !c.older && (name != "temperature" || *c.Temperature != 1):
		return invalid("`%s` is deprecated for this model.", name)
	case c.Temperature != nil && c.TopP != nil:
		return invalid("`temperature` and `top_p` cannot both be specified for this model. Please use only one.")
	case c.Temperature != nil && (*c.Temperature < 0 || *c.Temperature > 1):
		return invalid("temperature: range: 0..1")
	}
	return nil
}

func (c *claudeReader) checkThinking() *rejection {
	types := []string{"", "adaptive", "between_tools"}
	if c.older {
		types = []string{"", "enabled", "disabled"}
	}
	effort := slices.Index([]string{"", "low", "medium", "high", "xhigh", "max"}, c.OutputConfig.Effort)
	switch kind, budget := c.Thinking.Type, c.Thinking.BudgetTokens; {
	case !slices.Contains(types, kind):
		return invalid(`"thinking.type.%s" is not supported for this model.`, kind)
	case kind == "enabled" && (budget < 1024 || c.req.Op == Chat && budget >= c.req.MaxTokens):
		return invalid("`thinking.budget_tokens` must be at least 1024 and less than `max_tokens`.")
	case effort < 0:
		return invalid("output_config.effort: Input should be 'low', 'medium', 'high', 'xhigh' or 'max'")
	case kind == "between_tools" && effort > 3:
		return invalid(`"thinking.type.between_tools" is not supported with effort '%s'.`, c.OutputConfig.Effort)
	}
	return nil
}

func (c *claudeReader) checkPlace(at, role string, b anthropicBlock) *rejection {
	only := map[string]string{
		"tool_use": RoleAssistant, "thinking": RoleAssistant, "redacted_thinking": RoleAssistant,
		"tool_result": RoleUser, "image": RoleUser,
	}[b.Type]
	if c.newVersion && b.Type == "document" {
		only = RoleUser
	}
	switch {
	case only != "" && role != only:
		return invalid("%s: `%s` blocks can only be in `%s` messages", at, b.Type, only)
	case c.newVersion && b.Type == "text" && role == RoleUser && isSet(b.Citations):
		return invalid("%s.text.citations: citations are not allowed in `user` messages", at)
	}
	return nil
}

// thinkingSignature has one half for the block's text and one for all that came before it.
func (p *Provider) thinkingSignature(text, history string) string {
	return p.sign("thinking", text) + history
}

func (c *claudeReader) checkSignature(at string, b anthropicBlock, history string) *rejection {
	if b.Type != "thinking" && b.Type != "redacted_thinking" {
		return nil
	}
	boundTo, genuine := strings.CutPrefix(b.Signature+b.Data, c.thinkingSignature(b.Thinking, ""))
	switch {
	case !genuine:
		return invalid("%s: Invalid `signature` in `%s` block", at, b.Type)
	case boundTo != history && !c.older && c.Thinking.BlockBinding.Mismatch != "drop_block":
		return invalid("%s: Invalid `signature` in `%s` block. The block is bound to a different conversation.", at, b.Type)
	}
	return nil
}

func (c *claudeReader) checkTurns() *rejection {
	var open []string
	seen, last := map[string]bool{}, ""
	for _, m := range c.req.Messages {
		if m.Role == RoleTool {
			i := slices.Index(open, m.CallID)
			if i < 0 {
				return invalid("messages: unexpected `tool_use_id` found in `tool_result` blocks: %s. Each `tool_result` block must have a corresponding `tool_use` block in the previous message.", m.CallID)
			}
			open = slices.Delete(open, i, i+1)
		} else if len(open) > 0 && (m.Role != RoleAssistant || last != RoleAssistant) { // neighbours of one role are one turn
			break
		}
		for _, call := range m.ToolCalls {
			if seen[call.ID] {
				return invalid("messages: `tool_use` ids must be unique")
			}
			seen[call.ID], open = true, append(open, call.ID)
		}
		last = m.Role
	}
	switch {
	case len(open) > 0:
		return invalid("messages: `tool_use` ids were found without `tool_result` blocks immediately after: %s.", strings.Join(open, ", "))
	case last == "":
		return invalid("messages: at least one message is required")
	case last == RoleAssistant && !c.older:
		return invalid("This model does not support assistant message prefill. The conversation must end with a user message.")
	case c.cacheMarks > 4:
		return invalid("A maximum of 4 blocks with cache_control may be provided. Found %d.", c.cacheMarks)
	}
	return nil
}

// closedSchema is the rule for schemas that constrain Claude's output.
func closedSchema(s *schema) string {
	if s.isOpenObject() {
		return "For 'object' type, 'additionalProperties' must be explicitly set to false"
	}
	for _, keyword := range strings.Fields("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength maxItems") {
		if s.Rest[keyword] != nil {
			return fmt.Sprintf("property '%s' is not supported", keyword)
		}
	}
	return when(s.bound("minItems", 0) > 1, "'minItems' values other than 0 or 1 are not supported")
}
