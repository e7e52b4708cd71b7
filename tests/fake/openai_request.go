package fake

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

type openAIChat struct {
	Model         string          `json:"model"`
	Messages      []openAIMessage `json:"messages"`
	Stream        bool            `json:"stream"`
	StreamOptions *struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	MaxTokens           *int             `json:"max_tokens"`
	MaxCompletionTokens *int             `json:"max_completion_tokens"`
	Temperature         *float64         `json:"temperature"`
	TopP                *float64         `json:"top_p"`
	Stop                stringOr[string] `json:"stop"`
	Logprobs            bool             `json:"logprobs"`
	ReasoningEffort     string           `json:"reasoning_effort"`
	Tools               []struct {
		Type     string         `json:"type"`
		Function openAIFunction `json:"function"`
	} `json:"tools"`
	ToolChoice     jsontext.Value `json:"tool_choice"`
	Parallel       *bool          `json:"parallel_tool_calls"`
	ResponseFormat struct {
		Type       string         `json:"type"`
		JSONSchema openAIFunction `json:"json_schema"`
	} `json:"response_format"`
	Rest rest `json:",embed"`
}

const openAIOtherFields = `audio frequency_penalty function_call functions logit_bias metadata modalities moderation n
	prediction presence_penalty prompt_cache_key prompt_cache_options prompt_cache_retention safety_identifier seed
	service_tier store top_logprobs user verbosity web_search_options`

// An openAIFunction is a tool's declaration or a named response schema.
type openAIFunction struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
	Schema      jsontext.Value `json:"schema"`
	Strict      bool           `json:"strict"`
}

