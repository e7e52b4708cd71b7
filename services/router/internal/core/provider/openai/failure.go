package openai

import (
	"cmp"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Classify implements [provider.Codec].
func (Codec) Classify(status int, body []byte) *llm.Failure {
	var doc jsondoc.Doc
	if doc.Parse(body) != nil {
		return provider.Unexplained(status, body)
	}
	return failureOf(status, doc.Root())
}

// failureOf reads an error body in any server's shape. The status is zero for one
// that came inside a 200.
func failureOf(status int, root jsondoc.Value) *llm.Failure {
	if root.Kind() == jsondoc.Array {
		root = root.First()
	}
	detail := root.Get("error")
	if detail.Kind() != jsondoc.Object {
		detail = root
	}
	code, kind := detail.Get("code"), detail.Get("type").Str()
	f := &llm.Failure{Status: status, Code: cmp.Or(code.Str(), kind), Param: detail.Get("param").Str()}
	f.Message = cmp.Or(detail.Get("message").Str(), root.Get("error").Str(), root.Get("detail").Str(), provider.Unexplained(status, root.Raw()).Message)
	if status == 0 && code.Kind() == jsondoc.Number {
		status = code.Int() // vLLM and llama.cpp give the status as the code
	}
	f.Class = classOf(status, f, kind)
	return f
}

var classByCode = map[string]llm.Class{
	"insufficient_quota":                llm.Billing,
	"credit_balance_exhausted":          llm.Billing,
	"billing_hard_limit_reached":        llm.Billing,
	"organization_spend_limit_exceeded": llm.Billing,
	"project_spend_limit_exceeded":      llm.Billing,
	"organization_usage_limit_exceeded": llm.Billing,
	"rate_limit_exceeded":               llm.RateLimited,
	"slow_down":                         llm.RateLimited,
	"invalid_api_key":                   llm.BadKey,
	"model_not_found":                   llm.ModelNotFound,
	"context_length_exceeded":           llm.ContextOverflow,
	"exceed_context_size_error":         llm.ContextOverflow,
	"content_filter":                    llm.Refused,
	"content_policy_violation":          llm.Refused,
	"invalid_prompt":                    llm.Refused,
	"not_supported_error":               llm.Unsupported,
}

// Self-hosted servers have no code for these.
var classByWording = []struct {
	phrase string
	class  llm.Class
}{
	{"maximum context length", llm.ContextOverflow},
	{"maximum model length", llm.ContextOverflow},
	{"context length is only", llm.ContextOverflow},
	{"context size", llm.ContextOverflow},
	{"too large to process", llm.ContextOverflow},
	{"--enable-auto-tool-choice", llm.Unsupported},
	{"requires --jinja", llm.Unsupported},
	{"does not support tools", llm.Unsupported},
	{"not a multimodal model", llm.Unsupported},
	{"image input is not supported", llm.Unsupported},
	{"image_url is only supported", llm.Unsupported},
}

func classOf(status int, f *llm.Failure, kind string) llm.Class {
	for _, code := range []string{kind, f.Code} {
		if class, known := classByCode[code]; known {
			return class
		}
	}
	class := provider.ClassifyStatus(status)
	if status == 0 && kind == "invalid_request_error" {
		class = llm.BadRequest
	}
	if class != llm.BadRequest && class != llm.Unavailable {
		return class
	}
	if f.Code == "unsupported_parameter" && f.Param == "tools" {
		return llm.Unsupported
	}
	message := strings.ToLower(f.Message)
	for _, known := range classByWording {
		if strings.Contains(message, known.phrase) {
			return known.class
		}
	}
	return class
}

// failureIn returns the error that a 200 reply or one of its events holds, or nil.
func failureIn(root jsondoc.Value) error {
	if root.Kind() != jsondoc.Object {
		return llm.Failf(llm.Malformed, "the reply is %v, not an object", root.Kind())
	}
	if root.Get("error").Present() || root.Get("object").Is("error") {
		return failureOf(0, root)
	}
	return nil
}
