package e2e_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// ollamaGenerate returns the last line, with the text of them all.
func ollamaGenerate(t *testing.T, c *suite.Client, req api.GenerateRequest) (last api.GenerateResponse, err error) {
	err = sdkOllama(c).Generate(t.Context(), &req, func(r api.GenerateResponse) error {
		r.Response = last.Response + r.Response
		last = r
		return nil
	})
	return last, err
}

func TestOllamasClientGeneratesWithEveryProvider(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	for kind, provider := range rig.fakes {
		t.Run(string(kind), func(t *testing.T) {
			wholeAndStreamed(t, func(t *testing.T, stream bool) {
				req := api.GenerateRequest{Model: string(kind), System: "Be brief.", Prompt: wirePrompt}
				if !stream { // left out, it streams
					req.Stream = &stream
				}
				got, err := ollamaGenerate(t, rig.Client, req)
				call := provider.AwaitIdle()[len(provider.Calls())-1]
				if err != nil || got.Response != fake.DefaultText || got.DoneReason != "stop" || got.PromptEvalCount != call.Usage.Input || got.EvalCount != call.Usage.Output {
					t.Errorf("got %+v and the error %v; the provider counted %+v", got, err, call.Usage)
				}
				if call.Stream != stream || call.System != req.System || call.LastUserText() != wirePrompt {
					t.Errorf("the provider got %s", call.Body)
				}
			})
		})
	}
}

func TestOllamasClientSeesFailuresAsErrors(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	_, err := ollamaGenerate(t, rig.Client, api.GenerateRequest{Model: "absent", Prompt: wirePrompt})
	if status, _ := errors.AsType[api.StatusError](err); status.StatusCode != http.StatusNotFound || !strings.Contains(status.ErrorMessage, "absent") {
		t.Errorf("for an unknown model, the error is %v", err)
	}
	rig.fakes[fake.Gemini].Script(fake.Reply{Text: strings.SplitAfter(strings.Repeat("All is well. ", 40), " "), Fault: fake.ErrorIn200, After: 100})
	if got, err := ollamaGenerate(t, rig.Client, api.GenerateRequest{Model: "gemini", Prompt: wirePrompt}); err == nil || got.Done || got.Response == "" {
		t.Errorf("for a broken stream, got %+v and the error %v", got, err)
	}
}

func TestLoadingAModelCallsNoProvider(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	if got, err := ollamaGenerate(t, rig.Client, api.GenerateRequest{Model: "auto"}); err != nil || !got.Done || got.DoneReason != "load" {
		t.Errorf("got %+v and the error %v", got, err)
	}
	if got := rig.Post("/api/chat", `{"model":"auto"}`).Want(http.StatusOK); got.Get("done_reason").String() != "load" {
		t.Errorf("got %s", got.Body)
	}
	if calls := rig.fakes[fake.Ollama].Calls(); len(calls) > 0 {
		t.Errorf("Ollama got %s", calls[0].Body)
	}
}

func TestOllamasClientFindsModelsAndEmbeds(t *testing.T) {
	t.Parallel()
	ollama := fake.New(t, fake.Ollama, fake.Options{Window: 32_768, Models: fake.Named("chat:7b", "embed:1b")})
	client := sdkOllama(suite.Start(t, suite.OneProcess,
		`providers: {ollama: {base_url: "`+ollama.URL+`", context_window: 8192, models: {default: "chat:7b", fast: "chat:7b", embedding: "embed:1b"}}}`).Client)

	if version, err := client.Version(t.Context()); err != nil || strings.Count(version, ".") != 2 {
		t.Errorf("the version is %q, with the error %v", version, err)
	}
	list, err := client.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for name, can := range map[string]model.Capability{"auto": model.CapabilityTools, "chat:7b": model.CapabilityCompletion, "embed:1b": model.CapabilityEmbedding} {
		if !slices.ContainsFunc(list.Models, func(m api.ListModelResponse) bool { return m.Name == name && m.Model == name }) {
			t.Errorf("%s is not in %+v", name, list.Models)
		}
		shown, err := client.Show(t.Context(), &api.ShowRequest{Model: name})
		if err != nil || !slices.Contains(shown.Capabilities, can) || shown.ModelInfo[shown.Details.Family+".context_length"] != 8192.0 {
			t.Errorf("%s is shown as %+v, with the error %v", name, shown, err)
		}
	}
	_, err = client.Show(t.Context(), &api.ShowRequest{Model: "absent"})
	if status, _ := errors.AsType[api.StatusError](err); status.StatusCode != http.StatusNotFound {
		t.Errorf("for an unknown model, the error is %v", err)
	}

	embedded, err := client.Embed(t.Context(), &api.EmbedRequest{Model: "auto", Input: "disk pressure", Dimensions: 8})
	if err != nil || len(embedded.Embeddings) != 1 || !slices.Equal(embedded.Embeddings[0], fake.Vector("disk pressure", 8)) {
		t.Errorf("got %+v and the error %v", embedded, err)
	}
}
