package server_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/internal/server/direct"
)

type keys struct {
	atomic.Pointer[access.Snapshot]
}

func (k *keys) Snapshot() *access.Snapshot              { return k.Load() }
func (k *keys) Latest(context.Context) *access.Snapshot { return k.Load() }

type classifier struct {
	intentv1.UnimplementedIntentServiceServer
	handle func(ctx context.Context, text string) error
}

func (c *classifier) Classify(ctx context.Context, req *intentv1.ClassifyRequest) (*intentv1.ClassifyResponse, error) {
	return &intentv1.ClassifyResponse{}, c.handle(ctx, req.GetText())
}

// A fixture is a server with no keys and one service, which has not started.
type fixture struct {
	*server.Server
	classifier
	keys    keys
	logFile string
}

func newFixture(t testing.TB, opts server.Options) *fixture {
	t.Helper()
	f := &fixture{logFile: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(f.logFile)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { log.Close() })
	opts.HTTP, opts.GRPC, opts.Log = "127.0.0.1:0", "127.0.0.1:0", slog.New(slog.NewTextHandler(log, nil))
	if f.Server, err = server.New(opts); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	f.keys.Store(access.NewSnapshot(nil))
	f.UseKeys(&f.keys)
	f.handle = func(context.Context, string) error { return nil }
	intentv1.RegisterIntentServiceServer(f, &f.classifier)
	return f
}

func (f *fixture) start(t testing.TB) *grpc.ClientConn {
	t.Helper()
	if err := f.Start(); err != nil {
		t.Fatal(err)
	}
	conn, err := server.Dial(f.GRPCAddr())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

func (f *fixture) get(path string) (status int, err error) {
	resp, err := http.Get(f.URL() + path)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	return resp.StatusCode, err
}

func classify(conn *grpc.ClientConn, text string) error {
	_, err := intentv1.NewIntentServiceClient(conn).Classify(context.Background(), &intentv1.ClassifyRequest{Text: text})
	return err
}

func TestRouterIsReadyOnceItHasTheKeys(t *testing.T) {
	f := newFixture(t, server.Options{Program: server.Router})
	f.keys.Store(nil)
	conn := f.start(t)
	for path, want := range map[string]int{"/healthz": 200, "/metrics": 200, "/readyz": 503} {
		if got, err := f.get(path); got != want {
			t.Errorf("%s: %d, %v; want %d", path, got, err, want)
		}
	}
	if err := classify(conn, "hi"); status.Code(err) != codes.Unavailable {
		t.Errorf("before the keys: %v", err)
	}
	watch, err := healthv1.NewHealthClient(conn).Watch(t.Context(), &healthv1.HealthCheckRequest{})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"NOT_SERVING", "SERVING"} {
		if got, err := watch.Recv(); got.GetStatus().String() != want {
			t.Fatalf("health = %v, %v; want %s", got, err, want)
		}
		f.keys.Store(access.NewSnapshot(nil))
	}
	if got, err := f.get("/readyz"); got != http.StatusOK {
		t.Errorf("/readyz: %d, %v", got, err)
	}
}

func TestBadMessageIsRefusedWithItsCause(t *testing.T) {
	conn := newFixture(t, server.Options{Program: server.Intent}).start(t)
	if err := classify(conn, ""); status.Code(err) != codes.InvalidArgument || !strings.Contains(err.Error(), "text") {
		t.Errorf("no text: %v", err)
	}
	notUTF8 := wrapperspb.Bytes([]byte{0xff})
	err := conn.Invoke(t.Context(), intentv1.IntentService_Classify_FullMethodName, notUTF8, new(intentv1.ClassifyResponse))
	if err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("text that is not UTF-8: %v", err)
	}
	if err := classify(conn, strings.Repeat("a", server.MaxRequestBytes-8)); err != nil {
		t.Errorf("just under the limit: %v", err)
	}
}

