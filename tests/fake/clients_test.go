package fake_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/ollama/ollama/api"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"

	"github.com/signalbox-router/signalbox/tests/fake"
)

const (
	key       = "open-sesame"
	question  = "Is checkout up?"
	result    = "3 of 3 ready"
	podSchema = `{"type":"object","properties":{"ns":{"type":"string"}},"required":["ns"],"additionalProperties":false}`
)

var toolNames = []string{"pods", "events"}

// An ask is one turn. Its client answers any tool calls and asks again.
type ask struct {
	stream, tools, schema bool
	maxTokens             int
}

// An outcome is the last reply, and the calls that came before it, as a client saw them.
type outcome struct {
	Text, Finish  string
	Calls         []string
	Input, Output int
}

func (a ask) send(ctx context.Context, p *fake.Provider) (outcome, error) {
	if a.maxTokens == 0 {
		a.maxTokens = 1000
	}
	return map[fake.Kind]func(context.Context, string, string) (outcome, error){
		fake.OpenAI: a.openAI, fake.Anthropic: a.anthropic, fake.Ollama: a.ollama, fake.Gemini: a.gemini,
	}[p.Kind](ctx, p.URL, p.Models()[0].Name)
}

func parse[T any](text string) (v T) {
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		panic(err)
	}
	return v
}

func (a ask) toolNames() []string {
	if a.tools {
		return toolNames
	}
	return nil
}

func (a ask) openAI(ctx context.Context, base, model string) (out outcome, err error) {
	client := openai.NewClient(openaioption.WithBaseURL(base), openaioption.WithAPIKey(key), openaioption.WithMaxRetries(0))
	params := openai.ChatCompletionNewParams{
		Model: model, MaxCompletionTokens: openai.Int(int64(a.maxTokens)),
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(question)},
	}
	for _, name := range a.toolNames() {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(
			openai.FunctionDefinitionParam{Name: name, Parameters: parse[map[string]any](podSchema)}))
	}
	if a.schema {
		params.ResponseFormat.OfJSONSchema = &openai.ResponseFormatJSONSchemaParam{
			JSONSchema: openai.ResponseFormatJSONSchemaJSONSchemaParam{Name: "pod", Strict: openai.Bool(true), Schema: json.RawMessage(podSchema)},
		}
	}
	for {
		var acc openai.ChatCompletionAccumulator
		reply := &acc.ChatCompletion
		if a.stream {
			params.StreamOptions.IncludeUsage = openai.Bool(true)
			stream := client.Chat.Completions.NewStreaming(ctx, params)
			for stream.Next() {
				if !acc.AddChunk(stream.Current()) {
					return out, errors.New("a chunk does not belong to the stream")
				}
			}
			err = stream.Err()
		} else {
			reply, err = client.Chat.Completions.New(ctx, params)
		}
		if reply == nil || len(reply.Choices) == 0 {
			return out, err
		}
		choice := reply.Choices[0]
		out = outcome{choice.Message.Content, choice.FinishReason, out.Calls, int(reply.Usage.PromptTokens), int(reply.Usage.CompletionTokens)}
		if choice.Message.Refusal != "" {
			out.Finish = "refusal"
		}
		if err != nil || len(choice.Message.ToolCalls) == 0 {
			return out, err
		}
		params.Messages = append(params.Messages, choice.Message.ToParam())
		for _, call := range choice.Message.ToolCalls {
			out.Calls = append(out.Calls, call.Function.Name+call.Function.Arguments)
			params.Messages = append(params.Messages, openai.ToolMessage(result, call.ID))
		}
	}
}

func anthropicClient(base string) anthropic.Client {
	return anthropic.NewClient(anthropicoption.WithoutEnvironmentDefaults(),
		anthropicoption.WithBaseURL(base), anthropicoption.WithAPIKey(key), anthropicoption.WithMaxRetries(0))
}

func (a ask) anthropic(ctx context.Context, base, model string) (out outcome, err error) {
	client := anthropicClient(base)
	params := anthropic.MessageNewParams{
		Model: model, MaxTokens: int64(a.maxTokens),
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(question))},
	}
	for _, name := range a.toolNames() {
		params.Tools = append(params.Tools, anthropic.ToolUnionParamOfTool(parse[anthropic.ToolInputSchemaParam](podSchema), name))
	}
	if a.schema {
		params.OutputConfig.Format.Schema = parse[map[string]any](podSchema)
	}
	for {
		reply := new(anthropic.Message)
		if a.stream {
			stream := client.Messages.NewStreaming(ctx, params)
			for err == nil && stream.Next() {
				err = reply.Accumulate(stream.Current())
			}
			err = errors.Join(err, stream.Err())
		} else if reply, err = client.Messages.New(ctx, params); err != nil {
			return out, err
		}
		u := reply.Usage
		out = outcome{"", string(reply.StopReason), out.Calls, int(u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens), int(u.OutputTokens)}
		var results []anthropic.ContentBlockParamUnion
		for _, block := range reply.Content {
			if out.Text += block.Text; block.Type == "tool_use" {
				out.Calls = append(out.Calls, block.Name+string(block.Input))
				results = append(results, anthropic.NewToolResultBlock(block.ID, result, false))
			}
		}
		if err != nil || results == nil {
			return out, err
		}
		params.Messages = append(params.Messages, reply.ToParam(), anthropic.NewUserMessage(results...))
	}
}

