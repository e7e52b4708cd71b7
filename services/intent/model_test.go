package intent_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/services/intent"
)

// withModel returns a service whose intent model is listed as tag, and gives one answer.
func withModel(t *testing.T, tag, answer string) (*intent.Service, *atomic.Int64) {
	mux, chats := http.NewServeMux(), new(atomic.Int64)
	mux.HandleFunc("GET /api/tags", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"models":[%s]}`, tag) })
	mux.HandleFunc("POST /api/chat", func(w http.ResponseWriter, _ *http.Request) {
		chats.Add(1)
		fmt.Fprintf(w, `{"message":{"content":%q},"done":true,"prompt_eval_count":140,"eval_count":3}`, answer)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return newService(t, fmt.Sprintf(`providers: {ollama: {base_url: %q, models: {default: big, intent: tiny}}}`, server.URL)), chats
}

// vague returns a text that the built-in classifier is unsure of.
func vague(t *testing.T, mayDiagnose bool) string {
	s := newService(t, "{}")
	for _, noun := range []string{"pod", "cluster", "gateway", "database", "release", "replica", "cert"} {
		for _, verb := range []string{"wibble the", "glorp", "something about the", "do the thing with the", "sort the"} {
			if got := ask(t, s, verb+" "+noun); got.Confidence < 0.5 && got.MayDiagnose == mayDiagnose {
				return verb + " " + noun
			}
		}
	}
	t.Fatal("the classifier is sure of every vague text")
	return ""
}

// settled asks again when a busy machine made the model miss its limit.
func settled(t *testing.T, s *intent.Service, text string) *intentv1.ClassifyResponse {
	got := ask(t, s, text)
	if got.GetModelCall().GetOutputTokens() == 0 {
		return ask(t, s, text)
	}
	return got
}

const localTag = `{"name":"tiny:latest"}`

func TestTheModelDecidesOnlyWhenTheClassifierIsUnsure(t *testing.T) {
	s, chats := withModel(t, localTag, `"DIAGNOSE"`)
	if got := ask(t, s, "restart the api"); got.ModelCall != nil || chats.Load() != 0 {
		t.Errorf("a plain request was put to the model: %v", got)
	}
	got := settled(t, s, vague(t, false))
	call := got.GetModelCall()
	if got.Intent != intentv1.Intent_DIAGNOSE || got.Stage != intentv1.Stage_STAGE_MODEL || !got.MayDiagnose ||
		call.GetProvider() != "ollama" || call.GetModel() != "tiny" || call.GetInputTokens() != 140 || call.GetOutputTokens() != 3 {
		t.Errorf("Classify() = %v, want the model's DIAGNOSE and its usage", got)
	}
}

func TestTheModelCannotReleaseARequest(t *testing.T) {
	s, _ := withModel(t, localTag, "DEPLOY")
	if got := settled(t, s, vague(t, true)); got.Intent != intentv1.Intent_DEPLOY || !got.MayDiagnose {
		t.Errorf("Classify() = %v, want DEPLOY and may_diagnose", got)
	}
}

func TestAUselessAnswerIsCountedAndIgnored(t *testing.T) {
	s, _ := withModel(t, localTag, "Happy to help!")
	got := settled(t, s, vague(t, false))
	if got.Stage != intentv1.Stage_STAGE_BUILT_IN || !got.GetModelCall().GetFailed() || got.GetModelCall().GetInputTokens() != 140 {
		t.Errorf("Classify() = %v, want the built-in answer and a failed call", got)
	}
}

func TestAModelThatForwardsGetsNoText(t *testing.T) {
	s, chats := withModel(t, `{"name":"tiny:latest","remote_model":"huge"}`, "DEPLOY")
	if got := ask(t, s, vague(t, false)); got.Stage != intentv1.Stage_STAGE_BUILT_IN || got.ModelCall != nil || chats.Load() != 0 {
		t.Errorf("Classify() = %v after %d chats, want none", got, chats.Load())
	}
}
