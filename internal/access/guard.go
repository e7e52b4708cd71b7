package access

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

// SecretHeader is the gRPC metadata key that carries the service secret.
const SecretHeader = "x-signalbox-service-secret"

// Options say what a [Guard] protects.
type Options struct {
	// Keys is nil only for an inner program that knows no keys.
	Keys Source
	// AdminKey is SIGNALBOX_ADMIN_KEY, or empty.
	AdminKey string
	// Exposed means that a listener reaches beyond loopback.
	Exposed bool
	// Inner marks a program that routers call, rather than users. When it has a
	// ServiceSecret, every call but a health check must carry it.
	Inner         bool
	ServiceSecret string
}

// A Guard admits or refuses calls. It is safe for concurrent use.
type Guard struct {
	opts                  Options
	adminHash, secretHash Hash
	// keyed never goes back, even if the tokens service returns with an empty store.
	keyed atomic.Bool
}

// NewGuard returns a guard.
func NewGuard(opts Options) *Guard {
	g := &Guard{opts: opts, adminHash: HashOf(opts.AdminKey), secretHash: HashOf(opts.ServiceSecret)}
	g.keyed.Store(opts.AdminKey != "")
	return g
}

// Ready reports whether the state of the keys is known.
func (g *Guard) Ready() bool { return g.opts.Keys == nil || g.opts.Keys.Snapshot() != nil }

// Keyless reports whether callers are let in without a key at this moment.
func (g *Guard) Keyless() bool { return g.opts.Keys != nil && g.isKeyless(g.opts.Keys.Snapshot()) }

// CheckExposure says why the program may not listen where it does, if it may not.
// While the guard is not [Guard.Ready], a nil result is not final.
func (g *Guard) CheckExposure() error {
	switch {
	case !g.opts.Exposed:
		return nil
	case g.opts.Inner && g.opts.ServiceSecret == "":
		return errors.New("an inner service will not listen beyond loopback without a secret; " +
			"give every Signalbox program the same SIGNALBOX_SERVICE_SECRET, or listen on 127.0.0.1")
	case !g.opts.Inner && g.hasNoKey(g.opts.Keys.Snapshot()):
		return errors.New("will not listen beyond loopback without an API key; " +
			"set SIGNALBOX_ADMIN_KEY, or start on 127.0.0.1 and create a key first")
	}
	return nil
}

func (g *Guard) hasNoKey(s *Snapshot) bool {
	if s == nil || g.keyed.Load() {
		return false
	}
	if !s.Empty() {
		g.keyed.Store(true)
	}
	return s.Empty()
}

// isKeyless lets an inner program be exposed, since the service secret guards it.
func (g *Guard) isKeyless(s *Snapshot) bool {
	return g.hasNoKey(s) && (g.opts.Inner || !g.opts.Exposed)
}

// HTTP returns the caller of a request, or an [*Error].
func (g *Guard) HTTP(r *http.Request) (*Principal, error) {
	if g.opts.Keys == nil {
		return nil, ErrPeersOnly
	}
	s := g.opts.Keys.Snapshot()
	if !g.isKeyless(s) {
		return g.authenticate(r.Context(), s, first(r.Header["Authorization"]), first(r.Header["X-Api-Key"]))
	}
	if err := checkBrowser(r); err != nil {
		return nil, err
	}
	return keyless, nil
}

// Holder returns the holder of a key that the program itself was given, or an [*Error].
func (g *Guard) Holder(ctx context.Context, secret string) (*Principal, error) {
	s := g.opts.Keys.Snapshot()
	if g.isKeyless(s) {
		return keyless, nil
	}
	return g.authenticate(ctx, s, "", secret)
}

// OpenHTTP checks a request for a page that needs no key, such as the metrics.
// Only keyless mode can refuse it.
func (g *Guard) OpenHTTP(r *http.Request) error {
	if g.opts.Inner || !g.Keyless() {
		return nil
	}
	return checkBrowser(r)
}

// GRPC checks a call of a gRPC method, from the network or from the REST facade. It
// returns a context that carries the caller, or an [*Error].
func (g *Guard) GRPC(ctx context.Context) (context.Context, error) {
	method, _ := grpc.Method(ctx)
	audience := AudienceOf(method)
	if audience == Anyone {
		return ctx, nil
	}
	if g.opts.Inner {
		if g.opts.ServiceSecret != "" && HashOf(incoming(ctx, SecretHeader)) != g.secretHash {
			return nil, ErrNotPeer
		}
		if audience == Peers {
			return ctx, nil
		}
	}
	p, err := g.grpcCaller(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.belongsTo(audience); err != nil {
		return nil, err
	}
	return With(ctx, p), nil
}

func (g *Guard) grpcCaller(ctx context.Context) (*Principal, error) {
	if g.opts.Keys == nil {
		return relayed(ctx), nil
	}
	s := g.opts.Keys.Snapshot()
	if !g.isKeyless(s) {
		return g.authenticate(ctx, s, incoming(ctx, "authorization"), incoming(ctx, "x-api-key"))
	}
	// Routers reach an inner program by whatever name the operator gave it.
	if !g.opts.Inner && !isLoopbackHost(incoming(ctx, ":authority")) {
		return nil, ErrForeignHost
	}
	return keyless, nil
}

// authenticate accepts a key in either header, because some SDKs fill in both
// and put a placeholder in one.
func (g *Guard) authenticate(ctx context.Context, s *Snapshot, authorization, apiKey string) (*Principal, error) {
	if s == nil {
		return nil, ErrUnknownKeys
	}
	token := bearer(authorization)
	p, err := g.holder(ctx, s, cmp.Or(token, apiKey))
	if errors.Is(err, ErrInvalidKey) && token != "" && apiKey != "" && apiKey != token {
		return g.holder(ctx, s, apiKey)
	}
	return p, err
}

// holder compares hashes, so its timing says nothing about a secret.
func (g *Guard) holder(ctx context.Context, s *Snapshot, secret string) (*Principal, error) {
	if secret == "" {
		return nil, ErrMissingKey
	}
	hash := HashOf(secret)
	if hash == g.adminHash {
		return admin, nil
	}
	p, err := s.holder(hash)
	if err == nil || !errors.Is(err, ErrInvalidKey) || !strings.HasPrefix(secret, secretPrefix) {
		return p, err
	}
	// The key may be newer than the snapshot.
	if s = g.opts.Keys.Latest(ctx); s == nil {
		return nil, ErrUnknownKeys
	}
	return s.holder(hash)
}

func bearer(authorization string) string {
	if scheme, token, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

func incoming(ctx context.Context, key string) string {
	return first(metadata.ValueFromIncomingContext(ctx, key))
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}
