package fake

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"net/http"
	"strings"
	"time"
)

type openAI struct{ *Provider }

func (o openAI) hosted() bool { return o.opts.Flavour == "" }

func (o openAI) routes() []route {
	return []route{
		{"POST /v1/chat/completions", Chat, o.readChat},
		{"POST /v1/embeddings", Embed, o.readEmbeddings},
		{"GET /v1/models", Lookup, func(_ *http.Request, req *Request) *rejection {
			req.lookup = `{"object":"list","data":` + array(o.Models(), o.describe) + `}`
			return nil
		}},
		{"GET /v1/models/{model...}", Lookup, func(r *http.Request, req *Request) *rejection {
			req.Model = r.PathValue("model")
			model, problem := o.admit(req, CanChat|CanEmbed, "")
			req.lookup = o.describe(model)
			return problem
		}},
	}
}

func (o openAI) describe(m Model) string {
	return object(`"id":`+quote(m.Name), `"object":"model","created":1790000000,"owned_by":"system"`,
		when(o.opts.Flavour == VLLM, fmt.Sprintf(`"max_model_len":%d`, m.Window)))
}

func (o openAI) authorize(r *http.Request) *rejection {
	if o.accepts(r, bearer(r.Header)) {
		return nil
	}
	return o.fault(BadKey, &Request{Header: r.Header}, 0)
}

func (openAI) noRoute(r *http.Request) *rejection {
	return reject(http.StatusNotFound, "Invalid URL (%s %s)", r.Method, r.URL.Path)
}

func (openAI) fault(f Fault, req *Request, retryAfter time.Duration) *rejection {
	switch f {
	case BadRequest:
		return badParam("invalid_value", "messages", "Invalid value for 'messages'.")
	case BadKey:
		return reject(http.StatusUnauthorized, "Incorrect API key provided: %s. You can find your API key at https://platform.openai.com/account/api-keys.", bearer(req.Header)).as("", "invalid_api_key")
	case NoCredit:
		return reject(http.StatusTooManyRequests, "You have no credits remaining.").as("insufficient_quota", "credit_balance_exhausted")
	case RateLimited:
		return reject(http.StatusTooManyRequests, "Rate limit reached for %s on requests per min (RPM). Please try again in %v.", req.Model, retryAfter).as("requests", "rate_limit_exceeded").retryAfter(retryAfter)
	case QuotaSpent:
		return reject(http.StatusTooManyRequests, "You exceeded your current quota, please check your plan and billing details.").as("insufficient_quota", "insufficient_quota")
	case ServerError:
		return reject(http.StatusInternalServerError, "The server had an error while processing your request.").as("server_error", "")
	case Overloaded:
		return reject(http.StatusServiceUnavailable, "The server is overloaded. Please try again later.").as("server_error", "server_is_overloaded")
	}
	return nil
}

func (o openAI) errorBody(r *rejection) string {
	kind, code := cmp.Or(r.kind, "invalid_request_error"), quoteOrNull(r.code)
	if !o.hosted() {
		code = fmt.Sprint(r.status)
	}
	switch {
	case o.opts.Flavour == VLLM:
		kind = strings.TrimSuffix(strings.ReplaceAll(http.StatusText(r.status), " ", ""), "Error") + "Error"
	case o.opts.Flavour == LlamaCpp && r.status == http.StatusServiceUnavailable:
		kind = "unavailable_error"
	}
	return fmt.Sprintf(`{"error":{"message":%s,"type":%q,"param":%s,"code":%s}}`, quote(r.message), kind, quoteOrNull(r.param), code)
}

func (o openAI) callID(serial int64) string {
	if o.opts.Flavour == LlamaCpp {
		return fmt.Sprintf("T%031d", serial)
	}
	return fmt.Sprintf("call_%024d", serial)
}

// reasoning returns the member that shows the model's thoughts, which OpenAI itself never does.
func (o openAI) reasoning(text string) string {
	name := map[Flavour]string{VLLM: `"reasoning":`, LlamaCpp: `"reasoning_content":`}[o.opts.Flavour]
	return when(name != "" && text != "", name+quote(text))
}

// A refusal from the model has its own field and ends with "stop"; one that
// interrupts an answer comes from the content filter.
func (openAI) finishReason(a *answer) (reason, refusal string) {
	switch {
	case a.finish == Refused && len(a.text) == 0:
		return "stop", refusalText
	case a.finish == Refused:
		return "content_filter", ""
	case a.finish == Stop && len(a.calls) > 0:
		return "tool_calls", ""
	}
	return string(a.finish), ""
}

