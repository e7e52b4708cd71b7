package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
)

type handoffs struct {
	output
	all bool
	by  string
}

func handoffsCommand() *cobra.Command {
	var h handoffs
	cmd := &cobra.Command{
		Use:   "handoffs",
		Short: "Answer the requests that wait for a person, or stop all answers",
		Example: `  signalbox handoffs
  signalbox handoffs resolve ho_abc "Fail over to the replica; see the runbook."
  signalbox handoffs force 4`,
		Args: cobra.NoArgs, RunE: h.list,
	}
	listing := &cobra.Command{
		Use: "list", Short: "List the open handoffs, and then the claimed ones", Example: "  signalbox handoffs list --all",
		Args: cobra.NoArgs, RunE: h.list,
	}
	for _, c := range []*cobra.Command{cmd, listing} {
		c.Flags().BoolVar(&h.all, "all", false, "list the resolved ones too")
	}
	claim := h.onOne("claim RECEIPT", "Say that you are working on a handoff", "claim ho_abc --by alice", cobra.ExactArgs(1),
		func(ctx context.Context, c routerv1.HandoffServiceClient, args []string) (holdsHandoff, error) {
			return c.ClaimHandoff(ctx, &routerv1.ClaimHandoffRequest{Receipt: args[0], By: h.by})
		})
	claim.Flags().StringVar(&h.by, "by", "", "your `NAME` (default: the key's)")
	cmd.AddCommand(listing, claim,
		h.onOne("show RECEIPT", "Show a handoff, and its answer if it has one", "show ho_abc", cobra.ExactArgs(1),
			func(ctx context.Context, c routerv1.HandoffServiceClient, args []string) (holdsHandoff, error) {
				return c.GetHandoff(ctx, &routerv1.GetHandoffRequest{Receipt: args[0]})
			}),
		h.onOne("resolve RECEIPT ANSWER", "Answer a handoff", `resolve ho_abc "Fail over to the replica."`, cobra.MinimumNArgs(2),
			func(ctx context.Context, c routerv1.HandoffServiceClient, args []string) (holdsHandoff, error) {
				return c.ResolveHandoff(ctx, &routerv1.ResolveHandoffRequest{Receipt: args[0], Answer: strings.Join(args[1:], " ")})
			}),
		&cobra.Command{
			Use: "force 3|4", Short: "Give every request a canned reply (3), or hand it to a person (4)", Example: "  signalbox handoffs force 4",
			ValidArgs: []string{"3", "4"}, Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
			RunE: func(cmd *cobra.Command, args []string) error {
				level := map[string]routerv1.Level{"3": routerv1.Level_LEVEL_CANNED, "4": routerv1.Level_LEVEL_HUMAN}[args[0]]
				return h.force(cmd, level, "Every request now ends at level "+args[0]+". Lift that with: signalbox handoffs lift")
			},
		},
		&cobra.Command{
			Use: "lift", Short: "Let models answer again", Example: "  signalbox handoffs lift", Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error {
				return h.force(cmd, routerv1.Level_LEVEL_NORMAL, "Models answer again.")
			},
		})
	h.declare(cmd)
	return cmd
}

type holdsHandoff interface{ GetHandoff() *routerv1.Handoff }

func (h *handoffs) onOne(use, short, example string, valid cobra.PositionalArgs,
	call func(context.Context, routerv1.HandoffServiceClient, []string) (holdsHandoff, error),
) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Example: "  signalbox handoffs " + example, Args: valid, ValidArgsFunction: fromServer(receipts)}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return onServer(cmd, func(ctx context.Context, conn *grpc.ClientConn) error {
			resp, err := call(ctx, routerv1.NewHandoffServiceClient(conn), args)
			if err != nil {
				return err
			}
			one := resp.GetHandoff()
			return h.print(cmd, one, func(t *table) {
				printHandoffs(t, one)
				t.text("\nCause: %s\nRequest %s:\n%s", one.GetCause(), one.GetRequestId(), one.GetText())
				if one.GetAnswer() != "" {
					t.text("\nAnswer:\n%s", one.GetAnswer())
				}
			})
		})
	}
	return cmd
}

func (h *handoffs) list(cmd *cobra.Command, _ []string) error {
	states := []routerv1.HandoffState{routerv1.HandoffState_HANDOFF_STATE_OPEN, routerv1.HandoffState_HANDOFF_STATE_CLAIMED}
	if h.all {
		states = []routerv1.HandoffState{routerv1.HandoffState_HANDOFF_STATE_UNSPECIFIED}
	}
	return onServer(cmd, func(ctx context.Context, conn *grpc.ClientConn) error {
		client, all := routerv1.NewHandoffServiceClient(conn), &routerv1.ListHandoffsResponse{}
		for _, state := range states {
			for token, more := "", true; more; more = token != "" {
				page, err := client.ListHandoffs(ctx, &routerv1.ListHandoffsRequest{State: state, PageToken: token})
				if err != nil {
					return err
				}
				all.Handoffs, token = append(all.Handoffs, page.GetHandoffs()...), page.GetNextPageToken()
			}
		}
		return h.print(cmd, all, func(t *table) { printHandoffs(t, all.GetHandoffs()...) })
	})
}

func (h *handoffs) force(cmd *cobra.Command, level routerv1.Level, done string) error {
	return onServer(cmd, func(ctx context.Context, conn *grpc.ClientConn) error {
		resp, err := routerv1.NewDegradationServiceClient(conn).ForceLevel(ctx, &routerv1.ForceLevelRequest{Level: level})
		if err != nil {
			return err
		}
		return h.print(cmd, resp, func(t *table) { t.text("%s", done) })
	})
}

func printHandoffs(t *table, all ...*routerv1.Handoff) {
	if len(all) == 0 {
		t.text("No request is waiting for a person.")
		return
	}
	t.row("RECEIPT", "STATE", "CREATED", "KEY", "INTENT", "REQUEST")
	for _, h := range all {
		state := word(h.GetState())
		if h.GetState() == routerv1.HandoffState_HANDOFF_STATE_CLAIMED {
			state += " by " + h.GetClaimedBy()
		}
		if h.GetCritical() {
			state += ", critical"
		}
		t.row(h.GetReceipt(), state, when(h.GetCreateTime()), h.GetKey(), h.GetIntent(), fmt.Sprintf("%.60s", h.GetText()))
	}
}
