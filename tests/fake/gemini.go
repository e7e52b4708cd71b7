package fake

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

type gemini struct{ *Provider }

func (g gemini) routes() []route {
	return []route{
		{"POST /v1beta/models/{call}", Chat, g.readCall},
		{"GET /v1beta/models", Lookup, func(_ *http.Request, req *Request) *rejection {
			req.lookup = `{"models":` + array(g.Models(), g.describe) + `}`
			return nil
		}},
		{"GET /v1beta/models/{model}", Lookup, func(r *http.Request, req *Request) *rejection {
			req.Model = r.PathValue("model")
			model, ok := g.model(req.Model)
			if !ok {
				return reject(http.StatusNotFound, "Model is not found: models/%s for api version v1beta", req.Model)
			}
			req.lookup = g.describe(model)
			return nil
		}},
	}
}

func (gemini) describe(m Model) string {
	methods := `["generateContent","countTokens"]`
	if m.can(CanEmbed) {
		methods = `["embedContent"]`
	}
	return fmt.Sprintf(`{"name":%s,"displayName":%s,"inputTokenLimit":%d,"outputTokenLimit":65536,"supportedGenerationMethods":%s}`,
		quote("models/"+m.Name), quote(m.Name), m.Window, methods)
}

func (g gemini) authorize(r *http.Request) *rejection {
	switch key := r.Header.Get("X-Goog-Api-Key"); {
	case g.accepts(r, key):
		return nil
	case key == "" && !r.URL.Query().Has("key"):
		return reject(http.StatusForbidden, "Method doesn't allow unregistered callers. Please use API Key or other form of API consumer identity to call this API.")
	}
	return g.fault(BadKey, nil, 0)
}

func (gemini) noRoute(*http.Request) *rejection {
	return reject(http.StatusNotFound, "Requested entity was not found.")
}

func (gemini) fault(f Fault, req *Request, retryAfter time.Duration) *rejection {
	// Both quotas give the same words and a short delay: only the id tells them apart.
	quota := func(periods ...string) *rejection {
		violations := array(periods, func(period string) string {
			return fmt.Sprintf(`{"quotaMetric":"generativelanguage.googleapis.com/generate_content_free_tier_requests",`+
				`"quotaId":"GenerateRequestsPer%sPerProjectPerModel-FreeTier","quotaDimensions":{"location":"global","model":%s}}`, period, quote(req.Model))
		})
		return reject(http.StatusTooManyRequests, "You exceeded your current quota, please check your plan and billing details.").with(fmt.Sprintf(
			`[{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":%s},{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"%gs"}]`,
			violations, retryAfter.Seconds()))
	}
	switch f {
	case BadRequest:
		return invalid("Request contains an invalid argument.")
	case BadKey:
		return invalid("API key not valid. Please pass a valid API key.").
			with(`[{"@type":"type.googleapis.com/google.rpc.ErrorInfo","reason":"API_KEY_INVALID","domain":"googleapis.com"}]`)
	case NoCredit:
		return reject(http.StatusPaymentRequired, "Your prepayment credits are depleted.")
	case RateLimited:
		return quota("Minute")
	case QuotaSpent:
		return quota("Minute", "Day")
	case ServerError:
		return reject(http.StatusInternalServerError, "An internal error has occurred.")
	case Overloaded:
		return reject(http.StatusServiceUnavailable, "The model is overloaded. Please try again later.")
	}
	return nil
}

var geminiStatuses = map[int]string{
	http.StatusBadRequest:          "INVALID_ARGUMENT",
	http.StatusPaymentRequired:     "RESOURCE_EXHAUSTED",
	http.StatusForbidden:           "PERMISSION_DENIED",
	http.StatusNotFound:            "NOT_FOUND",
	http.StatusTooManyRequests:     "RESOURCE_EXHAUSTED",
	http.StatusInternalServerError: "INTERNAL",
	http.StatusServiceUnavailable:  "UNAVAILABLE",
}

