package fake

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type anthropicBody struct {
	Model    string                   `json:"model"`
	System   stringOr[anthropicBlock] `json:"system"`
	Messages []struct {
		Role    string                   `json:"role"`
		Content stringOr[anthropicBlock] `json:"content"`
		Rest    rest                     `json:",embed"`
	} `json:"messages"`
	MaxTokens     *int     `json:"max_tokens"`
	Stream        bool     `json:"stream"`
	StopSequences []string `json:"stop_sequences"`
	Temperature   *float64 `json:"temperature"`
	TopP          *float64 `json:"top_p"`
	TopK          *int     `json:"top_k"`
	Tools         []struct {
		Type        string         `json:"type"`
		Name        string         `json:"name"`
		Description string         `json:"description"`
		InputSchema jsontext.Value `json:"input_schema"`
		Strict      bool           `json:"strict"`
		Rest        rest           `json:",embed"`
	} `json:"tools"`
	ToolChoice *struct {
		Type    string `json:"type"`
		Name    string `json:"name"`
		OneCall bool   `json:"disable_parallel_tool_use"`
	} `json:"tool_choice"`
	Thinking struct {
		Type         string `json:"type"`
		BudgetTokens int    `json:"budget_tokens"`
		Display      string `json:"display"`
		BlockBinding struct {
			Mismatch string `json:"prefix_mismatch_behavior"`
		} `json:"block_binding"`
	} `json:"thinking"`
	OutputConfig struct {
		Effort string `json:"effort"`
		Format *struct {
			Type   string         `json:"type"`
			Schema jsontext.Value `json:"schema"`
			Rest   rest           `json:",embed"`
		} `json:"format"`
	} `json:"output_config"`
	Rest rest `json:",embed"`
}

type anthropicBlock struct {
	Type      string                   `json:"type"`
	Text      string                   `json:"text"`
	Thinking  string                   `json:"thinking"`
	Signature string                   `json:"signature"`
	Data      string                   `json:"data"`
	ID        string                   `json:"id"`
	Name      string                   `json:"name"`
	Input     jsontext.Value           `json:"input"`
	ToolUseID string                   `json:"tool_use_id"`
	Content   stringOr[anthropicBlock] `json:"content"`
	IsError   bool                     `json:"is_error"`
	Source    struct {
		Type      string `json:"type"`
		MediaType string `json:"media_type"`
		Data      string `json:"data"`
		URL       string `json:"url"`
	} `json:"source"`
	Citations    jsontext.Value `json:"citations"`
	CacheControl jsontext.Value `json:"cache_control"`
	Rest         rest           `json:",embed"`
}

func blocks(content stringOr[anthropicBlock]) []anthropicBlock {
	if content.text != nil && *content.text == "" {
		return nil
	}
	return content.parts(func(text string) anthropicBlock { return anthropicBlock{Type: "text", Text: text} })
}

var (
	anthropicID   = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)
	anthropicName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)
	// olderClaude matches the models that still take sampling values, prefills and forced tools.
	olderClaude = regexp.MustCompile(`^claude-(3|[a-z]+-4(-[0-6])?(-\d{8})?$)`)
)

// A claudeReader reads one request to the Messages API.
type claudeReader struct {
	*Provider
	anthropicBody
	req        *Request
	newVersion bool
	beta       bool // a beta header may bring fields and blocks that are unknown here
	older      bool
	cacheMarks int
}

func (a anthropic) readMessages(r *http.Request, req *Request) *rejection {
	c := claudeReader{
		Provider: a.Provider, req: req,
		newVersion: r.Header.Get("Anthropic-Version") == anthropicNewVersion, beta: r.Header.Get("Anthropic-Beta") != "",
	}
	switch bad := decode(req.Body, &c.anthropicBody); {
	case len(req.Body) > 32_000_000:
		return reject(http.StatusRequestEntityTooLarge, "Request exceeds the maximum size")
	case bad != nil && bad.path == "":
		return invalid("The request body is not valid JSON")
	case bad != nil:
		return invalid("%s: Input does not have the expected type", bad.path)
	}
	req.Model, req.Stream, req.Stop = c.Model, c.Stream && req.Op == Chat, c.StopSequences
	req.Temperature, req.TopP = c.Temperature, c.TopP
	c.older = olderClaude.MatchString(c.Model)
	model, problem := a.find(c.Model)
	problem = cmp.Or(problem, c.checkFields(), c.readSystem(), c.readTools(), c.readFormat(), c.readTurns())
	if req.countTokens(); !c.older {
		req.Tokens += req.Tokens * 3 / 10 // the newer tokeniser
	}
	req.Thinks = model.can(CanThink) && (slices.Contains([]string{"enabled", "adaptive"}, c.Thinking.Type) || c.Thinking.Type == "" && !c.older)
	req.showThoughts = c.Thinking.Display != "omitted"
	if problem = cmp.Or(problem, c.checkSampling(), c.checkThinking(), c.checkTurns()); problem != nil {
		return problem
	}
	if req.Op == Chat && req.Tokens > model.Window {
		return invalid("prompt is too long: %d tokens > %d maximum", req.Tokens, model.Window)
	}
	return nil
}

