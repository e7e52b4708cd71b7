package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/signalbox-router/signalbox/tests/fake"
)

// A mock answers at once, beginning with the tag that it finds in the request.
// Unlike the strict fakes it parses and keeps nothing, to leave the cores free.
type mock struct {
	url, baseURL string
	contentType  string
	// The reply is written piece by piece, pace apart.
	pieces  []string
	pace    time.Duration
	buffers sync.Pool

	calls, cloudCalls, received atomic.Int64
}

func startMock(s *scope, kind fake.Kind, load workload) *mock {
	m := &mock{pace: load.pace, contentType: "application/json", pieces: []string{wholeReply(kind)}}
	m.buffers.New = func() any { return new(bytes.Buffer) }
	if load.stream {
		m.contentType, m.pieces = streamedReply(kind)
	}
	if load.pace == 0 {
		m.pieces = []string{strings.Join(m.pieces, "")}
	}
	server := httptest.NewServer(m)
	s.Cleanup(server.Close)
	if m.url, m.baseURL = server.URL, server.URL; kind == fake.OpenAI {
		m.baseURL += "/v1"
	}
	return m
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	buffer := m.buffers.Get().(*bytes.Buffer)
	defer m.buffers.Put(buffer)
	buffer.Reset()
	_, _ = buffer.ReadFrom(r.Body)
	body := buffer.Bytes()
	at := bytes.Index(body, []byte(tagPrefix))
	if at < 0 {
		_, _ = io.WriteString(w, anyLookup)
		return
	}
	m.calls.Add(1)
	m.received.Add(int64(len(body)))
	// Only the cloud provider has a key.
	if r.Header.Get("Authorization")+r.Header.Get("X-Api-Key")+r.Header.Get("X-Goog-Api-Key") != "" {
		m.cloudCalls.Add(1)
	}
	w.Header().Set("Content-Type", m.contentType)
	for _, piece := range m.pieces {
		_, _ = io.WriteString(w, strings.Replace(piece, blankTag, string(body[at:at+len(blankTag)]), 1))
		if m.pace > 0 {
			_ = http.NewResponseController(w).Flush()
			time.Sleep(m.pace)
		}
	}
}

// check fails if the prompts arrived cut, and returns the number of calls.
func (m *mock) check(s *scope, least int) int {
	calls := m.calls.Load()
	// Another protocol may frame the same turns in fewer bytes.
	if m.received.Load() < calls*int64(least)*9/10 {
		s.Fatalf("prompts of %d bytes or more arrived as %d on average", least, m.received.Load()/calls)
	}
	return int(calls)
}
