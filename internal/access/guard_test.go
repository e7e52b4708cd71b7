package access_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/signalbox-router/signalbox/internal/access"
)

const (
	generate  = "/signalbox.router.v1.RouterService/Generate"
	createKey = "/signalbox.tokens.v1.KeyService/CreateKey"
	syncKeys  = "/signalbox.tokens.v1.KeySyncService/SyncKeys"
	health    = "/grpc.health.v1.Health/Check"
)

// A source has a copy of the keys, and perhaps a later one.
type source struct {
	now, latest *access.Snapshot
	asked       int
}

func (s *source) Snapshot() *access.Snapshot { return s.now }

func (s *source) Latest(context.Context) *access.Snapshot {
	s.asked++
	return s.latest
}

func sourceOf(keys ...access.Key) *source {
	s := access.NewSnapshot(keys)
	return &source{now: s, latest: s}
}

func newKey(name string) (string, access.Key) {
	secret := access.NewSecret()
	return secret, access.Key{Hash: access.HashOf(secret), Principal: &access.Principal{Name: name}}
}

// overHTTP and overGRPC take headers as pairs of name and value.
func overHTTP(g *access.Guard, host string, headers ...string) (*access.Principal, error) {
	r := httptest.NewRequest(http.MethodPost, "/", nil)
	r.Host = host
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	return g.HTTP(r)
}

type call struct {
	grpc.ServerTransportStream
	method string
}

func (c call) Method() string { return c.method }

func overGRPC(g *access.Guard, method, host string, headers ...string) (*access.Principal, error) {
	ctx := metadata.NewIncomingContext(context.Background(), metadata.Pairs(append([]string{":authority", host}, headers...)...))
	ctx, err := g.GRPC(grpc.NewContextWithServerTransportStream(ctx, call{method: method}))
	if err != nil {
		return nil, err
	}
	return access.From(ctx), nil
}

func check(t *testing.T, p *access.Principal, err error, wantName string, wantErr error) {
	t.Helper()
	if !errors.Is(err, wantErr) || err == nil && p.Name != wantName {
		t.Errorf("got %+v, %v; want %q, %v", p, err, wantName, wantErr)
	}
}

func TestBothProtocolsJudgeAKeyAlike(t *testing.T) {
	good, goodKey := newKey("ci")
	revoked, revokedKey := newKey("gone")
	expired, expiredKey := newKey("old")
	revokedKey.Revoked, expiredKey.Expires = true, time.Now().Add(-time.Second)
	adminKey := access.NewSecret()
	g := access.NewGuard(access.Options{Keys: sourceOf(goodKey, revokedKey, expiredKey), AdminKey: adminKey})
	for _, tt := range []struct {
		name    string
		headers []string
		want    string
		err     error
	}{
		{"bearer", []string{"authorization", "Bearer " + good}, "ci", nil},
		{"any case and spacing", []string{"authorization", "bEARER   " + good}, "ci", nil},
		{"x-api-key", []string{"x-api-key", good}, "ci", nil},
		{"placeholder as bearer", []string{"authorization", "Bearer none", "x-api-key", good}, "ci", nil},
		{"placeholder as x-api-key", []string{"authorization", "Bearer " + good, "x-api-key", "none"}, "ci", nil},
		{"a proxy's own login", []string{"authorization", "Basic dTpw", "x-api-key", good}, "ci", nil},
		{"the admin's", []string{"x-api-key", adminKey}, access.AdminName, nil},
		{"none", nil, "", access.ErrMissingKey},
		{"empty", []string{"authorization", "Bearer "}, "", access.ErrMissingKey},
		{"no scheme", []string{"authorization", good}, "", access.ErrMissingKey},
		{"a part of one", []string{"x-api-key", good[:len(good)-1]}, "", access.ErrInvalidKey},
		{"in capitals", []string{"x-api-key", strings.ToUpper(good)}, "", access.ErrInvalidKey},
		{"very long", []string{"x-api-key", good + strings.Repeat("a", 5000)}, "", access.ErrInvalidKey},
		{"revoked", []string{"x-api-key", revoked}, "", access.ErrRevokedKey},
		{"expired", []string{"x-api-key", expired}, "", access.ErrExpiredKey},
	} {
		t.Run(tt.name, func(t *testing.T) {
			p, err := overHTTP(g, "signalbox.example", tt.headers...)
			check(t, p, err, tt.want, tt.err)
			p, err = overGRPC(g, generate, "signalbox.example", tt.headers...)
			check(t, p, err, tt.want, tt.err)
		})
	}
}

func TestKeyExpiresOnTheInstant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		secret, key := newKey("ci")
		key.Expires = time.Now().Add(time.Hour)
		g := access.NewGuard(access.Options{Keys: sourceOf(key)})
		time.Sleep(time.Hour - time.Nanosecond)
		p, err := overHTTP(g, "localhost", "x-api-key", secret)
		check(t, p, err, "ci", nil)
		time.Sleep(time.Nanosecond)
		p, err = overHTTP(g, "localhost", "x-api-key", secret)
		check(t, p, err, "", access.ErrExpiredKey)
	})
}

