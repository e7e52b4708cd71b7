// Command signalbox-scorer runs the scorer service on its own.
package main

import (
	"context"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/services/scorer"
)

func main() { server.Main(server.Command(server.Scorer, build)) }

func build(ctx context.Context, srv *server.Server) error {
	service, err := scorer.New(srv.Config, srv.Log)
	if err != nil {
		return err
	}
	srv.OnClose(service.Close)
	srv.OnReload(service.Prepare)
	service.Register(srv)
	if srv.Storage() == (config.Storage{}) {
		srv.Log.Warn("there is no home folder, so no knowledge is kept; name a folder with --data")
		return nil
	}
	return service.OpenKnowledge(ctx, srv.Storage())
}
