package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
)

func askCommand() *cobra.Command {
	q := question{standalone: standalone{spends: true}}
	req := &routerv1.GenerateRequest{}
	var whole bool
	cmd := &cobra.Command{
		Use:   "ask [TEXT]",
		Short: "Have a request answered",
		Long:  "Have a request answered. Whatever is piped in follows the text.",
		Example: `  signalbox ask "how do I list the pods in every namespace?"
  kubectl logs payments-7d9f | signalbox ask "why?"`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			req.LocalOnly = q.localOnly
			if req.Context, err = q.readContext(); err != nil {
				return err
			}
			if req.Prompt, err = requestText(args); err != nil {
				return err
			}
			return q.run(cmd, func(ctx context.Context, conn *grpc.ClientConn) error {
				client := routerv1.NewRouterServiceClient(conn)
				if q.json || whole {
					return askWhole(ctx, cmd, client, req, q.json)
				}
				return askStreamed(ctx, cmd, client, req)
			})
		},
	}
	q.declare(cmd)
	cmd.Flags().StringVar(&req.Model, "model", "auto", "a provider's `NAME` or a model id, in place of routing")
	cmd.Flags().Int32Var(&req.MaxTokens, "max-tokens", 0, "the most tokens to generate")
	cmd.Flags().BoolVar(&whole, "no-stream", false, "print the answer only when it is complete")
	return cmd
}

func askWhole(ctx context.Context, cmd *cobra.Command, client routerv1.RouterServiceClient, req *routerv1.GenerateRequest, asJSON bool) error {
	resp, err := client.Generate(ctx, req)
	switch {
	case err != nil:
	case asJSON:
		err = printMessage(cmd, resp)
	case isAnswer(resp):
		_, err = fmt.Fprintln(cmd.OutOrStdout(), plain(resp.GetText()))
	}
	if err != nil {
		return err
	}
	return conclude(cmd, resp)
}

func askStreamed(ctx context.Context, cmd *cobra.Command, client routerv1.RouterServiceClient, req *routerv1.GenerateRequest) error {
	stream, err := client.GenerateStream(ctx, req)
	var last *routerv1.GenerateResponse
	midLine := false
	for err == nil {
		var next *routerv1.GenerateResponse
		if next, err = stream.Recv(); err != nil {
			break
		}
		if last = next; isAnswer(next) && next.GetText() != "" {
			midLine = !strings.HasSuffix(next.GetText(), "\n")
			_, err = io.WriteString(cmd.OutOrStdout(), plain(next.GetText()))
		}
	}
	if midLine {
		fmt.Fprintln(cmd.OutOrStdout())
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	return conclude(cmd, last)
}

func isAnswer(resp *routerv1.GenerateResponse) bool {
	return resp.GetLevel() < routerv1.Level_LEVEL_CANNED
}

// conclude keeps Signalbox's own words off the standard output, where a script would take them for the answer.
func conclude(cmd *cobra.Command, resp *routerv1.GenerateResponse) error {
	if !isAnswer(resp) {
		return exitError{exitNoAnswer, errors.New(resp.GetText())}
	}
	if resp.GetLevel() == routerv1.Level_LEVEL_BACKUP {
		fmt.Fprintf(cmd.ErrOrStderr(), "signalbox: answered by %s (%s)\n", resp.GetModel(), resp.GetCause())
	}
	if resp.GetFinishReason() == routerv1.FinishReason_FINISH_REASON_LENGTH {
		fmt.Fprintln(cmd.ErrOrStderr(), "signalbox: the answer was cut short by the output cap")
	}
	return nil
}
