package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/durationpb"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

func keysCommand() *cobra.Command {
	var out output
	show := func(cmd *cobra.Command, _ []string) error {
		return onServer(cmd, func(ctx context.Context, conn *grpc.ClientConn) error {
			resp, err := tokensv1.NewKeyServiceClient(conn).ListKeys(ctx, &tokensv1.ListKeysRequest{})
			if err != nil {
				return err
			}
			return out.print(cmd, resp, func(t *table) { printKeys(t, resp.GetKeys()...) })
		})
	}
	revoke := func(cmd *cobra.Command, args []string) error {
		return onServer(cmd, func(ctx context.Context, conn *grpc.ClientConn) error {
			key, err := tokensv1.NewKeyServiceClient(conn).RevokeKey(ctx, &tokensv1.RevokeKeyRequest{Name: args[0]})
			if err != nil {
				return err
			}
			return out.print(cmd, key, func(t *table) { printKeys(t, key) })
		})
	}
	cmd := &cobra.Command{
		Use: "keys", Short: "Create, list and revoke API keys", Args: cobra.NoArgs, RunE: show,
		Example: "  signalbox keys\n  signalbox keys create ci --daily-usd 5\n  signalbox keys revoke ci",
	}
	cmd.AddCommand(createKeyCommand(&out),
		&cobra.Command{Use: "list", Short: "List the keys", Example: "  signalbox keys list --json", Args: cobra.NoArgs, RunE: show},
		&cobra.Command{
			Use: "revoke NAME", Short: "Revoke a key, on every router", Example: "  signalbox keys revoke ci",
			Args: cobra.ExactArgs(1), ValidArgsFunction: fromServer(keyNames), RunE: revoke,
		})
	out.declare(cmd)
	return cmd
}

func createKeyCommand(out *output) *cobra.Command {
	req := &tokensv1.CreateKeyRequest{}
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Create a key, and show its secret once",
		Long:  "Create a key, and show its secret once. The first key is an admin's, and from then on every caller needs one.",
		Example: `  signalbox keys create ops --role admin
  signalbox keys create ci --daily-usd 5 --rpm 60 --ttl 30d`,
		Args: cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	flags.StringVar(&req.Role, "role", "", "caller or admin (default: caller, except for the first key)")
	flags.StringSliceVar(&req.Targets, "targets", nil, "the only providers or model ids that the key may use")
	flags.BoolVar(&req.LocalOnly, "local-only", false, "keep all of the key's requests off every cloud")
	flags.StringSliceVar(&req.AllowCloud, "allow-cloud", nil, "release any of diagnose, logs and attachments to clouds")
	flags.Int32Var(&req.Rpm, "rpm", 0, "the most requests a minute")
	flags.Int32Var(&req.Priority, "priority", 0, "the key's place in queues, the highest first")
	dailyTokens, monthlyTokens := flags.Int64("daily-tokens", 0, "a budget of tokens a day"), flags.Int64("monthly-tokens", 0, "a budget of tokens a month")
	dailyUSD, monthlyUSD := flags.Float64("daily-usd", 0, "a budget of US dollars a day"), flags.Float64("monthly-usd", 0, "a budget of US dollars a month")
	var ttl length
	flags.Var(&ttl, "ttl", "how long until the key expires, such as 12h or 30d")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		req.Name = args[0]
		req.DailyTokens, req.MonthlyTokens = ifGiven(cmd, "daily-tokens", dailyTokens), ifGiven(cmd, "monthly-tokens", monthlyTokens)
		req.DailyUsd, req.MonthlyUsd = ifGiven(cmd, "daily-usd", dailyUSD), ifGiven(cmd, "monthly-usd", monthlyUSD)
		if flags.Changed("ttl") {
			req.Ttl = durationpb.New(ttl.Std())
		}
		return onServer(cmd, func(ctx context.Context, conn *grpc.ClientConn) error {
			key, err := tokensv1.NewKeyServiceClient(conn).CreateKey(ctx, req)
			if err != nil {
				return err
			}
			return out.print(cmd, key, func(t *table) {
				printKeys(t, key)
				t.text("\nThe secret is shown only this once:\n\n  export SIGNALBOX_KEY=%s", key.GetSecret())
			})
		})
	}
	return cmd
}

// ifGiven tells a budget of zero, which allows nothing, from none.
func ifGiven[T any](cmd *cobra.Command, flag string, value *T) *T {
	if cmd.Flags().Changed(flag) {
		return value
	}
	return nil
}

func printKeys(t *table, keys ...*tokensv1.ApiKey) {
	if len(keys) == 0 {
		t.text("No key has been created. Make an admin's with: signalbox keys create NAME")
		return
	}
	t.row("NAME", "ROLE", "STATE", "LIMITS", "CREATED", "EXPIRES")
	for _, k := range keys {
		state := "active"
		if k.GetRevokeTime() != nil {
			state = "revoked"
		} else if k.GetExpireTime() != nil && k.GetExpireTime().AsTime().Before(time.Now()) {
			state = "expired"
		}
		t.row(k.GetName(), k.GetRole(), state, list(limitsOf(k)), when(k.GetCreateTime()), when(k.GetExpireTime()))
	}
}

func limitsOf(k *tokensv1.ApiKey) (limits []string) {
	add := func(set bool, format string, args ...any) {
		if set {
			limits = append(limits, fmt.Sprintf(format, args...))
		}
	}
	add(k.DailyTokens != nil, "%d tokens a day", k.GetDailyTokens())
	add(k.MonthlyTokens != nil, "%d tokens a month", k.GetMonthlyTokens())
	add(k.DailyUsd != nil, "$%g a day", k.GetDailyUsd())
	add(k.MonthlyUsd != nil, "$%g a month", k.GetMonthlyUsd())
	add(k.GetRpm() > 0, "%d a minute", k.GetRpm())
	add(k.GetLocalOnly(), "local only")
	add(len(k.GetTargets()) > 0, "only %v", k.GetTargets())
	add(len(k.GetAllowCloud()) > 0, "releases %v", k.GetAllowCloud())
	return limits
}
