package gemini

import (
	"cmp"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Decode implements [provider.Codec].
func (Codec) Decode(call *provider.Call, body []byte, doc *jsondoc.Doc, reply *llm.Reply) error {
	d := decoder{tools: call.Request.Tools, outcome: &reply.Outcome}
	root, err := d.open(body, doc)
	if err != nil {
		return err
	}
	reply.Usage.Final = reply.Usage != llm.Usage{}
	switch call.Request.Operation {
	case llm.Count:
		reply.Usage = llm.Usage{Input: max(0, root.Require("totalTokens").Int()), Final: true}
	case llm.Embed:
		err = readVectors(call, root.Get("embeddings"), reply)
	default:
		if reply.Pieces, err = d.read(root, reply.Pieces); err == nil && !d.finish() {
			err = llm.Failf(llm.Malformed, "the reply has no finishReason")
		}
	}
	if doc.Err() != nil {
		return provider.Garbled(doc.Err())
	}
	return err
}

func readVectors(call *provider.Call, list jsondoc.Value, reply *llm.Reply) error {
	for _, embedding := range list.Items() {
		vector := provider.Vector(embedding.Get("values"))
		if len(vector) == 0 {
			embedding.Fail("is empty")
		}
		reply.Vectors = append(reply.Vectors, vector)
	}
	return provider.CheckVectors(call, list)
}

// A decoder reads a whole reply or the events of a stream, which have the same shape.
type decoder struct {
	tools   []llm.Tool
	outcome *llm.Outcome
	calls   int
	// ending is the reason so far. Content or an error can still follow it.
	ending llm.Finish
}

// open reads what any reply may have: the counts, an error and the names.
func (d *decoder) open(body []byte, doc *jsondoc.Doc) (jsondoc.Value, error) {
	if err := doc.Parse(body); err != nil {
		return jsondoc.Value{}, provider.Garbled(err)
	}
	root := doc.Root()
	if cause := causeIn(root); cause.Present() {
		return root, failureOf(0, cause)
	}
	if root.Kind() != jsondoc.Object {
		return root, llm.Failf(llm.Malformed, "the reply is %v, not an object", root.Kind())
	}
	if usage := usageOf(root.Get("usageMetadata")); usage != (llm.Usage{}) {
		d.outcome.Usage = usage
	}
	if d.outcome.ID == "" || d.outcome.Model == "" {
		d.outcome.ID = cmp.Or(d.outcome.ID, root.Get("responseId").Str())
		d.outcome.Model = cmp.Or(d.outcome.Model, root.Get("modelVersion").Str())
	}
	return root, nil
}

func usageOf(metadata jsondoc.Value) (u llm.Usage) {
	u.Input = provider.Tokens(metadata, "promptTokenCount") + provider.Tokens(metadata, "toolUsePromptTokenCount")
	u.Cached = min(provider.Tokens(metadata, "cachedContentTokenCount"), u.Input)
	u.Reasoning = provider.Tokens(metadata, "thoughtsTokenCount")
	u.Output = provider.Tokens(metadata, "candidatesTokenCount") + u.Reasoning
	return u
}

func (d *decoder) read(root jsondoc.Value, pieces []llm.Piece) ([]llm.Piece, error) {
	if reason := root.Get("promptFeedback").Get("blockReason").Str(); reason != "" && reason != "BLOCK_REASON_UNSPECIFIED" {
		d.ending, d.outcome.RawFinish = llm.FinishRefusal, reason
	}
	candidate := root.Get("candidates").First()
	if err := d.setReason(candidate.Get("finishReason").Str()); err != nil {
		return nil, err
	}
	for _, part := range candidate.Get("content").Get("parts").Items() {
		if call := part.Get("functionCall"); call.Present() {
			piece := d.call(call, part.Get("thoughtSignature").Bytes())
			if piece.Name == "" {
				return nil, llm.Failf(llm.Malformed, "a function call has no name")
			}
			pieces = append(pieces, piece)
		} else if text := part.Get("text").Bytes(); len(text) > 0 && part.Get("thought").Bool() {
			pieces = append(pieces, llm.Piece{Kind: llm.PieceReasoning, Text: text})
		} else if len(text) > 0 {
			pieces = append(pieces, llm.Piece{Kind: llm.PieceText, Text: text})
		} else if part.Get("inlineData").Present() {
			return nil, llm.Failf(llm.Unsupported, "the model answered with an image or audio, which Signalbox does not carry")
		}
	}
	return pieces, nil
}

func (d *decoder) call(call jsondoc.Value, signature []byte) llm.Piece {
	piece := llm.Piece{Kind: llm.PieceToolCall, Index: d.calls, ID: cmp.Or(call.Get("id").Str(), llm.NewToolID())}
	piece.Name = provider.CallersName(d.tools, call.Get("name").Str(), toolName)
	piece.Text = llm.ArgumentsObject(call.Get("args").RawOf(jsondoc.Object))
	if len(signature) > 0 {
		piece.ID = llm.SealID(piece.ID, llm.WireGemini, signature)
	}
	d.calls++
	return piece
}

func (d *decoder) setReason(reason string) error {
	if reason == "" || reason == "FINISH_REASON_UNSPECIFIED" || d.ending == llm.FinishRefusal {
		return nil
	}
	switch d.outcome.RawFinish = reason; reason {
	case "STOP":
		d.ending = llm.FinishStop
	case "MAX_TOKENS", "CONTINUATION":
		d.ending = llm.FinishLength
	case "SAFETY", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "RECITATION", "ESCALATION", "MODEL_ARMOR",
		"IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION":
		d.ending = llm.FinishRefusal
	case "PUP_LIMITED_DISABLED":
		return &llm.Failure{Class: llm.BadKey, Code: reason, Message: "Google has restricted the account"}
	default:
		d.outcome.Usage.Final = d.outcome.Usage.Input > 0
		return &llm.Failure{Class: llm.Malformed, Code: reason, Message: "the model failed to produce an answer"}
	}
	return nil
}

// finish closes the outcome, and reports whether the answer had ended.
func (d *decoder) finish() bool {
	if d.ending == llm.FinishNone {
		return false
	}
	if d.outcome.Finish = d.ending; d.ending == llm.FinishStop && d.calls > 0 {
		d.outcome.Finish = llm.FinishToolCalls
	}
	d.outcome.Usage.Final = d.outcome.Usage != llm.Usage{}
	return true
}
