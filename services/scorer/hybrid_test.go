package scorer_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
)

// An embeddingServer is an Ollama whose models know that some words mean the same.
type embeddingServer struct {
	url           string
	down          atomic.Bool
	calls, tokens atomic.Int64
}

// meanings has a dimension for each group of words.
var meanings = [][]string{{"feline", "kitten"}, {"canine", "puppy"}, {"bovine"}, {"equine"}, {"porcine"}}

func newEmbeddingServer(t *testing.T) *embeddingServer {
	s, mux := new(embeddingServer), http.NewServeMux()
	for pattern, reply := range map[string]string{
		"GET /api/version": `{"version":"0.24.0"}`,
		"POST /api/show":   `{"capabilities":["embedding"]}`,
		"GET /api/tags": `{"models":[{"name":"small:latest","digest":"1"},{"name":"large:latest","digest":"2"},
			{"name":"hosted:latest","digest":"3","remote_host":"https://ollama.example","remote_model":"x"}]}`,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) })
	}
	mux.HandleFunc("POST /api/embed", func(w http.ResponseWriter, r *http.Request) {
		s.calls.Add(1)
		var req struct {
			Model string
			Input []string
		}
		if json.NewDecoder(r.Body).Decode(&req) != nil || !strings.HasSuffix(req.Model, ":local") {
			t.Errorf("the model %q could be forwarded", req.Model)
		}
		var vectors [][]float32
		for _, input := range req.Input {
			if s.down.Load() || strings.Contains(input, "indigestible") {
				http.Error(w, `{"error":"the runner has stopped"}`, http.StatusInternalServerError)
				return
			}
			vector := make([]float32, map[bool]int{true: 100, false: 8}[strings.HasPrefix(req.Model, "large")])
			for i, words := range meanings {
				for _, word := range words {
					vector[i] += float32(strings.Count(" "+input, " "+word))
				}
			}
			vectors = append(vectors, vector)
		}
		s.tokens.Add(int64(7 * len(vectors)))
		data, _ := json.Marshal(vectors)
		fmt.Fprintf(w, `{"embeddings":%s,"prompt_eval_count":%d}`, data, 7*len(vectors))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *embeddingServer) policy(model string) string {
	return fmt.Sprintf("providers: {ollama: {base_url: %q, models: {default: chat, embedding: %q}}}", s.url, model)
}

func reported(usage *scorerv1.ModelUsage) (tokens int64) {
	for _, call := range append(usage.GetCalls(), usage.GetBackgroundCalls()...) {
		if !call.GetFailed() {
			tokens += call.GetInputTokens()
		}
	}
	return tokens
}

func (r replica) awaitEmbedded(want int32) {
	r.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); r.stats("").GetTotals().GetEmbeddedPassages() != want; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("have %v, and want %d embedded", r.stats(""), want)
		}
	}
}

func TestHybridSearchFindsByMeaningAndReportsItsUsage(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		ollama := newEmbeddingServer(t)
		r := openReplica(t, ollama.policy("small"), storage)
		cat := r.add(&draft{Title: "Feeding", Text: "A feline eats fish."})
		zoo := r.add(&draft{Title: "Zoo", Text: "A feline, canine, bovine, equine and porcine each."}) // at a cosine of 0.45
		note := r.add(&draft{Title: "Note", Text: "That feline bites.", ModelDerived: true})

		resp := r.as(bob).search("my kitten")
		if found := resp.GetPassages(); !resp.GetHybrid() || len(found) != 1 || found[0].GetDocumentId() != cat.GetId() {
			t.Errorf("found %v", resp)
		}
		if calls := resp.GetModelUsage().GetCalls(); len(calls) != 1 || calls[0].GetProvider() != "ollama" || calls[0].GetModel() != "small" {
			t.Errorf("reported %v", calls)
		}
		total := reported(cat.GetModelUsage()) + reported(zoo.GetModelUsage()) + reported(note.GetModelUsage()) + reported(resp.GetModelUsage())
		if total != ollama.tokens.Load() || total != 4*7 {
			t.Errorf("reported %d tokens, and the server counted %d", total, ollama.tokens.Load())
		}

		if r.as(root).promote(note); !r.as(bob).finds("my kitten", note) || !r.finds("zoo", zoo) {
			t.Error("a promoted note should keep its vector, and words should still find")
		}
		if before := ollama.calls.Load(); r.playbookFor("feeding a feline fish") == "" || ollama.calls.Load() != before {
			t.Error("has_playbook should be set with no model call")
		}
	})
}

func TestLosingOrChangingTheModelLosesNoDocument(t *testing.T) {
	t.Parallel()
	ollama, storage := newEmbeddingServer(t), databasetest.SQLite(t)
	ollama.down.Store(true)
	r := openReplica(t, ollama.policy("small"), storage)
	doc := r.add(&draft{Text: "A canine buries bones."})
	if resp := r.search("bones"); resp.GetHybrid() || len(resp.GetPassages()) != 1 || !resp.GetModelUsage().GetCalls()[0].GetFailed() {
		t.Errorf("with the model down: %v", resp)
	}
	ollama.down.Store(false)
	if r.awaitEmbedded(1); !r.finds("a puppy", doc) {
		t.Error("not found by meaning once the model is back")
	}
	r.service.Close()

	r = openReplica(t, ollama.policy("large"), storage)
	if r.awaitEmbedded(1); !r.finds("a puppy", doc) {
		t.Error("not found by the new model")
	}
	if r = openReplica(t, "{}", storage); !r.finds("bones", doc) || r.finds("a puppy", doc) {
		t.Error("with no model, words alone should find it")
	}
}

func TestAPassageThatTheModelRefusesHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	ollama, storage := newEmbeddingServer(t), databasetest.SQLite(t)
	openReplica(t, "{}", storage).add(&draft{Text: "# Pets\n## a\nindigestible\n## b\na feline\n## c\na canine"})
	r := openReplica(t, ollama.policy("small"), storage)
	r.awaitEmbedded(2)
	var tokens int64
	for deadline := time.Now().Add(10 * time.Second); tokens != ollama.tokens.Load() && time.Now().Before(deadline); {
		tokens += reported(r.search("pets").GetModelUsage())
	}
	if tokens != ollama.tokens.Load() {
		t.Errorf("reported %d tokens, and the server counted %d", tokens, ollama.tokens.Load())
	}
}

func TestAModelThatForwardsIsSentNothing(t *testing.T) {
	ollama := newEmbeddingServer(t)
	for _, model := range []string{"hosted", "absent"} {
		r := openReplica(t, ollama.policy(model), databasetest.SQLite(t))
		doc := r.add(&draft{Text: "A canine buries bones."})
		if resp := r.search("bones"); !r.finds("bones", doc) || resp.GetHybrid() || len(resp.GetModelUsage().GetCalls()) > 0 || ollama.calls.Load() > 0 {
			t.Errorf("%s: %v, after %d calls", model, resp, ollama.calls.Load())
		}
	}
}
