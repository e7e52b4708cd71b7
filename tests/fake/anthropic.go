package fake

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const (
	anthropicOldVersion = "2023-06-01"
	anthropicNewVersion = "2026-10-21"
	statusOverloaded    = 529
)

type anthropic struct{ *Provider }

func (a anthropic) routes() []route {
	return []route{
		{"POST /v1/messages", Chat, a.readMessages},
		{"POST /v1/messages/count_tokens", Count, a.readMessages},
		{"GET /v1/models", Lookup, func(_ *http.Request, req *Request) *rejection {
			req.lookup = `{"data":` + array(a.Models(), a.describe) + `,"has_more":false}`
			return nil
		}},
		{"GET /v1/models/{model}", Lookup, func(r *http.Request, req *Request) *rejection {
			req.Model = r.PathValue("model")
			model, problem := a.find(req.Model)
			req.lookup = a.describe(model)
			return problem
		}},
	}
}

func (anthropic) describe(m Model) string {
	return fmt.Sprintf(`{"type":"model","id":%s,"display_name":%[1]s,"created_at":"2026-09-28T00:00:00Z","max_input_tokens":%d,"max_tokens":%d}`,
		quote(m.Name), m.Window, anthropicMaxOutput)
}

func (a anthropic) find(name string) (Model, *rejection) {
	model, ok := a.model(name)
	switch {
	case name == "":
		return model, invalid("model: Field required")
	case !ok:
		return model, reject(http.StatusNotFound, "model: %s", name)
	}
	return model, nil
}

func (a anthropic) authorize(r *http.Request) *rejection {
	switch version := r.Header.Get("Anthropic-Version"); {
	case !a.accepts(r, cmp.Or(r.Header.Get("X-Api-Key"), bearer(r.Header))):
		return a.fault(BadKey, nil, 0)
	case version == "":
		return invalid("anthropic-version: header is required")
	case version != anthropicOldVersion && version != anthropicNewVersion:
		return invalid("anthropic-version: %q is not a valid version", version)
	}
	return nil
}

func (anthropic) noRoute(*http.Request) *rejection { return reject(http.StatusNotFound, "Not found") }

func (anthropic) fault(f Fault, _ *Request, retryAfter time.Duration) *rejection {
	switch f {
	case BadRequest:
		return invalid("messages: Input is not valid")
	case BadKey:
		return reject(http.StatusUnauthorized, "invalid x-api-key")
	case NoCredit:
		return reject(http.StatusPaymentRequired, "Your credit balance is too low to access the Anthropic API.")
	case RateLimited:
		return reject(http.StatusTooManyRequests, "This request would exceed your organization's rate limit of requests per minute.").retryAfter(retryAfter)
	case QuotaSpent:
		return reject(http.StatusTooManyRequests, "You have reached your API usage limits.").with(`{"error_code":"enforced_spend_limit_reached"}`)
	case ServerError:
		return reject(http.StatusInternalServerError, "Internal server error")
	case Overloaded:
		return reject(statusOverloaded, "Overloaded")
	}
	return nil
}

var anthropicErrorTypes = map[int]string{
	http.StatusBadRequest:            "invalid_request_error",
	http.StatusUnauthorized:          "authentication_error",
	http.StatusPaymentRequired:       "billing_error",
	http.StatusNotFound:              "not_found_error",
	http.StatusRequestEntityTooLarge: "request_too_large",
	http.StatusTooManyRequests:       "rate_limit_error",
	http.StatusInternalServerError:   "api_error",
	statusOverloaded:                 "overloaded_error",
}

func (anthropic) errorBody(r *rejection) string {
	cause := object(`"type":`+quote(anthropicErrorTypes[r.status]), `"message":`+quote(r.message), when(r.details != "", `"details":`+r.details))
	return `{"type":"error","error":` + cause + `,"request_id":"req_000000000000000000000001"}`
}

func (anthropic) callID(serial int64) string { return fmt.Sprintf("toolu_%024d", serial) }

// A claudeBlock is a content block as a whole reply has it, and as a stream builds it.
type claudeBlock struct {
	whole, start string
	deltas       []string
}