// errorBody is indented, as the real one is, also when it interrupts a stream.
func (gemini) errorBody(r *rejection) string {
	body := jsontext.Value(`{"error":` + object(
		fmt.Sprintf(`"code":%d,"message":%s,"status":%q`, r.status, quote(r.message), geminiStatuses[r.status]),
		when(r.details != "", `"details":`+r.details)) + `}`)
	_ = body.Indent(jsontext.WithIndent("  ")) // it is valid JSON
	return string(body) + "\n"
}

func (gemini) callID(serial int64) string { return fmt.Sprintf("g%07d", serial) }

// parts signs only the first of parallel calls.
func (g gemini) parts(a *answer, reasoning, text []string) []string {
	var parts []string
	for _, thought := range reasoning {
		if a.req.showThoughts && thought != "" {
			parts = append(parts, `{"text":`+quote(thought)+`,"thought":true}`)
		}
	}
	for _, chunk := range text {
		if chunk != "" {
			parts = append(parts, `{"text":`+quote(chunk)+`}`)
		}
	}
	for i, c := range a.calls {
		call := fmt.Sprintf(`"functionCall":{"name":%s,"args":%s,"id":%s}`, quote(c.Name), c.Arguments, quote(c.ID))
		parts = append(parts, object(call, when(i == 0, g.signatureMember(a))))
	}
	return parts
}

func (g gemini) signatureMember(a *answer) string {
	return `"thoughtSignature":` + quote(g.signature(a.req.Model))
}

func (g gemini) response(a *answer, parts []string, last bool) string {
	content := object(when(len(parts) > 0, `"parts":`+rawArray(parts)), when(len(parts) > 0 || a.finish != Refused, `"role":"model"`))
	reason := map[Finish]string{Stop: "STOP", Length: "MAX_TOKENS", Refused: "SAFETY"}[a.finish]
	candidate := object(`"content":`+content, when(last, `"finishReason":`+quote(reason)), `"index":0`)
	return object(`"candidates":[`+candidate+`]`, g.usage(a.usage, last),
		fmt.Sprintf(`"modelVersion":%s,"responseId":"r%021d"`, quote(a.req.Model), a.serial))
}

// usage leaves out zero counts, and has the output only at the end.
func (gemini) usage(u *Usage, last bool) string {
	if u == nil {
		return ""
	}
	u.CacheWrite = 0
	so := *u
	if !last {
		so.Output = so.Reasoning
	}
	return `"usageMetadata":` + object(count("promptTokenCount", so.Input), count("candidatesTokenCount", so.Output-so.Reasoning),
		count("totalTokenCount", so.Input+so.Output), count("cachedContentTokenCount", so.Cached), count("thoughtsTokenCount", so.Reasoning))
}

func count(name string, n int) string { return when(n != 0, fmt.Sprintf("%q:%d", name, n)) }

func (g gemini) whole(a *answer) string {
	switch a.req.Op {
	case Count:
		a.usage = nil
		return fmt.Sprintf(`{"totalTokens":%d}`, a.req.Tokens)
	case Embed:
		a.usage = nil
		return `{"embeddings":` + array(a.req.Inputs, func(input string) string { return `{"values":` + a.req.vectorJSON(input) + `}` }) + `}`
	}
	return g.response(a, g.parts(a, []string{strings.Join(a.reasoning, "")}, []string{strings.Join(a.text, "")}), true)
}

func (g gemini) stream(a *answer) stream {
	event := func(data string) string { return "data: " + data + "\r\n\r\n" }
	s := stream{contentType: "text/event-stream", failure: g.errorBody(g.fault(Overloaded, a.req, 0)), garbage: event(brokenJSON)}
	for _, part := range g.parts(a, a.reasoning, a.text) {
		s.content = append(s.content, event(g.response(a, []string{part}, false)))
	}
	var last []string
	if a.finish == Stop {
		last = []string{object(`"text":""`, when(len(a.calls) == 0, g.signatureMember(a)))}
	}
	s.closing = event(g.response(a, last, true))
	return s
}
