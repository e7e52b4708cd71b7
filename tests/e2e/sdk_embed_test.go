package e2e_test

import (
	"context"
	"slices"
	"testing"

	"github.com/ollama/ollama/api"
	"github.com/openai/openai-go/v3"

	"github.com/signalbox-router/signalbox/tests/suite"
)

const sdkDimensions = 8

// An sdkEmbedder returns a vector for each input, and the count of their tokens.
type sdkEmbedder func(ctx context.Context, c *suite.Client, model string, inputs []string) ([][]float32, int, error)

func sdkEmbedOpenAI(ctx context.Context, c *suite.Client, model string, inputs []string) ([][]float32, int, error) {
	reply, err := sdkOpenAI(c).Embeddings.New(ctx, openai.EmbeddingNewParams{
		Model: model, Input: openai.EmbeddingNewParamsInputUnion{OfArrayOfStrings: inputs}, Dimensions: openai.Int(sdkDimensions),
	})
	if err != nil {
		return nil, 0, err
	}
	vectors := make([][]float32, len(reply.Data))
	for _, entry := range reply.Data {
		for _, x := range entry.Embedding {
			vectors[entry.Index] = append(vectors[entry.Index], float32(x))
		}
	}
	return vectors, int(reply.Usage.PromptTokens), nil
}

func sdkEmbedOllama(ctx context.Context, c *suite.Client, model string, inputs []string) ([][]float32, int, error) {
	reply, err := sdkOllama(c).Embed(ctx, &api.EmbedRequest{Model: model, Input: inputs, Dimensions: sdkDimensions})
	if err != nil {
		return nil, 0, err
	}
	return reply.Embeddings, reply.PromptEvalCount, nil
}

func TestSDKsEmbedWithEveryProviderThatCan(t *testing.T) {
	t.Parallel()
	inputs := []string{"blue green release", "三個副本"}
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		sys, targets := sdkStart(t, topology)
		for _, target := range targets {
			if target.embedder == "" {
				continue
			}
			t.Run(target.name, func(t *testing.T) {
				var all [][][]float32
				for name, embed := range map[string]sdkEmbedder{"OpenAI": sdkEmbedOpenAI, "Ollama": sdkEmbedOllama} {
					vectors, tokens, err := embed(t.Context(), sys.Client, target.embedder, inputs)
					if err != nil {
						t.Fatalf("%s: %v", name, err)
					}
					if len(vectors) != len(inputs) || len(vectors[0]) != sdkDimensions || slices.Equal(vectors[0], vectors[1]) || tokens == 0 {
						t.Errorf("%s got %v, and %d tokens", name, vectors, tokens)
					}
					if got := target.last().Inputs; !slices.Equal(got, inputs) {
						t.Errorf("from %s, the provider got %q", name, got)
					}
					all = append(all, vectors)
				}
				if !slices.EqualFunc(all[0], all[1], slices.Equal) {
					t.Errorf("the two SDKs got different vectors: %v", all)
				}
			})
		}
	})
}

func TestOpenAISDKListsModelsWithTheirWindows(t *testing.T) {
	t.Parallel()
	sys, _ := sdkStart(t, suite.OneProcess)
	page, err := sdkOpenAI(sys.Client).Models.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{"auto", "qwen2.5:7b-instruct", "claude"} {
		i := slices.IndexFunc(page.Data, func(m openai.Model) bool { return m.ID == id })
		if i < 0 || page.Data[i].JSON.ExtraFields["context_window"].Raw() == "" {
			t.Errorf("%s is missing, or has no window: %s", id, page.RawJSON())
		}
	}
}
