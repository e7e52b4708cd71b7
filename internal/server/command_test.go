package server_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server"
)

// run runs a program with no keys, and stops it once it listens.
func run(t *testing.T, p server.Program, args ...string) (opts server.Options, err error) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	cmd := server.Command(p, func(_ context.Context, s *server.Server) error {
		opts = s.Options
		none := new(keys)
		none.Store(access.NewSnapshot(nil))
		s.UseKeys(none)
		s.OnStart(stop)
		return nil
	})
	cmd.SetErr(io.Discard)
	cmd.SetArgs(append([]string{"--http", "127.0.0.1:0", "--grpc", "127.0.0.1:0"}, args...))
	err = cmd.ExecuteContext(ctx)
	return opts, err
}

func TestFlagsWinOverTheirVariables(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("SIGNALBOX_DATA", dir)
	t.Setenv("SIGNALBOX_HTTP", "overridden")
	t.Setenv("SIGNALBOX_VERSION", "an image's tag, not the flag")
	t.Setenv("SIGNALBOX_ADMIN_KEY", "read from a file\n")
	opts, err := run(t, server.AllInOne)
	if err != nil || opts.DataDir != dir || opts.HTTP != "127.0.0.1:0" || opts.AdminKey != "read from a file" {
		t.Errorf("got %+v, %v", opts, err)
	}
}

func TestBadSettingsNameTheRemedy(t *testing.T) {
	t.Setenv("SIGNALBOX_DATA", t.TempDir())
	taken := newFixture(t, server.Options{Program: server.Intent})
	taken.start(t)
	for _, tt := range []struct {
		program server.Program
		args    string
		want    string
	}{
		{server.AllInOne, "--http 8470", "a host and a port"},
		{server.AllInOne, "--http " + taken.HTTPAddr(), "another address with --http"},
		{server.AllInOne, "--grpc " + taken.GRPCAddr(), "another address with --grpc"},
		{server.AllInOne, "--http :0", "SIGNALBOX_ADMIN_KEY"},
		{server.Router, "--grpc 0.0.0.0:0", "SIGNALBOX_ADMIN_KEY"},
		{server.Tokens, "--grpc :0", "SIGNALBOX_SERVICE_SECRET"},
		{server.AllInOne, "--tls-cert cert.pem", "both"},
		{server.AllInOne, "--tls-cert gone.pem --tls-key gone.pem", "gone.pem"},
		{server.AllInOne, "--log-level loud", "debug, info"},
		{server.AllInOne, "--config gone.json", "gone.json"},
		{server.AllInOne, "--database mysql://user:hunter2@db/x", "--database"},
	} {
		_, err := run(t, tt.program, strings.Fields(tt.args)...)
		if err == nil || !strings.Contains(err.Error(), tt.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s %s: got %v, want %q", tt.program.Name, tt.args, err, tt.want)
		}
	}
}
