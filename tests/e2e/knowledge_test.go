package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestNotesAreTakenLocallyAndKeptForTheirKey(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		rig := startChat(t, topology, chatOptions{chat: "background_learning: true"})
		rig.ollama.Respond(func(req fake.Request) fake.Reply {
			switch {
			case !req.JSON:
				return fake.Text("Noted.")
			case strings.Contains(string(req.Body), "crashing"):
				return fake.Text(`{"facts": ["The numbat gateway needs a tangerine certificate."]}`)
			case strings.Contains(string(req.Body), "Lisbon"):
				return fake.Text(`{"facts": ["The numbat gateway runs in Lisbon."]}`)
			}
			return fake.Text(`{"facts": []}`)
		})
		ana, bo := rig.As(rig.NewKey(`{"name": "ana"}`)), rig.As(rig.NewKey(`{"name": "bo"}`))
		chatSay(ana, "open", "Restart our gateway in Lisbon", chatRisky)
		chatSay(ana, "closed", "Why does the gateway keep crashing?")
		var notes *suite.Reply
		suite.Eventually(t, "two notes", func() bool {
			notes = ana.Get("/v1/knowledge").Want(http.StatusOK)
			return notes.Get("documents.#").Int() == 2
		})
		if got := notes.Get("documents.#.[conversation_id,local_only,model_derived,playbook]").Raw; got != `[["closed",true,true,false],["open",false,true,false]]` {
			t.Errorf("the notes are %s", got)
		}
		if text := chatSay(ana, "open", "/learning-stats").Get("text").String(); !strings.Contains(text, "has 0 playbooks and 2 notes") || !strings.Contains(text, "added 0 playbooks and 1 note,") {
			t.Errorf("/learning-stats says %q", text)
		}
		if len(rig.claude.Calls()) != 1 {
			t.Errorf("Claude had %d calls, want the one question", len(rig.claude.Calls()))
		}
		const question = "Restart the numbat gateway"
		if reply := chatSay(bo, "c", question); reply.Get("sources.#").Int() != 0 {
			t.Errorf("another key was given %s", reply.Get("sources"))
		}
		if reply := chatSay(ana, "c", question, chatRisky); reply.Get("sources.#.model_derived").Raw != "[true]" {
			t.Errorf("their key was given %s", reply.Get("sources"))
		}
		rig.wantNoCloudHas(t, "tangerine", "crashing")
	})
}

func TestTakingNotesGivesWayToAReply(t *testing.T) {
	t.Parallel()
	rig := startChat(t, suite.OneProcess, chatOptions{chat: "background_learning: true", ollama: "concurrency: 1"})
	rig.ollama.Script(fake.Text("Hi."), fake.Reply{Fault: fake.Hang}, fake.Text("Here."), fake.Text(`{"facts": ["The numbat gateway runs in Lisbon."]}`))
	chatSay(rig.Client, "c", "hello")
	rig.ollama.AwaitCalls(2)
	if reply := rig.Post("/v1/generate", `{"prompt": "hello"}`).Want(http.StatusOK); reply.Get("text").String() != "Here." || reply.Get("level").String() != "LEVEL_NORMAL" {
		t.Error(reply.Body)
	}
	suite.Eventually(t, "the note is taken after all", func() bool { return rig.Get("/v1/knowledge").Get("documents.#").Int() == 1 })
	if got := rig.AwaitUsage(4).GetRequests(); got != 4 {
		t.Errorf("the ledger has %d attempts, want 4", got)
	}
}

func TestChatCarriesOnWithoutKnowledge(t *testing.T) {
	t.Parallel()
	rig := startChat(t, suite.Apart, chatOptions{})
	teachQuokka(rig.Client)
	for _, fail := range []func(){func() { rig.Scorer.Signal(syscall.SIGSTOP) }, rig.Scorer.Kill} {
		fail()
		if reply := chatSay(rig.Client, "c", chatQuestion); reply.Get("level").String() != "LEVEL_NORMAL" || reply.Get("sources.#").Int() != 0 {
			t.Error(reply.Body)
		}
		rig.Post("/v1/chat", chatBody("c", "/learning-stats")).Want(http.StatusServiceUnavailable)
	}
	rig.Post("/v1/chat", chatBody("c", "/learn Nothing can be kept now.")).Want(http.StatusServiceUnavailable)
}

