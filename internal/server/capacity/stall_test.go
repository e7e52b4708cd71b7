package capacity

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// stallHTTP serves one request to a client, and returns how long the handler took and how it ended.
func stallHTTP(t *testing.T, handle func(http.ResponseWriter, *http.Request) error, length int, client func(net.Conn)) (time.Duration, error) {
	l, ended, began := bufconn.Listen(1<<10), make(chan error), time.Now()
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { ended <- handle(w, r) })}
	go func() { _ = server.Serve(l) }()
	conn, err := l.Dial()
	if err != nil {
		t.Fatal(err)
	}
	defer time.Sleep(time.Hour) // for the client to notice
	defer server.Close()
	defer conn.Close()
	fmt.Fprintf(conn, "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n", length)
	go client(conn)
	err = <-ended
	return time.Since(began), err
}

func TestASenderIsCutOffWhenItStallsOrTakesTooLong(t *testing.T) {
	g := newGate(t, Limits{})
	read := func(w http.ResponseWriter, r *http.Request) error {
		claim := g.Claim()
		_, err := claim.ReadBody(w, r, nil)
		return err
	}
	for pause, want := range map[time.Duration]time.Duration{time.Hour: StallTime, StallTime - time.Second: UploadTime} {
		synctest.Test(t, func(t *testing.T) {
			took, err := stallHTTP(t, read, 1<<20, func(conn net.Conn) {
				for _, err := conn.Write(make([]byte, 64<<10)); err == nil; _, err = conn.Write([]byte("x")) {
					time.Sleep(pause)
				}
			})
			if took != want || err == nil {
				t.Errorf("with pauses of %v, the read ended after %v: %v", pause, took, err)
			}
		})
	}
}

func TestAReaderIsCutOffOnlyWhenItStalls(t *testing.T) {
	write := func(w http.ResponseWriter, _ *http.Request) error {
		_, err := Impatient{w}.Write(make([]byte, 4<<20))
		return err
	}
	synctest.Test(t, func(t *testing.T) {
		if took, err := stallHTTP(t, write, 0, func(net.Conn) {}); took != StallTime || err == nil {
			t.Errorf("with no reader, the write ended after %v: %v", took, err)
		}
		took, err := stallHTTP(t, write, 0, func(conn net.Conn) {
			for err := error(nil); err == nil; _, err = io.CopyN(io.Discard, conn, 16<<10) {
				time.Sleep(time.Second)
			}
		})
		if took < 2*StallTime || err != nil {
			t.Errorf("with a slow reader, the write ended after %v: %v", took, err)
		}
	})
}

func TestAGRPCStreamThatIsNotReadIsEnded(t *testing.T) {
	g := newGate(t, Limits{})
	synctest.Test(t, func(t *testing.T) {
		l, ended, began := bufconn.Listen(1<<10), make(chan struct{}), time.Now()
		server := grpc.NewServer(grpc.InTapHandle(g.Tap), grpc.UnknownServiceHandler(func(_ any, raw grpc.ServerStream) (err error) {
			defer close(ended)
			for stream := (&Stream{ServerStream: raw}); err == nil; {
				err = stream.SendMsg(wrapperspb.Bytes(make([]byte, 32<<10)))
			}
			return err
		}))
		go func() { _ = server.Serve(l) }()
		defer server.Stop()
		conn, dialErr := grpc.NewClient("passthrough:///a", grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return l.DialContext(ctx) }))
		_, openErr := conn.NewStream(t.Context(), &grpc.StreamDesc{ServerStreams: true}, "/a/B")
		if err := errors.Join(dialErr, openErr); err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		if <-ended; time.Since(began) != StallTime {
			t.Errorf("it ended after %v", time.Since(began))
		}
	})
}
