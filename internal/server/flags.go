package server

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
)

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
