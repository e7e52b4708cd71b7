// Command signalbox is all four services in one process, and the command line for them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/signalbox-router/signalbox/internal/server"
)

// The exit codes, besides 0.
const (
	exitFailed   = 1
	exitBadUsage = 2
	exitNoAnswer = 3
)

const about = `Signalbox routes requests to local and cloud language models.

Commands reach a server at SIGNALBOX_ADDR (gRPC, 127.0.0.1:8471 unless set) with the
key in SIGNALBOX_KEY. route, ask and eval also work with no server.

Exit codes: 0 done; 1 failed; 2 bad arguments or input; 3 no model answered.`

// An exitError ends the program with a code other than exitFailed.
type exitError struct {
	code int
	error
}

func badUsage(format string, args ...any) error {
	return exitError{exitBadUsage, fmt.Errorf(format, args...)}
}

func main() {
	started := false
	root := &cobra.Command{
		Use: "signalbox", Long: about, Version: server.Version(), SilenceUsage: true, SilenceErrors: true,
		PersistentPreRun: func(*cobra.Command, []string) { started = true },
	}
	root.AddCommand(serveCommand(), routeCommand(), askCommand(), checkCommand(), evalCommand(),
		usageCommand(), keysCommand(), learnCommand(), handoffsCommand(), versionCommand())
	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return
	}
	if !started {
		err = badUsage("%w\nSee: %s --help", err, cmd.CommandPath())
	}
	code, message := explain(err)
	fmt.Fprintln(os.Stderr, "signalbox:", plain(message))
	os.Exit(code)
}

func explain(err error) (code int, message string) {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code, err.Error()
	}
	st := status.Convert(err)
	switch st.Code() {
	case codes.InvalidArgument:
		return exitBadUsage, st.Message()
	case codes.Unauthenticated:
		return exitFailed, st.Message() + " (commands read the key from SIGNALBOX_KEY)"
	}
	return exitFailed, st.Message()
}

func versionCommand() *cobra.Command {
	var out output
	cmd := &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if out.json {
				return printJSON(cmd, map[string]string{"version": server.Version()})
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "signalbox", server.Version())
			return err
		},
	}
	out.declare(cmd)
	return cmd
}
