// Package server is the plumbing that all five programs share: flags, an HTTP and
// a gRPC listener, access control, health, and shutdown.
//
// No gRPC method can be registered past the guard, and nothing listens beyond
// loopback unguarded. On shutdown, requests finish before any service is closed.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/internal/server/direct"
)

// MaxRequestBytes is the size limit of a request or a reply, on every hop.
const MaxRequestBytes = capacity.MaxBody

const (
	defaultDrainTime = 20 * time.Second
	maxHeaderBytes   = 64 << 10
)

// Options are a program's flags and variables, resolved.
type Options struct {
	Program Program
	// Config is the policy at the start. [Server.Policy] is the one in force.
	Config  *config.Config
	Log     *slog.Logger
	DataDir string
	// Database is a PostgreSQL URL, or empty.
	Database config.Secret
	// HTTP and GRPC are the addresses to listen on.
	HTTP, GRPC string
	// TLSCert and TLSKey name PEM files, or are both empty.
	TLSCert, TLSKey string
	// AdminKey is SIGNALBOX_ADMIN_KEY, and ServiceSecret is SIGNALBOX_SERVICE_SECRET.
	AdminKey, ServiceSecret string
	// DrainTime is how long requests get to finish at shutdown. Zero is 20 seconds,
	// which leaves time to flush within the 30 that Kubernetes allows.
	DrainTime time.Duration
	// DrainDelay is how long before that the server only says that it is not ready,
	// and still takes requests, until the load balancers have heard.
	DrainDelay time.Duration
	Limits     capacity.Limits
}

// Storage returns where the program's stores are.
func (o Options) Storage() config.Storage { return config.Storage{Dir: o.DataDir, URL: o.Database} }

// A Server is one program's listeners. Add its services from one goroutine, then
// call [Server.Start].
type Server struct {
	Options
	// Guard is for HTTP handlers to call. gRPC methods are guarded already.
	Guard *access.Guard
	// Gate is likewise for HTTP handlers, to claim their memory and their place.
	Gate *capacity.Gate

	keys               lateSource
	tls                *tls.Config
	httpAddr, grpcAddr *net.TCPAddr
	mux                *http.ServeMux
	http               *http.Server
	grpc               *grpc.Server
	health             *health.Server
	direct             *direct.Server
	observers          observers

	reloader reloader

	onStart []func()
	onClose []func() error
	failed  chan error
	ready   atomic.Bool
	// busy counts the handlers that neither library waits for once it is told to stop.
	busy atomic.Int64
	// closing ends when shutdown begins, and drained when HTTP has no requests left.
	closing, drained        context.Context
	beginClose, markDrained context.CancelFunc
	closeOnce               func() error
}

// A lateSource lets the guard exist before the service that has the keys.
type lateSource struct{ access.Source }

// New prepares a server. It does not listen yet.
func New(opts Options) (*Server, error) {
	opts.DrainTime = cmp.Or(opts.DrainTime, defaultDrainTime)
	s := &Server{Options: opts, failed: make(chan error, 1)}
	var httpErr, grpcErr, tlsErr error
	s.httpAddr, httpErr = resolve("--http", opts.HTTP)
	s.grpcAddr, grpcErr = resolve("--grpc", opts.GRPC)
	s.tls, tlsErr = loadTLS(opts.TLSCert, opts.TLSKey)
	err := errors.Join(httpErr, grpcErr, tlsErr,
		s.checkSecret("SIGNALBOX_ADMIN_KEY", opts.AdminKey), s.checkSecret("SIGNALBOX_SERVICE_SECRET", opts.ServiceSecret))
	if err != nil {
		return nil, err
	}
	if s.Gate, err = capacity.New(opts.Limits); err != nil {
		return nil, err
	}
	s.OnClose(s.Gate.Close)
	guarded := access.Options{
		AdminKey: opts.AdminKey, ServiceSecret: opts.ServiceSecret, Inner: opts.Program.Inner,
		Exposed: !s.httpAddr.IP.IsLoopback() || !s.grpcAddr.IP.IsLoopback(),
	}
	if opts.Program.Keyed {
		guarded.Keys = &s.keys
	}
	s.Guard = access.NewGuard(guarded)
	s.reloader.policy.Store(opts.Config)
	s.closing, s.beginClose = context.WithCancel(context.Background())
	s.drained, s.markDrained = context.WithCancel(context.Background())
	s.closeOnce = sync.OnceValue(s.shutDown)
	s.setUpHTTP()
	return s, s.setUpGRPC()
}

// resolve is done once, so that the address that is judged is the one that is bound.
func resolve(flag, addr string) (*net.TCPAddr, error) {
	if _, _, err := net.SplitHostPort(addr); err != nil {
		return nil, fmt.Errorf("%s is %q; write a host and a port, such as 127.0.0.1:8470", flag, addr)
	}
	resolved, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return resolved, nil
}

func loadTLS(certFile, keyFile string) (*tls.Config, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	if certFile == "" || keyFile == "" {
		return nil, errors.New("TLS needs both --tls-cert and --tls-key")
	}
	cert, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("load --tls-cert and --tls-key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{cert}}, nil
}

func (s *Server) checkSecret(name, value string) error {
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		return fmt.Errorf("%s must be printable ASCII, because it travels in a header", name)
	}
	if value != "" && len(value) < 16 {
		s.Log.Warn(name + " is short enough to guess; make one with: openssl rand -hex 32")
	}
	return nil
}

// UseKeys gives the guard its keys. Call it before the guard is first used.
func (s *Server) UseKeys(keys access.Source) { s.keys.Source = keys }

// Keys returns what [Server.UseKeys] gives.
func (s *Server) Keys() access.Source { return &s.keys }

// OnStart has f called once the server is listening.
func (s *Server) OnStart(f func()) { s.onStart = append(s.onStart, f) }

// OnClose has f called after requests have drained. As with defer, the last one
// added runs first, so a service closes before those that it was built on.
func (s *Server) OnClose(f func() error) { s.onClose = append(s.onClose, f) }

// GRPCAddr returns the gRPC address: after Start, with the port that was bound.
func (s *Server) GRPCAddr() string { return s.grpcAddr.String() }

// HTTPAddr returns the HTTP address: after Start, with the port that was bound.
func (s *Server) HTTPAddr() string { return s.httpAddr.String() }

// URL returns [Server.HTTPAddr] with its scheme.
func (s *Server) URL() string {
	if s.tls != nil {
		return "https://" + s.HTTPAddr()
	}
	return "http://" + s.HTTPAddr()
}
