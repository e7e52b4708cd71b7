package main

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/grpc"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
)

// completionTime keeps a server that is down from freezing a shell.
const completionTime = time.Second

var policyTypes = []string{"json", "yaml", "yml"}

// flagValues completes the flags of these names, on any command.
var flagValues = map[string]cobra.CompletionFunc{
	"config":      files(policyTypes...),
	"role":        words(access.RoleCaller, access.RoleAdmin),
	"allow-cloud": words(config.Releasable...),
	"log-level":   words("debug", "info", "warn", "error"),
	"group-by":    words(groupings...),
	"key":         fromServer(keyNames),
	"model":       targetNames,
	"targets":     targetNames,
}

// addCompletion adds the completion command, and completes every flag of the tree.
func addCompletion(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	completeFlags(root)
	root.InitDefaultCompletionCmd()
	cmd, _, _ := root.Find([]string{"completion"})
	cmd.Short = "Print a shell's completion script"
	cmd.RunE = func(*cobra.Command, []string) error { return badUsage("name a shell: bash, zsh, fish or powershell") }
	examples := map[string]string{
		"bash": "  source <(signalbox completion bash)", "zsh": "  source <(signalbox completion zsh)",
		"fish": "  signalbox completion fish | source", "powershell": "  signalbox completion powershell | Out-String | Invoke-Expression",
	}
	cmd.Example = examples["bash"] + "\n" + examples["fish"]
	for _, shell := range cmd.Commands() {
		shell.Example = examples[shell.Name()]
	}
}

func completeFlags(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		complete := flagValues[f.Name]
		switch placeholder, _ := pflag.UnquoteUsage(f); {
		case complete != nil:
		case placeholder == "FILE":
			complete = files()
		case placeholder == "DIR":
			complete = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
		default:
			return
		}
		_ = cmd.RegisterFlagCompletionFunc(f.Name, complete) // the flag exists, and has none yet
	})
	for _, sub := range cmd.Commands() {
		completeFlags(sub)
	}
}

// files completes the names of files of some types, or of any.
func files(types ...string) cobra.CompletionFunc {
	if len(types) == 0 {
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	return cobra.FixedCompletions(types, cobra.ShellCompDirectiveFilterFileExt)
}

// words completes the last item of a list with commas.
func words(all ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		before := typed[:strings.LastIndexByte(typed, ',')+1]
		for _, w := range all {
			if offer := before + plain(w); strings.HasPrefix(offer, typed) {
				offers = append(offers, offer)
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}

func targetNames(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	path, _ := cmd.Flags().GetString("config") // not every command has it
	var names []string
	if cfg, err := config.Load(cmp.Or(path, env("CONFIG"))); err == nil {
		names = cfg.TargetNames()
	}
	return words(names...)(cmd, args, typed)
}

// fromServer completes a first argument, or a flag. With no server it offers nothing.
func fromServer(ask func(context.Context, *grpc.ClientConn) ([]string, error)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTime)
		defer cancel()
		cmd.SetContext(ctx)
		var names []string
		if len(args) == 0 {
			_ = onServer(cmd, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
				names, err = ask(ctx, conn)
				return err
			})
		}
		return words(names...)(cmd, args, typed)
	}
}

func keyNames(ctx context.Context, conn *grpc.ClientConn) (names []string, err error) {
	resp, err := tokensv1.NewKeyServiceClient(conn).ListKeys(ctx, &tokensv1.ListKeysRequest{})
	for _, k := range resp.GetKeys() {
		names = append(names, k.GetName())
	}
	return names, err
}

func receipts(ctx context.Context, conn *grpc.ClientConn) (names []string, err error) {
	resp, err := routerv1.NewHandoffServiceClient(conn).ListHandoffs(ctx, &routerv1.ListHandoffsRequest{})
	for _, h := range resp.GetHandoffs() {
		names = append(names, h.GetReceipt())
	}
	return names, err
}
