// Command tinyollama serves tiny generated models from a real Ollama, for trying
// Signalbox without downloading a model. It needs ollama on PATH.
//
//	go run ./tests/cmd/tinyollama [-addr 127.0.0.1:11434] [model ...]
//
// A model whose name contains "embed" embeds; the others give one fixed reply.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/signalbox-router/signalbox/tests/realollama"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:0", "address to listen on")
	flag.Parse()
	if err := serve(*addr, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "tinyollama:", err)
		os.Exit(1)
	}
}

func serve(addr string, names []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var models []realollama.Model
	for _, name := range names {
		models = append(models, realollama.Model{Name: name, Embedding: strings.Contains(name, "embed")})
	}
	server, err := realollama.Start(ctx, addr, models...)
	if err != nil {
		return err
	}
	defer server.Close()
	fmt.Println("OLLAMA_HOST=" + server.URL)
	<-ctx.Done()
	usage := server.Usage()
	fmt.Printf("Ollama reported %d input and %d output tokens in %d replies.\n", usage.Input, usage.Output, usage.Requests)
	return nil
}
