package server

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/internal/telemetry"
)

// Handle adds an HTTP handler, by a pattern of [http.ServeMux]. The handler must
// call [access.Guard.HTTP] itself, so as to refuse in its own dialect, and must
// read its body through a claim on [Server.Gate]. When tracing is on, the request's
// context has the caller's span.
func (s *Server) Handle(pattern string, h http.Handler) { s.mux.Handle(pattern, h) }

func (s *Server) setUpHTTP() {
	s.mux = http.NewServeMux()
	s.HandleOpen("GET /healthz", http.HandlerFunc(sayOK))
	s.HandleOpen("GET /readyz", http.HandlerFunc(s.serveReadiness))
	s.HandleOpen("GET /metrics", telemetry.Handler())
	// ReadTimeout ends with the request's body. There is no WriteTimeout, because
	// an answer may stream for as long as a model talks.
	s.http = &http.Server{
		Handler:           http.HandlerFunc(s.route),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       capacity.UploadTime,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    maxHeaderBytes,
		TLSConfig:         s.tls.Clone(),
		// What is left to log here is other people's failed handshakes.
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelDebug),
	}
}

func (s *Server) serveHTTP(l net.Listener) error {
	if s.tls != nil {
		return s.http.ServeTLS(l, "", "")
	}
	return s.http.Serve(l)
}

// HandleOpen adds an HTTP handler that needs no key.
func (s *Server) HandleOpen(pattern string, h http.Handler) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if err := s.Guard.OpenHTTP(r); err != nil {
			http.Error(w, err.Error(), access.HTTPStatus(err))
			return
		}
		h.ServeHTTP(w, r)
	})
}

func sayOK(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }

func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	switch {
	case s.closing.Err() != nil:
		http.Error(w, "shutting down", http.StatusServiceUnavailable)
	case !s.ready.Load():
		http.Error(w, "waiting for the API keys from the tokens service", http.StatusServiceUnavailable)
	default:
		sayOK(w, r)
	}
}

func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	s.busy.Add(1)
	defer func() {
		s.busy.Add(-1)
		if p := recover(); p != nil {
			s.abort(w, p)
		}
	}()
	// Closing a connection that is idle could cross with its next request.
	if s.closing.Err() != nil {
		w.Header().Set("Connection", "close")
	}
	if telemetry.Tracing() {
		r = r.WithContext(otel.GetTextMapPropagator().Extract(r.Context(), propagation.HeaderCarrier(r.Header)))
	}
	s.dropTrailingSlash(r)
	s.mux.ServeHTTP(w, r)
}

// dropTrailingSlash serves "/v1/route/" as "/v1/route". Few API clients would follow a redirect.
func (s *Server) dropTrailingSlash(r *http.Request) {
	u := r.URL
	if !strings.HasSuffix(cmp.Or(u.RawPath, u.Path), "/") {
		return
	}
	if _, pattern := s.mux.Handler(r); u.Path != "/" && !strings.HasSuffix(pattern, u.Path) {
		u.Path, u.RawPath = strings.TrimSuffix(u.Path, "/"), strings.TrimSuffix(u.RawPath, "/")
	}
}

// abort answers a panic with a 500 if no reply has begun. It breaks the connection
// either way, so that half a reply cannot pass for a whole one.
func (s *Server) abort(w http.ResponseWriter, p any) {
	if err, _ := p.(error); !errors.Is(err, http.ErrAbortHandler) {
		s.logPanic(p)
		w.Header().Set("Content-Length", "0")
		w.Header().Set("Connection", "close")
		w.WriteHeader(http.StatusInternalServerError)
		_ = http.NewResponseController(w).Flush()
	}
	panic(http.ErrAbortHandler)
}