func (openAI) envelope(a *answer, kind string) string {
	return fmt.Sprintf(`"id":"chatcmpl-%029d","object":%q,"created":%d,"model":%s`, a.serial, kind, time.Now().Unix(), quote(a.req.Model))
}

func (openAI) usage(u *Usage) string {
	if u == nil {
		return ""
	}
	return fmt.Sprintf(`"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d,`+
		`"prompt_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d},"completion_tokens_details":{"reasoning_tokens":%d}}`,
		u.Input, u.Output, u.Input+u.Output, u.Cached, u.CacheWrite, u.Reasoning)
}

func (o openAI) timings(u *Usage) string {
	if u == nil || o.opts.Flavour != LlamaCpp {
		return ""
	}
	return fmt.Sprintf(`"timings":{"cache_n":%d,"prompt_n":%d,"predicted_n":%d}`, u.Cached, u.Input-u.Cached, u.Output)
}

func (openAI) call(c ToolCall, arguments string) string {
	return fmt.Sprintf(`"id":%s,"type":"function","function":{"name":%s,"arguments":%s}`, quote(c.ID), quote(c.Name), quote(arguments))
}

func (o openAI) whole(a *answer) string {
	if a.req.Op == Embed {
		return o.embeddings(a)
	}
	reason, refusal := o.finishReason(a)
	content := quote(strings.Join(a.text, ""))
	if len(a.text) == 0 && (len(a.calls) > 0 || refusal != "") {
		content = "null"
	}
	calls := array(a.calls, func(c ToolCall) string { return object(o.call(c, c.Arguments)) })
	message := object(`"role":"assistant","content":`+content, o.reasoning(strings.Join(a.reasoning, "")),
		when(len(a.calls) > 0, `"tool_calls":`+calls), `"refusal":`+quoteOrNull(refusal))
	return object(o.envelope(a, "chat.completion"),
		fmt.Sprintf(`"choices":[{"index":0,"message":%s,"logprobs":null,"finish_reason":%q}]`, message, reason),
		o.usage(a.usage), o.timings(a.usage))
}

func (o openAI) stream(a *answer) stream {
	envelope := o.envelope(a, "chat.completion.chunk")
	chunk := func(delta, reason, extra string) string {
		return sse(object(envelope, fmt.Sprintf(`"choices":[{"index":0,"delta":{%s},"finish_reason":%s}]`, delta, quoteOrNull(reason)),
			when(a.req.streamUsage, `"usage":null`), when(o.hosted(), `"obfuscation":"q7Zx"`), extra))
	}
	s := stream{
		contentType: "text/event-stream; charset=utf-8",
		opening:     chunk(`"role":"assistant","content":"","refusal":null`, "", ""),
		failure:     sse(o.errorBody(o.fault(Overloaded, a.req, 0))),
		garbage:     sse(brokenJSON),
	}
	add := func(delta string) {
		if delta != "" {
			s.content = append(s.content, chunk(delta, "", ""))
		}
	}
	for _, text := range a.reasoning {
		add(o.reasoning(text))
	}
	for _, text := range a.text {
		add(`"content":` + quote(text))
	}
	reason, refusal := o.finishReason(a)
	add(when(refusal != "", `"refusal":`+quote(refusal)))
	for i, c := range a.calls {
		add(fmt.Sprintf(`"tool_calls":[{"index":%d,%s}]`, i, o.call(c, "")))
		for _, fragment := range halves(c.Arguments) {
			add(fmt.Sprintf(`"tool_calls":[{"index":%d,"function":{"arguments":%s}}]`, i, quote(fragment)))
		}
	}
	s.closing = chunk("", reason, o.timings(a.usage))
	if a.usage != nil && a.req.streamUsage {
		s.closing += sse(object(envelope, `"choices":[]`, o.usage(a.usage)))
	} else if o.opts.Flavour != LlamaCpp {
		a.usage = nil
	}
	s.closing += sse("[DONE]")
	return s
}

func (openAI) embeddings(a *answer) string {
	data := make([]string, len(a.req.Inputs))
	for i, input := range a.req.Inputs {
		vector := a.req.vectorJSON(input)
		if a.req.base64Vectors {
			packed, _ := binary.Append(nil, binary.LittleEndian, Vector(input, a.req.dimensions))
			vector = quote(base64.StdEncoding.EncodeToString(packed))
		}
		data[i] = fmt.Sprintf(`{"object":"embedding","index":%d,"embedding":%s}`, i, vector)
	}
	usage := ""
	if a.usage != nil {
		usage = fmt.Sprintf(`"usage":{"prompt_tokens":%d,"total_tokens":%[1]d}`, a.usage.Input)
	}
	return object(`"object":"list","data":`+rawArray(data), `"model":`+quote(a.req.Model), usage)
}
