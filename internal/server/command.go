package server

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/internal/telemetry"
)

// Main runs a command as the whole program.
func Main(cmd *cobra.Command) {
	if err := cmd.Execute(); err != nil {
		os.Exit(1) // cobra has printed it
	}
}

// A SettingError is a fault in a program's flags, variables or policy file.
type SettingError struct{ error }

func (e SettingError) Unwrap() error { return e.error }

// Command returns the command that runs a program until SIGTERM or SIGINT. The
// build function adds the program's services before anything listens. Flags that
// are added to the command also get a SIGNALBOX_* variable.
func Command(p Program, build func(context.Context, *Server) error) *cobra.Command {
	f := flags{Options: Options{Program: p}}
	cmd := &cobra.Command{
		Use:          p.Name,
		Short:        p.Summary,
		Long:         p.Summary + ".\n\nEach flag has a variable too: --log-level is SIGNALBOX_LOG_LEVEL.",
		Version:      Version(),
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := FromEnvironment(cmd.Flags()); err != nil {
				return SettingError{err}
			}
			opts, err := f.resolve(cmd)
			if err != nil {
				return SettingError{err}
			}
			return profiled(f.cpuProfile, func() error { return run(cmd.Context(), opts, build) })
		},
	}
	f.declare(cmd.Flags())
	cmd.CompletionOptions.DisableDefaultCmd = true
	cmd.AddCommand(readyCommand(p))
	return cmd
}

func run(ctx context.Context, opts Options, build func(context.Context, *Server) error) error {
	stopping, stop := signal.NotifyContext(ctx, syscall.SIGTERM, os.Interrupt)
	defer stop()
	context.AfterFunc(stopping, stop) // so that a second signal ends the process at once
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	defer signal.Stop(hangUps)
	slog.SetDefault(opts.Log)
	capacity.PaceCollector()
	flushTelemetry, err := telemetry.Setup(ctx, opts.Program.Name, Version())
	if err != nil {
		return err
	}
	defer flushTelemetry()
	s, err := New(opts)
	if err != nil {
		return err
	}
	// Services may keep this context, and must outlive the signal in order to drain.
	if err = build(context.WithoutCancel(ctx), s); err == nil {
		err = s.Follow(hangUps)
	}
	if err == nil {
		err = s.Start()
	}
	if err == nil {
		err = s.Wait(stopping)
	}
	return errors.Join(err, s.Close())
}
