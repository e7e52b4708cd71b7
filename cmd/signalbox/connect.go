package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/server"
)

const reachTime = 5 * time.Second

var errNoServer = errors.New("no server answers")

// A job is what a command does with a server.
type job func(context.Context, *grpc.ClientConn) error

func env(name string) string { return strings.TrimSpace(os.Getenv("SIGNALBOX_" + name)) }

func withKey(key string) grpc.DialOption {
	if key == "" {
		return grpc.EmptyDialOption{}
	}
	return grpc.WithPerRPCCredentials(server.Headers{"authorization": "Bearer " + key})
}

// onServer does a job on the server at SIGNALBOX_ADDR.
func onServer(cmd *cobra.Command, do job) error {
	addr := cmp.Or(env("ADDR"), server.AllInOne.GRPC)
	conn, err := server.Dial(addr, withKey(cmp.Or(env("KEY"), env("ADMIN_KEY"))))
	if err != nil {
		return badUsage("SIGNALBOX_ADDR: %w", err)
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(cmd.Context(), reachTime)
	defer cancel()
	_, err = healthv1.NewHealthClient(conn).Check(ctx, &healthv1.HealthCheckRequest{})
	if code := status.Code(err); code == codes.Unavailable || code == codes.DeadlineExceeded {
		cause := status.Convert(err).Message()
		if strings.Contains(cause, syscall.ECONNREFUSED.Error()) {
			cause = syscall.ECONNREFUSED.Error()
		}
		return fmt.Errorf("%w at %s (%s); start one with `signalbox serve`, or set SIGNALBOX_ADDR to its gRPC address", errNoServer, addr, cause)
	}
	return do(cmd.Context(), conn)
}

// A standalone is the flags of a command that also works with no server.
type standalone struct {
	config, data string
	// spends means that the command calls models, so its usage must be kept.
	spends bool
}

func (s *standalone) declare(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.config, "config", "", "use this policy `FILE` here, and no server")
	cmd.Flags().StringVar(&s.data, "data", "", "use this data `DIR` here, and no server")
}

// run does a job on the server, or in this process if there is none to be expected.
func (s *standalone) run(cmd *cobra.Command, do job) error {
	if s.config == "" && s.data == "" {
		if err := onServer(cmd, do); !errors.Is(err, errNoServer) || env("ADDR") != "" {
			return err
		}
	}
	return s.here(cmd, do)
}

// here runs the four services for as long as the job takes. They share a server's
// data folder and database, so that budgets hold and the ledger is whole.
func (s *standalone) here(cmd *cobra.Command, do job) (err error) {
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelError}))
	opts := server.Options{
		Program: server.AllInOne, Log: log, DataDir: cmp.Or(s.data, env("DATA"), server.DefaultDataDir()),
		HTTP: "127.0.0.1:0", GRPC: "127.0.0.1:0", AdminKey: rand.Text(), Database: config.Secret(env("DATABASE")),
	}
	if opts.Config, err = config.Load(cmp.Or(s.config, env("CONFIG"))); err != nil {
		return badUsage("%w", err)
	}
	if _, missing := os.Stat(opts.DataDir); missing != nil && !s.spends {
		if opts.DataDir, err = os.MkdirTemp("", "signalbox"); err != nil {
			return err
		}
		defer os.RemoveAll(opts.DataDir)
	} else if opts.DataDir == "" {
		return badUsage("there is no home folder to keep usage in; name a folder with --data")
	}
	srv, err := server.New(opts)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, srv.Close()) }()
	if _, err = compose(cmd.Context(), srv, true); err != nil {
		return err
	}
	if err = srv.Start(); err != nil {
		return err
	}
	conn, err := server.Dial(srv.GRPCAddr(), withKey(opts.AdminKey))
	if err != nil {
		return err
	}
	defer conn.Close()
	// An interrupted call is still recorded.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return do(ctx, conn)
}
