package e2e_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestRoutersShareEveryStoreThroughADatabaseCrash(t *testing.T) {
	t.Parallel()
	r := startCluster(t, "")
	one, other := r.cluster.Routers[0], r.cluster.Routers[1]
	const awkward = "to drain the quokka queue \x00 run \\x00 'flush' 值班 \x01"
	key := r.NewKey(`{"name": "bot"}`)
	readable := strings.NewReplacer("\x00", "", "\x01", "").Replace
	document := one.Post("/v1/knowledge", map[string]string{"title": "Quokka", "text": readable(awkward)}).Want(http.StatusOK).Get("id").String()
	one.As(key).Post("/v1/chat", map[string]string{"conversation_id": "night", "message": awkward}).Want(http.StatusOK)
	one.Post("/v1/degradation", `{"level": "LEVEL_HUMAN"}`).Want(http.StatusOK)
	receipt := one.Post("/v1/generate", map[string]string{"prompt": awkward}).Want(http.StatusOK).Get("handoff_receipt").String()

	r.cluster.Postgres.Crash(t)
	said := other.Get("/v1/handoffs").Body + other.Get("/v1/knowledge").Body + other.Get("/v1/usage").Body + other.Post("/v1/keys", `{"name": "x"}`).Body
	r.cluster.Postgres.Start(t)

	if got := other.Get("/v1/knowledge/" + document).Want(http.StatusOK).Get("text").String(); got != readable(awkward) {
		t.Errorf("the document holds %q", got)
	}
	for what, got := range map[string]string{
		"conversation": other.As(key).Get("/v1/conversations/night").Want(http.StatusOK).Get("turns.0.message").String(),
		"handoff":      other.Get("/v1/handoffs/" + receipt).Want(http.StatusOK).Get("text").String(),
	} {
		if got != awkward {
			t.Errorf("the %s holds %q", what, got)
		}
	}
	suite.Eventually(t, "the other router to take the level", func() bool {
		return other.Post("/v1/generate", `{"prompt": "hello"}`).Get("level").String() == "LEVEL_HUMAN"
	})
	other.AwaitUsage(1)
	for path, method := range map[string]string{"/v1/handoffs/": http.MethodGet, "/v1/knowledge/": http.MethodGet, "/v1/keys/": http.MethodDelete} {
		other.Do(method, path+"a%00b", nil).Want(http.StatusNotFound)
	}
	if strings.Contains(said+r.Logs(), r.cluster.Postgres.Password) {
		t.Error("the database's password was logged, or told to a caller")
	}
}

func TestRequestsAreAnsweredAndRecordedWhileTheDatabaseIsDown(t *testing.T) {
	t.Parallel()
	r := startCluster(t, "")
	key := r.knownKey(`{"name": "ci", "rpm": 100}`)
	r.cluster.Postgres.Crash(t)
	if n := r.inTurn(6, key, "ollama"); n != 6 {
		t.Errorf("%d answers, want 6", n)
	}
	r.Get("/readyz").Want(http.StatusOK)
	r.cluster.Postgres.Start(t)
	if got := r.AwaitUsage(6).Requests; got != 6 {
		t.Errorf("the ledger has %d requests, want 6", got)
	}
}

func TestServerThatCannotUseItsDatabaseSaysWhy(t *testing.T) {
	t.Parallel()
	storage := databasetest.Postgres(t)
	suite.Start(t, suite.OneProcess, "providers: {ollama: {}}", suite.Database(storage)).Stop()
	databasetest.Exec(t, storage, `INSERT INTO ledger_version VALUES (999)`)
	newer, err := url.Parse(string(storage.URL))
	if err != nil {
		t.Fatal(err)
	}
	password, _ := newer.User.Password()
	wrong, gone := *newer, *newer
	wrong.User, gone.Host = url.UserPassword(newer.User.Username(), password+"x"), suite.DeadEnd(t)
	for want, address := range map[string]*url.URL{"newer Signalbox": newer, "password authentication failed": &wrong, gone.Host: &gone} {
		out := suite.Command{
			Args: []string{"serve", "--http", "127.0.0.1:0", "--grpc", "127.0.0.1:0", "--log-level", "debug"},
			Env:  []string{suite.Database(config.Storage{URL: config.Secret(address.String())})},
		}.Run(t).Want(1)
		if !strings.Contains(out.Stderr, want) || strings.Contains(out.Stdout+out.Stderr, password) {
			t.Errorf("want %q and no password in:\n%s", want, out.Stderr)
		}
	}
}
