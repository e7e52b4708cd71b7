package fake

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

// ollamaDefaultWindow is what a server with little video memory gives a request without num_ctx.
const ollamaDefaultWindow = 4096

// ollamaBody serves every endpoint. Like the real server, it is read with
// encoding/json, and unknown fields are ignored.
type ollamaBody struct {
	Model    string
	Messages []struct {
		Role, Content, Thinking string
		Images                  [][]byte
		ToolName                string `json:"tool_name"`
		ToolCallID              string `json:"tool_call_id"`
		ToolCalls               []struct {
			ID       string
			Function struct {
				Name      string
				Arguments json.RawMessage
			}
		} `json:"tool_calls"`
	}
	Tools []struct {
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		}
	}
	Stream, Truncate     *bool
	Format, Think, Input json.RawMessage
	KeepAlive            json.RawMessage `json:"keep_alive"`
	Dimensions           uint16
	Options              json.RawMessage
}

// ollamaSchema is what the real server decodes a tool's parameters into. A valid
// JSON Schema that does not fit these types is turned down.
type ollamaSchema struct {
	Type       string
	Required   []string
	Properties map[string]ollamaProperty
}

type ollamaProperty struct {
	Description string
	Enum        []json.RawMessage
	AnyOf       []ollamaProperty
	Properties  map[string]ollamaProperty
}

type ollamaOptions struct {
	NumCtx      float64  `json:"num_ctx"`
	NumPredict  float64  `json:"num_predict"`
	Temperature *float64 `json:"temperature"`
	TopP        *float64 `json:"top_p"`
	Stop        []string `json:"stop"`
}

func (o *ollama) decode(req *Request) (body ollamaBody, model Model, problem *rejection) {
	switch err := json.NewDecoder(bytes.NewReader(req.Body)).Decode(&body); {
	case errors.Is(err, io.EOF):
		return body, model, invalid("missing request body")
	case err != nil:
		return body, model, invalid("%v", err)
	}
	var keepAlive string
	if json.Unmarshal(body.KeepAlive, &keepAlive) == nil && isSet([]byte(body.KeepAlive)) {
		if _, err := time.ParseDuration(keepAlive); err != nil {
			return body, model, invalid("%v", err)
		}
	}
	req.Model = body.Model
	model, problem = o.resolve(req)
	return body, model, cmp.Or(problem, body.readOptions(req))
}

func (b *ollamaBody) readOptions(req *Request) *rejection {
	var options ollamaOptions
	if len(b.Options) > 0 {
		if err := json.Unmarshal(b.Options, &options); err != nil {
			return reject(http.StatusInternalServerError, "an option has the wrong type: %v", err)
		}
	}
	req.NumCtx, req.MaxTokens = int(options.NumCtx), max(int(options.NumPredict), 0)
	req.Temperature, req.TopP, req.Stop = options.Temperature, options.TopP, options.Stop
	return nil
}

func (o *ollama) readChat(_ *http.Request, req *Request) *rejection {
	body, model, problem := o.decode(req)
	req.Stream = body.Stream == nil || *body.Stream
	problem = cmp.Or(body.readMessages(req), problem)
	req.countTokens()
	think := isSet([]byte(body.Think)) && string(body.Think) != "false"
	req.Thinks = model.can(CanThink) && string(body.Think) != "false"
	switch {
	case problem != nil:
		return problem
	case think && !slices.Contains([]string{"true", `"low"`, `"medium"`, `"high"`, `"max"`}, string(body.Think)):
		return invalid(`invalid think value: %s (must be "high", "medium", "low", "max", true, or false)`, body.Think)
	case think && !model.can(CanThink):
		return invalid("%q does not support thinking", req.Model)
	case !model.can(CanChat):
		return invalid("%q does not support chat", req.Model)
	case len(req.Tools) > 0 && !model.can(CanTools):
		return invalid("registry.ollama.ai/library/%s does not support tools", tagged(model.Name))
	case len(req.Images()) > 0 && !model.can(CanVision):
		return reject(http.StatusInternalServerError, "this model is missing data required for image input")
	}
	window := o.load(model, req)
	if len(body.Messages) == 0 {
		req.Op, req.Stream = Lookup, false
		req.lookup = object(o.envelope(req), `"message":{"role":"assistant","content":""},"done":true,"done_reason":"load"`)
		return nil
	}
	return cmp.Or(body.readFormat(req), req.truncateChat(window, body.mayTruncate() || !o.since("v0.12.6")))
}

