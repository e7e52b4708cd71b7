package fake

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"
)

type ollama struct {
	*Provider
	loaded sync.Map // model name to window
}

func (o *ollama) routes() []route {
	get := func(pattern string, body func() string) route {
		return route{"GET " + pattern, Lookup, func(_ *http.Request, req *Request) *rejection {
			req.lookup = body()
			return nil
		}}
	}
	return []route{
		{"POST /api/chat", Chat, o.readChat},
		{"POST /api/embed", Embed, o.readEmbed},
		{"POST /api/show", Lookup, o.readShow},
		get("/{$}", func() string { return "Ollama is running" }),
		get("/api/tags", o.tags),
		get("/api/ps", o.running),
		get("/api/version", func() string { return `{"version":` + quote(o.version()) + `}` }),
	}
}

// authorize stands for a proxy in front of the server: Ollama itself has no keys.
func (o *ollama) authorize(r *http.Request) *rejection {
	if o.accepts(r, bearer(r.Header)) {
		return nil
	}
	return o.fault(BadKey, nil, 0)
}

func (*ollama) noRoute(*http.Request) *rejection {
	return reject(http.StatusNotFound, "404 page not found")
}

func (*ollama) fault(f Fault, _ *Request, retryAfter time.Duration) *rejection {
	switch f {
	case BadRequest:
		return invalid("invalid request")
	case BadKey:
		return reject(http.StatusUnauthorized, "unauthorized")
	case NoCredit:
		return reject(http.StatusPaymentRequired, "this model requires a subscription")
	case RateLimited:
		return reject(http.StatusTooManyRequests, "too many concurrent requests").retryAfter(retryAfter)
	case QuotaSpent:
		return reject(http.StatusTooManyRequests, "you have reached your weekly usage limit")
	case ServerError:
		return reject(http.StatusInternalServerError, "llama runner process has terminated: exit status 2")
	case Overloaded:
		return reject(http.StatusServiceUnavailable, "server busy, please try again.  maximum pending requests exceeded")
	}
	return nil
}

func (*ollama) errorBody(r *rejection) string { return `{"error":` + quote(r.message) + `}` }

func (*ollama) callID(serial int64) string { return fmt.Sprintf("call_%08d", serial) }

func (*ollama) envelope(req *Request) string {
	remote := when(req.Forwarded, ","+remoteMembers(Model{Name: req.Model, RemoteHost: ollamaCloud}))
	return fmt.Sprintf(`"model":%s%s,"created_at":%q`, quote(req.Model), remote, time.Now().UTC().Format(time.RFC3339Nano))
}

func (o *ollama) line(a *answer, text, thinking string, calls []string, ending string) string {
	message := object(`"role":"assistant","content":`+quote(text), when(thinking != "", `"thinking":`+quote(thinking)),
		when(len(calls) > 0, `"tool_calls":`+rawArray(calls)))
	return object(o.envelope(a.req), `"message":`+message, cmp.Or(ending, `"done":false`))
}

// content returns the text and the calls. A refusal is only words here.
func (*ollama) content(a *answer) (text, calls []string) {
	for i, c := range a.calls {
		calls = append(calls, fmt.Sprintf(`{"id":%s,"function":{"index":%d,"name":%s,"arguments":%s}}`, quote(c.ID), i, quote(c.Name), c.Arguments))
	}
	if a.finish == Refused && len(a.text) == 0 {
		return []string{refusalText}, calls
	}
	return a.text, calls
}

// counts has neither zeros nor a cached or reasoning part.
func (*ollama) counts(a *answer) string {
	members := `"total_duration":202174667,"load_duration":73108000`
	if a.usage == nil {
		return members
	}
	*a.usage = Usage{Input: a.usage.Input, Output: a.usage.Output}
	return strings.Trim(object(members, count("prompt_eval_count", a.usage.Input), count("eval_count", a.usage.Output)), "{}")
}

func (o *ollama) ending(a *answer) string {
	return fmt.Sprintf(`"done":true,"done_reason":%q,%s`, cmp.Or(when(a.finish == Length, "length"), "stop"), o.counts(a))
}

func (o *ollama) whole(a *answer) string {
	if a.req.Op == Embed {
		return object(`"model":`+quote(a.req.Model), `"embeddings":`+array(a.req.Inputs, a.req.vectorJSON), o.counts(a))
	}
	text, calls := o.content(a)
	return o.line(a, strings.Join(text, ""), strings.Join(a.reasoning, ""), calls, o.ending(a))
}

func (o *ollama) stream(a *answer) stream {
	s := stream{
		contentType: "application/x-ndjson",
		closing:     o.line(a, "", "", nil, o.ending(a)) + "\n",
		failure:     o.errorBody(o.fault(ServerError, nil, 0)) + "\n",
		garbage:     brokenJSON + "\n",
	}
	text, calls := o.content(a)
	for _, thought := range a.reasoning {
		s.content = append(s.content, o.line(a, "", thought, nil, "")+"\n")
	}
	for _, chunk := range text {
		s.content = append(s.content, o.line(a, chunk, "", nil, "")+"\n")
	}
	for _, call := range calls {
		s.content = append(s.content, o.line(a, "", "", []string{call}, "")+"\n")
	}
	return s
}
