// Package rpc is the router's native API: thin gRPC handlers over the pipeline.
package rpc

import (
	"context"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/routes"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/header"
)

// A Router serves the RouterService.
type Router struct {
	routerv1.UnimplementedRouterServiceServer
	Pipeline *pipeline.Pipeline
}

// Route implements [routerv1.RouterServiceServer].
func (s *Router) Route(ctx context.Context, in *routerv1.RouteRequest) (*routerv1.RouteResponse, error) {
	var req *llm.Request
	var err *llm.Error
	switch hasText, hasBody := strings.TrimSpace(in.GetText()) != "", len(in.GetBody()) > 0; {
	case hasText && hasBody:
		err = invalid("body", "set text or body, not both")
	case hasBody:
		req, err = routes.ReadCaptured(in.GetBody())
	case hasText:
		req = &llm.Request{Messages: []llm.Message{userTurn(0, in.GetText())}}
	default:
		err = invalid("text", "is empty; send the request to route")
	}
	if err != nil {
		return nil, toStatus(ctx, err)
	}
	run, err := s.decide(ctx, req, in.GetContext(), in.GetLocalOnly())
	if err != nil {
		return nil, toStatus(ctx, err)
	}
	defer run.Close()
	return &routerv1.RouteResponse{Decision: run.Decision()}, nil
}

// Generate implements [routerv1.RouterServiceServer].
func (s *Router) Generate(ctx context.Context, in *routerv1.GenerateRequest) (*routerv1.GenerateResponse, error) {
	run, err := s.decideGenerate(ctx, in, llm.Chat, false)
	if err != nil {
		return nil, toStatus(ctx, err)
	}
	defer run.Close()
	result := run.Answer(ctx, nil)
	setHeaders(ctx, run, result)
	if result.Err != nil && result.Notice == "" {
		return nil, toStatus(ctx, result.Err)
	}
	resp := opening(run, result)
	addPieces(resp, result.Reply.Pieces)
	addEnding(resp, result)
	return resp, nil
}

// GenerateStream implements [routerv1.RouterServiceServer].
func (s *Router) GenerateStream(in *routerv1.GenerateRequest, stream routerv1.RouterService_GenerateStreamServer) error {
	ctx := stream.Context()
	run, err := s.decideGenerate(ctx, in, llm.Chat, true)
	if err != nil {
		return toStatus(ctx, err)
	}
	defer run.Close()
	out := &sink{ctx: ctx, run: run, send: stream.Send}
	return out.end(run.Answer(ctx, out))
}

// CountTokens implements [routerv1.RouterServiceServer].
func (s *Router) CountTokens(ctx context.Context, in *routerv1.CountTokensRequest) (*routerv1.CountTokensResponse, error) {
	run, err := s.decideGenerate(ctx, in.GetRequest(), llm.Count, false)
	if err != nil {
		return nil, toStatus(ctx, err)
	}
	defer run.Close()
	result := run.Answer(ctx, nil)
	if setHeaders(ctx, run, result); result.Err != nil {
		return nil, toStatus(ctx, result.Err)
	}
	return &routerv1.CountTokensResponse{InputTokens: int32(result.Reply.Usage.Input), Model: result.Target.Name, Estimated: result.Estimated}, nil
}

// Embed implements [routerv1.RouterServiceServer].
func (s *Router) Embed(ctx context.Context, in *routerv1.EmbedRequest) (*routerv1.EmbedResponse, error) {
	req, err := readEmbed(in)
	if err != nil {
		return nil, toStatus(ctx, err)
	}
	run, err := s.decide(ctx, req, nil, in.GetLocalOnly())
	if err != nil {
		return nil, toStatus(ctx, err)
	}
	defer run.Close()
	result := run.Answer(ctx, nil)
	if setHeaders(ctx, run, result); result.Err != nil {
		return nil, toStatus(ctx, result.Err)
	}
	resp := &routerv1.EmbedResponse{Model: result.Target.Name, Usage: usage(result), RequestId: run.ID}
	for _, vector := range result.Reply.Vectors {
		resp.Embeddings = append(resp.Embeddings, &routerv1.Embedding{Values: vector})
	}
	return resp, nil
}

func (s *Router) decideGenerate(ctx context.Context, in *routerv1.GenerateRequest, op llm.Operation, stream bool) (*pipeline.Run, *llm.Error) {
	req, err := readGenerate(in)
	if err != nil {
		return nil, err
	}
	req.Operation, req.Stream = op, stream
	return s.decide(ctx, req, in.GetContext(), in.GetLocalOnly())
}

func (s *Router) decide(ctx context.Context, req *llm.Request, given *scorerv1.Context, localOnly bool) (*pipeline.Run, *llm.Error) {
	call := pipeline.Call{ID: pipeline.NewID(), Caller: access.From(ctx), Request: req, Context: given, LocalOnly: localOnly, Memory: capacity.From(ctx)}
	if err := header.Read(&call, incoming(ctx, header.Context), incoming(ctx, header.LocalOnly)); err != nil {
		return nil, err
	}
	return s.Pipeline.Decide(ctx, call)
}

func incoming(ctx context.Context, name string) []string {
	return metadata.ValueFromIncomingContext(ctx, strings.ToLower(name))
}

func setHeaders(ctx context.Context, run *pipeline.Run, result *pipeline.Result) {
	md := metadata.Pairs(header.RequestID, run.ID)
	set := func(name, value string) { md.Set(name, value) }
	header.OfDecision(run, set)
	header.OfResult(result, set)
	_ = grpc.SetHeader(ctx, md) // it fails only when the caller has left
}
