package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/services/intent"
	"github.com/signalbox-router/signalbox/services/router"
	"github.com/signalbox-router/signalbox/services/scorer"
	"github.com/signalbox-router/signalbox/services/tokens"
)

// listening is what serve prints with --json.
type listening struct {
	URL      string   `json:"url"`
	GRPC     string   `json:"grpc"`
	Config   string   `json:"config"`
	Keyless  bool     `json:"keyless"`
	Warnings []string `json:"warnings"`
}

func serveCommand() *cobra.Command {
	var cmd *cobra.Command
	var out output
	cmd = server.Command(server.AllInOne, func(ctx context.Context, srv *server.Server) error {
		service, err := compose(ctx, srv, false)
		srv.OnStart(func() {
			if hint := unusedPolicy(srv.Config); hint != "" {
				fmt.Fprintln(cmd.ErrOrStderr(), "signalbox:", hint)
			}
			if out.json {
				_ = printJSON(cmd, listening{srv.URL(), srv.GRPCAddr(), srv.Config.Path, srv.Guard.Keyless(), warnings(srv.Config)})
			} else {
				service.Report(ctx, cmd.OutOrStdout())
			}
		})
		return err
	})
	out.declare(cmd)
	ready, _, _ := cmd.Find([]string{"ready"})
	ready.Example = "  signalbox serve ready --http 127.0.0.1:8470"
	ready.PostRunE = func(cmd *cobra.Command, _ []string) error {
		if !out.json {
			return nil
		}
		return printJSON(cmd, map[string]bool{"ready": true})
	}
	cmd.Use, cmd.Version = "serve", ""
	cmd.Example = "  signalbox serve\n  signalbox serve --config models.json --data /var/lib/signalbox"
	return cmd
}

// compose adds the four services to one server, where they call each other directly.
func compose(ctx context.Context, srv *server.Server, guest bool) (*router.Service, error) {
	classifier, err := intent.New(srv.Config, srv.Log)
	if err != nil {
		return nil, err
	}
	srv.OnClose(classifier.Close)
	srv.OnReload(classifier.Prepare)
	rater, err := scorer.New(srv.Config, srv.Log)
	if err != nil {
		return nil, err
	}
	srv.OnClose(rater.Close)
	if err := rater.OpenKnowledge(ctx, srv.Storage()); err != nil {
		return nil, err
	}
	srv.OnReload(rater.Prepare)
	ledger, err := tokens.New(ctx, srv.Config, srv.Storage(), srv.Log)
	if err != nil {
		return nil, err
	}
	srv.OnClose(ledger.Close)
	srv.OnReload(ledger.Prepare)
	srv.UseKeys(ledger.Keys())

	judges := func() (router.Classifier, router.Scorer) { return classifier.Current(), rater.Current() }
	peers := router.Options{Judges: judges, Knowledge: rater.Knowledge(), Ledger: ledger.Ledger(), History: ledger.ReadHistory, Guest: guest}
	if srv.Database != "" {
		peers.Rates = ledger.Rates()
	}
	service, err := router.Mount(ctx, srv, peers)
	if err != nil {
		return nil, err
	}
	classifier.Register(service.Front())
	rater.Register(service.Front())
	ledger.Register(service.Front())
	return service, nil
}
