package e2e_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/signalbox-router/signalbox/tests/suite"
)

// accessForCallers is every method that a caller's key may use. It repeats the
// guard's own list on purpose: opening a method to callers takes two edits.
var accessForCallers = strings.Fields(`
	ServerReflectionInfo Classify Score Route Generate GenerateStream CountTokens Embed GetHandoff
	ReceiveAlerts ListAlerts GetAlert
	GetCaller GetUsage ExportUsage ListAttempts ListBudgets
	Chat ChatStream ListConversations GetConversation DeleteConversation
	Chat ChatStream ListConversations GetConversation DeleteConversation
	AddDocument SearchKnowledge ListDocuments GetDocument DeleteDocument GetKnowledgeStats`)

// accessVendorRoutes are the routes that the OpenAPI document does not describe.
var accessVendorRoutes = []string{
	"POST /v1/chat/completions", "POST /v1/responses", "POST /v1/embeddings", "GET /v1/models", "GET /v1/models/auto",
	"POST /v1/messages", "POST /v1/messages/count_tokens",
	"POST /api/chat", "POST /api/generate", "POST /api/embed", "GET /api/tags", "POST /api/show", "GET /api/version",
	"GET /openapi.json", "GET /no/such/route", "GET /debug/pprof/",
}

// accessMethods asks a server for every method that it has, as "/service/method".
func accessMethods(t *testing.T, conn *grpc.ClientConn) (methods []string) {
	t.Helper()
	stream, err := reflectionv1.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	ask := func(req *reflectionv1.ServerReflectionRequest) *reflectionv1.ServerReflectionResponse {
		_ = stream.Send(req) // Recv reports a failure
		resp, err := stream.Recv()
		if err != nil {
			t.Fatal(err)
		}
		return resp
	}
	list := ask(&reflectionv1.ServerReflectionRequest{MessageRequest: &reflectionv1.ServerReflectionRequest_ListServices{}})
	for _, service := range list.GetListServicesResponse().GetService() {
		symbol := &reflectionv1.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: service.GetName()}
		files := ask(&reflectionv1.ServerReflectionRequest{MessageRequest: symbol}).GetFileDescriptorResponse().GetFileDescriptorProto()
		var file descriptorpb.FileDescriptorProto
		if err := proto.Unmarshal(files[0], &file); err != nil {
			t.Fatal(err)
		}
		for _, described := range file.GetService() {
			if file.GetPackage()+"."+described.GetName() != service.GetName() {
				continue
			}
			for _, method := range described.GetMethod() {
				methods = append(methods, "/"+service.GetName()+"/"+method.GetName())
			}
		}
	}
	if !strings.HasPrefix(slices.Max(methods), "/signalbox.") {
		t.Fatalf("reflection shows only %v", methods)
	}
	return methods
}

// accessCall sends one empty message, which suits any kind of method.
func accessCall(t *testing.T, conn *grpc.ClientConn, method string) codes.Code {
	t.Helper()
	stream, err := conn.NewStream(t.Context(), &grpc.StreamDesc{ServerStreams: true}, method)
	if err == nil {
		_ = stream.SendMsg(new(emptypb.Empty)) // RecvMsg reports a failure
		err = stream.RecvMsg(new(emptypb.Empty))
	}
	return status.Code(err)
}

func accessWalk(t *testing.T, admin *suite.Client, callerKey string, opts ...grpc.DialOption) {
	t.Helper()
	nobody, stranger, caller, asAdmin := admin.As("").Conn(opts...), admin.As("a-wrong-key").Conn(opts...), admin.As(callerKey).Conn(opts...), admin.Conn(opts...)
	refused := func(conn *grpc.ClientConn, method string) bool {
		code := accessCall(t, conn, method)
		return code == codes.Unauthenticated || code == codes.PermissionDenied
	}
	for _, method := range accessMethods(t, asAdmin) {
		switch {
		case strings.HasPrefix(method, "/grpc.health."):
			if code := accessCall(t, nobody, method); code != codes.OK {
				t.Errorf("%s without a key: %v", method, code)
			}
		case strings.Contains(method, "KeySyncService") || strings.Contains(method, "LedgerService") || strings.Contains(method, "HistoryService") || strings.Contains(method, "RateService"):
			if len(opts) == 0 && !refused(asAdmin, method) {
				t.Errorf("%s is for peers, and took an API key", method)
			}
		case accessCall(t, nobody, method) != codes.Unauthenticated || accessCall(t, stranger, method) != codes.Unauthenticated:
			t.Errorf("%s does not ask for a valid key", method)
		case refused(asAdmin, method):
			t.Errorf("%s refuses an admin", method)
		default:
			open := slices.Contains(accessForCallers, method[strings.LastIndexByte(method, '/')+1:])
			if refused(caller, method) == open {
				t.Errorf("%s: open to a caller's key = %t, want %t", method, !open, open)
			}
		}
	}
}

