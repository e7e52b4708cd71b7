package openai_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
)

func TestStreams(t *testing.T) { providertest.Check(t, codec, streamCases) }

func TestWholeReplies(t *testing.T) { providertest.Check(t, codec, wholeCases) }

func TestRecordings(t *testing.T) {
	providertest.Check(t, codec, slices.Concat(providertest.Recordings(t, "openai/*", "responses-*"),
		providertest.Recordings(t, "llamacpp/*"), providertest.Recordings(t, "ollama/v1-*")))
}

func FuzzStream(f *testing.F) {
	providertest.FuzzStream(f, codec, slices.Concat(streamCases, wholeCases))
}

func relayCall(wantUsage bool) *provider.Call {
	return providertest.NewCall(codec, &llm.Request{StreamUsage: wantUsage, Source: llm.Source{Wire: llm.WireOpenAI}}, "m")
}

func TestWellFormedRepliesAreRelayedByteForByte(t *testing.T) {
	body := completion(`"content":"a", "x_new":12345678901234567890`, "stop")
	if got := providertest.Decode(codec, relayCall(false), body).Raw; string(got) != body {
		t.Errorf("whole: got %s", got)
	}
	stream := opening + say("a") + say("b") + event(`"choices":[{"index":0,"delta":{"content":"c"}}],"x_new":1`) + closing("stop")
	for wantUsage, want := range map[bool]string{true: stream + usage + done, false: stream + done} {
		got := providertest.Play(codec, relayCall(wantUsage), strings.NewReader(stream+usage+done))
		if diff := cmp.Diff(want, string(got.Raw)); diff != "" {
			t.Errorf("usage wanted: %t (-want +got):\n%s", wantUsage, diff)
		}
	}
}

func TestRelayedStreamsSuitStrictAccumulators(t *testing.T) {
	type chunk struct {
		ID      string
		Usage   *struct{}
		Error   json.RawMessage
		Choices []struct {
			Finish string `json:"finish_reason"`
			Delta  struct {
				Role    string
				Content *string
				Calls   []struct{ Index *int } `json:"tool_calls"`
			}
		}
	}
	for _, c := range streamCases {
		if c.Expect.Error != nil {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			raw := string(providertest.Play(codec, relayCall(true), strings.NewReader(c.Response.Body)).Raw)
			events, ended := strings.CutSuffix(raw, done)
			roles, finishes, usages := 0, 0, 0
			for data := range strings.SplitSeq(strings.TrimPrefix(events, "data: "), "data: ") {
				var ch chunk
				if err := json.Unmarshal([]byte(data), &ch); err != nil || ch.ID != "c1" || ch.Error != nil {
					t.Fatalf("bad chunk (%v): %s", err, data)
				}
				if ch.Usage != nil {
					usages++
				}
				for _, choice := range ch.Choices {
					d := choice.Delta
					unindexed := slices.ContainsFunc(d.Calls, func(call struct{ Index *int }) bool { return call.Index == nil })
					if d.Calls != nil && (len(d.Calls) == 0 || unindexed || d.Content != nil && *d.Content == "") {
						t.Errorf("bad tool delta: %s", data)
					}
					if ch.Usage != nil || finishes > 0 || choice.Finish != "" && (d.Calls != nil || d.Content != nil) {
						t.Errorf("content is not apart from the closing chunks: %s", data)
					}
					roles, finishes = roles+min(1, len(d.Role)), finishes+min(1, len(choice.Finish))
				}
			}
			if !ended || roles != 1 || finishes != 1 || usages > 1 {
				t.Errorf("%d roles, %d finish reasons and %d usages in:\n%s", roles, finishes, usages, raw)
			}
		})
	}
}

func TestEveryRelayedTextReachesTheSafetyExit(t *testing.T) {
	second := event(`"choices":[{"index":1,"delta":{"content":"b"},"finish_reason":"stop"}]`)
	body := say("a") + second + delta(`"x_note":"c"`) + delta(`"audio":{"transcript":"d"}`) + closing("stop") + done
	want := []llm.Piece{{Text: []byte("a")}, {Text: []byte("b"), Choice: 1}, {Kind: llm.PieceOther, Text: []byte("c")}, {Kind: llm.PieceOther, Text: []byte("d")}}
	if diff := cmp.Diff(want, providertest.Play(codec, relayCall(false), strings.NewReader(body)).Pieces); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAMebibyteOfArgumentsArrivesWhole(t *testing.T) {
	filler := strings.Repeat("x", 1<<20)
	body := callDelta(`"index":0,"id":"a","function":{"name":"f","arguments":"{\"s\":\"`+filler+`\"}"}`) + closing("tool_calls") + done
	answer := providertest.Play(codec, relayCall(false), strings.NewReader(body))
	if got := answer.Joined(llm.PieceToolCall); answer.Err != nil || got != `{"s":"`+filler+`"}` {
		t.Errorf("got %d bytes and error %v", len(got), answer.Err)
	}
}

func TestClassify(t *testing.T) {
	for _, tt := range []struct {
		status int
		body   string
		want   llm.Class
	}{
		{429, `{"error":{"type":"insufficient_quota","code":"project_spend_limit_exceeded"}}`, llm.Billing},
		{429, `{"error":{"type":"tokens","code":"rate_limit_exceeded"}}`, llm.RateLimited},
		{401, `{"error":{"code":"invalid_api_key"}}`, llm.BadKey},
		{404, `{"error":"model 'x' not found"}`, llm.ModelNotFound},
		{400, `{"error":{"code":"context_length_exceeded"}}`, llm.ContextOverflow},
		{400, `{"object":"error","message":"This model's maximum context length is 8 tokens","code":400}`, llm.ContextOverflow},
		{500, `{"error":{"code":500,"message":"Context size has been exceeded."}}`, llm.ContextOverflow},
		{400, `{"error":{"code":400,"message":"\"auto\" tool choice requires --enable-auto-tool-choice"}}`, llm.Unsupported},
		{400, `{"error":{"code":"content_filter"}}`, llm.Refused},
		{400, `[{"error":{"code":400,"message":"bad"}}]`, llm.BadRequest},
		{502, `<html>Bad Gateway</html>`, llm.Unavailable},
		{503, ``, llm.Unavailable},
	} {
		if got := codec.Classify(tt.status, []byte(tt.body)); got.Class != tt.want || got.Message == "" {
			t.Errorf("Classify(%d, %s) = %v, want %v and a message", tt.status, tt.body, got, tt.want)
		}
	}
}
