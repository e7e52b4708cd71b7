package e2e_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A clientWire writes and reads one dialect with no SDK, keeping only standard fields.
type clientWire struct {
	name, path string
	write      func(wireRequest) string
	// read takes in a whole reply, or one event of a stream.
	read func(*wireAnswer, gjson.Result)
}

var (
	chatWire     = clientWire{"chat", "/v1/chat/completions", writeChatWire, readChatWire}
	messagesWire = clientWire{"messages", "/v1/messages", writeMessagesWire, readMessagesWire}
	clientWires  = []clientWire{
		chatWire, messagesWire,
		{"responses", "/v1/responses", writeResponsesWire, readResponsesWire},
		{"ollama", "/api/chat", writeOllamaWire, readOllamaWire},
	}
)

type wireRequest struct {
	model, system, prompt string
	stream                bool
	tools                 []fake.Tool
	rounds                []wireRound
	maxTokens             int
	stop                  string
	// sampling is JSON members, each followed by a comma.
	sampling string
}

// A wireRound is an assistant's calls, which all got the same result.
type wireRound struct {
	calls  []fake.ToolCall
	result string
}

type wireAnswer struct {
	*suite.Reply
	text  string
	calls []fake.ToolCall
	// done means that the dialect's normal ending came; failure is an error's message.
	done    bool
	failure string
}

const wirePrompt = "List the pods in the shop namespace."

func (w clientWire) body(req wireRequest) string {
	req.model, req.prompt, req.system = cmp.Or(req.model, "auto"), cmp.Or(req.prompt, wirePrompt), cmp.Or(req.system, "Be brief.")
	req.maxTokens = cmp.Or(req.maxTokens, 1000)
	return fmt.Sprintf(`{"model":%q,"stream":%t,%s}`, req.model, req.stream, w.write(req))
}

func (w clientWire) send(c *suite.Client, req wireRequest) wireAnswer {
	return w.answer(c.Post(w.path, w.body(req)))
}

func (w clientWire) answer(reply *suite.Reply) wireAnswer {
	answer := wireAnswer{Reply: reply}
	for _, event := range answer.Events() {
		w.read(&answer, event)
	}
	return answer
}

func (a wireAnswer) complete(t *testing.T) wireAnswer {
	t.Helper()
	if a.Status != http.StatusOK || !a.done || a.failure != "" {
		t.Fatalf("status %d, and no complete answer: %.2000s", a.Status, a.Body)
	}
	return a
}

func (a wireAnswer) says(t *testing.T, want string) wireAnswer {
	t.Helper()
	if a.complete(t).text != want {
		t.Fatalf("the answer is %.200q, want %.200q", a.text, want)
	}
	return a
}

func (a *wireAnswer) addCall(id, name, arguments gjson.Result) {
	a.calls = append(a.calls, fake.ToolCall{ID: id.String(), Name: name.String(), Arguments: arguments.String()})
}

// joinEach joins with commas what format makes of each item.
func joinEach[T any](items []T, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return strings.Join(texts, ",")
}

// members returns the tools and the stop sequence, if any, in a dialect's formats.
func (r wireRequest) members(toolFormat, stopFormat string) (tools, stop string) {
	if r.tools != nil {
		tools = `"tools":[` + joinEach(r.tools, func(t fake.Tool) string { return fmt.Sprintf(toolFormat, t.Name, t.Schema) }) + `],`
	}
	if r.stop != "" {
		stop = fmt.Sprintf(stopFormat, r.stop)
	}
	return tools, stop
}

const functionToolFormat = `{"type":"function","function":{"name":%q,"parameters":%s}}`

func (r wireRequest) opening() string {
	return `{"role":"system","content":` + suite.Quote(r.system) + `},{"role":"user","content":` + suite.Quote(r.prompt) + `}`
}

func writeChatWire(r wireRequest) string {
	messages := r.opening()
	for _, round := range r.rounds {
		messages += `,{"role":"assistant","content":null,"tool_calls":[` + joinEach(round.calls, func(c fake.ToolCall) string {
			return fmt.Sprintf(`{"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}`, c.ID, c.Name, suite.Quote(c.Arguments))
		}) + `]},` + joinEach(round.calls, func(c fake.ToolCall) string {
			return fmt.Sprintf(`{"role":"tool","tool_call_id":%q,"content":%s}`, c.ID, suite.Quote(round.result))
		})
	}
	tools, stop := r.members(functionToolFormat, `"stop":%q,`)
	return fmt.Sprintf(`%s"max_completion_tokens":%d,"messages":[%s]`, tools+stop+r.sampling, r.maxTokens, messages)
}