func (b *ollamaBody) mayTruncate() bool { return b.Truncate == nil || *b.Truncate }

func (b *ollamaBody) readMessages(req *Request) *rejection {
	for _, m := range b.Messages {
		msg := Message{Role: strings.ToLower(m.Role), Text: m.Content, Reasoning: m.Thinking, CallID: m.ToolCallID, ToolName: m.ToolName}
		for _, image := range m.Images {
			msg.Images = append(msg.Images, Image{Data: image})
		}
		for _, call := range m.ToolCalls {
			if args := []byte(call.Function.Arguments); isSet(args) && !isObject(args) {
				return invalid("Value looks like object, but can't find closing '}' symbol")
			}
			msg.ToolCalls = append(msg.ToolCalls, ToolCall{call.ID, call.Function.Name, string(call.Function.Arguments)})
		}
		switch msg.Role {
		case "system":
			addLine(&req.System, m.Content)
		case RoleUser, RoleAssistant, RoleTool:
			req.Messages = append(req.Messages, msg)
		default:
			// The real server answers 200, and its templates drop the message.
			return invalid("invalid role %q: the model would never see this message", m.Role)
		}
	}
	for _, tool := range b.Tools {
		if schema := []byte(tool.Function.Parameters); isSet(schema) {
			if err := json.Unmarshal(schema, new(ollamaSchema)); err != nil {
				return invalid("%v", err)
			}
		}
		req.Tools = append(req.Tools, Tool{tool.Function.Name, tool.Function.Description, tool.Function.Parameters})
	}
	return nil
}

func (b *ollamaBody) readFormat(req *Request) *rejection {
	switch format := string(b.Format); {
	case format == "", format == "null", format == `""`:
	case format == `"json"`:
		req.JSON = true
	case isObject([]byte(format)):
		req.JSON, req.Schema = true, b.Format
	default:
		return reject(http.StatusInternalServerError, `invalid format: %q; expected "json" or a valid JSON Schema object`, format)
	}
	return nil
}

func ollamaOverflow() *rejection { return invalid("the input length exceeds the context length") }

// truncateChat drops old messages from the count, and then cuts the last one.
func (r *Request) truncateChat(window int, allowed bool) *rejection {
	if r.Tokens <= window {
		return nil
	}
	if !allowed {
		return ollamaOverflow()
	}
	for i := 0; i < len(r.Messages)-1 && r.Tokens > window; i++ {
		r.Tokens -= r.Messages[i].tokens()
	}
	r.Tokens, r.Truncated = min(r.Tokens, window), true
	return nil
}

func (o *ollama) readEmbed(_ *http.Request, req *Request) *rejection {
	body, model, problem := o.decode(req)
	var input stringOr[string]
	if len(body.Input) > 0 && decode(body.Input, &input) != nil {
		return invalid("invalid input type")
	}
	req.Inputs, req.dimensions = list(input), int(body.Dimensions)
	if problem != nil {
		return problem
	}
	if !model.can(CanEmbed) {
		return reject(http.StatusNotImplemented, "this model does not support embeddings")
	}
	window := o.load(model, req)
	if req.longestInput() > window {
		if !body.mayTruncate() {
			return ollamaOverflow()
		}
		req.Truncated = true
	}
	for _, text := range req.Inputs {
		req.Tokens += min(Tokens(text), window)
	}
	return nil
}
