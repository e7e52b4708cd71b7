package access_test

import (
	"testing"

	"github.com/signalbox-router/signalbox/internal/access"
)

func TestKeylessAnswersOnlyAsLoopback(t *testing.T) {
	g := access.NewGuard(access.Options{Keys: sourceOf()})
	for want, hosts := range map[error][]string{
		nil: {"localhost", "LocalHost:8470", "localhost.:8470", "127.0.0.1", "127.8.9.1:80", "[::1]:8470", "[::ffff:127.0.0.1]"},
		access.ErrForeignHost: {
			"", "site.example", "localhost.site.example", "127.0.0.1.site.example:8470", "site.localhost",
			"0.0.0.0:8470", "192.0.2.1", "2130706433", "localhost@site.example",
		},
	} {
		for _, host := range hosts {
			t.Run(host, func(t *testing.T) {
				p, err := overHTTP(g, host, "authorization", "Bearer ignored")
				check(t, p, err, access.KeylessName, want)
				p, err = overGRPC(g, createKey, host)
				check(t, p, err, access.KeylessName, want)
			})
		}
	}
}

func TestKeylessAnswersOnlyItsOwnPages(t *testing.T) {
	g := access.NewGuard(access.Options{Keys: sourceOf()})
	for want, origins := range map[error][]string{
		nil:                     {"http://localhost:8470", "http://127.0.0.1:8470"},
		access.ErrForeignOrigin: {"", "null", "http://site.example:8470", "http://localhost:3000", "http://localhost", "file://", "://"},
	} {
		for _, origin := range origins {
			t.Run(origin, func(t *testing.T) {
				p, err := overHTTP(g, "localhost:8470", "origin", origin)
				check(t, p, err, access.KeylessName, want)
			})
		}
	}
}

func TestFirstKeyEndsKeylessModeForGood(t *testing.T) {
	keys := sourceOf()
	g := access.NewGuard(access.Options{Keys: keys})
	_, key := newKey("first")
	key.Revoked = true
	for _, step := range []struct {
		name    string
		keys    *source
		keyless bool
	}{
		{"no key yet", sourceOf(), true},
		{"the only key is revoked", sourceOf(key), false},
		{"the store is lost", sourceOf(), false},
	} {
		if *keys = *step.keys; g.Keyless() != step.keyless {
			t.Errorf("%s: Keyless() = %t", step.name, !step.keyless)
		}
	}
}

func TestExposure(t *testing.T) {
	_, key := newKey("ci")
	secret := access.NewSecret()
	for _, tt := range []struct {
		name             string
		opts             access.Options
		allowed, keyless bool
	}{
		{"loopback", access.Options{Keys: sourceOf()}, true, true},
		{"loopback, admin key", access.Options{Keys: sourceOf(), AdminKey: secret}, true, false},
		{"no key", access.Options{Keys: sourceOf(), Exposed: true}, false, false},
		{"a secret is no key", access.Options{Keys: sourceOf(), Exposed: true, ServiceSecret: secret}, false, false},
		{"admin key", access.Options{Keys: sourceOf(), Exposed: true, AdminKey: secret}, true, false},
		{"stored key", access.Options{Keys: sourceOf(key), Exposed: true}, true, false},
		{"inner, no secret", access.Options{Inner: true, Exposed: true, AdminKey: secret}, false, false},
		{"inner, secret", access.Options{Inner: true, Exposed: true, ServiceSecret: secret}, true, false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			g := access.NewGuard(tt.opts)
			if err := g.CheckExposure(); (err == nil) != tt.allowed || g.Keyless() != tt.keyless {
				t.Errorf("CheckExposure() = %v, Keyless() = %t", err, g.Keyless())
			}
		})
	}
}
