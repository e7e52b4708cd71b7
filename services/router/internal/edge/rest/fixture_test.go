package rest_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/rest"
)

// services do as their request says.
type services struct {
	routerv1.UnimplementedRouterServiceServer
	tokensv1.UnimplementedUsageServiceServer
}

func (services) Route(_ context.Context, req *routerv1.RouteRequest) (*routerv1.RouteResponse, error) {
	return &routerv1.RouteResponse{Decision: &routerv1.Decision{Model: req.GetText()}}, nil
}

func (services) CountTokens(_ context.Context, req *routerv1.CountTokensRequest) (*routerv1.CountTokensResponse, error) {
	return &routerv1.CountTokensResponse{Model: req.GetRequest().GetModel()}, nil
}

// Generate answers with the metadata that the prompt names, and fails with the code in max_tokens.
func (services) Generate(ctx context.Context, req *routerv1.GenerateRequest) (*routerv1.GenerateResponse, error) {
	_ = grpc.SetHeader(ctx, metadata.Pairs("x-request-id", "r1", "x-internal", "private"))
	_ = grpc.SetTrailer(ctx, metadata.Pairs("retry-after", "7"))
	text := strings.Join(metadata.ValueFromIncomingContext(ctx, req.GetPrompt()), ",")
	return &routerv1.GenerateResponse{Text: text}, status.Error(codes.Code(req.GetMaxTokens()), "as asked")
}

// cutOff has the error that ended the model "endless".
var cutOff = make(chan error, 1)

// GenerateStream sends the prompt word by word, and ends as Generate does.
func (services) GenerateStream(req *routerv1.GenerateRequest, stream grpc.ServerStreamingServer[routerv1.GenerateResponse]) error {
	_ = stream.SendHeader(metadata.Pairs("x-request-id", "r1"))
	for req.GetModel() == "endless" {
		if err := stream.Send(&routerv1.GenerateResponse{}); err != nil {
			cutOff <- err
			return err
		}
	}
	for word := range strings.FieldsSeq(req.GetPrompt()) {
		if err := stream.Send(&routerv1.GenerateResponse{Text: word}); err != nil {
			return err
		}
	}
	return status.Error(codes.Code(req.GetMaxTokens()), "as asked")
}

func (services) GetUsage(_ context.Context, req *tokensv1.GetUsageRequest) (*tokensv1.GetUsageResponse, error) {
	return &tokensv1.GetUsageResponse{Totals: &tokensv1.Totals{Requests: 3}, TopModels: req.GetGroupBy()}, nil
}

func (services) GetEgress(context.Context, *tokensv1.GetEgressRequest) (*tokensv1.GetEgressResponse, error) {
	return &tokensv1.GetEgressResponse{}, nil
}

func (services) ListAttempts(_ context.Context, req *tokensv1.ListAttemptsRequest) (*tokensv1.ListAttemptsResponse, error) {
	return &tokensv1.ListAttemptsResponse{Attempts: []*tokensv1.Attempt{{Facts: &tokensv1.Facts{Intent: req.GetIntent()}}}}, nil
}

type keys struct{ snapshot *access.Snapshot }

func (k keys) Snapshot() *access.Snapshot              { return k.snapshot }
func (k keys) Latest(context.Context) *access.Snapshot { return k.snapshot }

const callerKey = "a caller's key"

func start(t *testing.T) (url string) {
	t.Helper()
	s, err := server.New(server.Options{Program: server.Router, HTTP: "127.0.0.1:0", GRPC: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	tokensv1.RegisterUsageServiceServer(s, services{})
	routerv1.RegisterRouterServiceServer(s, services{})
	s.UseKeys(keys{access.NewSnapshot([]access.Key{{Hash: access.HashOf(callerKey), Principal: &access.Principal{Name: "ci"}}})})
	err = errors.Join(rest.Mount(t.Context(), s,
		rest.Service(routerv1.RegisterRouterServiceHandlerClient, routerv1.NewRouterServiceClient),
		rest.Service(tokensv1.RegisterUsageServiceHandlerClient, tokensv1.NewUsageServiceClient),
	), s.Start())
	if err != nil {
		t.Fatal(err)
	}
	return s.URL()
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send takes a route such as "GET /v1/usage", and headers as pairs of name and value.
func send(t *testing.T, url, route, body string, headers ...string) reply {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	// Hiding the length makes the server find it out by reading.
	req, err := http.NewRequestWithContext(t.Context(), method, url+path, io.MultiReader(strings.NewReader(body)))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("X-Api-Key", callerKey)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return reply{resp.StatusCode, resp.Header, string(data)}
}
