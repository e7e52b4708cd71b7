package privacy

import (
	"slices"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// A Quote is text that goes with a request, which can do without it. One that is
// marked or sensitive is left out for a cloud, and does not make the request local-only.
type Quote struct {
	Text      string
	LocalOnly bool
}

// quotes marks those that the scan holds back, and notes what allow_cloud released in the rest.
func (k *check) quotes(given []Quote) []Quote {
	checked := slices.Clone(given)
	for i := range checked {
		q := &checked[i]
		if q.LocalOnly {
			continue
		}
		own := check{scanner: k.scanner, policyAllows: k.policyAllows, keyAllows: k.keyAllows, want: sensitive.All}
		own.content(&llm.Request{Messages: []llm.Message{{Index: Outside, Parts: []llm.Part{{Text: jsondoc.Quote(q.Text)}}}}}, jsondoc.Decoded{})
		if q.LocalOnly = own.blocked(); !q.LocalOnly {
			for _, released := range own.findings {
				k.note(released)
			}
		}
	}
	return checked
}

// Gives reports whether a model that is given the request is also given a quote.
func (v *Verdict) Gives(quote int, local bool) bool {
	return quote < len(v.quotes) && (local || !v.quotes[quote].LocalOnly)
}

// HasPrivateQuote reports whether local models are given more than clouds are.
func (v *Verdict) HasPrivateQuote() bool {
	return slices.ContainsFunc(v.quotes, func(q Quote) bool { return q.LocalOnly })
}

// Cut returns the verdict on less: without the messages [from, to), and with only
// the first quotes. What was local-only stays so.
func (v *Verdict) Cut(from, to, quotes int) Verdict {
	req := *v.request
	req.Messages = slices.Concat(req.Messages[:from], req.Messages[to:])
	return Verdict{request: &req, findings: v.findings, cleared: v.cleared, quotes: v.quotes[:quotes]}
}

func (v *Verdict) withQuotes(local bool) *llm.Request {
	var parts []llm.Part
	for i, q := range v.quotes {
		if v.Gives(i, local) {
			parts = append(parts, llm.Part{Text: jsondoc.Quote(q.Text)})
		}
	}
	req := *v.request
	req.Messages = slices.Clone(req.Messages)
	last := &req.Messages[len(req.Messages)-1]
	last.Parts = append(parts, last.Parts...)
	return &req
}
