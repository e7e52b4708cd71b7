package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
)

// unwindTime is how long handlers get to record what they did, once they are cut off.
const unwindTime = 3 * time.Second

// Start listens, and serves in the background. Call [Server.Close] whatever it returns.
func (s *Server) Start() error {
	if s.Program.Keyed && s.keys.Source == nil {
		return errors.New("the server was given no API keys to check")
	}
	known := s.Guard.Ready()
	if err := s.Guard.CheckExposure(); err != nil {
		return err
	}
	httpListener, err := net.ListenTCP("tcp", s.httpAddr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --http", err)
	}
	grpcListener, err := net.ListenTCP("tcp", s.grpcAddr)
	if err != nil {
		httpListener.Close()
		return fmt.Errorf("%w; choose another address with --grpc", err)
	}
	s.httpAddr, s.grpcAddr = httpListener.Addr().(*net.TCPAddr), grpcListener.Addr().(*net.TCPAddr)
	if known {
		s.becomeReady()
	} else {
		go s.awaitKeys()
	}
	go func() { s.fail(s.serveHTTP(s.Gate.Listen(httpListener))) }()
	go func() { s.fail(s.grpc.Serve(s.Gate.ListenGRPC(grpcListener))) }()
	s.Log.Info("listening", "program", s.Program.Name, "http", s.HTTPAddr(), "grpc", s.GRPCAddr(), "tls", s.tls != nil)
	for _, f := range s.onStart {
		f()
	}
	return nil
}

// awaitKeys holds a router back until its first snapshot. Only then can it tell
// whether it may be where it is; meanwhile the guard refuses everyone.
func (s *Server) awaitKeys() {
	if !eventually(s.closing, s.Guard.Ready) {
		return
	}
	if err := s.Guard.CheckExposure(); err != nil {
		s.fail(err)
		return
	}
	s.becomeReady()
}

func (s *Server) becomeReady() {
	s.ready.Store(true)
	s.health.SetServingStatus("", healthv1.HealthCheckResponse_SERVING)
	for name := range s.grpc.GetServiceInfo() {
		s.health.SetServingStatus(name, healthv1.HealthCheckResponse_SERVING)
	}
}

func (s *Server) fail(err error) {
	if s.closing.Err() != nil {
		return
	}
	select {
	case s.failed <- err:
	default:
	}
}

// Wait blocks until the context ends, which is no error, or the server cannot go on.
func (s *Server) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case err := <-s.failed:
		return err
	}
}

// Close reports the server as not ready, lets requests finish for a bounded time,
// cuts off the rest, and then closes the services.
func (s *Server) Close() error { return s.closeOnce() }

func (s *Server) shutDown() error {
	s.beginClose()
	s.health.Shutdown()
	if s.ready.Load() {
		time.Sleep(s.DrainDelay)
	}
	s.drain()
	var errs []error
	for _, f := range slices.Backward(s.onClose) {
		errs = append(errs, f())
	}
	return errors.Join(errs...)
}

func (s *Server) drain() {
	ctx, cancel := context.WithTimeout(context.Background(), s.DrainTime)
	defer cancel()
	cut := s.http.Shutdown(ctx) != nil
	s.markDrained()
	grpcStopped, markStopped := context.WithCancel(context.Background())
	go func() {
		s.grpc.GracefulStop()
		markStopped()
	}()
	idle := func() bool { return grpcStopped.Err() != nil && s.busy.Load() == 0 }
	if !cut && eventually(ctx, idle) {
		return
	}
	s.Log.Warn("cutting off the requests that are still running", "after", s.DrainTime)
	s.http.Close()
	go s.grpc.Stop() // it would block on a handler that is stuck
	ctx, cancel = context.WithTimeout(context.Background(), unwindTime)
	defer cancel()
	eventually(ctx, idle)
}

// eventually reports whether a condition came true before the context ended.
func eventually(ctx context.Context, condition func() bool) bool {
	for !condition() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(5 * time.Millisecond):
		}
	}
	return true
}
