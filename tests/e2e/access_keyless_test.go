package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestKeylessModeRefusesOtherSitesAndEndsWithTheFirstKey(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		sys := accessStart(t, topology, "")
		for _, route := range append([]string{"POST /v1/generate", "POST /v1/keys", "GET /v1/usage", "GET /metrics"}, accessVendorRoutes...) {
			verb, path, _ := strings.Cut(route, " ")
			for _, header := range []string{"Host: site.example", "Origin: https://site.example", "Origin: null"} {
				if reply := sys.Do(verb, path, accessOpenAI.request("auto", accessQuery, false), header); reply.Status != http.StatusForbidden {
					t.Errorf("%s with %s: %d", route, header, reply.Status)
				}
			}
		}
		if code := accessCall(t, sys.Conn(grpc.WithAuthority("site.example")), routerv1.RouterService_Route_FullMethodName); code != codes.PermissionDenied {
			t.Errorf("gRPC under a foreign name: %v", code)
		}
		if calls := sys.ollama.Calls(); len(calls) != 0 {
			t.Errorf("refused requests made %d calls", len(calls))
		}
		accessOpenAI.ask(sys.Client, "auto", accessQuery, "Origin: "+sys.URL).Want(http.StatusOK)
		accessExpect(t, sys.As("whatever an SDK insists on"), "auto", http.StatusOK, "")

		if reply := sys.Post("/v1/keys", `{"name": "first", "role": "caller"}`); reply.Status/100 != 4 {
			t.Fatalf("a first key that would lock every admin out: %d %s", reply.Status, reply.Body)
		}
		first := sys.As(sys.NewKey(`{"name": "first"}`))
		accessExpect(t, sys.Client, "auto", http.StatusUnauthorized, "API key")
		accessOpenAI.ask(first, "auto", accessQuery, "Host: signalbox.example").Want(http.StatusOK)

		first.Do(http.MethodDelete, "/v1/keys/first", nil).Want(http.StatusOK)
		sys.Restart()
		accessExpect(t, sys.Client, "auto", http.StatusUnauthorized, "API key")
	})
}

func TestRouterLetsNobodyInUntilItKnowsTheKeys(t *testing.T) {
	t.Parallel()
	sys := accessStart(t, suite.Apart, "")
	key := sys.NewKey(`{"name": "first"}`)
	sys.Tokens.Stop()
	accessExpect(t, sys.As(key), "auto", http.StatusOK, "")

	sys.Router.Kill()
	sys.Router.Launch()
	sys.Get("/readyz").Want(http.StatusServiceUnavailable)
	for _, key := range []string{"", key} {
		accessExpect(t, sys.As(key), "auto", http.StatusServiceUnavailable, "tokens service")
	}

	sys.Tokens.Start()
	suite.Eventually(t, "the router to be ready", func() bool { return sys.Get("/readyz").Status == http.StatusOK })
	accessExpect(t, sys.As(key), "auto", http.StatusOK, "")
	accessExpect(t, sys.Client, "auto", http.StatusUnauthorized, "API key")
}
