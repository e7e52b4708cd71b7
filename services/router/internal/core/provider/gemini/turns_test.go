package gemini_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/anthropic"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai/openaitest"
)

const skip = `,"thoughtSignature":"skip_thought_signature_validator"`

func asked(id, name string) string {
	return `{"id":"` + id + `","type":"function","function":{"name":"` + name + `","arguments":"{}"}}`
}

func called(id, name, signature string) string {
	return `{"functionCall":{"id":"` + id + `","name":"` + name + `","args":{}}` + signature + `}`
}

func answered(id, name, response string) string {
	return `{"functionResponse":{"id":"` + id + `","name":"` + name + `","response":{` + response + `}}}`
}

func turn(role string, parts ...string) string {
	return `{"role":"` + role + `","parts":[` + strings.Join(parts, ",") + `]}`
}

func TestHistoryIsReshaped(t *testing.T) {
	const user = `{"role":"user","content":"hi"},`
	for _, tt := range []struct {
		name, sent, dropped string
		want                []string
	}{
		{name: "neighbours merge, and empty turns go",
			sent: user + `{"role":"assistant","content":""},{"role":"user","content":"b"}`,
			want: []string{turn("user", `{"text":"hi"}`, `{"text":"b"}`)}},
		{name: "the user speaks first and last", sent: `{"role":"assistant","content":"a"}`, dropped: "prefill",
			want: []string{turn("user", `{"text":"(no message)"}`), turn("model", `{"text":"a"}`),
				turn("user", `{"text":"Continue your last message from exactly where it stops, without repeating any of it."}`)}},
		{name: "results come together, in the order of their calls",
			sent: user + `{"role":"assistant","tool_calls":[` + asked("a", "f") + `,` + asked("b", "g") + `,` + asked("c", "h") + `]},` +
				`{"role":"tool","tool_call_id":"b","content":"2"},{"role":"user","content":"so?"},{"role":"tool","tool_call_id":"a","content":"1"}`,
			want: []string{hiTurn, turn("model", called("a", "f", skip), called("b", "g", ""), called("c", "h", "")),
				turn("user", answered("a", "f", `"output":"1"`), answered("b", "g", `"output":"2"`), answered("c", "h", `"error":"This call has no result."`)),
				turn("user", `{"text":"so?"}`)}},
		{name: "a result whose call was trimmed away", sent: `{"role":"tool","tool_call_id":"a","content":"1"}`,
			want: []string{turn("user", `{"text":"Result of the earlier tool call a:"}`, `{"text":"1"}`)}},
		{name: "Claude's seal is not Gemini's",
			sent: user + `{"role":"assistant","tool_calls":[` + asked("a__sbxa_e30", "f") + `]},{"role":"tool","tool_call_id":"a__sbxa_e30","content":""}`,
			want: []string{hiTurn, turn("model", called("a", "f", skip)), turn("user", answered("a", "f", `"output":""`))}},
		{name: "media",
			sent: `{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/webp;base64,AAAA"}},` +
				`{"type":"image_url","image_url":{"url":"https://example.com/a.png?b=c.d"}},{"type":"image_url","image_url":{"url":"https://example.com/a"}}]}`,
			want: []string{turn("user", `{"inlineData":{"data":"AAAA","mimeType":"image/webp"}}`,
				`{"fileData":{"fileUri":"https://example.com/a.png?b=c.d","mimeType":"image/png"}}`, `{"fileData":{"fileUri":"https://example.com/a","mimeType":"image/jpeg"}}`)}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			call := newCall(t, openai.Chat{}, flash, `"messages":[`+tt.sent+`]`)
			checkCall(t, call, ":generateContent", `"contents":[`+strings.Join(tt.want, ",")+`]`+noConfig, tt.dropped)
		})
	}
}

func TestClaudesHistory(t *testing.T) {
	call := newCall(t, anthropic.Messages{}, flash, `"max_tokens":9,"messages":[{"role":"user","content":"hi"},{"role":"system","content":"s"},`+
		`{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"s"},{"type":"tool_use","id":"t","name":"f","input":{}}]},`+
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"cache_control":{"type":"ephemeral"},"content":`+
		`[{"type":"text","text":"denied"},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}]}]}]`)
	want := []string{hiTurn, turn("model", called("t", "f", skip)), turn("user", answered("t", "f", `"error":"denied"`)),
		turn("user", `{"inlineData":{"data":"AAAA","mimeType":"image/png"}}`)}
	checkCall(t, call, ":generateContent", `"systemInstruction":{"parts":[{"text":"s"}]},"contents":[`+strings.Join(want, ",")+
		`],"generationConfig":{"maxOutputTokens":9}`, "reasoning_content cache_control")
}

func TestASignatureComesBackInsideTheID(t *testing.T) {
	const signature = `,"thoughtSignature":"Ep+/AQ=="`
	id := providertest.Decode(codec, newCall(t, openai.Chat{}, flash, hi), reply(called("a", "f", signature), "STOP")).Pieces[0].ID
	call := newCall(t, openai.Chat{}, flash, `"messages":[{"role":"user","content":"hi"},{"role":"assistant","tool_calls":[`+asked(id, "f")+`]},`+
		`{"role":"tool","tool_call_id":"`+id+`","content":"1"}]`)
	for _, want := range []string{signature, skip} {
		turns := []string{hiTurn, turn("model", called("a", "f", want)), turn("user", answered("a", "f", `"output":"1"`))}
		checkCall(t, call, ":generateContent", `"contents":[`+strings.Join(turns, ",")+`]`+noConfig, "")
		call.DropThinking = true // as after Gemini has rejected it
	}
}

type sentPart struct {
	FunctionCall, FunctionResponse *struct{ ID, Name string }
	ThoughtSignature               string
}

func TestAnyHistoryKeepsGeminisRules(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		req := new(llm.Request)
		for range random.IntN(9) {
			id := string(rune('a' + random.IntN(3)))
			req.Messages = append(req.Messages, []llm.Message{
				openaitest.Turn(0, llm.Role(random.IntN(3)), openaitest.Text(id[:random.IntN(2)])),
				openaitest.Turn(0, llm.Assistant, llm.Part{Kind: llm.PartToolCall, ID: id, Name: "f"}),
				openaitest.Turn(0, llm.User, llm.Part{Kind: llm.PartToolResult, ID: id}),
			}[random.IntN(3)])
		}
		body := providertest.Encode(t, codec, providertest.NewCall(codec, req, flash)).Body
		var sent struct {
			Contents []struct {
				Role  string
				Parts []sentPart
			}
		}
		if err := json.Unmarshal([]byte(body), &sent); err != nil {
			t.Fatal(err)
		}
		var open []string
		before := "model"
		for _, content := range sent.Contents {
			calls, results, signed := idsIn(content.Parts)
			if len(content.Parts) == 0 || !slices.Equal(results, open) || len(calls) > 0 && !signed || content.Role == "model" && before == "model" {
				t.Fatalf("Gemini would reject %s", body)
			}
			open, before = calls, content.Role
		}
		if before != "user" {
			t.Fatalf("the user is not last in %s", body)
		}
	}
}

func idsIn(parts []sentPart) (calls, results []string, signed bool) {
	for _, part := range parts {
		if part.FunctionCall != nil {
			signed = signed || calls == nil && part.ThoughtSignature != ""
			calls = append(calls, part.FunctionCall.ID)
		} else if part.FunctionResponse != nil {
			results = append(results, part.FunctionResponse.ID)
		}
	}
	return calls, results, signed
}
