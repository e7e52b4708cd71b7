// Package providertest holds every [provider.Codec] to one standard: a reply gives
// the same answer whether it is translated or relayed, and however its bytes arrive.
package providertest

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// A Case is one reply of a provider, and what a correct reader gets from it.
type Case struct {
	Name    string `json:"-"`
	Request struct {
		// Path tells a count or an embedding from a chat.
		Path string          `json:"path"`
		Body json.RawMessage `json:"body"`
	} `json:"request"`
	Response Response `json:"response"`
	Expect   Expect   `json:"expect"`
}

// A Response is what the provider sent. A zero Status is 200.
type Response struct {
	Status      int    `json:"status"`
	ContentType string `json:"content_type"`
	Body        string `json:"body"`
}

// Whole is a 200 reply in one piece.
func Whole(body string) Response { return Response{ContentType: "application/json", Body: body} }

// Streamed is a 200 reply in the codec's own framing.
func Streamed(body string) Response { return Response{ContentType: "text/event-stream", Body: body} }

// Streams reports whether the body is a stream.
func (r Response) Streams() bool {
	return strings.Contains(r.ContentType, "event-stream") || strings.Contains(r.ContentType, "ndjson")
}

// Expect is an answer. A nil count, an empty FinishRaw and an empty call ID are not compared.
type Expect struct {
	Text       string     `json:"text"`
	Reasoning  string     `json:"reasoning"`
	Refusal    string     `json:"refusal"`
	ToolCalls  []ToolCall `json:"tool_calls"`
	Signatures int        `json:"signatures"`
	// Finish is an [llm.Finish] in words, or "error".
	Finish    string `json:"finish"`
	FinishRaw string `json:"finish_raw"`

	Input      *int `json:"input_tokens"`
	Output     *int `json:"output_tokens"`
	Cached     *int `json:"cached_tokens"`
	CacheWrite *int `json:"cache_write_tokens"`
	Thought    *int `json:"reasoning_tokens"`

	Error      *Error `json:"error"`
	Vectors    int    `json:"vectors"`
	Dimensions int    `json:"dimensions"`
}

// A ToolCall has Arguments, or Partial if they were cut off.
type ToolCall struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	Partial   string          `json:"partial_arguments"`
}

// An Error is an [llm.Failure]. An empty Code or Message is not compared.
type Error struct {
	Class      string  `json:"class"`
	Code       string  `json:"code"`
	Message    string  `json:"message"`
	RetryAfter float64 `json:"retry_after_seconds"`
}

// Load reads the cases in the files that match a pattern, such as "testdata/*.json".
func Load(tb testing.TB, pattern string) []Case {
	tb.Helper()
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		tb.Fatalf("no case matches %s (%v)", pattern, err)
	}
	cases := make([]Case, len(files))
	for i, file := range files {
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, &cases[i])
		}
		if err != nil {
			tb.Fatalf("%s: %v", file, err)
		}
		cases[i].Name = strings.TrimSuffix(filepath.Base(file), ".json")
	}
	return cases
}

// Recordings loads recorded traffic from ../shared/recordings beside the repository,
// and skips the test if there is none. The pattern is such as "gemini/*"; cases whose
// name matches one of except, such as "v1-*", are left out.
func Recordings(tb testing.TB, pattern string, except ...string) []Case {
	tb.Helper()
	_, here, _, _ := runtime.Caller(0)
	dir := filepath.Join(filepath.Dir(here), "../../../../../..", "../shared/recordings")
	if _, err := os.Stat(dir); err != nil {
		tb.Skip("no recorded provider traffic in ../shared/recordings")
	}
	return slices.DeleteFunc(Load(tb, filepath.Join(dir, pattern+".json")), func(c Case) bool {
		return slices.ContainsFunc(except, func(pattern string) bool {
			matched, _ := path.Match(pattern, c.Name)
			return matched
		})
	})
}
