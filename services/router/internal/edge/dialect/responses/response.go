package responses

import (
	"strconv"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
)

// A response is an answer as far as it has come.
type response struct {
	head         *dialect.Head
	items, calls []*item
	// One of these is set once it has ended.
	outcome *llm.Outcome
	err     *llm.Error
}

// WriteReply implements [dialect.Endpoint].
func (Endpoint) WriteReply(e *jx.Encoder, head *dialect.Head, reply *llm.Reply) {
	r := response{head: head}
	for i := range reply.Pieces {
		if it, _ := r.place(&reply.Pieces[i]); it != nil {
			it.text = append(it.text, reply.Pieces[i].Text...)
		}
	}
	r.outcome = &reply.Outcome
	for _, it := range r.items {
		it.status = r.statusOf(it)
	}
	r.write(e)
}

// place returns the item that a piece belongs to, or nil if the API has none for it.
func (r *response) place(p *llm.Piece) (it *item, isNew bool) {
	switch call := p.Kind == llm.PieceToolCall; {
	case shapes[p.Kind].item == "" || len(p.Text) == 0 && p.Name == "":
		return nil, false
	case call && p.Name == "":
		return r.calls[p.Index], false
	case !call && len(r.items) > 0 && r.items[len(r.items)-1].kind == p.Kind:
		return r.items[len(r.items)-1], false
	}
	it = &item{shape: &shapes[p.Kind], kind: p.Kind, index: len(r.items), status: inProgress, callID: p.ID, name: p.Name}
	it.id = it.idPrefix + r.head.RequestID + "_" + strconv.Itoa(it.index)
	if r.items = append(r.items, it); p.Kind == llm.PieceToolCall {
		r.calls = append(r.calls, it)
	}
	return it, true
}

func (r *response) status() string {
	switch {
	case r.err != nil:
		return failed
	case r.outcome == nil:
		return inProgress
	case r.outcome.Finish == llm.FinishLength || r.outcome.Finish == llm.FinishRefusal:
		return incomplete
	}
	return completed
}

// statusOf is the status with which an item ends. A cut may have fallen in the last
// item or, since their arguments can come interleaved, in any call.
func (r *response) statusOf(it *item) string {
	if r.status() == incomplete && (it.index == len(r.items)-1 || it.kind == llm.PieceToolCall) {
		return incomplete
	}
	return completed
}

// echoed lists the request's fields that a response repeats, and their defaults.
var echoed = [...][2]string{
	{"instructions", "null"}, {"max_output_tokens", "null"}, {"metadata", "{}"}, {"parallel_tool_calls", "true"},
	{"reasoning", `{"effort":null,"summary":null}`}, {"temperature", "null"}, {"text", `{"format":{"type":"text"}}`},
	{"tool_choice", `"auto"`}, {"tools", "[]"}, {"top_p", "null"},
}

func (r *response) write(e *jx.Encoder) {
	e.ObjStart()
	openai.Field(e, "id", "resp_"+r.head.RequestID)
	openai.Field(e, "object", "response")
	openai.Count(e, "created_at", r.head.Started.Unix())
	openai.Field(e, "model", r.head.Model)
	r.writeStatus(e)
	e.FieldStart("output")
	e.ArrStart()
	for _, it := range r.items {
		it.write(e)
	}
	e.ArrEnd()
	if e.FieldStart("usage"); r.outcome == nil {
		e.Null()
	} else {
		openai.WriteUsage(e, "input_tokens", "output_tokens", &r.outcome.Usage)
	}
	for _, field := range echoed {
		if v := r.head.Request.Source.Body.Get(field[0]); openai.SaysSomething(v) {
			e.FieldStart(field[0])
			e.Raw(v.Raw())
		} else {
			raw(e, field[0], field[1])
		}
	}
	raw(e, "previous_response_id", "null")
	raw(e, "store", "false")
	e.ObjEnd()
}

func (r *response) writeStatus(e *jx.Encoder) {
	openai.Field(e, "status", r.status())
	if e.FieldStart("error"); r.err == nil {
		e.Null()
	} else {
		openai.WriteErrorObject(e, r.err)
	}
	switch {
	case r.status() != incomplete:
		raw(e, "incomplete_details", "null")
	case r.outcome.Finish == llm.FinishLength:
		raw(e, "incomplete_details", `{"reason":"max_output_tokens"}`)
	default:
		raw(e, "incomplete_details", `{"reason":"content_filter"}`)
	}
}
