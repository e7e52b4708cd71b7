package dialect

import (
	"bytes"
	"errors"
	"net/http"
	"strconv"
	"sync"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server"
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
	body    bytes.Buffer
	doc     jsondoc.Doc
}

// largestPooled keeps a rare huge body from staying in memory.
const largestPooled = 4 << 20

var pool = sync.Pool{New: func() any { return new(buffers) }}

func newExchange(w http.ResponseWriter, r *http.Request) *Exchange {
	x := &Exchange{Request: r, buffers: pool.Get().(*buffers), w: w, headers: w.Header(), id: pipeline.NewID()}
	x.Encoder.Reset()
	x.body.Reset()
	x.set(header.RequestID, x.id)
	return x
}

func (x *Exchange) release() {
	if x.body.Cap() <= largestPooled && cap(x.Encoder.Bytes()) <= largestPooled {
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

var errTooLarge = llm.Errorf(llm.CodeTooLarge, "the body is larger than the limit of %d MiB", server.MaxRequestBytes>>20)

// Body reads the request's JSON object.
func (x *Exchange) Body() (jsondoc.Value, *llm.Error) {
	r := x.Request
	if r.ContentLength > server.MaxRequestBytes {
		return jsondoc.Value{}, errTooLarge
	}
	if coding := r.Header["Content-Encoding"]; len(coding) > 0 && coding[0] != "identity" {
		return jsondoc.Value{}, llm.Errorf(llm.CodeInvalid, "the body has the Content-Encoding %.20q; send it uncompressed", coding[0])
	}
	// A length that is only claimed gets little memory.
	x.body.Grow(int(min(r.ContentLength, 1<<20)) + bytes.MinRead)
	_, err := x.body.ReadFrom(http.MaxBytesReader(x.w, r.Body, server.MaxRequestBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return jsondoc.Value{}, errTooLarge
	} else if err != nil {
		return jsondoc.Value{}, llm.Errorf(llm.CodeInvalid, "the body did not arrive whole: %v", err)
	}
	if err := x.doc.ParseRequest(x.body.Bytes()); err != nil {
		return jsondoc.Value{}, Invalid(err)
	}
	return x.doc.Root(), nil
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
	_, _ = x.w.Write(body) // a caller who has left needs no answer
}

func (x *Exchange) fail(format ErrorWriter, err *llm.Error) {
	if err.RetryAfter > 0 {
		x.set(header.RetryAfter, header.Seconds(err.RetryAfter))
	}
	x.Encoder.Reset()
	format.WriteError(&x.Encoder, err, x.id)
	x.write(err.Code.HTTPStatus(), x.Encoder.Bytes())
}
