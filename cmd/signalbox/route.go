package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
)

func routeCommand() *cobra.Command {
	var q question
	var bodyFile string
	cmd := &cobra.Command{
		Use:   "route [TEXT]",
		Short: "Say where a request would go and why, without having it answered",
		Example: `  signalbox route "why does the payments pod keep restarting?"
  signalbox route --context '{"severity": "critical", "cross_cluster": true}' "fail over the orders database"
  signalbox route --body captured-request.json`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			req := &routerv1.RouteRequest{LocalOnly: q.localOnly}
			if req.Context, err = q.readContext(); err != nil {
				return err
			}
			if err = readSubject(req, args, bodyFile); err != nil {
				return err
			}
			return q.run(cmd, func(ctx context.Context, conn *grpc.ClientConn) error {
				resp, err := routerv1.NewRouterServiceClient(conn).Route(ctx, req)
				if err != nil {
					return err
				}
				return q.print(cmd, resp.GetDecision(), func(t *table) { printDecision(t, resp.GetDecision()) })
			})
		},
	}
	q.declare(cmd)
	cmd.Flags().StringVar(&bodyFile, "body", "", "explain a captured OpenAI, Anthropic or Ollama request in this `FILE` (- is the standard input)")
	return cmd
}

func readSubject(req *routerv1.RouteRequest, args []string, bodyFile string) (err error) {
	if bodyFile == "" {
		req.Text, err = requestText(args)
		return err
	}
	if len(args) > 0 {
		return badUsage("give the text or --body, not both")
	}
	body, err := readDocument(bodyFile)
	req.Body = []byte(body)
	return err
}

func printDecision(t *table, d *routerv1.Decision) {
	intent := fmt.Sprintf("%s (%.0f%% sure)", d.GetIntent(), 100*d.GetIntentConfidence())
	if evidence := d.GetIntentEvidence(); len(evidence) > 0 {
		intent += ": " + list(evidence)
	}
	t.row("intent", intent)
	t.row("complexity", fmt.Sprintf("%d of 5", d.GetComplexity().GetScore()))
	for _, f := range d.GetComplexity().GetFactors() {
		t.row("", strings.TrimSuffix(fmt.Sprintf("%+g %s: %s", f.GetWeight(), f.GetName(), list(f.GetEvidence())), ": -"))
	}
	t.row("local only", map[bool]string{true: "yes", false: "no"}[d.GetLocalOnly()])
	for _, f := range d.GetPrivacyFindings() {
		finding := fmt.Sprintf("%s (%s)", f.GetCategory(), f.GetRule())
		if f.GetMessageIndex() >= 0 {
			finding += fmt.Sprintf(" in message %d at byte %d", f.GetMessageIndex(), f.GetOffset())
		}
		if f.GetReleased() {
			finding += ", released by allow_cloud"
		}
		t.row("", finding)
	}
	t.row("model", d.GetModel())
	t.row("then", list(d.GetFallbackModels()))
	if d.GetNeedsHumanReview() {
		t.row("review", "a person should check the answer")
	}
	t.row("why", d.GetReason())
}
