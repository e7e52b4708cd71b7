// Package rest is the REST facade of the gRPC services.
//
// It calls the server's own gRPC methods, with all their checks, and it gains no
// rights from being local: only the caller's own credentials are passed on. It
// checks those first as well, so that a stranger's body is never read.
package rest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"unicode/utf8"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/signalbox-router/signalbox/gen/openapi"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/internal/server/apijson"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/header"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// A Register gives a service its routes.
type Register func(context.Context, *runtime.ServeMux, grpc.ClientConnInterface) error

// Service joins two generated functions, such as routerv1.RegisterRouterServiceHandlerClient
// and routerv1.NewRouterServiceClient.
func Service[C any](register func(context.Context, *runtime.ServeMux, C) error, client func(grpc.ClientConnInterface) C) Register {
	return func(ctx context.Context, mux *runtime.ServeMux, conn grpc.ClientConnInterface) error {
		return register(ctx, mux, client(conn))
	}
}

// Mount serves the facade, and /openapi.json, on every path of srv that no other handler has.
func Mount(ctx context.Context, srv *server.Server, services ...Register) error {
	none := func(string) (string, bool) { return "", false }
	mux := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, codec{}),
		runtime.WithErrorHandler(handleError),
		runtime.WithRoutingErrorHandler(handleNoRoute),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithDisableHTTPMethodOverride(),
		// The relay carries headers both ways.
		runtime.WithIncomingHeaderMatcher(none),
		runtime.WithOutgoingHeaderMatcher(none),
		runtime.WithOutgoingTrailerMatcher(none),
	)
	for _, register := range services {
		if err := register(ctx, mux, relay{srv}); err != nil {
			return fmt.Errorf("set up the REST facade: %w", err)
		}
	}
	srv.Handle("/", &facade{guard: srv.Guard, gate: srv.Gate, mux: mux})
	return mux.HandlePath(http.MethodGet, "/openapi.json", func(w http.ResponseWriter, _ *http.Request, _ map[string]string) {
		w.Header().Set("Content-Type", jsonType)
		_, _ = w.Write(apijson.OpenAPI(openapi.Document))
	})
}

type facade struct {
	guard *access.Guard
	gate  *capacity.Gate
	mux   *runtime.ServeMux
}

func (f *facade) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Replies quote callers' text, and one holds a new key.
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	if _, err := f.guard.HTTP(r); err != nil {
		writeError(w, err)
		return
	}
	if err := checkURL(r); err != nil {
		writeError(w, err)
		return
	}
	claim := f.gate.Claim()
	defer claim.Release()
	data, err := readBody(w, r, &claim)
	if err != nil {
		writeError(w, err)
		return
	}
	e := &exchange{request: r.Header, reply: w.Header(), claim: &claim}
	defer e.end()
	r = r.WithContext(withExchange(r.Context(), e))
	r.Body = data
	// Or the form type that curl sends by default would have the body parsed as a query.
	r.Header.Set("Content-Type", jsonType)
	f.mux.ServeHTTP(capacity.Impatient{ResponseWriter: w}, r)
}

func checkURL(r *http.Request) error {
	// The gateway would ignore it, and it may say local_only.
	if r.Method == http.MethodPost && r.URL.RawQuery != "" {
		return status.Error(codes.InvalidArgument, "a POST takes no query; put its fields in the JSON body")
	}
	// Such text would fit in no message. The gateway reports a bad escape itself.
	if query, _ := url.QueryUnescape(r.URL.RawQuery); !utf8.ValidString(query) || !utf8.ValidString(r.URL.Path) {
		return status.Error(codes.InvalidArgument, "the URL's path and query must be UTF-8")
	}
	return nil
}

// readBody claims a body's memory. Its place among the requests in flight is taken by its gRPC call.
func readBody(w http.ResponseWriter, r *http.Request, claim *capacity.Claim) (io.ReadCloser, error) {
	b := &body{jsondoc.NewScratch()}
	data, err := claim.ReadBody(w, r, (*b.data)[:0])
	*b.data = data
	refusal, _ := errors.AsType[*capacity.Refusal](err)
	if err == nil {
		refusal = claim.Take(len(data) + capacity.JSONValues(data)*capacity.ValueCost)
	}
	switch {
	case refusal != nil && refusal.Passing:
		w.Header().Set(header.RetryAfter, header.Seconds(capacity.RetryAfter))
		return nil, status.Error(codes.Unavailable, refusal.Error())
	case refusal != nil:
		return nil, withHTTPStatus(http.StatusRequestEntityTooLarge, codes.InvalidArgument, refusal.Error())
	case err != nil:
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	return b, nil
}