func (c *claudeReader) extra(at string, r rest, known string) *rejection {
	if name := r.beyond(known); name != "" && !c.beta {
		return invalid("%s%s: Extra inputs are not permitted", at, name)
	}
	return nil
}

func (c *claudeReader) readSystem() *rejection {
	for i, b := range blocks(c.System) {
		var m Message
		if b.Type != "text" {
			return invalid("system.%d.type: Input should be 'text'", i)
		}
		if problem := c.readBlock(fmt.Sprintf("system.%d", i), b, &m); problem != nil {
			return problem
		}
		addLine(&c.req.System, m.Text)
	}
	c.bind(c.req.System)
	return nil
}

// bind extends the digest of the conversation so far.
func (c *claudeReader) bind(parts ...string) {
	c.req.history = c.sign(append(parts, c.req.history)...)
}

func canonical(v jsontext.Value) string {
	v = v.Clone()
	_ = v.Canonicalize() // an absent value stays empty
	return string(v)
}

func (c *claudeReader) readTools() *rejection {
	for i, tool := range c.Tools {
		if tool.Type != "" && tool.Type != "custom" && tool.Name != "" {
			continue // one of Anthropic's own tools
		}
		at, s := fmt.Sprintf("tools.%d.custom.", i), parseSchema(tool.InputSchema)
		switch {
		case !anthropicName.MatchString(tool.Name):
			return invalid("%sname: String should match pattern '%s'", at, anthropicName)
		case c.req.offers(tool.Name):
			return invalid("tools: Tool names must be unique.")
		case !s.is("object"):
			return invalid("%sinput_schema.type: Input should be 'object'", at)
		case s.AnyOf != nil || s.OneOf != nil || s.AllOf != nil:
			return invalid("%sinput_schema: input_schema does not support oneOf, allOf, or anyOf at the top level", at)
		case tool.Strict && s.firstComplaint(closedSchema) != "":
			return invalid("%sinput_schema: %s", at, s.firstComplaint(closedSchema))
		}
		if problem := c.extra(at, tool.Rest, "cache_control allowed_callers defer_loading eager_input_streaming input_examples"); problem != nil {
			return problem
		}
		if isSet(tool.Rest["cache_control"]) {
			c.cacheMarks++
		}
		c.req.Tools = append(c.req.Tools, Tool{tool.Name, tool.Description, []byte(tool.InputSchema)})
		c.bind(tool.Name, tool.Description, canonical(tool.InputSchema))
	}
	return c.readToolChoice()
}

func (c *claudeReader) readToolChoice() *rejection {
	choice := c.ToolChoice
	if choice == nil {
		return nil
	}
	c.req.OneCall = choice.OneCall
	c.req.ToolChoice = map[string]string{"auto": "auto", "none": "none", "any": "required", "tool": choice.Name}[choice.Type]
	switch forced := choice.Type == "any" || choice.Type == "tool"; {
	case c.req.ToolChoice == "":
		return invalid("tool_choice: Input tag '%s' does not match any of the expected tags: 'auto', 'any', 'tool', 'none'", choice.Type)
	case forced && !c.older:
		return invalid(`tool_choice: type "tool" and "any" are not supported for this model.`)
	case forced && len(c.Tools) == 0, choice.Type == "tool" && !c.req.offers(choice.Name):
		return invalid("tool_choice: the tool was not found in the provided tools")
	}
	return nil
}

func (c *claudeReader) readFormat() *rejection {
	format := c.OutputConfig.Format
	if format == nil {
		return nil
	}
	if format.Type != "json_schema" || !isObject(format.Schema) {
		return invalid("output_config.format: type should be 'json_schema', with a schema")
	}
	c.req.JSON, c.req.Schema = true, []byte(format.Schema)
	if complaint := parseSchema(format.Schema).firstComplaint(closedSchema); complaint != "" {
		return invalid("output_config.format.schema: %s", complaint)
	}
	return c.extra("output_config.format.", format.Rest, "")
}

