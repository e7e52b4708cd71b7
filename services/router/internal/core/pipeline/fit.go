package pipeline

import (
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/estimate"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// essence is the request without all that may be left out. The plan is made for this.
func (r *Run) essence() *llm.Request {
	if r.History == 0 {
		return r.Request
	}
	last := len(r.Request.Messages) - 1
	least := r.verdict.Cut(last-r.History, last, 0)
	req, _ := least.For(true)
	return req
}

// fit makes r.sent as much as a model's window takes. The oldest exchanges go first,
// and then the last quotes. The estimate is the high one, which leaves room to answer.
func (r *Run) fit(model *config.Model) {
	if r.History == 0 && len(r.Quotes) == 0 {
		return
	}
	traits, messages := r.p.Fleet.Traits(model), r.Request.Messages
	last := len(messages) - 1
	first := last - r.History
	for kept, quotes := first, len(r.Quotes); ; {
		r.sent = r.verdict.Cut(first, kept, quotes)
		req, _ := r.sent.For(traits.Local || r.verdict.LocalOnly())
		switch r.prompt = estimate.Prompt(req, jsondoc.Decoded{}); {
		case traits.Window == 0 || r.prompt.High() <= traits.Window:
			return
		case kept < last:
			kept++
			for kept < last && messages[kept].Role != llm.User {
				kept++
			}
		case quotes > 0:
			quotes--
		default:
			return
		}
	}
}
