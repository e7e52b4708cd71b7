package anthropic

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

var roles = [...]string{llm.User: "user", llm.Assistant: "assistant", llm.System: "system"}

func (t *translation) writeConversation(c *conversation) {
	if len(c.system)+len(t.instructions) > 0 {
		t.List("system")
		t.writeBlocks(llm.System, c.system)
		t.writeBlocks(llm.System, t.instructions)
		t.E.ArrEnd()
	}
	t.List("messages")
	for i := range c.turns {
		t.writeTurn(&c.turns[i])
	}
	t.E.ArrEnd()
}

func (t *translation) writeTurn(turn *turn) {
	t.E.ObjStart()
	t.Str("role", roles[turn.role])
	t.List("content")
	for _, use := range turn.answers {
		t.writeResult(use)
	}
	t.writeBlocks(turn.role, turn.opening)
	t.writeBlocks(turn.role, turn.blocks)
	if len(turn.answers)+len(turn.blocks) == 0 {
		t.E.Raw(textBlock(provider.NoMessage))
	}
	t.E.ArrEnd()
	t.E.ObjEnd()
}

func (t *translation) writeBlocks(role llm.Role, blocks []block) {
	for _, b := range blocks {
		if b.Media != nil && role != llm.User {
			t.Refuse("Claude takes images and files from the user only, and one is in a turn of the %s", roles[role])
		}
		t.E.ObjStart()
		t.writeFields(b)
		if b.Signature == nil {
			t.writeMark(b.Cache)
		}
		t.E.ObjEnd()
	}
}

func (t *translation) writeFields(b block) {
	switch b.Kind {
	case llm.PartText:
		t.Str("type", "text")
		t.Text("text", b.Text)
	case llm.PartImage, llm.PartFile:
		t.writeMedia(b.Part)
	case llm.PartToolCall:
		t.Str("type", "tool_use")
		t.Str("id", b.use.id)
		t.Str("name", toolName(b.Name))
		t.Raw("input", b.ArgumentsObject())
	case llm.PartThinking:
		t.Str("type", "thinking")
		t.Text("thinking", b.Text)
		t.Text("signature", b.Signature)
	case llm.PartRedactedThinking:
		t.Str("type", "redacted_thinking")
		t.Text("data", b.Signature)
	}
}

func (t *translation) writeResult(use *toolUse) {
	result := use.result
	if result == nil {
		result = &llm.Part{IsError: true, Result: []llm.Part{{Text: provider.NoResult}}}
	}
	t.E.ObjStart()
	t.Str("type", "tool_result")
	t.Str("tool_use_id", use.id)
	content, mark := appendContent(nil, result.Result), result.Cache
	if len(content) == 0 && result.IsError {
		content = append(content, words(provider.NoResult)) // an error may not be empty
	}
	if len(content) > 0 {
		t.List("content")
		for _, b := range content {
			t.E.ObjStart()
			t.writeFields(b)
			t.E.ObjEnd()
			if b.Cache != nil {
				mark = b.Cache // only the result as a whole may have one
			}
		}
		t.E.ArrEnd()
	}
	t.flag("is_error", result.IsError)
	t.writeMark(mark)
	t.E.ObjEnd()
}

func (t *translation) writeMedia(part *llm.Part) {
	media := part.Media
	kind, mediaType := "document", strings.ToLower(media.Type)
	if part.Kind == llm.PartImage || strings.HasPrefix(mediaType, "image/") {
		kind = "image"
	}
	t.Str("type", kind)
	t.Object("source")
	switch {
	case !media.Data.Empty():
		t.writeInline(kind, sniff(media.Data, mediaType), media.Data)
	case isWebAddress(media.URL) && (kind == "image" || mediaType == "" || mediaType == pdf):
		t.Str("type", "url")
		t.Text("url", media.URL)
	default:
		t.Refuse("Claude fetches only images and PDFs, at http or https addresses; send the file inline")
	}
	t.E.ObjEnd()
	if kind == "document" && !media.Name.Empty() {
		t.Text("title", media.Name)
	}
}

const pdf = "application/pdf"

var imageTypes = []string{"image/jpeg", "image/png", "image/gif", "image/webp"}

func (t *translation) writeInline(kind, mediaType string, data jsondoc.Text) {
	source := "base64"
	switch {
	case kind == "image" && slices.Contains(imageTypes, mediaType), kind == "document" && mediaType == pdf:
	case kind == "document" && (strings.HasPrefix(mediaType, "text/") || mediaType == "application/json"):
		text, err := base64.StdEncoding.AppendDecode(nil, data.Bytes())
		if err != nil {
			t.Refuse("a text file is not valid base64: %v", err)
		}
		source, mediaType, data = "text", "text/plain", jsondoc.Quote(text)
	default:
		t.Refuse("Claude takes JPEG, PNG, GIF and WebP images, PDFs and text files, and not %.64q", mediaType)
	}
	t.Str("type", source)
	t.Str("media_type", mediaType)
	t.Text("data", data)
}

// signatures is how each format begins, in base64.
var signatures = []struct{ start, mediaType string }{
	{"/9j/", "image/jpeg"}, {`\/9j\/`, "image/jpeg"}, {"iVBORw0K", "image/png"}, {"R0lGOD", "image/gif"}, {"JVBERi", pdf},
}

// sniff prefers what the data shows to what the caller said: Claude rejects a
// mismatch, and many clients call every image a JPEG.
func sniff(data jsondoc.Text, declared string) string {
	encoded := data.Escaped()
	for _, s := range signatures {
		if bytes.HasPrefix(encoded, []byte(s.start)) {
			return s.mediaType
		}
	}
	// "RIFF", a length, and "WEBP".
	if bytes.HasPrefix(encoded, []byte("UklGR")) && bytes.Contains(encoded[:min(len(encoded), 24)], []byte("RUJQ")) {
		return "image/webp"
	}
	return declared
}

func isWebAddress(url jsondoc.Text) bool {
	scheme, _, _ := bytes.Cut(url.Escaped(), []byte(":"))
	return bytes.EqualFold(scheme, []byte("https")) || bytes.EqualFold(scheme, []byte("http"))
}

// countMarks arranges to keep the last four cache marks, which cover the most.
func (t *translation) countMarks() {
	const most = 4
	t.extraMarks = -most
	for i := range t.req.Tools {
		if t.req.Tools[i].Cache != nil {
			t.extraMarks++
		}
	}
	for _, part := range t.req.Parts() {
		if part.Cache != nil {
			t.extraMarks++
		}
	}
}

func (t *translation) writeMark(mark []byte) {
	if mark != nil && t.extraMarks > 0 {
		t.extraMarks--
		t.Drop("cache_control")
		return
	}
	t.Raw("cache_control", mark)
}
