package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

var groupings = []string{"minute", "hour", "day", "month", "provider", "model", "key", "intent"}

type usageReport struct {
	output
	query                tokensv1.GetUsageRequest
	csv, egress, budgets bool
}

func usageCommand() *cobra.Command {
	var u usageReport
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Report tokens, cost, budgets, and what went to outside hosts",
		Example: `  signalbox usage --since 2027-01-01 --group-by day,model
  signalbox usage --since 7d --key ci
  signalbox usage --budgets
  signalbox usage --egress`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return onServer(cmd, func(ctx context.Context, conn *grpc.ClientConn) error {
				client := tokensv1.NewUsageServiceClient(conn)
				switch {
				case u.egress:
					return u.printEgress(ctx, cmd, client)
				case u.budgets:
					return u.printBudgets(ctx, cmd, client)
				case u.csv:
					return u.printCSV(ctx, cmd, client)
				}
				return u.printUsage(ctx, cmd, client)
			})
		},
	}
	u.declare(cmd)
	flags, q := cmd.Flags(), &u.query
	flags.StringVar(&q.Provider, "provider", "", "count only this provider")
	flags.StringVar(&q.Model, "model", "", "count only this model id")
	flags.StringVar(&q.Key, "key", "", "count only the key with this name")
	declareSpan(cmd, &q.Since, &q.Until)
	flags.StringSliceVar(&q.GroupBy, "group-by", []string{"provider", "model"}, "any of "+list(groupings))
	flags.BoolVar(&u.csv, "csv", false, "print the rows as CSV")
	flags.BoolVar(&u.budgets, "budgets", false, "show each budget, and how much of it is spent")
	flags.BoolVar(&u.egress, "egress", false, "show what went to which outside host")
	cmd.MarkFlagsMutuallyExclusive("csv", "json")
	for _, filter := range []string{"provider", "model", "key", "group-by", "csv"} {
		cmd.MarkFlagsMutuallyExclusive(filter, "egress", "budgets")
	}
	cmd.MarkFlagsMutuallyExclusive("since", "budgets")
	cmd.MarkFlagsMutuallyExclusive("until", "budgets")
	return cmd
}

func (u *usageReport) printUsage(ctx context.Context, cmd *cobra.Command, client tokensv1.UsageServiceClient) error {
	all, err := client.GetUsage(ctx, &u.query)
	for err == nil && all.GetNextPageToken() != "" {
		var page *tokensv1.GetUsageResponse
		u.query.PageToken = all.GetNextPageToken()
		page, err = client.GetUsage(ctx, &u.query)
		all.Rows, all.NextPageToken = append(all.Rows, page.GetRows()...), page.GetNextPageToken()
	}
	if err != nil {
		return err
	}
	return u.print(cmd, all, func(t *table) {
		line := func(name string, sum *tokensv1.Totals) {
			t.row(name, sum.GetRequests(), sum.GetFailed(), sum.GetInputTokens(), sum.GetOutputTokens(), dollars(sum.GetCostUsd()))
		}
		t.row(strings.ToUpper(strings.Join(u.query.GetGroupBy(), " / ")), "CALLS", "FAILED", "INPUT", "OUTPUT", "COST")
		for _, r := range all.GetRows() {
			names := slices.DeleteFunc([]string{r.GetPeriod(), r.GetProvider(), r.GetModel(), r.GetKey(), r.GetIntent()}, func(s string) bool { return s == "" })
			line(strings.Join(names, " / "), r.GetTotals())
		}
		line("total", all.GetTotals())
		t.text("\nAt this rate, %s will cost %s.", all.GetProjection().GetMonth(), dollars(all.GetProjection().GetCostUsd()))
		if top := all.GetTopModels(); len(top) > 0 && all.GetTotals().GetSavingUsd() != 0 {
			t.text("Saved against sending everything to %s: %s.", list(top), dollars(all.GetTotals().GetSavingUsd()))
		}
		if unpriced := all.GetUnpricedModels(); len(unpriced) > 0 {
			t.text("Unpriced, and so not in the cost: %s.", list(unpriced))
		}
	})
}

func (u *usageReport) printCSV(ctx context.Context, cmd *cobra.Command, client tokensv1.UsageServiceClient) error {
	q := &u.query
	resp, err := client.ExportUsage(ctx, &tokensv1.ExportUsageRequest{
		Provider: q.GetProvider(), Model: q.GetModel(), Key: q.GetKey(), Since: q.GetSince(), Until: q.GetUntil(), GroupBy: q.GetGroupBy(),
	})
	if err == nil {
		_, err = cmd.OutOrStdout().Write(resp.GetData())
	}
	return err
}

func (u *usageReport) printBudgets(ctx context.Context, cmd *cobra.Command, client tokensv1.UsageServiceClient) error {
	resp, err := client.ListBudgets(ctx, &tokensv1.ListBudgetsRequest{})
	if err != nil {
		return err
	}
	return u.print(cmd, resp, func(t *table) {
		if len(resp.GetBudgets()) == 0 {
			t.text("There is no budget. Set daily_usd on a provider, or create a key with --daily-usd.")
			return
		}
		t.row("BUDGET", "PER", "LIMIT", "SPENT", "RESERVED", "USED", "RESETS")
		for _, b := range resp.GetBudgets() {
			amount := func(n float64) string { return fmt.Sprintf("%.0f tokens", n) }
			if b.GetUnit() == tokensv1.BudgetUnit_BUDGET_UNIT_USD {
				amount = dollars
			}
			t.row(word(b.GetScope())+" "+b.GetName(), word(b.GetPeriod()), amount(b.GetLimit()), amount(b.GetSpent()), amount(b.GetReserved()),
				fmt.Sprintf("%.0f%%", 100*b.GetUsedRatio()), when(b.GetResetTime()))
		}
	})
}

func (u *usageReport) printEgress(ctx context.Context, cmd *cobra.Command, client tokensv1.UsageServiceClient) error {
	resp, err := client.GetEgress(ctx, &tokensv1.GetEgressRequest{Since: u.query.GetSince(), Until: u.query.GetUntil()})
	if err != nil {
		return err
	}
	return u.print(cmd, resp, func(t *table) {
		if len(resp.GetRows()) > 0 {
			t.row("HOST", "PROVIDER", "MODEL", "FOR", "SENT", "INPUT TOKENS", "RELEASED BY")
		}
		for _, r := range resp.GetRows() {
			t.row(r.GetHost(), r.GetProvider(), r.GetModel(), word(r.GetOperation()), r.GetSent(), r.GetInputTokens(), list(r.GetAllowCloud()))
		}
		t.text("\nSent to outside hosts: %d. Kept local: %d.", resp.GetSent(), resp.GetKeptLocal())
		switch {
		case resp.GetSensitiveSent() > 0:
			t.text("Detected as sensitive, and sent without a release: %d.", resp.GetSensitiveSent())
		case resp.GetReleased() > 0:
			t.text("Nothing detected as sensitive left, except for %d that the policy or a key released.", resp.GetReleased())
		default:
			t.text("Nothing detected as sensitive left.")
		}
	})
}
