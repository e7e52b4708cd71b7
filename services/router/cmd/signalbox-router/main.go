// Command signalbox-router runs the router on its own.
package main

import (
	"context"
	"os"

	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/services/router"
)

func main() {
	var targets router.Targets
	cmd := server.Command(server.Router, func(ctx context.Context, srv *server.Server) error {
		service, err := router.MountApart(ctx, srv, targets)
		srv.OnStart(func() { service.Report(ctx, os.Stdout) })
		return err
	})
	cmd.Flags().StringVar(&targets.Intent, "intent", server.Intent.GRPC, "the gRPC `TARGET` of the intent service")
	cmd.Flags().StringVar(&targets.Scorer, "scorer", server.Scorer.GRPC, "the gRPC `TARGET` of the scorer service")
	cmd.Flags().StringVar(&targets.Tokens, "tokens", server.Tokens.GRPC, "the gRPC `TARGET` of the tokens service")
	server.Main(cmd)
}
