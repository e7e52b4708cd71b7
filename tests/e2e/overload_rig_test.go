package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// The ways in are the four dialects, and then these.
const (
	byREST = 4 + iota
	byGRPC
	waysIn
)

// askBy returns a model's complete answer, or why there was none. It hangs up when its patience ends.
func askBy(c *suite.Client, native routerv1.RouterServiceClient, way int, req wireRequest, patience time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	in := &routerv1.GenerateRequest{Model: req.model, Prompt: req.prompt}
	switch way {
	case byGRPC:
		return askByGRPC(ctx, native, in, req.stream)
	case byREST:
		path, at := "/v1/generate", ""
		if req.stream {
			path, at = path+":stream", "result."
		}
		reply, err := postWithin(ctx, c, path, in)
		if err != nil {
			return "", err
		}
		if events := reply.Events(); events[len(events)-1].Get(at+"finish_reason").String() != routerv1.FinishReason_FINISH_REASON_STOP.String() {
			return "", errors.New(reply.Body)
		}
		return reply.Join(at + "text"), nil
	}
	wire := clientWires[way]
	reply, err := postWithin(ctx, c, wire.path, wire.body(req))
	if err != nil {
		return "", err
	}
	answer := wire.answer(reply)
	if !answer.done || answer.failure != "" {
		return "", errors.New(reply.Body)
	}
	return answer.text, nil
}

func postWithin(ctx context.Context, c *suite.Client, path string, body any) (*suite.Reply, error) {
	reply, err := c.TryWithin(ctx, http.MethodPost, path, body)
	if err == nil && reply.Status != http.StatusOK {
		err = fmt.Errorf("status %d, Retry-After %q: %.500s", reply.Status, reply.Header.Get("Retry-After"), reply.Body)
	}
	return reply, err
}

func askByGRPC(ctx context.Context, native routerv1.RouterServiceClient, in *routerv1.GenerateRequest, streamed bool) (text string, err error) {
	var last *routerv1.GenerateResponse
	if streamed {
		var stream routerv1.RouterService_GenerateStreamClient
		for stream, err = native.GenerateStream(ctx, in); err == nil && last.GetUsage() == nil; text += last.GetText() {
			last, err = stream.Recv()
		}
	} else {
		last, err = native.Generate(ctx, in)
		text = last.GetText()
	}
	if err == nil && last.GetFinishReason() != routerv1.FinishReason_FINISH_REASON_STOP {
		err = fmt.Errorf("no model answered: %v", last)
	}
	return text, err
}
