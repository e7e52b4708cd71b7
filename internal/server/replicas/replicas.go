// Package replicas spreads gRPC calls over the copies of one service.
//
// A name is looked up every second, so a new replica soon gets calls. One that is draining
// says so through gRPC's health checks. A frozen one says nothing and keeps its connection,
// so a Signalbox server repeats its health as a pulse: a replica whose pulse has stopped
// is passed over, and gets calls again with its first sign of life.
package replicas

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials"
	_ "google.golang.org/grpc/health" // the client's side of health checks
	"google.golang.org/grpc/status"
)

const (
	// PulseService is the name whose health a server repeats every Beat.
	PulseService = "signalbox.pulse"
	Beat         = 100 * time.Millisecond

	// After doubtAfter of silence a replica gets no call that another can take. After
	// refuseAfter it gets none at all, and after hangUpAfter its open calls are ended.
	doubtAfter  = 3 * Beat
	refuseAfter = time.Second
	hangUpAfter = 2 * time.Second
)

// Only calls that change nothing are tried again when their replica dies under them.
const serviceConfig = `{
	"loadBalancingConfig": [{"` + name + `": {}}],
	"healthCheckConfig": {"serviceName": "` + PulseService + `"},
	"methodConfig": [{
		"name": [{"service": "signalbox.intent.v1.IntentService"}, {"service": "signalbox.scorer.v1.ScorerService"}],
		"retryPolicy": {"maxAttempts": 3, "initialBackoff": "0.001s", "maxBackoff": "0.005s", "backoffMultiplier": 2, "retryableStatusCodes": ["UNAVAILABLE"]}
	}]
}`

// name is that of the resolver's scheme, and of the balancer.
const name = "signalbox"

// Balance returns what to dial for a target, and how. The target is host:port,
// dns:///host:port, or dns://server:port/host:port to ask one DNS server; several may be
// listed with commas. One of gRPC's other schemes, such as unix:, is left as it is.
func Balance(target string) (string, []grpc.DialOption, error) {
	if strings.HasPrefix(target, "unix:") || strings.Contains(target, "://") && !strings.HasPrefix(target, "dns://") {
		return target, nil, nil
	}
	s := new(service)
	for part := range strings.SplitSeq(target, ",") {
		h, err := parseHost(strings.TrimSpace(part))
		if err != nil {
			return "", nil, fmt.Errorf("%q is not a gRPC address; write host:port, or tls://host:port", part)
		}
		s.hosts = append(s.hosts, h)
	}
	return name + ":///replicas", []grpc.DialOption{
		grpc.WithResolvers(s), grpc.WithContextDialer(dial), grpc.WithDefaultServiceConfig(serviceConfig), grpc.WithIdleTimeout(0),
		grpc.WithChainUnaryInterceptor(s.unary), grpc.WithChainStreamInterceptor(s.stream),
	}, nil
}

// A silence counts beats. Unlike a clock, it stands still while this process does.
type silence struct{ beats atomic.Int64 }

func (s *silence) length() time.Duration { return time.Duration(s.beats.Load()) * Beat }

// A service is the replicas of one target.
type service struct {
	hosts []*host
	// quiet is how long none of them has been heard.
	quiet silence
}

// check spares a call the wait for a service that has been silent for longer than that already.
func (s *service) check(ctx context.Context) error {
	quiet := s.quiet.length()
	if quiet < doubtAfter {
		return nil
	}
	// A beat is counted only once it is over.
	if deadline, ok := ctx.Deadline(); quiet < refuseAfter && (!ok || quiet+Beat < time.Until(deadline)) {
		return nil
	}
	return status.Errorf(codes.Unavailable, "no replica of %s has been heard from for %v", s.hosts[0].name, quiet)
}

func (s *service) unary(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
	if err := s.check(ctx); err != nil && !failsAtOnce(conn) {
		return err
	}
	return invoke(ctx, method, req, reply, conn, opts...)
}

func (s *service) stream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, opts ...grpc.CallOption) (grpc.ClientStream, error) {
	if err := s.check(ctx); err != nil && !failsAtOnce(conn) {
		return nil, err
	}
	return open(ctx, desc, conn, method, opts...)
}

// failsAtOnce reports whether gRPC will refuse the call itself, and say better why.
func failsAtOnce(conn *grpc.ClientConn) bool { return conn.GetState() == connectivity.TransientFailure }

// A replica is one address of a service.
type replica struct {
	service *service
	quiet   silence
	// conn is nil while none is open but one that is draining, which has no pulse.
	conn atomic.Pointer[heardConn]
}

type replicaKey struct{}

func (r *replica) beat() {
	r.quiet.beats.Add(1)
	if conn := r.conn.Load(); conn != nil && r.quiet.length() >= hangUpAfter {
		_ = conn.Close()
	}
}

func dial(ctx context.Context, addr string) (net.Conn, error) {
	r := credentials.ClientHandshakeInfoFromContext(ctx).Attributes.Value(replicaKey{}).(*replica)
	r.conn.Store(nil)
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	return &heardConn{conn, r, false}, nil
}

// A heardConn notes each sign of life.
type heardConn struct {
	net.Conn
	replica *replica
	greeted bool
}

func (c *heardConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.replica.quiet.beats.Store(0)
		c.replica.service.quiet.beats.Store(0)
		if !c.greeted { // until now, gRPC's own limit on the handshake held
			c.greeted = true
			c.replica.conn.Store(c)
		}
	}
	return n, err
}
