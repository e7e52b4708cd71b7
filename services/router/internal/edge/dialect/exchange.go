package dialect

import (
	"errors"
	"net/http"
	"strconv"
	"sync"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/header"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// An Exchange is one HTTP request and its reply. It lasts until its handler returns.
type Exchange struct {
	Request *http.Request
	Caller  *access.Principal
	*buffers

	w       http.ResponseWriter
	headers http.Header
	// values backs the usual headers, to spare an allocation for each.
	values  [8]string
	used    int
	id      string
	request llm.Request
	head    Head
}

type buffers struct {
	// Encoder takes the reply's JSON.
	Encoder jx.Encoder
	body    []byte
	claim   capacity.Claim
	doc     jsondoc.Doc
}

const (
	// largestPooled keeps a rare huge body from staying in memory, and mostPooledValues its index.
	largestPooled, mostPooledValues = 4 << 20, 256 << 10
	// neverBlocks is how much net/http buffers of a reply.
	neverBlocks = 2 << 10
)

var pool = sync.Pool{New: func() any { return new(buffers) }}

func newExchange(w http.ResponseWriter, r *http.Request, gate *capacity.Gate) *Exchange {
	x := &Exchange{Request: r, buffers: pool.Get().(*buffers), w: w, headers: w.Header(), id: pipeline.NewID()}
	x.Encoder.Reset()
	x.body, x.claim = x.body[:0], gate.Claim()
	x.set(header.RequestID, x.id)
	return x
}

func (x *Exchange) release() {
	x.claim.Release()
	if cap(x.body) <= largestPooled && x.doc.Len() <= mostPooledValues && cap(x.Encoder.Bytes()) <= largestPooled {
		pool.Put(x.buffers)
	}
}

// set takes a name in canonical form.
func (x *Exchange) set(name, value string) {
	i := x.used
	if i == len(x.values) {
		x.headers[name] = []string{value}
		return
	}
	x.used++
	x.values[i] = value
	x.headers[name] = x.values[i : i+1 : i+1]
}

// Invalid is the caller's error for a fault in a body.
func Invalid(err error) *llm.Error {
	invalid := &llm.Error{Code: llm.CodeInvalid, Message: err.Error()}
	if fault, ok := errors.AsType[*jsondoc.Error](err); ok {
		invalid.Param = fault.Path
	}
	return invalid
}

// Reply sends what the Encoder holds.
func (x *Exchange) Reply() { x.write(http.StatusOK, x.Encoder.Bytes()) }

func (x *Exchange) write(status int, body []byte) {
	x.set("Content-Type", "application/json")
	x.set("Content-Length", strconv.Itoa(len(body)))
	x.w.WriteHeader(status)
	w := x.w
	if len(body) > neverBlocks {
		w = capacity.Impatient{ResponseWriter: w}
	}
	_, _ = w.Write(body) // a caller who has left needs no answer
}

func (x *Exchange) fail(format ErrorWriter, err *llm.Error) {
	if err.RetryAfter > 0 {
		x.set(header.RetryAfter, header.Seconds(err.RetryAfter))
	}
	x.Encoder.Reset()
	format.WriteError(&x.Encoder, err, x.id)
	x.write(err.Code.HTTPStatus(), x.Encoder.Bytes())
}
