package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func withHTTPStatus(httpStatus int, code codes.Code, message string) error {
	return &runtime.HTTPStatusError{HTTPStatus: httpStatus, Err: status.Error(code, message)}
}

// writeError writes a google.rpc.Status.
func writeError(w http.ResponseWriter, err error) {
	st := status.Convert(err)
	httpStatus := runtime.HTTPStatusFromCode(st.Code())
	if custom, ok := errors.AsType[*runtime.HTTPStatusError](err); ok {
		st, httpStatus = status.Convert(custom.Err), custom.HTTPStatus
	}
	switch st.Code() {
	case codes.FailedPrecondition:
		httpStatus = http.StatusUnprocessableEntity
	case codes.Unauthenticated:
		w.Header().Set("Www-Authenticate", "Bearer")
	}
	reply, err := codec{}.Marshal(st.Proto())
	if err != nil { // a detail is of a type that this program lacks, or the text is not UTF-8
		reply, _ = codec{}.Marshal(status.Newf(st.Code(), "%+q", st.Message()).Proto())
	}
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(httpStatus)
	_, _ = w.Write(reply)
}

func handleError(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
	writeError(w, err)
}

func handleNoRoute(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, httpStatus int) {
	code := codes.NotFound
	if httpStatus == http.StatusMethodNotAllowed {
		code = codes.Unimplemented
	}
	writeError(w, withHTTPStatus(httpStatus, code,
		fmt.Sprintf("there is no route for %.16s %.200s; %s", r.Method, r.URL.EscapedPath(), adviseOnPath(r.URL.Path))))
}

// adviseOnPath spots a client that was given another vendor's form of the base URL.
func adviseOnPath(path string) string {
	switch {
	case strings.HasPrefix(path, "/v1/v1/"), strings.HasPrefix(path, "/v1/api/"):
		return "this client's base URL must not end in /v1"
	case slices.Contains([]string{"/chat/completions", "/responses", "/embeddings", "/models"}, path):
		return "an OpenAI client's base URL must end in /v1"
	}
	return "/openapi.json lists the native ones"
}
