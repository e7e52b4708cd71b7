package ollama_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-faster/jx"
	"github.com/google/go-cmp/cmp"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai/openaitest"
)

// begun runs test at the start of the year 2000, with a reply that began a second before.
func begun(t *testing.T, test func(*testing.T, *dialect.Head)) {
	synctest.Test(t, func(t *testing.T) {
		test(t, &dialect.Head{Request: &llm.Request{Model: "auto"}, Model: "m", Started: time.Now().Add(-time.Second)})
	})
}

func same(t *testing.T, want, got string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

const (
	opening = `{"model":"m","created_at":"2000-01-01T00:00:00Z",`
	message = opening + `"message":{"role":"assistant","content":`
	calls   = `,"tool_calls":[{"id":"c0","function":{"index":0,"name":"f","arguments":{"n":1}}},{"id":"c1","function":{"index":1,"name":"g","arguments":{}}}]`
	counts  = `"done":true,"done_reason":"stop","total_duration":1000000000,"load_duration":0,"prompt_eval_count":10,"prompt_eval_cached_count":4,`
	more    = `"done":false}` + "\n"
)

func TestWholeReplies(t *testing.T) {
	begun(t, func(t *testing.T, head *dialect.Head) {
		const times = `"prompt_eval_duration":1,"eval_count":5,"eval_duration":999999999}`
		same(t, message+`"a\n好","thinking":"hm"`+calls+`},`+counts+times, openaitest.Whole(ollama.Chat{}, head, openaitest.Mixed))
		prose := llm.Reply{Pieces: openaitest.Mixed.Pieces[:5], Outcome: openaitest.Mixed.Outcome}
		same(t, opening+`"response":"a\n好","thinking":"hm",`+counts+times, openaitest.Whole(ollama.Generate{}, head, prose))
		same(t, message+`""},"done":true,"done_reason":"load"}`, openaitest.Whole(ollama.Chat{}, head, llm.Reply{Outcome: llm.Outcome{RawFinish: "load"}}))
		same(t, `{"model":"m","embeddings":[[0.1,-1],[0,1]],"total_duration":1000000000,"prompt_eval_count":10}`,
			openaitest.Whole(ollama.Embed{}, head, llm.Reply{Vectors: [][]float32{{0.1, -1}, {0, 1}}, Outcome: prose.Outcome}))
	})
}

func TestAStreamHasWholeCallsAndThenTheCounts(t *testing.T) {
	begun(t, func(t *testing.T, head *dialect.Head) {
		same(t, message+`"","thinking":"hm"},`+more+message+`"a\n"},`+more+message+`"好"},`+more+message+`""`+calls+`},`+more+
			message+`""},`+counts+`"prompt_eval_duration":999999999,"eval_count":5,"eval_duration":1}`+"\n",
			openaitest.Streamed(ollama.Chat{}, head, openaitest.Mixed))
	})
}

func TestEndings(t *testing.T) {
	begun(t, func(t *testing.T, head *dialect.Head) {
		for finish, want := range map[llm.Finish]string{llm.FinishLength: `"done_reason":"length"`, llm.FinishRefusal: `"done_reason":"refusal"`} {
			reply := llm.Reply{Pieces: openaitest.Mixed.Pieces, Outcome: llm.Outcome{Finish: finish}}
			for _, got := range []string{openaitest.Streamed(ollama.Chat{}, head, reply), openaitest.Whole(ollama.Chat{}, head, reply)} {
				if !strings.Contains(got, want) || strings.Contains(got, "tool_calls") == (finish == llm.FinishRefusal) {
					t.Errorf("%v: got %s", finish, got)
				}
			}
		}
	})
}

func TestArgumentsNeverBreakALine(t *testing.T) {
	begun(t, func(t *testing.T, head *dialect.Head) {
		reply := llm.Reply{Pieces: []llm.Piece{{Kind: llm.PieceToolCall, ID: "c", Name: "f", Text: []byte("{\r\n\"a\": \"b\\n\"\n}")}}}
		if got := openaitest.Whole(ollama.Chat{}, head, reply); !strings.Contains(got, `"arguments":{"a": "b\n"}`) {
			t.Errorf("got %s", got)
		}
	})
}

func TestABrokenStreamEndsInAnErrorWithoutItsCalls(t *testing.T) {
	begun(t, func(t *testing.T, head *dialect.Head) {
		w := ollama.Chat{}.NewStream(head)
		out := w.Frame(w.KeepAlive(nil), &llm.Frame{Raw: []byte("relayed\n")})
		out = w.Piece(out, &llm.Piece{Kind: llm.PieceToolCall, ID: "c", Name: "f"})
		same(t, message+`""},`+more+"relayed\n"+`{"error":"service_unavailable"}`+"\n", string(w.Fail(out, &llm.Error{Code: llm.CodeUnavailable})))
	})
}

func TestModelsSayWhatTheyCanDo(t *testing.T) {
	auto := dialect.Model{Name: "auto", Window: 8192, Tools: true, Images: true}
	var tags, show jx.Encoder
	ollama.WriteTags(&tags, []dialect.Model{auto, {Name: "e", Embedding: true, Tools: true}})
	ollama.WriteShow(&show, auto)
	for got, wanted := range map[string][]string{
		tags.String(): {`{"name":"auto","model":"auto",`, `"capabilities":["embedding"]`},
		show.String(): {`"general.architecture":"signalbox"`, `"signalbox.context_length":8192`, `"capabilities":["completion","tools","vision"]`},
	} {
		for _, want := range wanted {
			if !strings.Contains(got, want) || !jx.Valid([]byte(got)) {
				t.Errorf("%s lacks %s, or is not JSON", got, want)
			}
		}
	}
}

func BenchmarkStream(b *testing.B) {
	openaitest.BenchmarkStream(b, ollama.Chat{}, openaitest.Head(b, ollama.Chat{}, `{"model":"auto"}`))
}
