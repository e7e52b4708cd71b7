package main

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
)

// candidateName is how the server, which gets only the text, names the file.
var candidateName = regexp.MustCompile(`(?m)^candidate:`)

func replayCommand() *cobra.Command {
	var out output
	req := &routerv1.ReplayRequest{}
	cmd := &cobra.Command{
		Use:   "replay CANDIDATE",
		Short: "Try another policy on the requests in the ledger",
		Long: `Try another policy on the requests in the ledger: how many would move, what that
would cost, and when each budget would run out. It changes nothing and calls no model.

CANDIDATE is a whole policy file, in JSON or YAML, or - for the standard input.`,
		Example: "  signalbox replay candidate.json\n  signalbox replay --since 7d --json candidate.yaml | jq .moved",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: files(policyTypes...),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if req.Policy, err = readDocument(args[0]); err != nil {
				return err
			}
			rename := func(text string) string { return candidateName.ReplaceAllLiteralString(text, args[0]+":") }
			return onServer(cmd, func(ctx context.Context, conn *grpc.ClientConn) error {
				report, err := routerv1.NewReplayServiceClient(conn).Replay(ctx, req)
				if st := status.Convert(err); st.Code() == codes.InvalidArgument {
					return badUsage("%s", rename(st.Message()))
				} else if err != nil {
					return err
				}
				return out.print(cmd, report, func(t *table) {
					printReplay(t, report)
					for _, note := range report.GetNotes() {
						t.text("\nNote: %s", rename(note))
					}
				})
			})
		},
	}
	out.declare(cmd)
	declareSpan(cmd, &req.Since, &req.Until)
	return cmd
}

func printReplay(t *table, r *routerv1.ReplayResponse) {
	if r.GetFirstTime() == nil {
		t.text("The candidate is valid, but the ledger has no request in that time to try it on.")
		return
	}
	t.text("%d of %d requests would move (%s to %s).", r.GetMoved(), r.GetRequests(), when(r.GetFirstTime()), when(r.GetLastTime()))
	if len(r.GetMoves()) > 0 {
		t.text("")
		t.row("FROM", "TO", "REQUESTS", "COST")
	}
	for _, m := range r.GetMoves() {
		to := cmp.Or(m.GetTo(), "(refused)")
		if m.GetLeavesLocal() {
			to += " (leaves your machines)"
		}
		t.row(cmp.Or(m.GetFrom(), "(refused)"), to, m.GetRequests(), change(m.GetCostChangeUsd()))
	}
	t.text("")
	t.row("", "NOW", "CANDIDATE")
	t.row("cost", dollars(r.GetCurrentCostUsd()), fmt.Sprintf("%s (%s)", dollars(r.GetCandidateCostUsd()), change(r.GetCostChangeUsd())))
	if r.GetCurrentDiverted()+r.GetCandidateDiverted() > 0 {
		t.row("fall back for want of budget", r.GetCurrentDiverted(), r.GetCandidateDiverted())
	}
	if r.GetCurrentUnanswered()+r.GetCandidateUnanswered() > 0 {
		t.row("get no answer", r.GetCurrentUnanswered(), r.GetCandidateUnanswered())
	}
	for _, b := range r.GetBudgets() {
		t.row(fmt.Sprintf("%s %s, per %s", b.GetScope(), b.GetName(), b.GetPeriod()), outlook(b, b.GetCurrent()), outlook(b, b.GetCandidate()))
	}
}

func change(usd float64) string {
	if text := dollars(usd); usd < 0 {
		return "-" + strings.Replace(text, "-", "", 1)
	}
	return "+" + dollars(usd)
}

func outlook(b *routerv1.ReplayBudget, o *routerv1.BudgetOutlook) string {
	if o == nil {
		return "-"
	}
	use := fmt.Sprintf("%.0f of %.0f tokens", o.GetPeak(), o.GetLimit())
	if b.GetUnit() == "usd" {
		use = fmt.Sprintf("%s of $%g", dollars(o.GetPeak()), o.GetLimit())
	}
	switch periods := o.GetExhaustedPeriods(); {
	case periods > 1:
		return fmt.Sprintf("%s: runs out in %d %ss, first %s", use, periods, b.GetPeriod(), when(o.GetExhaustedTime()))
	case periods == 1:
		return fmt.Sprintf("%s: runs out %s", use, when(o.GetExhaustedTime()))
	case o.GetProjectedTime() != nil:
		return fmt.Sprintf("%s: at this rate, until %s", use, when(o.GetProjectedTime()))
	}
	return use + ": lasts"
}
