package openai

import (
	"cmp"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Decode implements [provider.Codec].
func (Codec) Decode(call *provider.Call, body []byte, doc *jsondoc.Doc, reply *llm.Reply) error {
	if err := doc.Parse(body); err != nil {
		return provider.Garbled(err)
	}
	root := doc.Root()
	reply.Usage = usageOf(root)
	reply.Usage.Final = reply.Usage != llm.Usage{}
	err := failureIn(root)
	if err != nil {
		return err
	}
	reply.ID, reply.Model = root.Get("id").Str(), root.Get("model").Str()
	r := reading{relay: call.Relay, whole: true, pieces: reply.Pieces}
	if call.Request.Operation == llm.Embed {
		err = decodeVectors(call, root.Get("data"), reply)
	} else {
		err = r.choices(root.Get("choices"), &reply.Outcome)
	}
	if doc.Err() != nil {
		return provider.Garbled(doc.Err())
	}
	if err != nil {
		return err
	}
	if reply.Pieces = r.pieces; !call.Relay {
		return nil
	}
	r.patch.Remove(root.Get("error"))
	if reply.Raw = body; !r.patch.Empty() {
		var e jx.Encoder
		r.patch.Encode(&e, root)
		reply.Raw = e.Bytes()
	}
	return nil
}

func (r *reading) choices(list jsondoc.Value, outcome *llm.Outcome) error {
	if !list.First().Exists() {
		return llm.Failf(llm.Malformed, "the reply has no choices")
	}
	for i, entry := range list.Items() {
		c := choice{index: i}
		if err := cmp.Or(c.setReason(entry.Get("finish_reason").Str()), r.message(&c, entry.Require("message"))); err != nil {
			return err
		}
		if _, err := c.checkCalls(); err != nil {
			return err
		}
		finish, word := c.finish()
		if i == 0 {
			outcome.Finish, outcome.RawFinish = finish, c.reason
		}
		if !r.relay {
			break
		}
		setString(&r.patch, entry, "finish_reason", word)
	}
	return nil
}
