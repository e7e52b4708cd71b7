package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestKeysAreHeldToTheirLimits(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		sys := accessStart(t, topology, "", accessAdminEnv)
		for _, tt := range []struct {
			name string
			test func(*testing.T, accessSystem, *suite.Client)
		}{
			{"own usage", accessOwnUsage}, {"expiry", accessExpiry}, {"revocation", accessRevocation},
			{"rpm", accessRPM}, {"targets", accessTargets},
		} {
			t.Run(tt.name, func(t *testing.T) { tt.test(t, sys, sys.In(t)) })
		}
	})
}

func accessOwnUsage(t *testing.T, _ accessSystem, admin *suite.Client) {
	one, other := admin.As(admin.NewKey(`{"name": "值班 team"}`)), admin.As(admin.NewKey(`{"name": "other", "daily_tokens": 5000}`))
	for _, c := range []*suite.Client{one, other, other} {
		if reply := accessNative.ask(c, "auto", accessQuery).Want(http.StatusOK); reply.Get("decision.intent").String() != "QUERY" {
			t.Errorf("got %s", reply.Body)
		}
	}
	admin.AwaitUsage(3)
	if got := one.Usage("").GetRequests(); got != 1 {
		t.Errorf("a caller sees %d requests, and made 1", got)
	}
	for _, path := range []string{"/v1/usage?group_by=key", "/v1/usage:export?group_by=key", "/v1/usage/attempts", "/v1/budgets"} {
		if !strings.Contains(other.Get(path).Body, "other") || strings.Contains(one.Get(path).Want(http.StatusOK).Body, "other") {
			t.Errorf("%s must show a key to its holder, and to no other caller", path)
		}
	}
	one.Get("/v1/usage?key=other").Want(http.StatusForbidden)
	if list := admin.Get("/v1/keys").Want(http.StatusOK).Body; strings.Contains(list, one.Key) {
		t.Errorf("the list shows a secret: %s", list)
	}
}

func accessExpiry(t *testing.T, _ accessSystem, admin *suite.Client) {
	accessExpect(t, admin.As(admin.NewKey(`{"name": "long", "ttl": "3600s"}`)), "auto", http.StatusOK, "")
	brief := admin.As(admin.NewKey(`{"name": "brief", "ttl": "0.2s"}`))
	suite.Eventually(t, "the key to expire", func() bool { return brief.Get("/v1/models").Status != http.StatusOK })
	accessExpect(t, brief, "auto", http.StatusUnauthorized, "expired")
}

func accessRevocation(t *testing.T, sys accessSystem, admin *suite.Client) {
	routers := []*suite.Client{admin}
	if sys.Topology == suite.Apart {
		routers = append(routers, sys.AddRouter().In(t))
	}
	key := admin.NewKey(`{"name": "leaver"}`)
	for _, router := range routers {
		accessExpect(t, router.As(key), "auto", http.StatusOK, "")
	}
	admin.Do(http.MethodDelete, "/v1/keys/leaver", nil).Want(http.StatusOK)
	for _, router := range routers {
		suite.Eventually(t, "the revocation", func() bool { return router.As(key).Get("/v1/models").Status != http.StatusOK })
		accessExpect(t, router.As(key), "auto", http.StatusUnauthorized, "revoked")
	}
}

func accessRPM(t *testing.T, sys accessSystem, admin *suite.Client) {
	slow := admin.As(admin.NewKey(`{"name": "slow", "rpm": 2}`))
	accessNative.ask(slow, "auto", accessQuery).Want(http.StatusOK)
	accessOpenAI.ask(slow, "auto", accessQuery).Want(http.StatusOK)
	before := len(sys.ollama.Calls())
	accessExpect(t, slow, "auto", http.StatusTooManyRequests, "")
	for _, door := range accessDoors {
		if door.ask(slow, "auto", accessQuery).Header.Get("Retry-After") == "" {
			t.Errorf("%s does not say when to retry", door.path)
		}
	}
	if extra := len(sys.ollama.Calls()) - before; extra != 0 {
		t.Errorf("%d calls were made past the limit", extra)
	}
	accessOpenAI.ask(admin, "auto", accessQuery).Want(http.StatusOK)
}

func accessTargets(t *testing.T, sys accessSystem, admin *suite.Client) {
	narrow := admin.As(admin.NewKey(`{"name": "narrow", "targets": ["llama3.2:3b"]}`))
	local := admin.As(admin.NewKey(`{"name": "local", "local_only": true}`))
	before := len(sys.ollama.Calls())
	accessExpect(t, narrow, "auto", http.StatusOK, "")
	accessExpect(t, narrow, "qwen2.5:7b-instruct", http.StatusForbidden, "key")
	accessExpect(t, narrow, "claude", http.StatusForbidden, "key")
	accessExpect(t, local, "claude", http.StatusForbidden, "local")
	narrow.Post("/v1/embeddings", `{"model": "nomic-embed-text", "input": "hi"}`).Want(http.StatusForbidden)
	narrow.Post("/v1/messages/count_tokens", accessOpenAI.request("claude", accessQuery, false)).Want(http.StatusForbidden)

	sys.ollama.Always(fake.Reply{Fault: fake.ServerError})
	accessOpenAI.ask(narrow, "auto", accessQuery).Want(http.StatusServiceUnavailable)
	for _, call := range sys.ollama.Calls()[before:] {
		if !strings.HasPrefix(call.Model, "llama3.2:3b") {
			t.Errorf("a key for one model reached %s", call.Model)
		}
	}
	accessOpenAI.ask(local, "auto", accessQuery).Want(http.StatusServiceUnavailable)
	if sys.claude.Received(accessQuery) {
		t.Error("a fallback went past a key's limits")
	}
	if accessOpenAI.ask(admin, "auto", accessQuery).Want(http.StatusOK); !sys.claude.Received(accessQuery) {
		t.Error("a key without limits did not fall back to Claude")
	}
}
