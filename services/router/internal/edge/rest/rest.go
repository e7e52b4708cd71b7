// Package rest is the REST facade of the gRPC services.
//
// It dials the real gRPC servers, so their interceptors run, and it gains no
// rights from being local: only the caller's own credentials are passed on. It
// checks those first, because a service that runs apart may know no keys.
package rest

import (
	"bytes"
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
)

// A Register is a generated function, such as routerv1.RegisterRouterServiceHandler.
type Register = func(context.Context, *runtime.ServeMux, *grpc.ClientConn) error

// A Backend is a gRPC server, and the services of it that get REST routes.
type Backend struct {
	// Target is a peer's address; empty is the server that the facade is mounted on.
	Target   string
	Services []Register
}

// Mount serves the facade, and /openapi.json, on every path of srv that no other
// handler has. Its connections are closed with srv.
func Mount(ctx context.Context, srv *server.Server, backends ...Backend) error {
	none := func(string) (string, bool) { return "", false }
	mux := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, codec{}),
		runtime.WithErrorHandler(handleError),
		runtime.WithRoutingErrorHandler(handleNoRoute),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithDisableHTTPMethodOverride(),
		// The interceptors carry headers both ways.
		runtime.WithIncomingHeaderMatcher(none),
		runtime.WithOutgoingHeaderMatcher(none),
		runtime.WithOutgoingTrailerMatcher(none),
	)
	for _, b := range backends {
		if err := b.register(ctx, srv, mux); err != nil {
			return fmt.Errorf("set up the REST facade: %w", err)
		}
	}
	srv.Handle("/", &facade{guard: srv.Guard, mux: mux})
	return mux.HandlePath(http.MethodGet, "/openapi.json", func(w http.ResponseWriter, _ *http.Request, _ map[string]string) {
		w.Header().Set("Content-Type", jsonType)
		_, _ = w.Write(apijson.OpenAPI(openapi.Document))
	})
}

func (b Backend) register(ctx context.Context, srv *server.Server, mux *runtime.ServeMux) (err error) {
	opts := []grpc.DialOption{grpc.WithUnaryInterceptor(relayUnary), grpc.WithStreamInterceptor(relayStream)}
	var conn *grpc.ClientConn
	if b.Target == "" {
		conn, err = srv.DialSelf(opts...)
	} else {
		conn, err = srv.Dial(b.Target, opts...)
	}
	if err != nil {
		return err
	}
	for _, register := range b.Services {
		if err := register(ctx, mux, conn); err != nil {
			return err
		}
	}
	return nil
}

type facade struct {
	guard *access.Guard
	mux   *runtime.ServeMux
}

func (f *facade) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Replies quote callers' text, and one holds a new key.
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	caller, err := f.guard.HTTP(r)
	if err != nil {
		writeError(w, err)
		return
	}
	if err := checkURL(r); err != nil {
		writeError(w, err)
		return
	}
	data, err := readBody(w, r)
	if err != nil {
		writeError(w, err)
		return
	}
	r = r.WithContext(withExchange(r.Context(), &exchange{caller: caller, request: r.Header, reply: w.Header()}))
	r.Body = body{bytes.NewBuffer(data)}
	// Or the form type that curl sends by default would have the body parsed as a query.
	r.Header.Set("Content-Type", jsonType)
	f.mux.ServeHTTP(w, r)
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

var errTooLarge = withHTTPStatus(http.StatusRequestEntityTooLarge, codes.InvalidArgument,
	fmt.Sprintf("the body is larger than the limit of %d MiB", server.MaxRequestBytes>>20))

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > server.MaxRequestBytes {
		return nil, errTooLarge
	}
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, server.MaxRequestBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, errTooLarge
	} else if err != nil {
		return nil, status.Errorf(codes.InvalidArgument, "the body did not arrive whole: %v", err)
	}
	return data, nil
}
