// Command grpc streams an answer through Signalbox's own API.
//
//	go run ./examples/go/grpc "List the pods in the shop namespace"
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
)

func main() {
	if err := ask(context.Background(), strings.Join(os.Args[1:], " ")); err != nil {
		log.Fatal(err)
	}
}

func ask(ctx context.Context, prompt string) error {
	conn, err := grpc.NewClient(cmp.Or(os.Getenv("SIGNALBOX_ADDR"), "127.0.0.1:8471"), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+cmp.Or(os.Getenv("SIGNALBOX_KEY"), "unused"))

	stream, err := routerv1.NewRouterServiceClient(conn).GenerateStream(ctx, &routerv1.GenerateRequest{Prompt: prompt})
	if err != nil {
		return err
	}
	var model string
	for {
		reply, err := stream.Recv()
		switch {
		case errors.Is(err, io.EOF):
			fmt.Println("\nanswered by", model)
			return nil
		case err != nil:
			return err
		case reply.GetLevel() >= routerv1.Level_LEVEL_CANNED:
			return errors.New(reply.GetText()) // Signalbox's own notice: no model answered
		}
		model = cmp.Or(model, reply.GetModel())
		fmt.Print(reply.GetText())
	}
}