type openAIMessage struct {
	Role             string               `json:"role"`
	Content          stringOr[openAIPart] `json:"content"`
	Reasoning        string               `json:"reasoning"`
	ReasoningContent string               `json:"reasoning_content"`
	ToolCallID       string               `json:"tool_call_id"`
	ToolCalls        []struct {
		ID       string `json:"id"`
		Type     string `json:"type"`
		Function struct {
			Name      string  `json:"name"`
			Arguments *string `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
}

type openAIPart struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	ImageURL struct {
		URL string `json:"url"`
	} `json:"image_url"`
}

var openAIName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func badParam(code, param, format string, args ...any) *rejection {
	problem := invalid(format, args...)
	problem.code, problem.param = code, param
	return problem
}

func missingParam(param string) *rejection {
	return badParam("missing_required_parameter", param, "Missing required parameter: '%s'.", param)
}

func emptyArray(param string) *rejection {
	return badParam("empty_array", param, "Invalid '%s': empty array. Expected an array with minimum length 1.", param)
}

func (o openAI) decode(req *Request, v any) *rejection {
	switch bad := decode(req.Body, v); {
	case bad == nil:
		return nil
	case bad.path == "":
		return invalid("We could not parse the JSON body of your request.")
	default:
		return badParam("invalid_type", bad.path, "Invalid type for '%s'.", bad.path)
	}
}

// admit makes the checks that chats and embeddings share.
func (o openAI) admit(req *Request, need Capability, unknownField string) (Model, *rejection) {
	model, ok := o.model(req.Model)
	switch {
	case req.Model == "":
		return model, invalid("you must provide a model parameter")
	case !ok:
		return model, reject(http.StatusNotFound, "The model `%s` does not exist or you do not have access to it.", req.Model).as("", "model_not_found")
	case !model.can(need):
		return model, reject(http.StatusNotFound, "The model `%s` is not supported on this endpoint.", req.Model)
	case unknownField != "" && o.hosted():
		return model, badParam("unknown_parameter", unknownField, "Unknown parameter: '%s'.", unknownField)
	}
	return model, nil
}

func (o openAI) readChat(_ *http.Request, req *Request) *rejection {
	var body openAIChat
	if problem := o.decode(req, &body); problem != nil {
		return problem
	}
	req.Model, req.Stream, req.Stop = body.Model, body.Stream, list(body.Stop)
	req.Temperature, req.TopP = body.Temperature, body.TopP
	req.streamUsage = body.StreamOptions != nil && body.StreamOptions.IncludeUsage
	if limit := cmp.Or(body.MaxCompletionTokens, body.MaxTokens); limit != nil {
		if req.MaxTokens = *limit; *limit < 1 {
			return badParam("integer_below_min_value", "max_tokens", "Invalid 'max_tokens': integer below minimum value. Expected a value >= 1.")
		}
	}
	model, problem := o.admit(req, CanChat, body.Rest.beyond(openAIOtherFields))
	req.Thinks = model.can(CanThink) && body.ReasoningEffort != "none" && !thinkingOff(body.Rest["chat_template_kwargs"])
	problem = cmp.Or(problem, body.readMessages(req), body.readTools(req), body.readFormat(req))
	if req.countTokens(); problem != nil {
		return problem
	}
	if o.hosted() {
		problem = cmp.Or(body.checkHosted(req), body.checkToolPairs(), body.checkReasoningModel(req, model))
	}
	return cmp.Or(problem, o.checkFit(req, model))
}

func thinkingOff(templateArgs jsontext.Value) bool {
	var args rest
	return decode(templateArgs, &args) == nil && string(args["enable_thinking"]) == "false"
}

func (c *openAIChat) readMessages(req *Request) *rejection {
	if len(c.Messages) == 0 {
		return emptyArray("messages")
	}
	for i, m := range c.Messages {
		msg, problem := m.read(fmt.Sprintf("messages[%d]", i))
		switch {
		case problem != nil:
			return problem
		case m.Role == "system", m.Role == "developer":
			addLine(&req.System, msg.Text)
		default:
			req.Messages = append(req.Messages, msg)
		}
	}
	return nil
}

func (m openAIMessage) read(at string) (Message, *rejection) {
	msg := Message{Role: m.Role, CallID: m.ToolCallID, Reasoning: cmp.Or(m.Reasoning, m.ReasoningContent)}
	parts := m.Content.parts(func(text string) openAIPart { return openAIPart{Type: "text", Text: text} })
	switch {
	case !slices.Contains([]string{"system", "developer", RoleUser, RoleAssistant, RoleTool}, m.Role):
		return msg, badParam("invalid_value", at+".role", "Invalid value: '%s'. Supported values are: 'system', 'assistant', 'user', 'tool', and 'developer'.", m.Role)
	case parts == nil && m.ToolCalls == nil:
		return msg, badParam("", at+".content", "Invalid value for 'content': expected a string, got null.")
	case m.Role == RoleTool && m.ToolCallID == "":
		return msg, missingParam(at + ".tool_call_id")
	}
	for j, part := range parts {
		switch part.Type {
		case "text":
			addLine(&msg.Text, part.Text)
		case "image_url":
			image, ok := imageFromURL(part.ImageURL.URL)
			if !ok || m.Role != RoleUser {
				return msg, badParam("invalid_image_url", at, "Invalid '%s'. An image needs a valid URL, in a message with role 'user'.", at)
			}
			msg.Images = append(msg.Images, image)
		case "input_audio", "file", "refusal":
		default:
			return msg, badParam("invalid_value", fmt.Sprintf("%s.content[%d].type", at, j), "Invalid value: '%s'. Supported values are: 'text', 'image_url', 'input_audio', 'refusal', and 'file'.", part.Type)
		}
	}
	for j, call := range m.ToolCalls {
		if call.ID == "" || call.Type == "" || call.Function.Name == "" || call.Function.Arguments == nil {
			return msg, missingParam(fmt.Sprintf("%s.tool_calls[%d]: id, type, function.name or function.arguments", at, j))
		}
		msg.ToolCalls = append(msg.ToolCalls, ToolCall{call.ID, call.Function.Name, *call.Function.Arguments})
	}
	return msg, nil
}

func (c *openAIChat) readTools(req *Request) *rejection {
	for i, tool := range c.Tools {
		if tool.Type != "function" || tool.Function.Name == "" {
			return missingParam(fmt.Sprintf("tools[%d].function", i))
		}
		req.Tools = append(req.Tools, Tool{tool.Function.Name, tool.Function.Description, []byte(tool.Function.Parameters)})
	}
	req.OneCall = c.Parallel != nil && !*c.Parallel
	if !isSet(c.ToolChoice) {
		return nil
	}
	var named struct {
		Function openAIFunction `json:"function"`
	}
	if decode(c.ToolChoice, &req.ToolChoice) == nil && slices.Contains([]string{"auto", "none", "required"}, req.ToolChoice) {
		return nil
	}
	if decode(c.ToolChoice, &named) == nil && req.offers(named.Function.Name) {
		req.ToolChoice = named.Function.Name
		return nil
	}
	return badParam("invalid_value", "tool_choice", "Invalid value for 'tool_choice': expected 'none', 'auto', 'required' or a function in 'tools'.")
}

func (c *openAIChat) readFormat(req *Request) *rejection {
	switch format := c.ResponseFormat; format.Type {
	case "", "text":
	case "json_object":
		req.JSON = true
	case "json_schema":
		if format.JSONSchema.Name == "" {
			return missingParam("response_format.json_schema.name")
		}
		req.JSON, req.Schema = true, []byte(format.JSONSchema.Schema)
	default:
		return badParam("invalid_value", "response_format.type", "Invalid value: '%s'. Supported values are: 'json_object', 'json_schema', and 'text'.", format.Type)
	}
	return nil
}

func (o openAI) readEmbeddings(_ *http.Request, req *Request) *rejection {
	var body struct {
		Model      string           `json:"model"`
		Input      stringOr[string] `json:"input"`
		Dimensions uint16           `json:"dimensions"`
		Format     string           `json:"encoding_format"`
		Rest       rest             `json:",embed"`
	}
	if problem := o.decode(req, &body); problem != nil {
		return problem
	}
	req.Model, req.Inputs = body.Model, list(body.Input)
	req.dimensions, req.base64Vectors = int(body.Dimensions), body.Format == "base64"
	req.countTokens()
	model, problem := o.admit(req, CanEmbed, body.Rest.beyond("user"))
	switch {
	case problem != nil:
		return problem
	case len(req.Inputs) == 0 || slices.Contains(req.Inputs, ""):
		return invalid("'$.input' is invalid: it cannot be empty.")
	case req.longestInput() > model.Window:
		return o.overflow(req.longestInput(), model.Window)
	}
	return nil
}
