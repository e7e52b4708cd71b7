package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/services/intent/eval"
)

func evalCommand() *cobra.Command {
	var where standalone
	var out output
	cmd := &cobra.Command{
		Use:   "eval FILE",
		Short: "Measure the intent classifier on labelled requests",
		Long: "Measure the intent classifier on labelled requests: accuracy, macro-F1 and the confusion matrix.\n\n" +
			`Each line of the file is JSON such as {"text": "bounce the api pods", "intent": "RESTART"}.`,
		Example: "  signalbox eval requests.jsonl\n  signalbox eval --config models.json requests.jsonl",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: files(),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := os.Open(args[0])
			if err != nil {
				return badUsage("%w", err)
			}
			defer file.Close()
			rows, err := eval.Read(file)
			if err != nil {
				return badUsage("%s: %w", args[0], err)
			}
			return where.run(cmd, func(ctx context.Context, conn *grpc.ClientConn) error {
				client := intentv1.NewIntentServiceClient(conn)
				report, err := eval.Run(rows, func(text string) (intentv1.Intent, error) {
					resp, err := client.Classify(ctx, &intentv1.ClassifyRequest{Text: text})
					return resp.GetIntent(), err
				})
				if err != nil {
					return err
				} else if out.json {
					return printJSON(cmd, report)
				}
				return report.WriteText(cmd.OutOrStdout())
			})
		},
	}
	where.declare(cmd)
	out.declare(cmd)
	return cmd
}
