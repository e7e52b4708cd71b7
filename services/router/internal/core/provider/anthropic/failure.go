package anthropic

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Classify implements [provider.Codec].
func (Codec) Classify(status int, body []byte) *llm.Failure {
	var doc jsondoc.Doc
	_ = doc.Parse(body) // a proxy's page has only its status to go by
	failure := classify(status, doc.Root().Get("error"))
	failure.Status, failure.Message = status, cmp.Or(failure.Message, http.StatusText(status))
	return failure
}

// statuses is what each type of error has when it does not come inside a 200.
var statuses = map[string]int{
	"invalid_request_error": http.StatusBadRequest,
	"authentication_error":  http.StatusUnauthorized,
	"billing_error":         http.StatusPaymentRequired,
	"permission_error":      http.StatusForbidden,
	"not_found_error":       http.StatusNotFound,
	"request_too_large":     http.StatusRequestEntityTooLarge,
	"rate_limit_error":      http.StatusTooManyRequests,
}

func errorInside(reply jsondoc.Value) *llm.Failure {
	cause := reply.Get("error")
	return classify(statuses[cause.Get("type").Str()], cause)
}

func classify(status int, cause jsondoc.Value) *llm.Failure {
	f := &llm.Failure{Class: provider.ClassifyStatus(status), Code: cause.Get("type").Str(), Message: cause.Get("message").Str()}
	message := strings.ToLower(f.Message)
	says := func(words string) bool { return strings.Contains(message, words) }
	switch {
	case cause.Get("details").Get("error_code").Is("enforced_spend_limit_reached"):
		f.Class = llm.Billing
	case f.Class == llm.ModelNotFound && strings.HasPrefix(message, "file"):
		f.Class = llm.BadRequest // a caller's wrong file id says nothing about the model
	case f.Class != llm.BadRequest:
	case says("credit balance is too low"), says("api usage limits"):
		f.Class = llm.Billing
	case says("prompt is too long"), says("exceed context limit"):
		f.Class = llm.ContextOverflow
	case says("content filtering policy"):
		f.Class = llm.Refused
	case says("bound to a different conversation"), says("thinking`") && says("block"):
		f.StaleThinking = true
	}
	return f
}
