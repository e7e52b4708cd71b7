package upstream

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

const (
	maxErrorBytes = 64 << 10
	// drainTime is how long a finished stream may take to end its body, which it
	// must for the connection to be used again.
	drainTime = 100 * time.Millisecond
)

// An Exchange is one call to one model: Encode, Send, then Read or Next, and Close.
type Exchange struct {
	// Local means that the call stays on the team's machines.
	Local bool

	endpoint *Endpoint
	call     provider.Call
	envelope provider.Envelope
	body     *body

	ctx      context.Context
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
	response *http.Response
	stream   *provider.Stream
	ended    bool
	reply    *replyBuffer
}

// Relays reports whether the reply is in the caller's own format.
func (x *Exchange) Relays() bool { return x.call.Relay }

// Request returns the request in the form that this model is sent.
func (x *Exchange) Request() *llm.Request { return x.call.Request }

// Model returns the model as the ledger should see it: a cloud's, if Ollama forwards it.
func (x *Exchange) Model() *config.Model {
	if x.Local == x.call.Model.Local {
		return x.call.Model
	}
	forwarded := *x.call.Model
	forwarded.Local, forwarded.Price = false, nil
	if price := x.call.Model.Price; price != nil && price.Input+price.Output > 0 {
		forwarded.Price = price
	}
	return &forwarded
}

// Send makes the call and waits for a 200. The call is given up after timeout,
// unless [Exchange.Extend] moves that.
func (x *Exchange) Send(ctx context.Context, timeout time.Duration) *Failure {
	s := x.endpoint.server
	x.ctx, x.cancel = context.WithCancelCause(ctx)
	x.watchdog = time.AfterFunc(timeout, func() { x.cancel(errSilent) })
	req := http.Request{
		Method: http.MethodPost, URL: s.url(x.envelope.Path, x.envelope.Query), Header: s.header,
		Body: x.body.open(), ContentLength: int64(len(x.body.encoder.Bytes())),
	}
	if len(x.envelope.Header) > 0 {
		req.Header = maps.Clone(s.header)
		maps.Copy(req.Header, x.envelope.Header)
	}
	var err error
	x.response, err = s.transport.RoundTrip(req.WithContext(x.ctx)) //nolint:bodyclose // Close does
	x.releaseBody()
	if err != nil {
		return x.classify(err)
	}
	if x.response.StatusCode == http.StatusOK {
		return nil
	}
	// A body that cannot be read leaves the status to go by.
	detail, _ := io.ReadAll(io.LimitReader(x.response.Body, maxErrorBytes))
	failure := x.classify(s.codec.Classify(x.response.StatusCode, detail))
	failure.Status = x.response.StatusCode
	failure.RetryAfter = max(failure.RetryAfter, provider.RetryAfter(x.response.Header, time.Now()))
	return failure
}

// Extend gives the call this long from now. It reports false if the time had already run out.
func (x *Exchange) Extend(timeout time.Duration) bool { return x.watchdog.Reset(timeout) }

// Next returns the frames of a stream that have arrived, as [provider.Stream.Next]
// does. ended means that these are the last of a complete answer.
func (x *Exchange) Next() (frames []llm.Frame, ended bool, failure *Failure) {
	if x.stream == nil {
		x.stream = provider.NewStream(x.endpoint.server.codec, &x.call, x.response.Body)
	}
	frames, err := x.stream.Next()
	if x.ended = errors.Is(err, io.EOF); err != nil && !x.ended {
		failure = x.classify(err)
	}
	return frames, x.ended, failure
}

// Outcome is what the stream has said so far. It is valid after Next.
func (x *Exchange) Outcome() *llm.Outcome { return &x.stream.Outcome }

// Close ends the call, if it is still going, and the use of its reply.
func (x *Exchange) Close() {
	x.releaseBody()
	if x.ended {
		x.Extend(drainTime)
		_, _ = io.CopyN(io.Discard, x.response.Body, maxErrorBytes)
	}
	if x.response != nil {
		_ = x.response.Body.Close()
	}
	if x.cancel != nil {
		x.watchdog.Stop()
		x.cancel(nil)
	}
	if x.stream != nil {
		x.stream.Release()
	}
	if x.reply != nil && cap(x.reply.data) <= largestPooled {
		replyBuffers.Put(x.reply)
	}
}

func (x *Exchange) releaseBody() {
	if x.body != nil {
		x.body.release()
		x.body = nil
	}
}
