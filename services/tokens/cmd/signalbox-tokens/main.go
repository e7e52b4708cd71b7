// Command signalbox-tokens runs the tokens service on its own.
package main

import (
	"context"

	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/services/tokens"
)

func main() { server.Main(server.Command(server.Tokens, build)) }

func build(ctx context.Context, srv *server.Server) error {
	service, err := tokens.New(ctx, srv.Config, srv.Storage(), srv.Log)
	if err != nil {
		return err
	}
	srv.OnClose(service.Close)
	srv.OnReload(service.Prepare)
	srv.UseKeys(service.Keys())
	service.Register(srv)
	service.RegisterInner(srv)
	return nil
}