func ollamaClient(base string) *api.Client {
	u, _ := url.Parse(base)
	return api.NewClient(u, http.DefaultClient)
}

func (a ask) ollama(ctx context.Context, base, model string) (out outcome, err error) {
	req := &api.ChatRequest{
		Model: model, Stream: &a.stream, Options: map[string]any{"num_predict": a.maxTokens},
		Messages: []api.Message{{Role: "user", Content: question}},
	}
	for _, name := range a.toolNames() {
		req.Tools = append(req.Tools, api.Tool{Type: "function", Function: api.ToolFunction{Name: name, Parameters: parse[api.ToolFunctionParameters](podSchema)}})
	}
	if a.schema {
		req.Format = json.RawMessage(podSchema)
	}
	for {
		var calls []api.ToolCall
		err = ollamaClient(base).Chat(ctx, req, func(r api.ChatResponse) error {
			calls = append(calls, r.Message.ToolCalls...)
			out = outcome{out.Text + r.Message.Content, r.DoneReason, out.Calls, r.PromptEvalCount, r.EvalCount}
			return nil
		})
		if err != nil || calls == nil {
			return out, err
		}
		req.Messages = append(req.Messages, api.Message{Role: "assistant", ToolCalls: calls})
		for _, call := range calls {
			out.Calls = append(out.Calls, call.Function.Name+call.Function.Arguments.String())
			req.Messages = append(req.Messages, api.Message{Role: "tool", Content: result, ToolCallID: call.ID})
		}
	}
}

type geminiPart struct {
	Text             string `json:"text,omitempty"`
	ThoughtSignature string `json:"thoughtSignature,omitempty"`
	FunctionCall     *struct {
		ID, Name string
		Args     json.RawMessage
	} `json:"functionCall,omitempty"`
}

func (a ask) gemini(ctx context.Context, base, model string) (out outcome, err error) {
	config, tools := "", ""
	if a.schema {
		config = `,"responseMimeType":"application/json","responseJsonSchema":` + podSchema
	}
	if a.tools {
		tools = fmt.Sprintf(`,"tools":[{"functionDeclarations":[{"name":%q,"parametersJsonSchema":%s},{"name":%q,"parametersJsonSchema":%[2]s}]}]`,
			toolNames[0], podSchema, toolNames[1])
	}
	method := map[bool]string{false: ":generateContent", true: ":streamGenerateContent?alt=sse"}[a.stream]
	contents := `{"role":"user","parts":[{"text":"` + question + `"}]}`
	for {
		body := fmt.Sprintf(`{"contents":[%s],"generationConfig":{"maxOutputTokens":%d%s}%s}`, contents, a.maxTokens, config, tools)
		calls, err := readGemini(ctx, base+"/v1beta/models/"+model+method, body, &out)
		if err != nil || calls == nil {
			return out, err
		}
		var results []string
		for _, part := range calls {
			call := part.FunctionCall
			out.Calls = append(out.Calls, call.Name+string(call.Args))
			results = append(results, fmt.Sprintf(`{"functionResponse":{"id":%q,"name":%q,"response":{"output":%q}}}`, call.ID, call.Name, result))
		}
		echoed, _ := json.Marshal(calls)
		contents += fmt.Sprintf(`,{"role":"model","parts":%s},{"role":"user","parts":[%s]}`, echoed, strings.Join(results, ","))
	}
}

func readGemini(ctx context.Context, url, body string, out *outcome) (calls []geminiPart, err error) {
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	req.Header.Set("X-Goog-Api-Key", key)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	lines := bufio.NewReader(resp.Body)
	for err == nil {
		var line string
		if line, err = lines.ReadString('\n'); strings.TrimSpace(line) == "" {
			continue
		}
		var r struct {
			Candidates []struct {
				Content      struct{ Parts []geminiPart }
				FinishReason string
			}
			UsageMetadata struct{ PromptTokenCount, CandidatesTokenCount, ThoughtsTokenCount int }
		}
		if json.Unmarshal([]byte(strings.TrimPrefix(line, "data: ")), &r) != nil {
			rest, _ := io.ReadAll(lines)
			return nil, fmt.Errorf("%s: %s%s", resp.Status, line, rest)
		}
		u := r.UsageMetadata
		out.Finish, out.Input, out.Output = r.Candidates[0].FinishReason, u.PromptTokenCount, u.CandidatesTokenCount+u.ThoughtsTokenCount
		for _, part := range r.Candidates[0].Content.Parts {
			if out.Text += part.Text; part.FunctionCall != nil {
				calls = append(calls, part)
			}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return calls, err
}
