package capacity

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"google.golang.org/protobuf/proto"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
)

func newGate(t testing.TB, limits Limits) *Gate {
	g, err := New(limits)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { g.Close() })
	return g
}

func TestClaimsKeepToTheLimitsAndLeaveNothing(t *testing.T) {
	g, random := newGate(t, Limits{Requests: 5, MemoryMiB: 8}), rand.New(rand.NewPCG(1, 2))
	claims := make([]Claim, 50)
	for i := range claims {
		claims[i] = g.Claim()
	}
	for range 20_000 {
		c, size := &claims[random.IntN(len(claims))], random.IntN(1<<random.IntN(23))
		before := g.bytes.Load()
		switch random.IntN(8) {
		case 0:
			c.Release()
		case 1:
			if !c.entered {
				_ = c.Enter()
			}
		case 2:
			if c.Reply(size); g.bytes.Load() > max(before, 7<<20) && c.held > small {
				t.Fatal("a large reply took the last of the memory")
			}
		default:
			refusal := c.Take(size)
			if g.bytes.Load() > max(before, 6<<20) && c.held > small {
				t.Fatal("a large request took the last of the memory")
			}
			if refusal != nil && c.held+int64(size) <= small && before+int64(size) <= 8<<20 {
				t.Fatal("a small request was refused while there was room")
			}
		}
		if g.bytes.Load() > 8<<20 || g.requests.Load() > 5 {
			t.Fatalf("%d bytes and %d requests are in flight", g.bytes.Load(), g.requests.Load())
		}
	}
	for i := range claims {
		claims[i].Release()
	}
	if g.bytes.Load() != 0 || g.requests.Load() != 0 {
		t.Errorf("%d bytes and %d requests are left", g.bytes.Load(), g.requests.Load())
	}
}

func TestABodyIsReadWholeHoweverItArrives(t *testing.T) {
	g := newGate(t, Limits{})
	for _, size := range []int{0, 1, firstRead - 1, firstRead, firstRead + 1, 4 * firstRead, MaxBody, MaxBody + 1} {
		want := bytes.Repeat([]byte("abc"), size/3+1)[:size]
		for _, length := range []int{size, -1} {
			for _, buf := range [][]byte{nil, make([]byte, 0, 5000)} {
				r, claim := httptest.NewRequest(http.MethodPost, "/", iotest.HalfReader(bytes.NewReader(want))), g.Claim()
				r.ContentLength = int64(length)
				got, err := claim.ReadBody(httptest.NewRecorder(), r, buf)
				if size > MaxBody && !errors.Is(err, errTooLarge) || size <= MaxBody && (err != nil || !bytes.Equal(got, want) || claim.held < int64(size)) {
					t.Errorf("%d bytes with the length %d: got %d, claimed %d, %v", size, length, len(got), claim.held, err)
				}
				claim.Release()
			}
		}
	}
}

func TestConnectionsPastTheBoundAreClosed(t *testing.T) {
	g := newGate(t, Limits{Requests: 1})
	g.connections.Store(spareConnections + 1) // room for one
	tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	l, accepted := g.Listen(tcp), make(chan net.Conn, 3)
	defer l.Close()
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			accepted <- conn
		}
	}()
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", l.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	dial()
	first := <-accepted
	if _, err := dial().Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the second connection gave %v", err)
	}
	first.Close()
	first.Close()
	dial()
	if (<-accepted).Close(); g.connections.Load() != spareConnections+1 {
		t.Errorf("the count is %d", g.connections.Load())
	}
}

func TestValuesAreCountedAndTextIsNot(t *testing.T) {
	text := strings.Repeat(`{[,\"`, 100)
	if n := JSONValues([]byte(`{"a":"` + text + `\\","b":[1,2,{}]}`)); n != 3*messageValues+3 {
		t.Errorf("JSON has %d values", n)
	}
	req := &routerv1.GenerateRequest{Prompt: text, Messages: make([]*routerv1.Message, 10)}
	data, _ := proto.Marshal(req)
	if n := protoValues(data, req.ProtoReflect().Descriptor(), 0); n != 10*messageValues+1 {
		t.Errorf("protobuf has %d values", n)
	}
}

func FuzzValues(f *testing.F) {
	seed, _ := proto.Marshal(&routerv1.GenerateRequest{Prompt: `{"a":[1,"\""]}`, Messages: []*routerv1.Message{{}}})
	f.Add(seed)
	request := new(routerv1.GenerateRequest).ProtoReflect().Descriptor()
	f.Fuzz(func(t *testing.T, data []byte) {
		if n := max(JSONValues(data), protoValues(data, request, 0)); n > messageValues*len(data) {
			t.Errorf("%d values in %d bytes", n, len(data))
		}
	})
}

func BenchmarkASmallRequest(b *testing.B) {
	g, body, buf := newGate(b, Limits{}), make([]byte, 300), make([]byte, 0, firstRead)
	reader := bytes.NewReader(body)
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", reader)
	b.ReportAllocs()
	for b.Loop() {
		reader.Reset(body)
		claim := g.Claim()
		if _, err := claim.ReadBody(w, r, buf); err != nil || claim.Enter() != nil {
			b.Fatal(err)
		}
		claim.Release()
	}
}
