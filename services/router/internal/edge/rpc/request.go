package rpc

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

var cacheMark = []byte(`{"type":"ephemeral"}`)

func userTurn(index int, text string) llm.Message {
	return llm.Message{Role: llm.User, Index: index, Parts: []llm.Part{{Text: jsondoc.Quote(text)}}}
}

func readEmbed(in *routerv1.EmbedRequest) (*llm.Request, *llm.Error) {
	req := &llm.Request{Operation: llm.Embed, Model: in.GetModel(), Dimensions: int(in.GetDimensions())}
	for i, text := range in.GetInputs() {
		if text == "" {
			return nil, invalid(fmt.Sprintf("inputs[%d]", i), "is empty")
		}
		req.Messages = append(req.Messages, userTurn(i, text))
	}
	return req, nil
}

func readGenerate(in *routerv1.GenerateRequest) (*llm.Request, *llm.Error) {
	req := &llm.Request{
		Model: in.GetModel(), MaxTokens: int(in.GetMaxTokens()),
		Sampling: llm.Sampling{Temperature: number(in.Temperature), TopP: number(in.TopP)},
		// The first five efforts are numbered alike. The API always returns the thinking that it asks for.
		Reasoning: llm.Reasoning{Effort: llm.Effort(in.GetReasoningEffort()), Show: in.GetReasoningEffort() > routerv1.ReasoningEffort_REASONING_EFFORT_NONE},
	}
	if in.Seed != nil {
		req.Sampling.Seed = strconv.AppendInt(nil, in.GetSeed(), 10)
	}
	for _, stop := range in.GetStop() {
		req.Stop = append(req.Stop, jsondoc.Quote(stop))
	}
	var err *llm.Error
	if in.GetJson() != nil {
		req.Format.JSON = true
		if req.Format.Schema, err = object("json.schema", in.GetJson().GetSchema()); err != nil {
			return nil, err
		}
	}
	if req.Messages, err = readMessages(in); err != nil {
		return nil, err
	}
	return req, readTools(in, req)
}

func number(f *float64) []byte {
	if f == nil {
		return nil
	}
	return strconv.AppendFloat(nil, *f, 'g', -1, 64)
}

// object checks JSON text that will be written into a provider's body as it is.
func object(field, text string) ([]byte, *llm.Error) {
	if text = strings.TrimSpace(text); text == "" {
		return nil, nil
	}
	if err := new(jsondoc.Doc).ParseRequest([]byte(text)); err != nil {
		return nil, invalid(field, "must hold a JSON object ("+err.Error()+")")
	}
	return []byte(text), nil
}

func readTools(in *routerv1.GenerateRequest, req *llm.Request) *llm.Error {
	choice := in.GetToolChoice()
	req.ToolChoice = llm.ToolChoice{Mode: llm.ToolMode(choice.GetMode()), Name: choice.GetName(), Serial: choice.GetSerial()}
	chosen := choice.GetName() == ""
	for i, tool := range in.GetTools() {
		schema, err := object(fmt.Sprintf("tools[%d].parameters", i), tool.GetParameters())
		if err != nil {
			return err
		}
		req.Tools = append(req.Tools, llm.Tool{Name: tool.GetName(), Description: jsondoc.Quote(tool.GetDescription()), Schema: schema, Strict: tool.GetStrict()})
		chosen = chosen || tool.GetName() == choice.GetName()
	}
	switch {
	case !chosen:
		return invalid("tool_choice.name", "is none of the tools")
	case choice.GetName() != "":
		req.ToolChoice.Mode = llm.ToolsRequired
	case req.ToolChoice.Mode == llm.ToolsRequired && len(req.Tools) == 0:
		return invalid("tool_choice.mode", "requires a call, but there are no tools")
	}
	return nil
}

func readMessages(in *routerv1.GenerateRequest) ([]llm.Message, *llm.Error) {
	switch hasPrompt, hasMessages := strings.TrimSpace(in.GetPrompt()) != "", len(in.GetMessages()) > 0; {
	case hasPrompt && hasMessages:
		return nil, invalid("prompt", "set prompt or messages, not both")
	case hasPrompt:
		return []llm.Message{userTurn(0, in.GetPrompt())}, nil
	case !hasMessages:
		return nil, invalid("prompt", "is empty; set prompt or messages")
	}
	messages := make([]llm.Message, len(in.GetMessages()))
	empty := true
	for i, m := range in.GetMessages() {
		if field, problem := misplaced(m); field != "" {
			return nil, invalid(fmt.Sprintf("messages[%d].%s", i, field), problem)
		}
		messages[i] = readMessage(i, m)
		empty = empty && len(messages[i].Parts) == 0
	}
	if empty {
		return nil, invalid("messages", "have no content")
	}
	return messages, nil
}

func misplaced(m *routerv1.Message) (field, problem string) {
	role := m.GetRole()
	switch {
	case (role == "tool") != (m.GetToolCallId() != ""):
		return "tool_call_id", "must be set in a tool turn, and only there"
	case len(m.GetToolCalls()) > 0 && role != "assistant":
		return "tool_calls", "belong in an assistant turn"
	case len(m.GetImages()) > 0 && role != "user" && role != "tool":
		return "images", "belong in a user or tool turn"
	}
	for i, call := range m.GetToolCalls() {
		if call.GetId() == "" || call.GetName() == "" {
			return fmt.Sprintf("tool_calls[%d]", i), "needs its id and name"
		}
	}
	return "", ""
}

func readMessage(index int, m *routerv1.Message) llm.Message {
	out := llm.Message{Index: index}
	if m.GetContent() != "" {
		out.Parts = []llm.Part{{Text: jsondoc.Quote(m.GetContent())}}
	}
	for _, image := range m.GetImages() {
		data := jsondoc.Quote(base64.StdEncoding.AppendEncode(nil, image.GetData()))
		out.Parts = append(out.Parts, llm.Part{Kind: llm.PartImage, Media: &llm.Media{Type: image.GetMediaType(), Data: data}})
	}
	for _, call := range m.GetToolCalls() {
		out.Parts = append(out.Parts, llm.Part{Kind: llm.PartToolCall, ID: call.GetId(), Name: call.GetName(), Arguments: []byte(call.GetArguments())})
	}
	switch m.GetRole() {
	case "system", "developer":
		out.Role = llm.System
	case "assistant":
		out.Role = llm.Assistant
	case "tool":
		out.Parts = []llm.Part{{Kind: llm.PartToolResult, ID: m.GetToolCallId(), Result: out.Parts}}
	}
	if m.GetCache() && len(out.Parts) > 0 {
		out.Parts[len(out.Parts)-1].Cache = cacheMark
	}
	return out
}
