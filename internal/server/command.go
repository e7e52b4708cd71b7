package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/internal/telemetry"
)

// A Program is one of the five servers.
type Program struct {
	// Name is also the service's name in telemetry.
	Name, Summary string
	// HTTP and GRPC are the default addresses.
	HTTP, GRPC string
	// Inner programs are called by routers, not by users.
	Inner bool
	// Keyed programs check API keys, and so must call [Server.UseKeys].
	Keyed bool
}

// The programs.
var (
	AllInOne = Program{
		Name: "signalbox", Summary: "Run all four services in one process",
		HTTP: "127.0.0.1:8470", GRPC: "127.0.0.1:8471", Keyed: true,
	}
	Router = Program{
		Name: "signalbox-router", Summary: "Run the router, which answers callers",
		HTTP: AllInOne.HTTP, GRPC: AllInOne.GRPC, Keyed: true,
	}
	Intent = Program{
		Name: "signalbox-intent", Summary: "Run the service that works out what a request asks for",
		HTTP: "127.0.0.1:8472", GRPC: "127.0.0.1:8473", Inner: true,
	}
	Scorer = Program{
		Name: "signalbox-scorer", Summary: "Run the service that rates a request's complexity",
		HTTP: "127.0.0.1:8474", GRPC: "127.0.0.1:8475", Inner: true,
	}
	Tokens = Program{
		Name: "signalbox-tokens", Summary: "Run the service that keeps the ledger, budgets and API keys",
		HTTP: "127.0.0.1:8476", GRPC: "127.0.0.1:8477", Inner: true, Keyed: true,
	}
)

// release is set by the linker, in "make dist" and in the image.
var release string

// Version is that of the release, or else what the go command stamped into the program.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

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

// FromEnvironment sets each flag that was not given from its SIGNALBOX_* variable.
func FromEnvironment(set *pflag.FlagSet) (err error) {
	set.VisitAll(func(f *pflag.Flag) {
		name := "SIGNALBOX_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		value := strings.TrimSpace(os.Getenv(name))
		if _, cobras := f.Annotations[cobra.FlagSetByCobraAnnotation]; cobras || f.Changed || value == "" {
			return
		}
		if setErr := set.Set(f.Name, value); setErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, setErr))
		}
	})
	return err
}

type flags struct {
	Options
	config, logLevel, cpuProfile string
}

func (f *flags) declare(set *pflag.FlagSet) {
	set.StringVar(&f.config, "config", "", "the policy `FILE`, in JSON or YAML (default: the built-in policy)")
	set.StringVar(&f.DataDir, "data", DefaultDataDir(), "the `DIR` for databases and the usage spool")
	set.StringVar((*string)(&f.Database), "database", "", "a PostgreSQL `URL`, which replicas share (default: SQLite in the data folder)")
	set.StringVar(&f.HTTP, "http", f.Program.HTTP, "the `ADDR` for HTTP; port 0 picks a free one")
	set.StringVar(&f.GRPC, "grpc", f.Program.GRPC, "the `ADDR` for gRPC; port 0 picks a free one")
	set.StringVar(&f.TLSCert, "tls-cert", "", "a PEM `FILE` with the certificate chain, for TLS on both ports")
	set.StringVar(&f.TLSKey, "tls-key", "", "a PEM `FILE` with the certificate's private key")
	set.UintVar(&f.Limits.Requests, "max-requests", capacity.Defaults.Requests, "the `NUMBER` of requests in flight past which more are refused")
	set.UintVar(&f.Limits.MemoryMiB, "max-memory", capacity.Defaults.MemoryMiB, "the `MIB` that bodies and replies in flight may hold")
	set.DurationVar(&f.DrainDelay, "drain-delay", 0, "the `TIME` after SIGTERM for which requests are still taken, while /readyz fails")
	set.DurationVar(&f.DrainTime, "drain-time", defaultDrainTime, "the `TIME` that requests then get to finish")
	set.StringVar(&f.logLevel, "log-level", "info", "the least `LEVEL` to log: debug, info, warn or error")
	set.StringVar(&f.cpuProfile, "cpu-profile", "", "write a CPU profile of the whole run to this `FILE`")
}

func (f *flags) resolve(cmd *cobra.Command) (opts Options, err error) {
	opts = f.Options
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return opts, fmt.Errorf("--log-level is %q; use debug, info, warn or error", f.logLevel)
	}
	opts.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
	// A secret that comes from a file often ends in a newline.
	opts.AdminKey = strings.TrimSpace(os.Getenv("SIGNALBOX_ADMIN_KEY"))
	opts.ServiceSecret = strings.TrimSpace(os.Getenv("SIGNALBOX_SERVICE_SECRET"))
	if err := opts.Storage().Check(); err != nil {
		return opts, err
	}
	if opts.DataDir == "" && opts.Program.Keyed {
		return opts, errors.New("there is no home folder to keep data in; name a folder with --data")
	}
	opts.Config, err = config.Load(f.config)
	return opts, err
}

// DefaultDataDir returns where this user's data is kept, or "" without a home folder.
func DefaultDataDir() string {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "signalbox")
	}
	home, err := os.UserHomeDir()
	switch {
	case err != nil:
		return ""
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "signalbox")
	}
	return filepath.Join(home, ".local", "share", "signalbox")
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
