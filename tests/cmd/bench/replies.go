package main

import (
	"fmt"
	"strings"

	"github.com/signalbox-router/signalbox/tests/fake"
)

// After the tag, a whole answer has 60 words and a streamed one 200.
var wholeAnswer, streamedAnswer = strings.Join(answerWords(60), ""), strings.Join(answerWords(200), "")

func answerWords(n int) []string {
	words := strings.Fields("The rollout finished at noon, and all 3 replicas report ready. Watch the error rate for ten " +
		"minutes, then compare latency with last week's figures. If it rises, undo the change and tell the owning team.")
	answer := make([]string, n)
	for i := range answer {
		answer[i] = " " + words[i%len(words)]
	}
	return answer
}

// anyLookup passes for Ollama's version, its list of models and their details.
const anyLookup = `{"version":"0.24.0","capabilities":["completion","tools"],` +
	`"model_info":{"general.architecture":"llama","llama.context_length":1000000},` +
	`"models":[{"name":"local-model:latest","model":"local-model:latest"},{"name":"cloud-model:latest","model":"cloud-model:latest"}]}`

func wholeReply(kind fake.Kind) string {
	return fmt.Sprintf(map[fake.Kind]string{
		fake.OpenAI: `{"id":"chatcmpl-1","object":"chat.completion","created":1800000000,"model":"mock","choices":[{"index":0,` +
			`"message":{"role":"assistant","content":%q},"finish_reason":"stop"}],"usage":{"prompt_tokens":100,"completion_tokens":60,"total_tokens":160}}`,
		fake.Anthropic: `{"id":"msg_1","type":"message","role":"assistant","model":"mock","content":[{"type":"text","text":%q}],` +
			`"stop_reason":"end_turn","stop_sequence":null,"usage":{"input_tokens":100,"output_tokens":60}}`,
		fake.Gemini: `{"candidates":[{"content":{"role":"model","parts":[{"text":%q}]},"finishReason":"STOP","index":0}],` +
			`"usageMetadata":{"promptTokenCount":100,"candidatesTokenCount":60,"totalTokenCount":160},"modelVersion":"mock","responseId":"r1"}`,
		fake.Ollama: `{"model":"mock","created_at":"2027-01-15T08:00:00Z","message":{"role":"assistant","content":%q},` +
			`"done":true,"done_reason":"stop","prompt_eval_count":100,"eval_count":60}`,
	}[kind], blankTag+wholeAnswer)
}

func streamedReply(kind fake.Kind) (contentType string, events []string) {
	words := answerWords(200)
	words[0] = blankTag + words[0]
	if kind == fake.Ollama {
		return "application/x-ndjson", ollamaStream(words)
	}
	return "text/event-stream", map[fake.Kind]func([]string) []string{
		fake.OpenAI: openAIStream, fake.Anthropic: anthropicStream, fake.Gemini: geminiStream,
	}[kind](words)
}

func ollamaStream(words []string) (lines []string) {
	const line = `{"model":"mock","created_at":"2027-01-15T08:00:00.%06dZ","message":{"role":"assistant","content":%q},"done":%s}` + "\n"
	for i, word := range words {
		lines = append(lines, fmt.Sprintf(line, 4703*i, word, "false"))
	}
	return append(lines, fmt.Sprintf(line, 999999, "", `true,"done_reason":"stop","prompt_eval_count":100,"eval_count":200`))
}

// geminiStream has the counts so far in each event.
func geminiStream(words []string) (events []string) {
	for i, word := range words {
		finish := ""
		if i == len(words)-1 {
			finish = `"finishReason": "STOP",`
		}
		events = append(events, fmt.Sprintf(`data: {"candidates": [{"content": {"parts": [{"text": %q}],"role": "model"},%s"index": 0}],"usageMetadata": `+
			`{"promptTokenCount": 100,"candidatesTokenCount": %d,"totalTokenCount": %d},"modelVersion": "mock","responseId": "r1"}`+"\r\n\r\n", word, finish, i+1, i+101))
	}
	return events
}

func openAIStream(words []string) []string {
	chunk := func(members string) string {
		return `data: {"id":"chatcmpl-1","object":"chat.completion.chunk","created":1800000000,"model":"mock",` + members + "}\n\n"
	}
	events := []string{chunk(`"choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null}]`)}
	for _, word := range words {
		events = append(events, chunk(fmt.Sprintf(`"choices":[{"index":0,"delta":{"content":%q},"finish_reason":null}]`, word)))
	}
	return append(events, chunk(`"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]`)+
		chunk(`"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":200,"total_tokens":300}`)+"data: [DONE]\n\n")
}

func anthropicStream(words []string) []string {
	event := func(name, members string) string {
		return fmt.Sprintf("event: %s\ndata: {\"type\":%[1]q%s}\n\n", name, members)
	}
	events := []string{
		event("message_start", `,"message":{"id":"msg_1","type":"message","role":"assistant","model":"mock","content":[],"usage":{"input_tokens":100,"output_tokens":1}}`),
		event("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`),
	}
	for _, word := range words {
		events = append(events, event("content_block_delta", fmt.Sprintf(`,"index":0,"delta":{"type":"text_delta","text":%q}`, word)))
	}
	return append(events, event("content_block_stop", `,"index":0`)+
		event("message_delta", `,"delta":{"stop_reason":"end_turn","stop_sequence":null},"usage":{"output_tokens":200}`)+event("message_stop", ""))
}