func TestFailuresAreLoggedWithoutTheirText(t *testing.T) {
	const private = "the caller's words"
	f := newFixture(t, server.Options{Program: server.AllInOne})
	f.handle = func(_ context.Context, text string) error {
		if text == "panic" {
			panic(private)
		}
		return status.Error(codes.Internal, private)
	}
	f.Handle("/early", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(private) }))
	f.Handle("/late", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "half an answer")
		_ = http.NewResponseController(w).Flush()
		panic(private)
	}))
	conn := f.start(t)
	for _, text := range []string{"panic", "fail"} {
		if err := classify(conn, text); status.Code(err) != codes.Internal {
			t.Errorf("%s: %v", text, err)
		}
	}
	if got, err := f.get("/early"); got != http.StatusInternalServerError {
		t.Errorf("a panic before the reply: %d, %v", got, err)
	}
	if _, err := f.get("/late"); err == nil {
		t.Error("half a reply passed for a whole one")
	}
	log, _ := os.ReadFile(f.logFile)
	if text := string(log); strings.Count(text, "a handler panicked") != 3 || strings.Count(text, "code=Internal") != 2 || strings.Contains(text, private) {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestOwnCallsGainNoRights(t *testing.T) {
	key := access.NewSecret()
	f := newFixture(t, server.Options{Program: server.AllInOne, AdminKey: key})
	deadline := time.Now().Add(time.Hour)
	f.handle = func(ctx context.Context, _ string) error {
		if md, leaked := metadata.FromOutgoingContext(ctx); leaked {
			t.Errorf("the caller's %v would go on to peers", md)
		}
		if got, _ := ctx.Deadline(); !got.Equal(deadline) {
			t.Errorf("the deadline is %v, want the caller's", got)
		}
		return nil
	}
	ctx, cancel := context.WithDeadline(access.With(t.Context(), &access.Principal{Name: "root", Admin: true}), deadline)
	defer cancel()
	ctx = metadata.AppendToOutgoingContext(ctx, "x-api-key", key)
	for _, c := range []struct {
		key, text string
		want      codes.Code
	}{{"", "hi", codes.Unauthenticated}, {key, "", codes.InvalidArgument}, {key, "hi", codes.OK}} {
		err := f.Call(ctx, &direct.Call{
			Method: intentv1.IntentService_Classify_FullMethodName, Metadata: metadata.Pairs("x-api-key", c.key),
			Request: &intentv1.ClassifyRequest{Text: c.text}, Reply: func(proto.Message) error { return nil },
		})
		if status.Code(err) != c.want {
			t.Errorf("got %v, want %v", err, c.want)
		}
	}
}

func TestPeersSendTheServiceSecret(t *testing.T) {
	secret := access.NewSecret()
	inner := newFixture(t, server.Options{Program: server.Intent, ServiceSecret: secret})
	if err := classify(inner.start(t), "hi"); status.Code(err) != codes.Unauthenticated {
		t.Errorf("a stranger got %v", err)
	}
	peer, err := newFixture(t, server.Options{Program: server.Router, ServiceSecret: secret}).Dial(inner.GRPCAddr())
	if err != nil {
		t.Fatal(err)
	}
	if err := classify(peer, "hi"); err != nil {
		t.Errorf("a peer got %v", err)
	}
}

func TestPeersLearnTheCaller(t *testing.T) {
	inner := newFixture(t, server.Options{Program: server.Scorer})
	want := &access.Principal{Name: "值班 team ", LocalOnly: true}
	inner.handle = func(ctx context.Context, _ string) error {
		if got := access.From(ctx); !reflect.DeepEqual(got, want) {
			t.Errorf("the caller is %+v, want %+v", got, want)
		}
		return nil
	}
	inner.start(t)
	peer, err := newFixture(t, server.Options{Program: server.Router}).Dial(inner.GRPCAddr())
	if err == nil {
		_, err = intentv1.NewIntentServiceClient(peer).Classify(access.With(t.Context(), want), &intentv1.ClassifyRequest{Text: "hi"})
	}
	if err != nil {
		t.Error(err)
	}
}

func TestDialRefusesAURL(t *testing.T) {
	for _, target := range []string{"", "tls://", "http://localhost:1"} {
		if _, err := server.Dial(target); err == nil {
			t.Errorf("accepted %q", target)
		}
	}
}