func (c *claudeReader) readTurns() *rejection {
	for i, turn := range c.Messages {
		at, content := fmt.Sprintf("messages.%d", i), blocks(turn.Content)
		switch {
		case turn.Role != RoleUser && turn.Role != RoleAssistant && (turn.Role != "system" || c.older):
			return invalid(`%s.role: Unexpected role %q. Allowed roles are "user" or "assistant"`, at, turn.Role)
		case len(content) == 0 && (turn.Role != RoleAssistant || i < len(c.Messages)-1):
			return invalid("%s: all messages must have non-empty content except for the optional final assistant message", at)
		}
		if problem := cmp.Or(c.extra(at+".", turn.Rest, ""), c.readTurn(at, turn.Role, content)); problem != nil {
			return problem
		}
	}
	return nil
}

func (c *claudeReader) readTurn(at, role string, content []anthropicBlock) *rejection {
	before := c.req.history
	m, results := Message{Role: role}, 0
	for j, b := range content {
		at := fmt.Sprintf("%s.content.%d", at, j)
		if problem := cmp.Or(c.checkPlace(at, role, b), c.checkSignature(at, b, before), c.readBlock(at, b, &m)); problem != nil {
			return problem
		}
		if b.Type == "tool_result" {
			if results++; results != j+1 {
				return invalid("%s: `tool_result` blocks must come first in the content", at)
			}
		}
	}
	switch {
	case role == "system":
		addLine(&c.req.System, m.Text)
	case results == 0 || results < len(content):
		c.req.Messages = append(c.req.Messages, m)
	}
	c.bindMessage(m)
	return nil
}

// bindMessage leaves thinking out, because earlier thinking blocks may be removed.
func (c *claudeReader) bindMessage(m Message) {
	if m.Text != "" || m.CallID != "" {
		c.bind(m.Role, m.CallID, m.Text)
	}
	for _, call := range m.ToolCalls {
		c.bind(call.ID, call.Name, canonical(jsontext.Value(call.Arguments)))
	}
}

// readBlock adds the block to m; a tool result becomes a message of its own.
func (c *claudeReader) readBlock(at string, b anthropicBlock, m *Message) *rejection {
	if isSet(b.CacheControl) {
		c.cacheMarks++
	}
	switch b.Type {
	case "text":
		if strings.TrimSpace(b.Text) == "" {
			return invalid("%s: text content blocks must be non-empty", at)
		}
		addLine(&m.Text, b.Text)
	case "image":
		image, ok := imageFromURL(cmp.Or(b.Source.URL, "data:"+b.Source.MediaType+";base64,"+b.Source.Data))
		if !ok || image.URL == "" && !slices.Contains([]string{"image/jpeg", "image/png", "image/gif", "image/webp"}, image.MediaType) {
			return invalid("%s.image.source: expected a URL, or base64 data of type 'image/jpeg', 'image/png', 'image/gif' or 'image/webp'", at)
		}
		m.Images = append(m.Images, image)
	case "thinking", "redacted_thinking":
		addLine(&m.Reasoning, b.Thinking)
		m.Signatures = append(m.Signatures, b.Signature+b.Data)
	case "tool_use":
		if !anthropicID.MatchString(b.ID) {
			return invalid("%s.tool_use.id: String should match pattern '%s'", at, anthropicID)
		}
		if !isObject(b.Input) {
			return invalid("%s.tool_use.input: Input should be a valid dictionary", at)
		}
		m.ToolCalls = append(m.ToolCalls, ToolCall{b.ID, b.Name, string(b.Input)})
	case "tool_result":
		if problem := c.readResult(at+".tool_result", b); problem != nil {
			return problem
		}
	case "document":
		return nil
	default:
		if !c.beta {
			return invalid("%s: Input tag '%s' found using 'type' does not match any of the expected tags", at, b.Type)
		}
	}
	return c.extra(at+"."+b.Type+".", b.Rest, "caller toolset_name transformations")
}

func (c *claudeReader) readResult(at string, b anthropicBlock) *rejection {
	if !anthropicID.MatchString(b.ToolUseID) {
		return invalid("%s.tool_use_id: String should match pattern '%s'", at, anthropicID)
	}
	result := Message{Role: RoleTool, CallID: b.ToolUseID, IsError: b.IsError}
	if b.Content.text != nil {
		result.Text = *b.Content.text
	}
	for k, inner := range b.Content.items {
		if problem := c.readBlock(fmt.Sprintf("%s.content.%d", at, k), inner, &result); problem != nil {
			return problem
		}
	}
	c.req.Messages = append(c.req.Messages, result)
	c.bindMessage(result)
	return nil
}
