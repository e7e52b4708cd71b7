package realollama

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"
)

// DefaultReply is what a chat model says unless [Model.Reply] is set.
const DefaultReply = "The service is healthy and needs no restart."

// ContextLength is the trained context length that every model declares.
const ContextLength = 131_072

// A Model describes one model to generate.
type Model struct {
	Name string
	// Reply is the answer to every prompt: up to 63 words, each one token. To a
	// request with tools, <tool_call>{"name": ..., "arguments": {...}}</tool_call> is a call.
	Reply string
	// NoTools makes Ollama refuse requests that offer tools.
	NoTools bool
	// Embedding makes a model that embeds, and does not chat.
	Embedding bool
}

// DefaultModels have the names that Signalbox's built-in policy looks for.
var DefaultModels = []Model{
	{Name: "qwen2.5:7b-instruct"},
	{Name: "llama3.2:3b"},
	{Name: "nomic-embed-text", Embedding: true},
}

// Ollama works out from a template whether a model takes tools, and how it writes a call.
const (
	plainTemplate = "{{ range .Messages }}{{ .Role }}: {{ .Content }}\n{{ end }}assistant:"
	toolsTemplate = `{{ range .Tools }}tool: {{ .Function }}
{{ end }}{{ range .Messages }}{{ .Role }}: {{ .Content }}{{ if .ToolCalls }}<tool_call>
{{- range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}</tool_call>{{ end }}
{{ end }}assistant:`
)

func (m Model) create(ctx context.Context, client *api.Client) error {
	file, err := m.gguf()
	if err != nil {
		return err
	}
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(file))
	if err := client.CreateBlob(ctx, digest, bytes.NewReader(file)); err != nil {
		return err
	}
	req := &api.CreateRequest{
		Model: m.Name, Files: map[string]string{"model.gguf": digest},
		// At this size, threads spend their time waiting for each other.
		Parameters: map[string]any{"num_thread": 1},
	}
	switch {
	case m.Embedding:
	case m.NoTools:
		req.Template = plainTemplate
	default:
		req.Template = toolsTemplate
	}
	return client.Create(ctx, req, func(api.ProgressResponse) error { return nil })
}

const (
	width, hidden, heads = 64, 128, 2
	endOfText            = 2 // the token </s>
)

// words splits the reply into tokens. A vocabulary cannot have the same token
// twice, so a repeated word is joined to the one before it.
func (m Model) words() []string {
	var words []string
	for _, word := range strings.Fields(cmp.Or(m.Reply, DefaultReply)) {
		if len(words) > 0 {
			word = "▁" + word
		}
		for slices.Contains(words, word) {
			word, words = words[len(words)-1]+word, words[:len(words)-1]
		}
		words = append(words, word)
	}
	return words
}

func vocabulary(words []string) (tokens []string, types []int32) {
	const normal, unknown, control, singleByte = 1, 2, 3, 6
	tokens, types = []string{"<unk>", "<s>", "</s>"}, []int32{unknown, control, control}
	for b := range 256 {
		tokens, types = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(types, singleByte)
	}
	for _, word := range append([]string{"▁"}, words...) {
		tokens, types = append(tokens, word), append(types, normal)
	}
	return tokens, types
}

func (m Model) gguf() ([]byte, error) {
	words := m.words()
	if len(words) >= width {
		return nil, fmt.Errorf("the reply has %d words, and at most %d fit", len(words), width-1)
	}
	tokens, types := vocabulary(words)
	var f ggufFile
	f.set("general.architecture", "llama")
	f.set("llama.block_count", uint32(1))
	f.set("llama.context_length", uint32(ContextLength))
	f.set("llama.embedding_length", uint32(width))
	f.set("llama.feed_forward_length", uint32(hidden))
	f.set("llama.attention.head_count", uint32(heads))
	f.set("llama.attention.head_count_kv", uint32(heads))
	f.set("llama.attention.layer_norm_rms_epsilon", float32(1e-5))
	f.set("llama.rope.dimension_count", uint32(width/heads))
	f.set("llama.vocab_size", uint32(len(tokens)))
	f.set("tokenizer.ggml.model", "llama")
	f.set("tokenizer.ggml.tokens", tokens)
	f.set("tokenizer.ggml.token_type", types)
	f.set("tokenizer.ggml.scores", make([]float32, len(tokens)))
	f.set("tokenizer.ggml.unknown_token_id", uint32(0))
	f.set("tokenizer.ggml.bos_token_id", uint32(1))
	f.set("tokenizer.ggml.eos_token_id", uint32(endOfText))

	// The one block is all zeros, so a token's embedding goes straight to the output layer.
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		copy(f.tensor(name, width), slices.Repeat([]float32{1}, width))
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output"} {
		f.tensor("blk.0."+name, width, width)
	}
	f.tensor("blk.0.ffn_gate", width, hidden)
	f.tensor("blk.0.ffn_up", width, hidden)
	f.tensor("blk.0.ffn_down", hidden, width)
	input, output := f.tensor("token_embd", width, len(tokens)), f.tensor("output", width, len(tokens))

	if m.Embedding {
		const meanPooling = 1
		f.set("llama.pooling_type", uint32(meanPooling))
		random := rand.New(rand.NewPCG(1, 1))
		for i := range input {
			input[i] = float32(random.NormFloat64())
		}
	} else {
		chain(input, output, len(tokens)-len(words), len(words))
	}
	return f.bytes(), nil
}

// chain wires the n words that start at token first so that any other token
// predicts the first word, each word the next, and the last word the end.
func chain(input, output []float32, first, n int) {
	const certain = 10
	for token := range first {
		input[token*width] = 1
	}
	for i := range n {
		input[(first+i)*width+i+1] = 1
		output[(first+i)*width+i] = certain
	}
	output[endOfText*width+n] = certain
}
