// Package realollama runs a real Ollama server with tiny generated models.
//
// The models give fixed replies and count about one token a byte. They prove the
// wire protocol and the accounting, and say nothing about answer quality or
// speed. The server has a scratch home, listens on loopback and has its cloud
// switched off, so it neither touches an installed Ollama nor downloads anything.
package realollama

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/ollama/ollama/api"

	"github.com/signalbox-router/signalbox/tests/suite"
)

const startTimeout = time.Minute

// A Server is a running Ollama behind a [Recorder].
type Server struct {
	*Recorder
	// URL leads to Ollama through the recorder.
	URL string

	front  *httptest.Server
	home   string
	stop   context.CancelFunc
	exited chan struct{}
}

// New starts a server for one test, which needs ollama as [suite.Need] says.
func New(t testing.TB, models ...Model) *Server {
	t.Helper()
	suite.Need(t, "ollama")
	s, err := Start(t.Context(), "127.0.0.1:0", models...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Start serves the models, or [DefaultModels] if there are none, at addr until
// [Server.Close]. The context bounds only the start.
func Start(ctx context.Context, addr string, models ...Model) (*Server, error) {
	if len(models) == 0 {
		models = DefaultModels
	}
	home, err := os.MkdirTemp("", "ollama")
	if err != nil {
		return nil, err
	}
	s := &Server{home: home}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := s.start(ctx, addr, models); err != nil {
		log, _ := os.ReadFile(s.logPath())
		s.Close()
		return nil, fmt.Errorf("start ollama: %w\n%s", err, log)
	}
	return s, nil
}

func (s *Server) logPath() string { return filepath.Join(s.home, "log") }

func (s *Server) start(ctx context.Context, addr string, models []Model) error {
	direct, err := s.launch()
	if err != nil {
		return err
	}
	client := api.NewClient(direct, http.DefaultClient)
	for client.Heartbeat(ctx) != nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.exited:
			return errors.New("it exited")
		case <-time.After(20 * time.Millisecond):
		}
	}
	for _, m := range models {
		if err := m.create(ctx, client); err != nil {
			return fmt.Errorf("create %s: %w", m.Name, err)
		}
	}
	l, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	s.Recorder = NewRecorder(direct)
	s.front = &httptest.Server{Listener: l, Config: &http.Server{Handler: s.Recorder}}
	s.front.Start()
	s.URL = s.front.URL
	return nil
}

func (s *Server) launch() (*url.URL, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	host := l.Addr().String()
	l.Close()
	log, err := os.Create(s.logPath())
	if err != nil {
		return nil, err
	}
	defer log.Close()

	ctx, stop := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, "ollama", "serve")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.home, "OLLAMA_HOST=" + host, "OLLAMA_NO_CLOUD=1"}
	cmd.Stdout, cmd.Stderr = log, log
	// On an interrupt Ollama stops its model runners; a kill would orphan them.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	if err := cmd.Start(); err != nil {
		stop()
		return nil, err
	}
	s.stop, s.exited = stop, make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(s.exited)
	}()
	return &url.URL{Scheme: "http", Host: host}, nil
}

// Close stops the server and removes its files. It may be called again.
func (s *Server) Close() {
	if s.stop != nil {
		s.stop()
		<-s.exited
	}
	if s.front != nil {
		s.front.Close()
	}
	_ = os.RemoveAll(s.home)
}
