package fake

import (
	"io"
	"net/http"
	"time"
)

// The methods here that return a bool return false once the caller has gone.

func (x *exchange) begin(req Request, problem *rejection) {
	x.note(func(c *Call) {
		c.Request = req
		if problem != nil {
			c.Rejected = problem.message
		}
		x.log = append(x.log, c)
		if req.Op != Lookup {
			x.inFlight++
			x.maxInFlight = max(x.maxInFlight, x.inFlight)
		}
	})
}

// finish comes before a reply's last bytes, so that a caller who has read them
// finds the record complete, and its next call does not overlap this one.
func (x *exchange) finish() {
	x.note(func(c *Call) {
		if !c.Done && c.Op != Lookup {
			x.inFlight--
		}
		c.Done = true
	})
}

func (x *exchange) note(change func(*Call)) {
	x.mu.Lock()
	defer x.mu.Unlock()
	change(x.call)
}

func (x *exchange) noteHangUp() {
	x.note(func(c *Call) {
		if stoppedByTest := x.r.Context().Value(http.ServerContextKey) != x.server; !stoppedByTest {
			c.HungUp = time.Now()
		}
	})
}

func (x *exchange) send(status int, contentType string, header map[string]string, body string) {
	x.writeHead(status, contentType, header)
	x.finish()
	if x.reply.Bytewise {
		x.write(body)
	} else if _, err := io.WriteString(x.w, body); err != nil {
		x.noteHangUp()
	}
}

func (x *exchange) writeHead(status int, contentType string, header map[string]string) {
	x.w.Header().Set("Content-Type", contentType)
	for name, value := range header {
		x.w.Header().Set(name, value)
	}
	x.note(func(c *Call) { c.Status = status })
	x.w.WriteHeader(status)
}

// write flushes data, or only the headers if there is none.
func (x *exchange) write(data string) bool {
	for {
		n := len(data)
		if x.reply.Bytewise {
			n = min(n, 1)
		}
		_, err := io.WriteString(x.w, data[:n])
		if err != nil || http.NewResponseController(x.w).Flush() != nil {
			x.noteHangUp()
			return false
		}
		if data = data[n:]; data == "" {
			return true
		}
	}
}

func (x *exchange) writePaced(frames []string) bool {
	for _, frame := range frames {
		if !x.sleep(x.reply.Pace) || !x.write(frame) {
			return false
		}
	}
	return true
}

func (x *exchange) sleep(d time.Duration) bool { return d <= 0 || wait(x, time.After(d)) }

func (x *exchange) passGate() bool { return x.reply.Gate == nil || wait(x, x.reply.Gate) }

func wait[T any](x *exchange, ready <-chan T) bool {
	select {
	case <-ready:
		return true
	case <-x.r.Context().Done():
		x.noteHangUp()
		return false
	}
}
