package e2e_test

import (
	"encoding/hex"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// TestBackupIsRestoredWhole makes a fixture of today's format, and opens it.
// SIGNALBOX_NEW_FORMAT=N keeps it, as testdata/formats/N.
func TestBackupIsRestoredWhole(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	if name := os.Getenv("SIGNALBOX_NEW_FORMAT"); name != "" {
		root = filepath.Join(formatsDir, name)
		formatsMust(t, os.Mkdir(root, 0o755)) // never over an older one
	}
	for _, engine := range formatsEngines {
		t.Run(engine, func(t *testing.T) {
			dir := filepath.Join(root, engine)
			record := formatsFill(t, dir, engine)
			sys := formatsOpen(t, dir)
			for path := range record.Replies {
				record.Replies[path] = json.RawMessage(sys.As(record.key(t)).Get(path).Want(http.StatusOK).Body)
			}
			text, err := json.MarshalIndent(record, "", " ")
			formatsMust(t, err)
			formatsMust(t, os.WriteFile(filepath.Join(dir, "replies.json"), append(text, '\n'), 0o644))
			formatsCheck(t, sys, record)
		})
	}
}

// formatsFill puts something in every store, and backs it all up into a folder.
func formatsFill(t *testing.T, dir, engine string) formatsRecord {
	var server *databasetest.Server
	var storage config.Storage
	if engine == "postgres" {
		server = databasetest.NewServer(t)
		storage = server.NewDatabase(t)
	}
	sys := formatsStart(t, suite.Apart, suite.Database(storage))
	key := sys.NewKey(`{"name": "值班 bot", "role": "admin", "rpm": 600, "monthly_usd": 25}`)
	sys.NewKey(`{"name": "retired"}`)
	sys.Do(http.MethodDelete, "/v1/keys/retired", nil).Want(http.StatusOK)
	bot := sys.As(key)
	post := func(path, body, field string) string {
		return bot.Post(path, body).Want(http.StatusOK).Get(field).String()
	}

	document := post("/v1/knowledge", `{"title": "Quokka queue", "text": "# Draining\nScale the quokka workers to six. 先擴容再排空。"}`, "id")
	post("/v1/chat", `{"conversation_id": "night", "message": "list the pods in payments"}`, "text")
	alert := post("/v1/alerts", alertsFiring("CheckoutLatencyHigh", "warning"), "id")
	suite.Eventually(t, "the triage", func() bool { return bot.Get("/v1/alerts/"+alert).Get("triage.text").String() != "" })
	post("/v1/degradation", `{"level": "LEVEL_HUMAN"}`, "")
	post("/v1/handoffs/"+post("/v1/generate", `{"prompt": "restart the ledger"}`, "handoff_receipt")+":resolve", `{"answer": "Done."}`, "")
	post("/v1/generate", `{"prompt": "roll back checkout"}`, "")
	post("/v1/degradation", `{"level": "LEVEL_NORMAL"}`, "")

	// Usage is left in each of its three places: rolled up, just received, and in the spool.
	sys.Restart()
	post("/v1/generate", `{"prompt": "list the nodes", "model": "paid"}`, "")
	suite.Eventually(t, "the paid call's row", func() bool { return sys.Usage("provider=paid").GetRequests() == 1 })
	sys.Tokens.Stop()
	post("/v1/chat", `{"conversation_id": "night", "message": "and in billing?", "local_only": true}`, "")
	sys.Stop()

	for _, p := range sys.Processes() {
		formatsMust(t, os.CopyFS(filepath.Join(dir, "data"), os.DirFS(p.DataDir)))
	}
	if server != nil {
		dump := suite.Command{Path: server.Program("pg_dump"), Args: []string{"--no-owner", "--no-privileges", string(storage.URL)}}.Run(t).Want(0).Stdout
		formatsMust(t, os.WriteFile(filepath.Join(dir, "dump.sql"), []byte(formatsNoise.ReplaceAllString(dump, "")), 0o644))
	}
	return formatsRecord{Key: hex.EncodeToString([]byte(key)), Replies: map[string]json.RawMessage{
		"/v1/keys": nil, "/v1/usage?group_by=model": nil, "/v1/usage/attempts": nil, "/v1/handoffs": nil,
		"/v1/conversations/night": nil, "/v1/alerts/" + alert: nil, "/v1/knowledge/" + document: nil, "/v1/knowledge:stats": nil,
	}}
}

// formatsNoise is a dump's comments, and the lines that an older PostgreSQL does not know.
var formatsNoise = regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|SET transaction_timeout .*|)\n`)
