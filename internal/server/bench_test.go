package server_test

import (
	"context"
	"net"
	"strings"
	"testing"

	"google.golang.org/grpc"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/internal/telemetry"
)

// BenchmarkUnary shows what the middleware adds to a call.
func BenchmarkUnary(b *testing.B) {
	flush, err := telemetry.Setup(b.Context(), "bench", "")
	if err != nil {
		b.Fatal(err)
	}
	defer flush()
	bare := grpc.NewServer()
	intentv1.RegisterIntentServiceServer(bare, &classifier{handle: func(context.Context, string) error { return nil }})
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	go bare.Serve(l) //nolint:errcheck // it ends with Stop
	defer bare.Stop()
	bareConn, err := server.Dial(l.Addr().String())
	if err != nil {
		b.Fatal(err)
	}
	defer bareConn.Close()

	text := strings.Repeat("list the pods ", 20)
	for name, conn := range map[string]*grpc.ClientConn{"bare": bareConn, "full": newFixture(b, server.Options{Program: server.Intent}).start(b)} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetParallelism(16)
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if err := classify(conn, text); err != nil {
						b.Error(err)
						return
					}
				}
			})
		})
	}
}
