package fake

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// A dialect is all that differs between the kinds.
type dialect interface {
	routes() []route
	authorize(*http.Request) *rejection
	noRoute(*http.Request) *rejection
	// fault returns nil for the faults that are not an error status.
	fault(f Fault, req *Request, retryAfter time.Duration) *rejection
	errorBody(*rejection) string
	callID(serial int64) string
	// whole and stream may reduce the answer's usage to what the kind reports.
	whole(*answer) string
	stream(*answer) stream
}

// A route reads one endpoint's request into the neutral view, or rejects it.
type route struct {
	pattern string
	op      Op
	read    func(*http.Request, *Request) *rejection
}

// A stream is a reply's frames. Each element of content carries one chunk,
// together with any frames that have to come just before it.
type stream struct {
	contentType string
	opening     string
	content     []string
	closing     string
	failure     string // an error in place of the next frame
	garbage     string // a frame that is not JSON
}

// A rejection is an error reply. Each dialect uses the fields that it has.
type rejection struct {
	status  int
	message string
	kind    string // the error's type or status name
	code    string
	param   string
	details string // JSON
	header  map[string]string
}

func reject(status int, format string, args ...any) *rejection {
	return &rejection{status: status, message: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) *rejection {
	return reject(http.StatusBadRequest, format, args...)
}

func (r *rejection) as(kind, code string) *rejection {
	r.kind, r.code = kind, code
	return r
}

func (r *rejection) with(details string) *rejection {
	r.details = details
	return r
}

func (r *rejection) retryAfter(d time.Duration) *rejection {
	r.header = map[string]string{"Retry-After": fmt.Sprint(seconds(d))}
	return r
}

func seconds(d time.Duration) int { return int((d + time.Second - 1) / time.Second) }

func bearer(h http.Header) string {
	if key, ok := strings.CutPrefix(h.Get("Authorization"), "Bearer "); ok {
		return key
	}
	return ""
}

// accepts also turns down a key in the URL. Gemini would take it there, but it
// would then show in the caller's error messages.
func (p *Provider) accepts(r *http.Request, key string) bool {
	if r.URL.Query().Has("key") {
		return false
	}
	return p.opts.Key == "" || key == p.opts.Key && !strings.Contains(r.RequestURI, key)
}

const brokenJSON = "{\"id\": <html>\x00\xff"

func sse(data string) string { return "data: " + data + "\n\n" }