func (a anthropic) blocks(ans *answer) []claudeBlock {
	var blocks []claudeBlock
	deltas := func(kind, field string, chunks ...string) (out []string) {
		for _, chunk := range chunks {
			out = append(out, fmt.Sprintf(`{"type":"%s_delta",%q:%s}`, kind, field, quote(chunk)))
		}
		return out
	}
	if shown := ans.reasoning; len(shown) > 0 {
		if !ans.req.showThoughts {
			shown = nil
		}
		const format = `{"type":"thinking","thinking":%s,"signature":%q}`
		text := strings.Join(shown, "")
		signature := a.thinkingSignature(text, ans.req.history)
		blocks = append(blocks, claudeBlock{
			fmt.Sprintf(format, quote(text), signature), fmt.Sprintf(format, `""`, ""),
			append(deltas("thinking", "thinking", shown...), deltas("signature", "signature", signature)...),
		})
	}
	if ans.redacted {
		block := fmt.Sprintf(`{"type":"redacted_thinking","data":%q}`, a.thinkingSignature("", ans.req.history))
		blocks = append(blocks, claudeBlock{whole: block, start: block})
	}
	if len(ans.text) > 0 {
		const format = `{"type":"text","text":%s}`
		blocks = append(blocks, claudeBlock{
			fmt.Sprintf(format, quote(strings.Join(ans.text, ""))), fmt.Sprintf(format, `""`), deltas("text", "text", ans.text...),
		})
	}
	for _, c := range ans.calls {
		const format = `{"type":"tool_use","id":%s,"name":%s,"input":%s,"caller":{"type":"direct"}}`
		fragments := []string{""} // all that a call without arguments gets
		if c.Arguments != "{}" {
			fragments = append(fragments, halves(c.Arguments)...)
		}
		blocks = append(blocks, claudeBlock{
			fmt.Sprintf(format, quote(c.ID), quote(c.Name), c.Arguments), fmt.Sprintf(format, quote(c.ID), quote(c.Name), "{}"),
			deltas("input_json", "partial_json", fragments...),
		})
	}
	return blocks
}

func (anthropic) ending(a *answer) string {
	reason, details := "end_turn", "null"
	switch {
	case a.finish == Refused:
		reason, details = "refusal", `{"type":"refusal","category":"cyber","explanation":"This request was refused due to policy."}`
	case a.finish == Length:
		reason = "max_tokens"
	case a.stoppedAt != "":
		reason = "stop_sequence"
	case len(a.calls) > 0:
		reason = "tool_use"
	}
	return fmt.Sprintf(`"stop_reason":%q,"stop_sequence":%s,"stop_details":%s`, reason, quoteOrNull(a.stoppedAt), details)
}

func (anthropic) usage(u *Usage, final bool) string {
	if u == nil {
		return ""
	}
	output := fmt.Sprintf(`"output_tokens":%d`, min(u.Output, 1))
	if final {
		output = fmt.Sprintf(`"output_tokens":%d,"output_tokens_details":{"thinking_tokens":%d}`, u.Output, u.Reasoning)
	}
	return fmt.Sprintf(`"usage":{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,%s}`,
		u.Input-u.Cached-u.CacheWrite, u.CacheWrite, u.Cached, output)
}

func (anthropic) envelope(a *answer) string {
	return fmt.Sprintf(`"model":%s,"id":"msg_%024d","type":"message","role":"assistant"`, quote(a.req.Model), a.serial)
}

func (a anthropic) whole(ans *answer) string {
	if ans.req.Op == Count {
		ans.usage = nil
		return fmt.Sprintf(`{"input_tokens":%d}`, ans.req.Tokens)
	}
	content := array(a.blocks(ans), func(b claudeBlock) string { return b.whole })
	return object(a.envelope(ans), `"content":`+content, a.ending(ans), a.usage(ans.usage, true))
}

// claudeEvent pads the JSON with spaces, as the real service does.
func claudeEvent(name string, members ...string) string {
	data := object(append([]string{`"type":` + quote(name)}, members...)...)
	return "event: " + name + "\n" + sse(data[:len(data)-1]+strings.Repeat(" ", len(data)%5)+"}")
}

func (a anthropic) stream(ans *answer) stream {
	start := object(a.envelope(ans), `"content":[],"stop_reason":null,"stop_sequence":null`, a.usage(ans.usage, false))
	s := stream{
		contentType: "text/event-stream; charset=utf-8",
		opening:     claudeEvent("message_start", `"message":`+start) + claudeEvent("ping"),
		failure:     "event: error\n" + sse(a.errorBody(a.fault(Overloaded, nil, 0))),
		garbage:     "event: content_block_delta\n" + sse(brokenJSON),
	}
	pending := ""
	for i, block := range a.blocks(ans) {
		index := fmt.Sprintf(`"index":%d`, i)
		pending += claudeEvent("content_block_start", index, `"content_block":`+block.start)
		for _, delta := range block.deltas {
			s.content = append(s.content, pending+claudeEvent("content_block_delta", index, `"delta":`+delta))
			pending = ""
		}
		pending += claudeEvent("content_block_stop", index)
	}
	s.closing = pending + claudeEvent("message_delta", `"delta":`+object(a.ending(ans)), a.usage(ans.usage, true)) + claudeEvent("message_stop")
	return s
}
