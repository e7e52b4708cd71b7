package ollama

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

func readMessages(list jsondoc.Value, req *llm.Request) {
	var calls openCalls
	req.Messages = make([]llm.Message, 0, list.Len())
	for i, message := range list.Items() {
		m := llm.Message{Index: i}
		if message.Kind() != jsondoc.Object {
			message.Fail("must be an object")
			return
		}
		switch role := message.Require("role"); strings.ToLower(role.Str()) {
		case "user":
			m.Parts = readContent(nil, message)
		case "system":
			m.Role, m.Parts = llm.System, readContent(nil, message)
		case "assistant":
			m.Role, m.Parts = llm.Assistant, readContent(llm.AppendText(nil, llm.PartThinking, message.Get("thinking").Text()), message)
			m.Parts = calls.read(m.Parts, message.Get("tool_calls"), i)
		case "tool":
			m.Parts = []llm.Part{calls.result(message, i)}
		default:
			role.Fail("must be system, user, assistant or tool")
		}
		unmapRest(message, m.Role, &req.Source)
		req.Messages = append(req.Messages, m)
	}
}

func unmapRest(message jsondoc.Value, role llm.Role, src *llm.Source) {
	for name, v := range message.Members() {
		switch string(name) {
		case "role", "content", "images", "tool_name", "tool_call_id":
		case "thinking", "tool_calls":
			if role != llm.Assistant && openai.SaysSomething(v) {
				v.Fail("belongs in a message of the assistant")
			}
		default:
			unknown(src, "messages.", name, v)
		}
	}
}

func readContent(parts []llm.Part, message jsondoc.Value) []llm.Part {
	return appendImages(llm.AppendText(parts, llm.PartText, message.Get("content").Text()), message.Get("images"))
}

func appendImages(parts []llm.Part, images jsondoc.Value) []llm.Part {
	for _, image := range images.Items() {
		parts = append(parts, llm.Part{Kind: llm.PartImage, Media: readImage(image)})
	}
	return parts
}

// readImage tells the type from the first bytes, because other providers want to be told.
func readImage(image jsondoc.Value) *llm.Media {
	const enough = 32
	media := &llm.Media{Type: "image/png", Data: image.Text()}
	data := media.Data.Escaped()
	if bytes.IndexByte(data, '\\') >= 0 {
		// Ollama takes base64 that is wrapped into lines, and not every provider does.
		data = bytes.Join(bytes.Fields(media.Data.Bytes()), nil)
		media.Data = jsondoc.Quote(data)
	}
	head, err := base64.StdEncoding.AppendDecode(nil, data[:min(len(data), enough)])
	if err != nil || len(head) == 0 {
		image.Fail("must be base64 data, with no data: prefix")
	} else if kind := http.DetectContentType(head); strings.HasPrefix(kind, "image/") {
		media.Type = kind
	}
	return media
}

// openCalls pairs results with the calls of the assistant's last turn. Ids are optional
// here, so a result may go by its tool's name, or by its order alone.
type openCalls struct {
	inOrder      queue
	byID, byName map[string]*queue
}

type openCall struct {
	id       string
	answered bool
}

type queue []*openCall

// take returns the first call that has no result yet.
func (q *queue) take() (id string, ok bool) {
	for q != nil && len(*q) > 0 {
		call := (*q)[0]
		if *q = (*q)[1:]; !call.answered {
			call.answered = true
			return call.id, true
		}
	}
	return "", false
}

func enqueue(queues map[string]*queue, key string, call *openCall) {
	if queues[key] == nil {
		queues[key] = new(queue)
	}
	*queues[key] = append(*queues[key], call)
}

// madeUpID is the same for the same place, so that the same request gives the same bytes.
func madeUpID(message, call int) string {
	return "call_" + strconv.Itoa(message) + "_" + strconv.Itoa(call)
}

func (c *openCalls) read(parts []llm.Part, list jsondoc.Value, message int) []llm.Part {
	if list.First().Exists() {
		*c = openCalls{byID: map[string]*queue{}, byName: map[string]*queue{}}
	}
	for i, call := range list.Items() {
		if call.Kind() != jsondoc.Object {
			call.Fail("must be an object")
		}
		function := call.Require("function")
		part := llm.Part{Kind: llm.PartToolCall, ID: call.Get("id").Str(), Name: openai.ReadName(function, "name")}
		if part.Arguments = function.Get("arguments").RawOf(jsondoc.Object); part.ID == "" {
			part.ID = madeUpID(message, i)
		}
		open := &openCall{id: part.ID}
		c.inOrder = append(c.inOrder, open)
		enqueue(c.byID, part.ID, open)
		enqueue(c.byName, part.Name, open)
		parts = append(parts, part)
	}
	return parts
}

func (c *openCalls) result(message jsondoc.Value, index int) llm.Part {
	part := llm.Part{Kind: llm.PartToolResult, Name: message.Get("tool_name").Str(), Result: readContent(nil, message)}
	if older := message.Get("name"); part.Name == "" && older.Kind() == jsondoc.String {
		part.Name = older.Str()
	}
	// A client may keep the result's id and drop the call's, so an id that matches nothing is passed over.
	for _, q := range []*queue{c.byID[message.Get("tool_call_id").Str()], c.byName[part.Name], &c.inOrder} {
		if id, ok := q.take(); ok {
			part.ID = id
			return part
		}
	}
	part.ID = madeUpID(index, 0)
	return part
}
