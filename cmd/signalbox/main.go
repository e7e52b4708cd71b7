// Command signalbox is all four services in one process, and the command line for them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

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

const examples = `  signalbox route "why does the payments pod keep restarting?"
  signalbox init && signalbox serve --config models.json
  kubectl logs payments-7d9f | signalbox ask "why?"`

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
		Use: "signalbox", Long: about, Example: examples, Version: server.Version(), SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmd.ValidateFlagGroups() // cobra itself does so only after this
			started = err == nil
			return err
		},
	}
	root.AddCommand(serveCommand(), routeCommand(), askCommand(), initCommand(), checkCommand(), replayCommand(), evalCommand(),
		usageCommand(), keysCommand(), learnCommand(), handoffsCommand(), versionCommand())
	// Declared here too, so that it may come before a command's name.
	root.Flags().Bool("json", false, "print JSON, for scripts; every command takes it")
	addCompletion(root)
	addHelp(root)
	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return
	}
	if !started {
		err = misuse(cmd, err)
	}
	code, message := explain(err)
	fmt.Fprintln(os.Stderr, "signalbox:", plain(message))
	os.Exit(code)
}

// addHelp adds cobra's help command, which by itself succeeds on any topic.
func addHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Example = "  signalbox help keys create"
	help.Args = func(_ *cobra.Command, args []string) error {
		_, _, err := root.Find(args)
		return err
	}
}

// flagGroup matches how cobra words flags that exclude each other.
var flagGroup = regexp.MustCompile(`^if any flags in the group .*; \[(.*)\] were all set$`)

// misuse words a fault in a command line.
func misuse(cmd *cobra.Command, err error) error {
	message := strings.TrimSpace(err.Error())
	if set := flagGroup.FindStringSubmatch(message); set != nil {
		message = "--" + strings.ReplaceAll(set[1], " ", " and --") + " cannot be used together"
	} else if cmd.HasParent() && !cmd.HasSubCommands() {
		message += "\nUsage: " + cmd.UseLine()
	}
	return badUsage("%s\nSee: %s --help", message, cmd.CommandPath())
}

func explain(err error) (code int, message string) {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code, err.Error()
	}
	if _, ok := errors.AsType[server.SettingError](err); ok {
		return exitBadUsage, err.Error()
	}
	st := status.Convert(err)
	switch st.Code() {
	case codes.InvalidArgument, codes.NotFound:
		return exitBadUsage, st.Message()
	case codes.Unauthenticated:
		return exitFailed, st.Message() + " (commands read the key from SIGNALBOX_KEY)"
	}
	return exitFailed, st.Message()
}

func versionCommand() *cobra.Command {
	var out output
	cmd := &cobra.Command{
		Use: "version", Short: "Print the version", Example: "  signalbox version --json", Args: cobra.NoArgs,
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
