package dialect

import (
	"errors"

	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Body reads the request's JSON object, and from then on counts the request as in flight.
func (x *Exchange) Body() (jsondoc.Value, *llm.Error) {
	if coding := x.Request.Header["Content-Encoding"]; len(coding) > 0 && coding[0] != "identity" {
		return jsondoc.Value{}, llm.Errorf(llm.CodeInvalid, "the body has the Content-Encoding %.20q; send it uncompressed", coding[0])
	}
	if err := x.readBody(); err != nil {
		refusal, refused := errors.AsType[*capacity.Refusal](err)
		switch {
		case !refused:
			return jsondoc.Value{}, Invalid(err)
		case refusal.Passing:
			return jsondoc.Value{}, &llm.Error{Code: llm.CodeUnavailable, Message: err.Error(), RetryAfter: capacity.RetryAfter}
		}
		return jsondoc.Value{}, &llm.Error{Code: llm.CodeTooLarge, Message: err.Error()}
	}
	return x.doc.Root(), nil
}

func (x *Exchange) readBody() (err error) {
	if x.body, err = x.claim.ReadBody(x.w, x.Request, x.body); err != nil {
		return err
	}
	if refusal := x.claim.Enter(); refusal != nil {
		return refusal
	}
	x.doc.Room = x.buffers
	return x.doc.ParseRequest(x.body)
}

// ForValues implements [jsondoc.Room].
func (b *buffers) ForValues(n int) error {
	if refusal := b.claim.Take(n * capacity.ValueCost); refusal != nil {
		return refusal
	}
	return nil
}
