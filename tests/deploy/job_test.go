package deploy_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

const diagnosis = "why does the payments pod keep restarting?"

// The password would break a URL that it was pasted into.
var adminKey, serviceSecret, cloudKey, password = rand.Text(), rand.Text(), rand.Text(), "p@ss/" + rand.Text()

// providers are a test's models. The policy leaves Ollama's address to the deployment.
type providers struct {
	ollama, cloud *fake.Provider
	policy        string
}

func newProviders(t *testing.T) providers {
	p := providers{ollama: fake.New(t, fake.Ollama, fake.Options{}), cloud: fake.New(t, fake.Anthropic, fake.Options{Key: cloudKey})}
	p.policy = fmt.Sprintf("providers:\n  ollama: {}\n  claude: {base_url: %q, daily_quota: 2000000}\n", p.cloud.URL)
	return p
}

func (p providers) ollamaAddr() string { return strings.TrimPrefix(p.ollama.URL, "http://") }

// startPostgres returns the address of a server that has this user and database.
func startPostgres(t *testing.T, user, password, database string) string {
	t.Helper()
	server := databasetest.NewServer(t)
	storage := server.NewDatabase(t)
	admin := must(url.Parse(string(storage.URL)))(t)
	admin.User = url.UserPassword("admin", server.Password)
	databasetest.Exec(t, config.Storage{URL: config.Secret(admin.String())},
		fmt.Sprintf(`CREATE ROLE %q LOGIN PASSWORD '%s'`, user, password), fmt.Sprintf(`CREATE DATABASE %q OWNER %q`, database, user))
	return admin.Host
}

// checkLocalJob has a diagnosis answered, and finds it in a ledger that had so many rows.
func checkLocalJob(t *testing.T, router *suite.Client, rows int) {
	t.Helper()
	reply := router.Post("/v1/generate", `{"prompt": "`+diagnosis+`"}`).Want(http.StatusOK)
	if reply.Get("text").String() != fake.DefaultText || reply.Get("decision.intent").String() != "DIAGNOSE" || !reply.Get("decision.local_only").Bool() {
		t.Errorf("the diagnosis got %s", reply.Body)
	}
	router.AwaitUsage(rows + 1)
}

// checkJob uses every service through every router of a stage that is ready.
func checkJob(t *testing.T, s *stage, port string, p providers) {
	t.Helper()
	routers := s.of("router")
	if len(routers) < 2 {
		t.Fatal("one router cannot show what replicas share")
	}
	first := routers[0].client(t, port, adminKey)
	caller := first.NewKey(`{"name": "ci"}`)
	first.Post("/v1/knowledge", `{"title": "Zebra", "text": "Drain the zebra queue first."}`).Want(http.StatusOK)
	for i, c := range routers {
		router := c.client(t, port, adminKey)
		router.As("").Get("/v1/usage").Want(http.StatusUnauthorized)
		router.Post("/v1/score", `{"text": "scale checkout"}`).Want(http.StatusOK)
		checkLocalJob(t, router, 2*i)
		reply := router.As(caller).Post("/v1/chat", `{"conversation_id": "one", "message": "scale checkout to 3 replicas", "model": "claude"}`).Want(http.StatusOK)
		if reply.Get("text").String() != fake.DefaultText || !strings.HasPrefix(reply.Get("model").String(), "claude") {
			t.Errorf("the cloud's answer: %s", reply.Body)
		}
		suite.Eventually(t, "the document to be found", func() bool {
			return strings.Contains(router.Post("/v1/knowledge:search", `{"query": "zebra queue"}`).Body, "Drain the zebra")
		})
	}
	if p.cloud.Received(diagnosis) {
		t.Error("a diagnosis reached the cloud")
	}
	if calls := p.cloud.Calls(); len(calls[len(calls)-1].Messages) != 2*len(routers)-1 {
		t.Error("the routers do not share their conversations")
	}
	for _, c := range s.containers {
		c.checkRootIsUntouched(t)
		checkSecrets(t, c)
	}
	checkOllamaIsLocal(t, routers[0].variable("OLLAMA_HOST"))
}

// checkSecrets wants each program to have the secrets that it needs, and no others.
func checkSecrets(t *testing.T, c *container) {
	t.Helper()
	for name, secret := range map[string]struct {
		value   string
		holders []string
	}{
		"service secret":    {serviceSecret, services},
		"database password": {password, []string{"router", "scorer", "tokens"}},
		"admin key":         {adminKey, []string{"router", "tokens"}},
		"provider's key":    {cloudKey, []string{"router"}},
	} {
		if has := strings.Contains(strings.Join(c.env, " "), secret.value); has != slices.Contains(secret.holders, c.service) {
			t.Errorf("%s has the %s: %t", c.service, name, has)
		}
		if strings.Contains(strings.Join(c.argv, " "), secret.value) {
			t.Errorf("%s has the %s on its command line", c.service, name)
		}
	}
}

// checkOllamaIsLocal judges the name itself, which a stage replaces with a loopback address.
func checkOllamaIsLocal(t *testing.T, address string) {
	t.Helper()
	policy := must(config.Parse("", []byte("{}"), func(name string) string { return map[string]string{"OLLAMA_HOST": address}[name] }))(t)
	if ollama := policy.Providers["ollama"]; ollama.BaseURL != address || !ollama.Local() {
		t.Errorf("Ollama at %q does not count as local", address)
	}
}
