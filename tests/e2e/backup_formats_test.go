package e2e_test

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

const formatsDir = "testdata/formats"

var formatsEngines = []string{"sqlite", "postgres"}

// A formatsRecord is what the version that made a fixture read from it.
type formatsRecord struct {
	// Key opens nothing but the fixture. It is in hex, so that no scanner takes it for a leak.
	Key     string                     `json:"key"`
	Replies map[string]json.RawMessage `json:"replies"`
}

func (r formatsRecord) key(t *testing.T) string {
	key, err := hex.DecodeString(r.Key)
	formatsMust(t, err)
	return string(key)
}

func formatsMust(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryEarlierFormatOpensWhole(t *testing.T) {
	t.Parallel()
	formats, err := os.ReadDir(formatsDir)
	if err != nil || len(formats) == 0 {
		t.Fatalf("there are no fixtures: %v", err)
	}
	for _, format := range formats {
		for _, engine := range formatsEngines {
			t.Run(format.Name()+"/"+engine, func(t *testing.T) {
				dir := filepath.Join(formatsDir, format.Name(), engine)
				text, err := os.ReadFile(filepath.Join(dir, "replies.json"))
				formatsMust(t, err)
				var record formatsRecord
				formatsMust(t, json.Unmarshal(text, &record))
				formatsCheck(t, formatsOpen(t, dir), record)
			})
		}
	}
}

// formatsStart keeps everything for a century, so that a fixture does not expire.
func formatsStart(t *testing.T, topology suite.Topology, env ...string) *suite.System {
	ollama := fake.New(t, fake.Ollama, fake.Options{Models: fake.Named("qwen2.5:7b-instruct", "nomic-embed-text")})
	paid := fake.New(t, fake.Anthropic, fake.Options{})
	return suite.Start(t, topology, fmt.Sprintf(`
providers:
  ollama: {base_url: %q, models: {default: "qwen2.5:7b-instruct", embedding: nomic-embed-text}}
  paid: {kind: anthropic, base_url: %q, model: %q, local: false, api_key_env: PAID_KEY, price: {input: 2, output: 10}}
chat: {background_learning: false, retention: 876000h}
ledger: {retention_days: 36500}
`, ollama.URL, paid.URL, paid.Models()[0].Name), append(env, adminEnv, "PAID_KEY=test")...)
}

// formatsOpen restores a fixture, and serves it once its spool has been shipped.
func formatsOpen(t *testing.T, dir string) *suite.System {
	sys := formatsStart(t, suite.OneProcess, "SIGNALBOX_DATABASE=")
	sys.Stop()
	sys.Router.DataDir = t.TempDir()
	formatsMust(t, os.CopyFS(sys.Router.DataDir, os.DirFS(filepath.Join(dir, "data"))))
	if dump, err := os.ReadFile(filepath.Join(dir, "dump.sql")); err == nil {
		server := databasetest.NewServer(t)
		storage := server.NewDatabase(t)
		suite.Command{Path: server.Program("psql"), Args: []string{"--set", "ON_ERROR_STOP=1", "--single-transaction", "--file", "-", string(storage.URL)}, Stdin: string(dump)}.Run(t).Want(0)
		sys.Router.Env = append(sys.Router.Env, suite.Database(storage))
	}
	sys.Router.Start()
	sys.Restart()
	return sys
}

func formatsCheck(t *testing.T, sys *suite.System, record formatsRecord) {
	bot := sys.As(record.key(t))
	var all string
	for path, then := range record.Replies {
		now := bot.Get(path).Want(http.StatusOK).Body
		formatsCompare(t, path, gjson.ParseBytes(then), gjson.Parse(now))
		all += now
	}
	for _, kept := range []string{"值班 bot", "retired", "先擴容再排空", "and in billing?", "CheckoutLatencyHigh", "roll back checkout", "Done."} {
		if !strings.Contains(all, kept) {
			t.Errorf("%q is lost", kept)
		}
	}
	if calls := bot.Usage("model=qwen2.5:7b-instruct").GetRequests(); calls != 3 {
		t.Errorf("the ledger has %d calls to the local model, want two turns and a triage", calls)
	}

	// Each store also takes more.
	if title := bot.Post("/v1/knowledge:search", `{"query": "drain the quokka queue"}`).Want(http.StatusOK).Get("passages.0.title").String(); title != "Quokka queue" {
		t.Errorf("the search found %q", title)
	}
	if reply := bot.Post("/v1/chat", `{"conversation_id": "night", "message": "list the nodes"}`).Want(http.StatusOK); !reply.Get("decision.local_only").Bool() {
		t.Errorf("the conversation has lost its mark: %s", reply.Body)
	}
	bot.Post("/v1/knowledge", `{"title": "More", "text": "Wombats are drained by hand."}`).Want(http.StatusOK)
	bot.Post("/v1/alerts", alertsFiring("DiskFull", "warning")).Want(http.StatusOK)
	bot.As(bot.NewKey(`{"name": "new", "daily_usd": 1}`)).Post("/v1/generate", `{"prompt": "list the nodes", "model": "paid"}`).Want(http.StatusOK)
	suite.Eventually(t, "a second paid row", func() bool { return bot.Usage("provider=paid").GetRequests() == 2 })
}

// formatsCompare lets a later version add fields, and change none.
func formatsCompare(t *testing.T, at string, then, now gjson.Result) {
	switch {
	case then.IsObject():
		for name, value := range then.Map() {
			if name != "projection" { // it is worked out from the date of asking
				formatsCompare(t, at+" "+name, value, now.Map()[name])
			}
		}
	case then.IsArray() && len(then.Array()) == len(now.Array()):
		for i, value := range then.Array() {
			formatsCompare(t, fmt.Sprint(at, " ", i), value, now.Array()[i])
		}
	case then.Type != now.Type || then.String() != now.String():
		t.Errorf("%s was %.300s, and is %.300s", at, then.Raw, now.Raw)
	}
}