func TestEveryEmbeddingForKnowledgeIsInTheLedger(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		rig := startChat(t, topology, chatOptions{models: "embedding: nomic-embed-text"})
		ana := rig.As(rig.NewKey(`{"name": "ana"}`))
		chatSay(ana, "c", "/learn To restart the quokka ledger replica, drain it first.")
		ana.Post("/v1/knowledge", `{"text": "The pangolin queue is purged on Sundays."}`).Want(http.StatusOK)
		ana.Post("/v1/knowledge:search", `{"query": "pangolin"}`).Want(http.StatusOK)
		id := chatSay(ana, "c", chatQuestion).Get("request_id").String()

		calls := rig.ollama.AwaitIdle()
		rows := rig.AwaitAttempts(len(calls))
		if len(calls) < 5 || len(rows) != len(calls) || rig.Usage("").GetInputTokens() != int64(rig.ollama.Usage().Input) {
			t.Errorf("%d calls used %+v, and the ledger has %v", len(calls), rig.ollama.Usage(), rows)
		}
		if !slices.ContainsFunc(rows, func(a *tokensv1.Attempt) bool {
			return a.GetRequestId() == id && a.GetKey() == "ana" && a.GetOperation() == tokensv1.Operation_OPERATION_EMBED
		}) {
			t.Errorf("the search for %s is not among %v", id, rows)
		}

		rig.ollama.Respond(func(req fake.Request) fake.Reply {
			return fake.Reply{Fault: map[fake.Op]fake.Fault{fake.Embed: fake.Hang}[req.Op]}
		})
		if reply := chatSay(ana, "c", chatQuestion+" now"); reply.Get("sources.#").Int() == 0 {
			t.Errorf("a frozen embedding model cost the passages: %s", reply.Body)
		}
	})
}

func TestFetchingAPageLearnsItOnce(t *testing.T) {
	t.Parallel()
	wiki := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><title>Quokka runbook</title><nav><a href="/">Menu</a></nav><script>track()</script>
			<article><h2>Restarting</h2><p>To restart the quokka ledger replica, drain it first.</p></article>`)
	}))
	defer wiki.Close()
	unlisted := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("an unlisted server was reached") }))
	defer unlisted.Close()
	rig := startChat(t, suite.OneProcess, chatOptions{chat: fmt.Sprintf("background_learning: false, fetch_allow_hosts: [%q]", wiki.Listener.Addr())})

	for _, want := range []string{`Learned "Quokka runbook"`, "Already knew"} {
		if text := chatSay(rig.Client, "c", "/fetch-url "+wiki.URL+"/quokka#top").Get("text").String(); !strings.HasPrefix(text, want) {
			t.Errorf("/fetch-url says %q, want %q", text, want)
		}
	}
	source := chatSay(rig.Client, "c", chatQuestion).Get("sources.0")
	if source.Get("source").String() != wiki.URL+"/quokka" || source.Get("text").String() != "To restart the quokka ledger replica, drain it first." {
		t.Errorf("the source is %s", source)
	}
	if reply := rig.Post("/v1/chat", chatBody("c", "/fetch-url "+unlisted.URL)).Want(http.StatusForbidden); !strings.Contains(reply.Body, "fetch_allow_hosts") {
		t.Error(reply.Body)
	}
}

func TestLearnTakesAFolderAndUpdatesIt(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		rig, dir := startChat(t, topology, chatOptions{}), t.TempDir()
		write := func(name, text string) {
			path := filepath.Join(dir, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		want := func(code int, summary string, args ...string) *suite.Result {
			t.Helper()
			command := rig.Command(append([]string{"learn"}, args...)...)
			command.Dir = dir
			result := command.Run(t).Want(code)
			if !strings.HasPrefix(result.Stdout, summary) {
				t.Errorf("learn %s says %q, want %q\n%s", args, result.Stdout, summary, result.Stderr)
			}
			return result
		}
		want(2, "", ".")
		write("quokka.md", "# Quokka\n\nTo restart the quokka ledger replica, drain it first.")
		write("資料庫/備份.TXT", "每天凌晨備份資料庫。")
		write("wiki/page.html", "<title>Pangolin</title><p>Purge the pangolin queue on Sundays.</p>")
		write("blank.md", "\n")
		write("logo.png", "\x89PNG")
		write(".git/notes.md", "hidden")
		if progress := want(0, "3 added, 0 updated, 0 unchanged, 1 empty, 0 failed", dir, "quokka.md").Stderr; !strings.Contains(progress, "[4/4]") {
			t.Errorf("the progress is %q", progress)
		}
		write("quokka.md", "# Quokka\n\nTo restart the quokka ledger replica, fence it first.")
		write("big5.txt", "\xb8\xea\xae\xc6\xae\x77")
		write("binary.txt", "ELF\x00\x00\x01\x02")
		want(1, "0 added, 1 updated, 2 unchanged, 1 empty, 2 failed", ".")
		want(2, "", "missing.md")
		if got := want(0, "{", "--json", "--local-only", "wiki").Get("files.#.result").Raw; !strings.Contains(got, "updated") {
			t.Errorf("--json says %s", got)
		}
		if all := rig.Get("/v1/knowledge"); all.Get("documents.#").Int() != 3 || !all.Get(`documents.#(title="Pangolin").local_only`).Bool() {
			t.Errorf("knowledge has %s", all.Body)
		}
		if sources := chatSay(rig.Client, "c", chatQuestion).Get("sources.#.text").Raw; !strings.Contains(sources, "fence") || strings.Contains(sources, "drain") {
			t.Errorf("the sources are %s", sources)
		}
	})
}