func TestEveryRPCAndRouteNeedsTheRightKey(t *testing.T) {
	t.Parallel()
	const secret = "the-secret-of-these-services"
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		sys := accessStart(t, topology, "", accessAdminEnv, "SIGNALBOX_SERVICE_SECRET="+secret)
		callerKey := sys.NewKey(`{"name": "ci"}`)
		t.Run("gRPC", func(t *testing.T) { accessWalk(t, sys.In(t), callerKey) })
		t.Run("HTTP", func(t *testing.T) { accessWalkHTTP(t, sys.In(t), callerKey) })
		if topology != suite.Apart {
			return
		}
		peer := grpc.WithPerRPCCredentials(suite.Metadata{"x-signalbox-service-secret": secret})
		t.Run("tokens", func(t *testing.T) { accessWalk(t, sys.Tokens.In(t), callerKey, peer) })
		for _, inner := range []*suite.Process{sys.Intent, sys.Scorer, sys.Tokens} {
			withKeyAlone := inner.Conn()
			for _, method := range accessMethods(t, inner.Conn(peer)) {
				if code := accessCall(t, withKeyAlone, method); code != codes.Unauthenticated && !strings.HasPrefix(method, "/grpc.health.") {
					t.Errorf("%s %s without the service secret: %v", inner.Name, method, code)
				}
			}
			for path, want := range map[string]int{"/healthz": 200, "/readyz": 200, "/metrics": 200, "/v1/keys": 404} {
				inner.As("").Get(path).Want(want)
			}
		}
	})
}

func accessWalkHTTP(t *testing.T, admin *suite.Client, callerKey string) {
	forCallers := make(map[string]bool)
	for _, route := range accessVendorRoutes {
		forCallers[route] = true
	}
	parameter := regexp.MustCompile(`\{.*?\}`)
	for path, operations := range admin.Get("/openapi.json").Want(http.StatusOK).Get("paths").Map() {
		for verb, operation := range operations.Map() {
			_, method, _ := strings.Cut(operation.Get("operationId").String(), "_")
			forCallers[strings.ToUpper(verb)+" "+parameter.ReplaceAllString(path, "1")] = slices.Contains(accessForCallers, method)
		}
	}
	if len(forCallers) == len(accessVendorRoutes) {
		t.Fatal("the OpenAPI document has no routes")
	}
	for route, open := range forCallers {
		verb, path, _ := strings.Cut(route, " ")
		var body any
		if verb != http.MethodGet && verb != http.MethodDelete {
			body = "{}"
		}
		for _, key := range []string{"", "a-wrong-key"} {
			if reply := admin.As(key).Do(verb, path, body); reply.Status != http.StatusUnauthorized {
				t.Errorf("%s with the key %q: %d", route, key, reply.Status)
			}
		}
		reply := admin.As("").Do(verb, path, body, "X-Api-Key: "+callerKey)
		if reply.Status == http.StatusUnauthorized || reply.Status == http.StatusInternalServerError || (reply.Status == http.StatusForbidden) == open {
			t.Errorf("%s with a caller's key (open to callers = %t): %d %.200s", route, open, reply.Status, reply.Body)
		}
	}
	for _, path := range []string{"/healthz", "/readyz", "/metrics"} {
		admin.As("").Get(path).Want(http.StatusOK)
	}
}