func TestKeyNewerThanTheCopyIsLookedUp(t *testing.T) {
	_, old := newKey("old")
	secret, fresh := newKey("fresh")
	keys := sourceOf(old)
	keys.latest = access.NewSnapshot([]access.Key{old, fresh})
	g := access.NewGuard(access.Options{Keys: keys})
	p, err := overHTTP(g, "localhost", "x-api-key", secret)
	check(t, p, err, "fresh", nil)

	p, err = overHTTP(g, "localhost", "x-api-key", "another vendor's key")
	check(t, p, err, "", access.ErrInvalidKey)
	if keys.asked != 1 {
		t.Errorf("asked for the latest keys %d times, want only for the one that could be ours", keys.asked)
	}

	keys.latest = nil
	p, err = overHTTP(g, "localhost", "x-api-key", secret)
	check(t, p, err, "", access.ErrUnknownKeys)
}

func TestNobodyIsLetInWhileTheKeysAreUnknown(t *testing.T) {
	g := access.NewGuard(access.Options{Keys: &source{}})
	if g.Ready() || g.Keyless() {
		t.Errorf("Ready() = %t, Keyless() = %t", g.Ready(), g.Keyless())
	}
	p, err := overHTTP(g, "localhost")
	check(t, p, err, "", access.ErrUnknownKeys)
	p, err = overGRPC(g, generate, "localhost")
	check(t, p, err, "", access.ErrUnknownKeys)
	p, err = overGRPC(g, health, "localhost")
	check(t, p, err, access.AnonymousName, nil)
}

func TestAudiences(t *testing.T) {
	caller, key := newKey("ci")
	adminKey := access.NewSecret()
	g := access.NewGuard(access.Options{Keys: sourceOf(key), AdminKey: adminKey})
	for _, tt := range []struct {
		method        string
		caller, admin error
	}{
		{generate, nil, nil},
		{createKey, access.ErrNotAdmin, nil},
		{"/signalbox.tokens.v1.UsageService/GetUsage", nil, nil},
		{"/signalbox.tokens.v1.UsageService/GetEgress", access.ErrNotAdmin, nil},
		{"/signalbox.future.v1.Service/Unlisted", access.ErrNotAdmin, nil},
		{"", access.ErrNotAdmin, nil},
		{syncKeys, access.ErrPeersOnly, access.ErrPeersOnly},
	} {
		t.Run(tt.method, func(t *testing.T) {
			p, err := overGRPC(g, tt.method, "localhost", "x-api-key", caller)
			check(t, p, err, "ci", tt.caller)
			p, err = overGRPC(g, tt.method, "localhost", "x-api-key", adminKey)
			check(t, p, err, access.AdminName, tt.admin)
		})
	}
}

func TestInnerProgramWantsTheServiceSecret(t *testing.T) {
	caller, key := newKey("ci")
	secret := access.NewSecret()
	tokens := access.NewGuard(access.Options{Keys: sourceOf(key), Inner: true, ServiceSecret: secret})
	intent := access.NewGuard(access.Options{Inner: true, ServiceSecret: secret})
	for _, tt := range []struct {
		name    string
		guard   *access.Guard
		method  string
		headers []string
		err     error
	}{
		{"health is open", intent, health, nil, nil},
		{"none", intent, generate, nil, access.ErrNotPeer},
		{"wrong", tokens, syncKeys, []string{access.SecretHeader, caller}, access.ErrNotPeer},
		{"a key is not the secret", tokens, generate, []string{"x-api-key", caller}, access.ErrNotPeer},
		{"a peer", tokens, syncKeys, []string{access.SecretHeader, secret}, nil},
		{"a peer, where there are no keys", intent, generate, []string{access.SecretHeader, secret}, nil},
		{"the secret is not a key", tokens, createKey, []string{access.SecretHeader, secret}, access.ErrMissingKey},
		{"nor does it add rights", tokens, createKey, []string{access.SecretHeader, secret, "x-api-key", caller}, access.ErrNotAdmin},
	} {
		t.Run(tt.name, func(t *testing.T) {
			p, err := overGRPC(tt.guard, tt.method, "tokens.internal", tt.headers...)
			check(t, p, err, access.AnonymousName, tt.err)
			if err == nil && p.Admin {
				t.Error("the call was given an admin's rights")
			}
		})
	}
}

func TestHTTPStatus(t *testing.T) {
	for err, want := range map[error]int{
		access.ErrRevokedKey: 401, access.ErrNotAdmin: 403, access.ErrUnknownKeys: 503, context.Canceled: 500,
	} {
		if got := access.HTTPStatus(err); got != want {
			t.Errorf("HTTPStatus(%v) = %d, want %d", err, got, want)
		}
	}
}

func TestCheckingAKeyAllocatesNothing(t *testing.T) {
	secret, key := newKey("ci")
	g := access.NewGuard(access.Options{Keys: sourceOf(key)})
	r := httptest.NewRequest(http.MethodPost, "/", nil)
	r.Header.Set("Authorization", "Bearer "+secret)
	if n := testing.AllocsPerRun(100, func() { _, _ = g.HTTP(r) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
