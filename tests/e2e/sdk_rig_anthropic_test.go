package e2e_test

import (
	"cmp"
	"context"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

type sdkAnthropicChat struct {
	client anthropic.Client
	params anthropic.MessageNewParams
}

func newSDKAnthropicChat(c *suite.Client, setup sdkSetup) sdkChat {
	params := anthropic.MessageNewParams{
		MaxTokens: sdkCap,
		System:    []anthropic.TextBlockParam{{Text: sdkSystem, CacheControl: anthropic.NewCacheControlEphemeralParam()}},
		Messages:  []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(sdkQuestion))},
	}
	for _, name := range setup.tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParamOfTool(sdkParse[anthropic.ToolInputSchemaParam](sdkToolSchema), name))
	}
	if setup.schema {
		params.OutputConfig.Format.Schema = sdkParse[map[string]any](sdkAnswerSchema)
	}
	client := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(c.URL), option.WithAPIKey("unused"), option.WithHTTPClient(c.HTTP), option.WithMaxRetries(0))
	return &sdkAnthropicChat{client, params}
}

func (c *sdkAnthropicChat) ask(ctx context.Context, model string, stream bool) (answer sdkAnswer, err error) {
	reply := new(anthropic.Message)
	if c.params.Model = model; stream {
		events := c.client.Messages.NewStreaming(ctx, c.params)
		defer events.Close()
		for err == nil && events.Next() {
			err = reply.Accumulate(events.Current())
		}
		err = cmp.Or(err, events.Err())
	} else {
		reply, err = c.client.Messages.New(ctx, c.params)
	}
	if err != nil {
		return answer, err
	}
	usage, reason := reply.Usage, anthropic.StopReasonEndTurn
	answer.Input, answer.Output = int(usage.InputTokens+usage.CacheReadInputTokens+usage.CacheCreationInputTokens), int(usage.OutputTokens)
	for _, block := range reply.Content {
		if answer.Text += block.Text; block.Type == "tool_use" {
			answer.Calls, reason = append(answer.Calls, fake.ToolCall{ID: block.ID, Name: block.Name, Arguments: string(block.Input)}), anthropic.StopReasonToolUse
		}
	}
	answer.Ended = reply.StopReason == reason
	c.params.Messages = append(c.params.Messages, reply.ToParam())
	return answer, nil
}

func (c *sdkAnthropicChat) report(calls []fake.ToolCall) {
	var results []anthropic.ContentBlockParamUnion
	for _, call := range calls {
		results = append(results, anthropic.NewToolResultBlock(call.ID, sdkResult(call), false))
	}
	c.params.Messages = append(c.params.Messages, anthropic.NewUserMessage(results...))
}
