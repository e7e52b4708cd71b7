package e2e_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func anthropicSDK(c *suite.Client) *anthropic.Client {
	return new(anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(c.URL), option.WithAPIKey("unused"), option.WithHTTPClient(c.HTTP), option.WithMaxRetries(0)))
}

func anthropicQuestion(kind fake.Kind) anthropic.MessageNewParams {
	return anthropic.MessageNewParams{
		Model: anthropic.Model(kind), MaxTokens: 2000,
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(wirePrompt))},
	}
}

func anthropicTurn(t *testing.T, c *suite.Client, params anthropic.MessageNewParams, stream bool) *anthropic.Message {
	t.Helper()
	message, err := new(anthropic.Message), error(nil)
	if stream {
		events := anthropicSDK(c).Messages.NewStreaming(t.Context(), params)
		for err == nil && events.Next() {
			err = message.Accumulate(events.Current())
		}
		err = errors.Join(err, events.Err())
	} else {
		message, err = anthropicSDK(c).Messages.New(t.Context(), params)
	}
	if err != nil {
		t.Fatal(err)
	}
	return message
}

func anthropicText(message *anthropic.Message) (text string) {
	for _, block := range message.Content {
		text += block.Text
	}
	return text
}

func TestAnotherModelsThinkingCanBeSentBackToAnyModel(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	wholeAndStreamed(t, func(t *testing.T, stream bool) {
		params := anthropicQuestion(fake.Gemini)
		params.Thinking.OfAdaptive = &anthropic.ThinkingConfigAdaptiveParam{}
		rig.fakes[fake.Gemini].Script(fake.Reply{Reasoning: []string{"Count ", "them."}, Text: []string{"Three."}})
		message := anthropicTurn(t, rig.Client, params, stream)
		if len(message.Content) != 2 || message.Content[0].Thinking != "Count them." {
			t.Fatalf("got %s", message.RawJSON())
		}
		params.Messages = append(params.Messages, message.ToParam(), anthropic.NewUserMessage(anthropic.NewTextBlock("List the nodes too.")))
		for kind, provider := range rig.fakes {
			params.Model = anthropic.Model(kind)
			if text := anthropicText(anthropicTurn(t, rig.Client, params, stream)); text != fake.DefaultText || len(provider.Rejections()) > 0 {
				t.Errorf("%s answered %q, and rejected %d calls", kind, text, len(provider.Rejections()))
			}
		}
	})
}

func TestAnthropicSDKTellsRefusalsAndFailuresFromAnswers(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	for _, kind := range []fake.Kind{fake.Anthropic, fake.Gemini} {
		for _, stream := range []bool{false, true} {
			rig.fakes[kind].Script(fake.Reply{Fault: fake.Refusal})
			if message := anthropicTurn(t, rig.Client, anthropicQuestion(kind), stream); message.StopReason != anthropic.StopReasonRefusal {
				t.Errorf("%s's refusal came as %s", kind, message.RawJSON())
			}
		}
		gate := make(chan struct{})
		rig.fakes[kind].Script(fake.Reply{Fault: fake.CutAfterToken, After: 3, Gate: gate})
		events := anthropicSDK(rig.Client).Messages.NewStreaming(t.Context(), anthropicQuestion(kind))
		close(gate) // the stream has begun
		for events.Next() {
			if events.Current().Type == "message_stop" {
				t.Errorf("%s's cut stream had an ending", kind)
			}
		}
		if events.Err() == nil {
			t.Errorf("%s's cut stream gave no error", kind)
		}
	}
	_, err := anthropicSDK(rig.Client).Messages.New(t.Context(), anthropicQuestion("no-such-model"))
	if failure, ok := errors.AsType[*anthropic.Error](err); !ok || failure.StatusCode != http.StatusNotFound || !strings.Contains(failure.RawJSON(), "not_found_error") {
		t.Errorf("an unknown model gave %v", err)
	}
}

func TestAnthropicSDKListsModels(t *testing.T) {
	t.Parallel()
	models := anthropicSDK(startKinds(t, kindsOptions{}).Client).Models
	page, err := models.List(t.Context(), anthropic.ModelListParams{})
	if err != nil || len(page.Data) < 2 || page.Data[0].ID != "auto" || page.HasMore {
		t.Fatalf("got %+v, %v", page, err)
	}
	if model, err := models.Get(t.Context(), "auto", anthropic.ModelGetParams{}); err != nil || model.MaxInputTokens != 128_000 {
		t.Errorf("got %+v, %v", model, err)
	}
}
