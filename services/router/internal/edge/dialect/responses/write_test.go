package responses_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai/openaitest"
)

// The request is on several lines, which an event that repeats it may not be.
const request = "{\"model\":\"auto\",\"input\":\"hi\",\"metadata\":{\r\n\"k\":\"v\"}}"

type event struct {
	Type     string
	Sequence int `json:"sequence_number"`
	Index    int `json:"output_index"`
	Delta    string
	Error    *struct{ Message string }
	Response json.RawMessage
}

// events reads a stream, and checks the names and numbers that every event must have.
func events(t *testing.T, stream string) (all []event, types string) {
	t.Helper()
	for block := range strings.SplitSeq(strings.TrimSuffix(stream, "\n\n"), "\n\n") {
		var e event
		name, data, _ := strings.Cut(block, "\ndata: ")
		if err := json.Unmarshal([]byte(data), &e); err != nil || name != "event: "+e.Type || e.Sequence != len(all) || strings.ContainsAny(data, "\r\n") {
			t.Fatalf("event %d is bad (%v): %s", len(all), err, block)
		}
		all, types = append(all, e), types+" "+strings.TrimPrefix(e.Type, "response.")
	}
	return all, types[1:]
}

func holds(t *testing.T, body string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(body, part) {
			t.Errorf("%s\nlacks %s", body, part)
		}
	}
}

func TestWriteReply(t *testing.T) {
	head := openaitest.Head(t, endpoint, request)
	holds(t, openaitest.Whole(endpoint, head, openaitest.Mixed),
		`{"id":"resp_r1","object":"response","created_at":7,"model":"m","status":"completed","error":null,"incomplete_details":null,"output":[`+
			`{"id":"rs_r1_0","type":"reasoning","status":"completed","summary":[{"type":"summary_text","text":"hm"}]},`+
			`{"id":"msg_r1_1","type":"message","status":"completed","role":"assistant","content":[{"type":"output_text","text":"a\n好","annotations":[],"logprobs":[]}]},`+
			`{"id":"fc_r1_2","type":"function_call","status":"completed","call_id":"c0","name":"f","arguments":"{\"n\":1}"},`+
			`{"id":"fc_r1_3","type":"function_call","status":"completed","call_id":"c1","name":"g","arguments":"{}"}],`+
			`"usage":{"input_tokens":10,"output_tokens":5,"total_tokens":15,"input_tokens_details":{"cached_tokens":4,"cache_write_tokens":3},"output_tokens_details":{"reasoning_tokens":2}}`,
		`"k":"v"`, `"tools":[]`, `"store":false`)
	holds(t, openaitest.Whole(endpoint, head, openaitest.Refusal),
		`"status":"incomplete","error":null,"incomplete_details":{"reason":"content_filter"}`, `"content":[{"type":"refusal","refusal":"no"}]`)
	cut := openaitest.Mixed
	cut.Finish = llm.FinishLength
	holds(t, openaitest.Whole(endpoint, head, cut), `{"reason":"max_output_tokens"}`, `"type":"message","status":"completed"`, `"status":"incomplete","call_id":"c0"`)
}

func TestEventsComeInTheOrderOfARecording(t *testing.T) {
	recorded := providertest.Recordings(t, "openai/responses-stream-text")[0]
	_, want := events(t, recorded.Response.Body)
	reply := llm.Reply{Pieces: []llm.Piece{{Text: []byte("stream")}, {Text: []byte("ed")}}}
	if _, got := events(t, openaitest.Streamed(endpoint, openaitest.Head(t, endpoint, request), reply)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestStream(t *testing.T) {
	all, got := events(t, openaitest.Streamed(endpoint, openaitest.Head(t, endpoint, request), openaitest.Mixed))
	const want = "created in_progress " +
		"output_item.added reasoning_summary_part.added reasoning_summary_text.delta reasoning_summary_text.done reasoning_summary_part.done output_item.done " +
		"output_item.added content_part.added output_text.delta output_text.delta output_text.done content_part.done output_item.done " +
		"output_item.added output_item.added function_call_arguments.delta function_call_arguments.delta " +
		"function_call_arguments.done output_item.done function_call_arguments.done output_item.done completed"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	var joined [4]string
	for _, e := range all {
		joined[e.Index] += e.Delta
	}
	if want := [...]string{"hm", "a\n好", `{"n":1}`, "{}"}; joined != want {
		t.Errorf("the deltas add up to %q, want %q", joined, want)
	}
}

func TestAStreamEndsWithTheWholeReply(t *testing.T) {
	head, random := openaitest.Head(t, endpoint, `{"model":"auto","input":"hi"}`), rand.New(rand.NewPCG(1, 2))
	for range 200 {
		reply, calls := llm.Reply{Outcome: llm.Outcome{Finish: llm.Finish(1 + random.IntN(4))}}, 0
		for i := range random.IntN(8) {
			piece := llm.Piece{Kind: llm.PieceKind(random.IntN(int(llm.PieceOther) + 1)), Text: fmt.Append(nil, i)}
			if piece.Index = random.IntN(calls + 1); piece.Kind == llm.PieceToolCall && piece.Index == calls {
				piece.ID, piece.Name, calls = fmt.Sprint("c", i), "f", calls+1
			}
			reply.Pieces = append(reply.Pieces, piece)
		}
		all, types := events(t, openaitest.Streamed(endpoint, head, reply))
		if got, want := string(all[len(all)-1].Response), openaitest.Whole(endpoint, head, reply); got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
		if strings.Count(types, ".added") != strings.Count(types, "item.done")+strings.Count(types, "part.done") {
			t.Fatalf("something was left open: %s", types)
		}
	}
}

func TestAFailedStreamFinishesNoCall(t *testing.T) {
	head, broke := openaitest.Head(t, endpoint, request), llm.Errorf(llm.CodeUnavailable, "it broke")
	if _, got := events(t, string(endpoint.NewStream(head).Fail(nil, broke))); got != "created in_progress error failed" {
		t.Errorf("before the beginning: %s", got)
	}
	w := endpoint.NewStream(head)
	out := w.Piece(w.Begin(nil, nil), &llm.Piece{Kind: llm.PieceToolCall, ID: "c", Name: "f", Text: []byte("{}")})
	all, got := events(t, string(w.Fail(out, broke)))
	if got != "created in_progress output_item.added function_call_arguments.delta error failed" || all[4].Error.Message != "it broke" {
		t.Errorf("midway: %s, with %+v", got, all[4].Error)
	}
	holds(t, string(all[5].Response), `"status":"failed","error":{"message":"it broke"`, `"status":"incomplete","call_id":"c"`)
}

func BenchmarkStream(b *testing.B) {
	openaitest.BenchmarkStream(b, endpoint, openaitest.Head(b, endpoint, request))
}
