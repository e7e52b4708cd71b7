package fake

import (
	"cmp"
	"io"
	"net"
	"net/http"
	"path"
	"strconv"
	"time"
)

const jsonType = "application/json; charset=utf-8"

func (p *Provider) newMux() http.Handler {
	mux := http.NewServeMux()
	fallback := route{"/", Lookup, func(r *http.Request, _ *Request) *rejection { return p.dialect.noRoute(r) }}
	for _, rt := range append(p.dialect.routes(), fallback) {
		mux.HandleFunc(rt.pattern, func(w http.ResponseWriter, r *http.Request) { p.serve(rt, w, r) })
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The mux would redirect an unclean path, and the request would go unrecorded.
		if r.URL.Path != path.Clean(r.URL.Path) {
			p.serve(fallback, w, r)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func (p *Provider) serve(rt route, w http.ResponseWriter, r *http.Request) {
	x := &exchange{Provider: p, w: w, r: r, call: &Call{At: time.Now()}}
	body, _ := io.ReadAll(r.Body) // a body that was broken off is recorded, and rejected as bad JSON
	req := Request{Op: rt.op, Method: r.Method, URI: r.RequestURI, Header: r.Header, Body: body}
	// The view is wanted even when the key is wrong, but that error comes first.
	problem := rt.read(r, &req)
	problem = cmp.Or(p.dialect.authorize(r), problem)
	x.begin(req, problem)
	defer x.finish()
	if problem != nil {
		x.sendError(problem)
		return
	}
	x.reply = p.nextReply(req)
	x.note(func(c *Call) { c.Fault = x.reply.Fault })
	x.respond(&req)
}

// An exchange delivers one reply, and keeps its call's record.
type exchange struct {
	*Provider
	w     http.ResponseWriter
	r     *http.Request
	call  *Call
	reply Reply
}

func (x *exchange) respond(req *Request) {
	reply := x.reply
	if !x.sleep(reply.Delay) {
		return
	}
	midStream := req.Stream && reply.After > 0
	if !midStream && !x.passGate() {
		return
	}
	if problem := x.dialect.fault(reply.Fault, req, cmp.Or(reply.RetryAfter, time.Second)); problem != nil {
		x.sendError(problem)
		return
	}
	switch {
	case !midStream && x.breakConnection():
	case reply.Raw != nil:
		x.send(cmp.Or(reply.Raw.Status, http.StatusOK), reply.Raw.ContentType, reply.Raw.Header, reply.Raw.Body)
	case req.Stream:
		x.sendStream(x.answer(req, reply))
	default:
		x.sendWhole(x.answer(req, reply))
	}
}

func (x *exchange) sendError(problem *rejection) {
	x.send(problem.status, jsonType, problem.header, x.dialect.errorBody(problem))
}

func (x *exchange) sendWhole(a *answer) {
	body := a.req.lookup
	if a.req.Op == Lookup {
		a.usage = nil
	} else {
		body = x.dialect.whole(a)
	}
	switch x.reply.Fault {
	case Garbage:
		body = brokenJSON
	case ErrorIn200:
		body = x.dialect.errorBody(x.dialect.fault(Overloaded, a.req, 0))
	case CutBeforeToken, CutAfterToken:
		// The server drops a connection whose reply is shorter than it declared.
		x.w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		body = when(x.reply.Fault == CutAfterToken, body[:len(body)/2])
	default:
		x.note(func(c *Call) { c.Usage = a.usage })
	}
	x.send(http.StatusOK, jsonType, nil, body)
}

func (x *exchange) sendStream(a *answer) {
	s := x.dialect.stream(a)
	after := min(x.reply.After, len(s.content))
	switch x.reply.Fault {
	case CutBeforeToken:
		after = 0
	case CutAfterToken:
		after = min(max(after, 1), len(s.content))
	}
	x.writeHead(http.StatusOK, s.contentType, nil)
	if !x.write(s.opening) || !x.writePaced(s.content[:after]) {
		return
	}
	if x.reply.After > 0 && (!x.passGate() || x.breakConnection()) {
		return
	}
	last := ""
	switch x.reply.Fault {
	case CutBeforeToken, CutAfterToken:
	case Garbage:
		last = s.garbage
	case ErrorIn200:
		last = s.failure
	default:
		if !x.writePaced(s.content[after:]) {
			return
		}
		x.note(func(c *Call) { c.Usage = a.usage })
		last = s.closing
	}
	x.finish()
	x.write(last)
}

// breakConnection carries out Reset and Hang, and reports whether it did.
func (x *exchange) breakConnection() bool {
	switch x.reply.Fault {
	case Hang:
		wait[struct{}](x, nil)
	case Reset:
		x.finish()
		if conn, _, err := http.NewResponseController(x.w).Hijack(); err == nil {
			_ = conn.(*net.TCPConn).SetLinger(0)
			_ = conn.Close()
		}
	default:
		return false
	}
	return true
}