func readChatWire(a *wireAnswer, event gjson.Result) {
	a.failure += event.Get("error.message").String()
	a.done = a.done || event.Get("choices.0.finish_reason").String() != ""
	for _, message := range event.Get("[choices.0.message,choices.0.delta]").Array() {
		a.text += message.Get("content").String()
		for _, call := range message.Get("tool_calls").Array() {
			if i := call.Get("index"); i.Exists() && int(i.Int()) < len(a.calls) {
				a.calls[i.Int()].Arguments += call.Get("function.arguments").String()
			} else {
				a.addCall(call.Get("id"), call.Get("function.name"), call.Get("function.arguments"))
			}
		}
	}
}

func writeMessagesWire(r wireRequest) string {
	messages := `{"role":"user","content":` + suite.Quote(r.prompt) + `}`
	for _, round := range r.rounds {
		messages += `,{"role":"assistant","content":[` + joinEach(round.calls, func(c fake.ToolCall) string {
			return fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, c.ID, c.Name, cmp.Or(c.Arguments, "{}"))
		}) + `]},{"role":"user","content":[` + joinEach(round.calls, func(c fake.ToolCall) string {
			return fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"content":%s}`, c.ID, suite.Quote(round.result))
		}) + `]}`
	}
	tools, stop := r.members(`{"name":%q,"input_schema":%s}`, `"stop_sequences":[%q],`)
	return fmt.Sprintf(`%s"max_tokens":%d,"system":%s,"messages":[%s]`, tools+stop+r.sampling, r.maxTokens, suite.Quote(r.system), messages)
}

func readMessagesWire(a *wireAnswer, event gjson.Result) {
	kind := event.Get("type").String()
	a.failure += event.Get("error.message").String()
	a.done = a.done || kind == "message" || kind == "message_stop"
	a.text += event.Get("delta.text").String()
	if block := event.Get("content_block"); block.Get("type").String() == "tool_use" {
		a.addCall(block.Get("id"), block.Get("name"), gjson.Result{})
	} else if piece := event.Get("delta.partial_json"); piece.Exists() {
		a.calls[len(a.calls)-1].Arguments += piece.String()
	}
	for _, block := range event.Get("content").Array() {
		if a.text += block.Get("text").String(); block.Get("type").String() == "tool_use" {
			a.addCall(block.Get("id"), block.Get("name"), block.Get("input"))
		}
	}
}

// writeResponsesWire leaves out stop sequences, which this API does not have.
func writeResponsesWire(r wireRequest) string {
	input := r.opening()
	for _, round := range r.rounds {
		input += "," + joinEach(round.calls, func(c fake.ToolCall) string {
			return fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":%q,"arguments":%s}`, c.ID, c.Name, suite.Quote(c.Arguments))
		}) + "," + joinEach(round.calls, func(c fake.ToolCall) string {
			return fmt.Sprintf(`{"type":"function_call_output","call_id":%q,"output":%s}`, c.ID, suite.Quote(round.result))
		})
	}
	tools, _ := r.members(`{"type":"function","name":%q,"parameters":%s}`, "%s")
	return fmt.Sprintf(`%s"max_output_tokens":%d,"input":[%s]`, tools+r.sampling, r.maxTokens, input)
}

func readResponsesWire(a *wireAnswer, event gjson.Result) {
	switch event.Get("type").String() {
	case "response.output_text.delta":
		a.text += event.Get("delta").String()
	case "response.completed", "response.failed":
		event = event.Get("response")
	case "":
		for _, text := range event.Get(`output.#(type=="message")#.content.0.text`).Array() {
			a.text += text.String()
		}
	default:
		return
	}
	a.failure += event.Get("error.message").String()
	a.done = a.done || event.Get("status").String() == "completed"
	for _, call := range event.Get(`output.#(type=="function_call")#`).Array() {
		a.addCall(call.Get("call_id"), call.Get("name"), call.Get("arguments"))
	}
}

func writeOllamaWire(r wireRequest) string {
	messages := r.opening()
	for _, round := range r.rounds {
		messages += `,{"role":"assistant","content":"","tool_calls":[` + joinEach(round.calls, func(c fake.ToolCall) string {
			return fmt.Sprintf(`{"id":%q,"function":{"name":%q,"arguments":%s}}`, c.ID, c.Name, c.Arguments)
		}) + `]},` + joinEach(round.calls, func(c fake.ToolCall) string {
			return fmt.Sprintf(`{"role":"tool","tool_call_id":%q,"tool_name":%q,"content":%s}`, c.ID, c.Name, suite.Quote(round.result))
		})
	}
	tools, stop := r.members(functionToolFormat, `"stop":[%q],`)
	return fmt.Sprintf(`%s"options":{%s"num_predict":%d},"messages":[%s]`, tools, stop+r.sampling, r.maxTokens, messages)
}

func readOllamaWire(a *wireAnswer, event gjson.Result) {
	a.failure += event.Get("error").String()
	a.done = a.done || event.Get("done").Bool()
	a.text += event.Get("message.content").String()
	for _, call := range event.Get("message.tool_calls").Array() {
		a.addCall(call.Get("id"), call.Get("function.name"), call.Get("function.arguments"))
	}
}
