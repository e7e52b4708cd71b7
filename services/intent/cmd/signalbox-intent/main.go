// Command signalbox-intent runs the intent service on its own.
package main

import (
	"context"

	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/services/intent"
)

func main() { server.Main(server.Command(server.Intent, build)) }

func build(_ context.Context, srv *server.Server) error {
	service, err := intent.New(srv.Config, srv.Log)
	if err != nil {
		return err
	}
	srv.OnClose(service.Close)
	srv.OnReload(service.Prepare)
	service.Register(srv)
	return nil
}
