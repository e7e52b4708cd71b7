package fake

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// checkHosted has the rules of OpenAI's own service that vLLM and llama.cpp lack.
func (c *openAIChat) checkHosted(req *Request) *rejection {
	switch {
	case c.StreamOptions != nil && !c.Stream:
		return badParam("", "stream_options", "The 'stream_options' parameter is only allowed when 'stream' is enabled.")
	case c.MaxTokens != nil && c.MaxCompletionTokens != nil:
		return badParam("invalid_parameter_combination", "max_tokens", "Setting 'max_tokens' and 'max_completion_tokens' at the same time is not supported.")
	case len(req.Stop) > 4:
		return badParam("array_above_max_length", "stop", "Invalid 'stop': array too long. Expected an array with maximum length 4.")
	case c.Temperature != nil && (*c.Temperature < 0 || *c.Temperature > 2):
		return badParam("decimal_above_max_value", "temperature", "Invalid 'temperature': expected a value from 0 to 2.")
	case c.Tools != nil && len(c.Tools) == 0:
		return emptyArray("tools")
	case c.Tools == nil && (req.ToolChoice != "" || c.Parallel != nil):
		return badParam("", "tool_choice", "'tool_choice' and 'parallel_tool_calls' are only allowed when 'tools' are specified.")
	case c.ResponseFormat.Type == "json_object" && !mentionsJSON(req):
		return badParam("", "messages", "'messages' must contain the word 'json' in some form, to use 'response_format' of type 'json_object'.")
	}
	for i, tool := range c.Tools {
		if problem := tool.Function.check(fmt.Sprintf("tools[%d].function", i), tool.Function.Parameters); problem != nil {
			return problem
		}
	}
	if format := c.ResponseFormat; format.Type == "json_schema" {
		return format.JSONSchema.check("response_format.json_schema", format.JSONSchema.Schema)
	}
	return nil
}

func mentionsJSON(req *Request) bool {
	mentions := func(m Message) bool { return strings.Contains(strings.ToLower(m.Text), "json") }
	return mentions(Message{Text: req.System}) || slices.ContainsFunc(req.Messages, mentions)
}

func (f openAIFunction) check(at string, raw []byte) *rejection {
	if !openAIName.MatchString(f.Name) {
		return badParam("invalid_value", at+".name", "Invalid '%s.name': string does not match pattern '%s'.", at, openAIName)
	}
	if !f.Strict {
		return nil
	}
	complaint := parseSchema(raw).firstComplaint(func(s *schema) string {
		if s.isOpenObject() {
			return "'additionalProperties' is required to be supplied and to be false."
		}
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			if !slices.Contains(s.Required, name) {
				return fmt.Sprintf("'required' is required to be supplied and to be an array including every key in properties. Missing '%s'.", name)
			}
		}
		return ""
	})
	if complaint != "" {
		return badParam("invalid_json_schema", at, "Invalid schema for '%s': %s", f.Name, complaint)
	}
	return nil
}

const openAIMaxCallID = 40

func (c *openAIChat) checkToolPairs() *rejection {
	var open []string
	for i, m := range c.Messages {
		at := fmt.Sprintf("messages[%d]", i)
		if m.Role == RoleTool {
			j := slices.Index(open, m.ToolCallID)
			if j < 0 {
				return badParam("", at+".role", "Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'.")
			}
			open = slices.Delete(open, j, j+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		if m.ToolCalls != nil && len(m.ToolCalls) == 0 {
			return emptyArray(at + ".tool_calls")
		}
		for j, call := range m.ToolCalls {
			if param := fmt.Sprintf("%s.tool_calls[%d].id", at, j); len(call.ID) > openAIMaxCallID {
				return badParam("string_above_max_length", param, "Invalid '%s': string too long. Expected a string with maximum length %d, but got a string with length %d instead.", param, openAIMaxCallID, len(call.ID))
			}
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return badParam("", "messages", "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: %s", strings.Join(open, ", "))
	}
	return nil
}

func (c *openAIChat) checkReasoningModel(req *Request, model Model) *rejection {
	unsupported := func(param, advice string) *rejection {
		return badParam("unsupported_parameter", param, "Unsupported parameter: '%s' is not supported with this model.%s", param, advice)
	}
	switch {
	case !model.can(CanThink) && c.ReasoningEffort != "":
		return unsupported("reasoning_effort", "")
	case !model.can(CanThink):
		return nil
	case c.MaxTokens != nil:
		return unsupported("max_tokens", " Use 'max_completion_tokens' instead.")
	case len(req.Stop) > 0:
		return unsupported("stop", "")
	case !req.Thinks:
		return nil
	case c.Logprobs:
		return unsupported("logprobs", "")
	case c.Temperature != nil && *c.Temperature != 1:
		return badParam("unsupported_value", "temperature", "Unsupported value: 'temperature' does not support %g with this model. Only the default (1) value is supported.", *c.Temperature)
	case len(c.Tools) > 0 && strings.HasPrefix(model.Name, "gpt-6-luna"):
		return badParam("", "reasoning_effort", "Function tools with reasoning_effort are not supported for %s in /v1/chat/completions. Use /v1/responses, or set reasoning_effort to 'none'.", model.Name)
	}
	return nil
}

func (o openAI) checkFit(req *Request, model Model) *rejection {
	tokens := req.Tokens
	if o.opts.Flavour == VLLM {
		tokens += req.MaxTokens
	}
	switch {
	case len(req.Tools) > 0 && !model.can(CanTools) && o.opts.Flavour == VLLM:
		return invalid(`"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set`)
	case len(req.Tools) > 0 && !model.can(CanTools):
		return badParam("unsupported_parameter", "tools", "Unsupported parameter: 'tools' is not supported with this model.")
	case len(req.Images()) > 0 && !model.can(CanVision):
		return invalid("Invalid content type. image_url is only supported by certain models.")
	case tokens > model.Window:
		return o.overflow(tokens, model.Window)
	}
	return nil
}

func (o openAI) overflow(tokens, window int) *rejection {
	if o.opts.Flavour == LlamaCpp {
		return invalid("request (%d tokens) exceeds the available context size (%d tokens), try increasing it", tokens, window).as("exceed_context_size_error", "")
	}
	return badParam("context_length_exceeded", "messages", "This model's maximum context length is %d tokens. However, your messages resulted in %d tokens. Please reduce the length of the messages.", window, tokens)
}
