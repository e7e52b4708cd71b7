package server_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/internal/server"
)

func askReady(t *testing.T, args ...string) error {
	cmd := server.Command(server.Router, nil)
	cmd.SetErr(io.Discard)
	cmd.SetArgs(append([]string{"ready"}, args...))
	return cmd.ExecuteContext(t.Context())
}

func TestReadyCommandSaysWhatReadyzDoes(t *testing.T) {
	ready, waiting := newFixture(t, server.Options{Program: server.Router}), newFixture(t, server.Options{Program: server.Router})
	waiting.keys.Store(nil)
	ready.start(t)
	waiting.start(t)
	_, port, _ := net.SplitHostPort(ready.HTTPAddr())
	for _, addr := range []string{ready.HTTPAddr(), ":" + port, "0.0.0.0:" + port, "[::]:" + port} {
		t.Setenv("SIGNALBOX_HTTP", addr)
		if err := askReady(t); err != nil {
			t.Errorf("%s: %v", addr, err)
		}
	}
	for addr, want := range map[string]string{waiting.HTTPAddr(): "waiting for the API keys", ready.GRPCAddr(): "not ready", port: "a host and a port"} {
		if err := askReady(t, "--http", addr); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", addr, err, want)
		}
	}
}

func TestReadyCommandUsesTLSWhenTheServerDoes(t *testing.T) {
	secure := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer secure.Close()
	t.Setenv("SIGNALBOX_TLS_CERT", "cert.pem")
	if err := askReady(t, "--http", secure.Listener.Addr().String()); err != nil {
		t.Error(err)
	}
}
