package anthropic

import (
	"hash/crc32"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Callers in other dialects drop thinking blocks, so a tool call's id carries those
// that came before it. Recent models reject a block unless all that precedes it is
// unchanged, so the id also carries a checksum of that. A caller who edits its
// history then loses the thinking, and not the answer.

// A prefix is a running checksum of a request, up to some message.
type prefix struct {
	sum      uint32
	messages int
	begun    bool
}

// upTo returns the checksum of what Claude sees before message n. It leaves out
// thinking and cache marks, which may change freely. n must not decrease.
func (p *prefix) upTo(req *llm.Request, n int) uint32 {
	if !p.begun {
		p.begun = true
		p.addSettings(req)
	}
	for ; p.messages < n; p.messages++ {
		p.addParts(req.Messages[p.messages].Parts)
	}
	return p.sum
}

func (p *prefix) add(fields ...[]byte) {
	for _, field := range fields {
		p.sum = crc32.Update(p.sum, crc32.IEEETable, field)
	}
}

// addSettings covers the tools, and the settings that become instructions.
func (p *prefix) addSettings(req *llm.Request) {
	for _, tool := range req.Tools {
		p.add([]byte(tool.Name), tool.Description, tool.Schema)
	}
	if req.ToolChoice.Mode == llm.ToolsRequired {
		p.add(mustCall(req.ToolChoice))
	}
	if req.Format.JSON {
		p.add(onlyJSON, req.Format.Schema)
	}
}

func (p *prefix) addParts(parts []llm.Part) {
	for i := range parts {
		switch part := &parts[i]; {
		case part.Media != nil:
			p.add(part.Media.Data, part.Media.URL)
		case part.Kind != llm.PartThinking:
			p.add(part.Text.Escaped(), part.Arguments)
			p.addParts(part.Result)
		}
	}
}

// sealThinking adds signed pieces of the answer to req to a call's id.
func sealThinking(id string, before uint32, thinking []llm.Piece) string {
	var e jx.Encoder
	e.ObjStart()
	e.FieldStart("prefix")
	e.UInt32(before)
	e.FieldStart("blocks")
	e.ArrStart()
	for _, piece := range thinking {
		e.ObjStart()
		if piece.Kind == llm.PieceReasoning {
			e.FieldStart("thinking")
			jsondoc.Quote(piece.Text).Encode(&e)
		}
		e.FieldStart("signature")
		jsondoc.Quote(piece.Signature).Encode(&e)
		e.ObjEnd()
	}
	e.ArrEnd()
	e.ObjEnd()
	return llm.SealID(id, llm.WireAnthropic, e.Bytes())
}

// openThinking undoes [sealThinking]. A seal that is damaged holds nothing.
func openThinking(id string) (before uint32, thinking []llm.Part) {
	_, state := llm.OpenID(id, llm.WireAnthropic)
	if state == nil {
		return 0, nil
	}
	var doc jsondoc.Doc
	if doc.Parse(state) != nil {
		return 0, nil
	}
	for _, block := range doc.Root().Get("blocks").Items() {
		part := llm.Part{Kind: llm.PartRedactedThinking, Signature: block.Require("signature").Text()}
		if text := block.Get("thinking"); text.Present() {
			part.Kind, part.Text = llm.PartThinking, text.Text()
		}
		thinking = append(thinking, part)
	}
	before = uint32(doc.Root().Get("prefix").Float())
	if doc.Err() != nil {
		return 0, nil
	}
	return before, thinking
}
