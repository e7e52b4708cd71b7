package realollama

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
)

// Usage is what Ollama reported.
type Usage struct {
	// Requests counts the replies that carried token counts.
	Requests int
	// Input sums prompt_eval_count, and Output eval_count.
	Input, Output int
}

// A Recorder is a proxy that sums the token counts in Ollama's native replies.
// It counts a line before passing it on, so a caller who has had a reply finds it in the sum.
type Recorder struct {
	http.Handler

	mu    sync.Mutex
	usage Usage
}

// NewRecorder returns a proxy to the Ollama server at target.
func NewRecorder(target *url.URL) *Recorder {
	r := new(Recorder)
	r.Handler = &httputil.ReverseProxy{
		Rewrite: func(pr *httputil.ProxyRequest) { pr.SetURL(target) },
		ModifyResponse: func(resp *http.Response) error {
			resp.Body = &countingBody{Closer: resp.Body, lines: bufio.NewReader(resp.Body), recorder: r}
			return nil
		},
	}
	return r
}

// Usage returns the sums so far.
func (r *Recorder) Usage() Usage {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.usage
}

func (r *Recorder) count(line []byte) {
	var counts struct {
		Input  int `json:"prompt_eval_count"`
		Output int `json:"eval_count"`
	}
	if json.Unmarshal(line, &counts) != nil || counts.Input+counts.Output == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.usage.Requests++
	r.usage.Input += counts.Input
	r.usage.Output += counts.Output
}

type countingBody struct {
	io.Closer
	lines    *bufio.Reader
	recorder *Recorder
	unread   []byte
	err      error
}

func (b *countingBody) Read(p []byte) (int, error) {
	if len(b.unread) == 0 && b.err == nil {
		b.unread, b.err = b.lines.ReadBytes('\n')
		b.recorder.count(b.unread)
	}
	if len(b.unread) == 0 {
		return 0, b.err
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}
