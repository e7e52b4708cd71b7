package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func sdkOpenAI(c *suite.Client) *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(c.URL+"/v1"), option.WithAPIKey("unused"), option.WithHTTPClient(c.HTTP), option.WithMaxRetries(0)))
}

// sdkParse reads a constant of this suite into an SDK's type.
func sdkParse[T any](text string) (v T) {
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		panic(err)
	}
	return v
}

type sdkOpenAIChat struct {
	client *openai.Client
	params openai.ChatCompletionNewParams
}

func newSDKOpenAIChat(c *suite.Client, setup sdkSetup) sdkChat {
	params := openai.ChatCompletionNewParams{
		Messages:            []openai.ChatCompletionMessageParamUnion{openai.DeveloperMessage(sdkSystem), openai.UserMessage(sdkQuestion)},
		MaxCompletionTokens: openai.Int(sdkCap), Temperature: openai.Float(1e-8), TopP: openai.Float(0.9),
	}
	for _, name := range setup.tools {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: name, Parameters: sdkParse[openai.FunctionParameters](sdkToolSchema)}))
	}
	if setup.schema {
		params.ResponseFormat.OfJSONSchema = &openai.ResponseFormatJSONSchemaParam{
			JSONSchema: openai.ResponseFormatJSONSchemaJSONSchemaParam{Name: "status", Strict: openai.Bool(true), Schema: json.RawMessage(sdkAnswerSchema)},
		}
	}
	return &sdkOpenAIChat{sdkOpenAI(c), params}
}

func (c *sdkOpenAIChat) ask(ctx context.Context, model string, stream bool) (answer sdkAnswer, err error) {
	var reply *openai.ChatCompletion
	if c.params.Model = model; stream {
		reply, err = c.accumulate(ctx, c.params)
	} else {
		reply, err = c.client.Chat.Completions.New(ctx, c.params)
	}
	if err != nil || len(reply.Choices) != 1 {
		return answer, err
	}
	choice, reason := reply.Choices[0], "stop"
	answer = sdkAnswer{Text: choice.Message.Content, Input: int(reply.Usage.PromptTokens), Output: int(reply.Usage.CompletionTokens)}
	for _, call := range choice.Message.ToolCalls {
		answer.Calls, reason = append(answer.Calls, fake.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments}), "tool_calls"
	}
	answer.Ended = choice.FinishReason == reason
	c.params.Messages = append(c.params.Messages, choice.Message.ToParam())
	return answer, nil
}

func (c *sdkOpenAIChat) accumulate(ctx context.Context, params openai.ChatCompletionNewParams) (*openai.ChatCompletion, error) {
	params.StreamOptions.IncludeUsage = openai.Bool(true)
	stream := c.client.Chat.Completions.NewStreaming(ctx, params)
	defer stream.Close()
	var acc openai.ChatCompletionAccumulator
	finished := 0
	for stream.Next() {
		if !acc.AddChunk(stream.Current()) {
			return nil, fmt.Errorf("the accumulator refused %s", stream.Current().RawJSON())
		}
		if _, ok := acc.JustFinishedToolCall(); ok {
			finished++
		}
	}
	if stream.Err() == nil && len(acc.Choices) == 1 && finished != len(acc.Choices[0].Message.ToolCalls) {
		return nil, fmt.Errorf("the accumulator announced %d of %d calls", finished, len(acc.Choices[0].Message.ToolCalls))
	}
	return &acc.ChatCompletion, stream.Err()
}

func (c *sdkOpenAIChat) report(calls []fake.ToolCall) {
	for _, call := range calls {
		c.params.Messages = append(c.params.Messages, openai.ToolMessage(sdkResult(call), call.ID))
	}
}

type sdkResponsesChat struct {
	client *openai.Client
	params responses.ResponseNewParams
}

func newSDKResponsesChat(c *suite.Client, setup sdkSetup) sdkChat {
	params := responses.ResponseNewParams{Instructions: openai.String(sdkSystem), MaxOutputTokens: openai.Int(sdkCap), Store: openai.Bool(false)}
	params.Input.OfInputItemList = responses.ResponseInputParam{responses.ResponseInputItemParamOfMessage(sdkQuestion, responses.EasyInputMessageRoleUser)}
	for _, name := range setup.tools {
		params.Tools = append(params.Tools, responses.ToolParamOfFunction(name, sdkParse[openai.FunctionParameters](sdkToolSchema), false))
	}
	if setup.schema {
		params.Text.Format = responses.ResponseFormatTextConfigParamOfJSONSchema("status", sdkParse[map[string]any](sdkAnswerSchema))
	}
	return &sdkResponsesChat{sdkOpenAI(c), params}
}

func (c *sdkResponsesChat) ask(ctx context.Context, model string, stream bool) (answer sdkAnswer, err error) {
	var reply *responses.Response
	if c.params.Model = model; stream {
		reply, err = c.follow(ctx)
	} else {
		reply, err = c.client.Responses.New(ctx, c.params)
	}
	if err != nil {
		return answer, err
	}
	answer = sdkAnswer{Text: reply.OutputText(), Input: int(reply.Usage.InputTokens), Output: int(reply.Usage.OutputTokens), Ended: reply.Status == responses.ResponseStatusCompleted}
	for _, item := range reply.Output {
		var input responses.ResponseInputItemUnionParam
		switch item := item.AsAny().(type) {
		case responses.ResponseOutputMessage:
			input.OfOutputMessage = new(item.ToParam())
		case responses.ResponseReasoningItem:
			input.OfReasoning = new(item.ToParam())
		case responses.ResponseFunctionToolCall:
			input.OfFunctionCall = new(item.ToParam())
			answer.Calls = append(answer.Calls, fake.ToolCall{ID: item.CallID, Name: item.Name, Arguments: item.Arguments})
		}
		c.params.Input.OfInputItemList = append(c.params.Input.OfInputItemList, input)
	}
	return answer, nil
}

// follow returns a stream's last response, which has no status unless the deltas add up to it.
func (c *sdkResponsesChat) follow(ctx context.Context) (*responses.Response, error) {
	stream := c.client.Responses.NewStreaming(ctx, c.params)
	defer stream.Close()
	var last responses.Response
	var text string
	for stream.Next() {
		switch event := stream.Current().AsAny().(type) {
		case responses.ResponseTextDeltaEvent:
			text += event.Delta
		case responses.ResponseCompletedEvent:
			last = event.Response
		}
	}
	if text != last.OutputText() {
		last.Status = ""
	}
	return &last, stream.Err()
}

func (c *sdkResponsesChat) report(calls []fake.ToolCall) {
	for _, call := range calls {
		output := responses.ResponseInputItemFunctionCallOutputParam{CallID: openai.String(call.ID)}
		output.Output.OfString = openai.String(sdkResult(call))
		c.params.Input.OfInputItemList = append(c.params.Input.OfInputItemList, responses.ResponseInputItemUnionParam{OfFunctionCallOutput: &output})
	}
}
