package anthropic

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

var roles = [...]string{llm.User: "user", llm.Assistant: "assistant", llm.System: "system"}

func (t *translation) writeConversation(c *conversation) {
	if len(c.system)+len(t.instructions) > 0 {
		t.e.FieldStart("system")
		t.e.ArrStart()
		t.writeBlocks(llm.System, c.system)
		t.writeBlocks(llm.System, t.instructions)
		t.e.ArrEnd()
	}
	t.e.FieldStart("messages")
	t.e.ArrStart()
	for i := range c.turns {
		t.writeTurn(&c.turns[i])
	}
	t.e.ArrEnd()
}

func (t *translation) writeTurn(turn *turn) {
	t.e.ObjStart()
	t.str("role", roles[turn.role])
	t.e.FieldStart("content")
	t.e.ArrStart()
	for _, use := range turn.answers {
		t.writeResult(use)
	}
	t.writeBlocks(turn.role, turn.opening)
	t.writeBlocks(turn.role, turn.blocks)
	if len(turn.answers)+len(turn.blocks) == 0 {
		t.e.Raw(textBlock(noMessage))
	}
	t.e.ArrEnd()
	t.e.ObjEnd()
}

func (t *translation) writeBlocks(role llm.Role, blocks []block) {
	for _, b := range blocks {
		if b.Media != nil && role != llm.User {
			t.refuse("Claude takes images and files from the user only, and one is in a turn of the %s", roles[role])
		}
		t.e.ObjStart()
		t.writeFields(b)
		if b.Signature == nil {
			t.writeMark(b.Cache)
		}
		t.e.ObjEnd()
	}
}

func (t *translation) writeFields(b block) {
	switch b.Kind {
	case llm.PartText:
		t.str("type", "text")
		t.text("text", b.Text)
	case llm.PartImage, llm.PartFile:
		t.writeMedia(b.Part)
	case llm.PartToolCall:
		t.str("type", "tool_use")
		t.str("id", b.use.id)
		t.str("name", toolName(b.Name))
		t.raw("input", b.ArgumentsObject())
	case llm.PartThinking:
		t.str("type", "thinking")
		t.text("thinking", b.Text)
		t.text("signature", b.Signature)
	case llm.PartRedactedThinking:
		t.str("type", "redacted_thinking")
		t.text("data", b.Signature)
	}
}

func (t *translation) writeResult(use *toolUse) {
	result := use.result
	if result == nil {
		result = &llm.Part{IsError: true, Result: []llm.Part{{Text: noResult}}}
	}
	t.e.ObjStart()
	t.str("type", "tool_result")
	t.str("tool_use_id", use.id)
	content, mark := appendContent(nil, result.Result), result.Cache
	if len(content) == 0 && result.IsError {
		content = append(content, words(noResult)) // an error may not be empty
	}
	if len(content) > 0 {
		t.e.FieldStart("content")
		t.e.ArrStart()
		for _, b := range content {
			t.e.ObjStart()
			t.writeFields(b)
			t.e.ObjEnd()
			if b.Cache != nil {
				mark = b.Cache // only the result as a whole may have one
			}
		}
		t.e.ArrEnd()
	}
	t.flag("is_error", result.IsError)
	t.writeMark(mark)
	t.e.ObjEnd()
}

func (t *translation) writeMedia(part *llm.Part) {
	media := part.Media
	kind, mediaType := "document", strings.ToLower(media.Type)
	if part.Kind == llm.PartImage || strings.HasPrefix(mediaType, "image/") {
		kind = "image"
	}
	t.str("type", kind)
	t.e.FieldStart("source")
	t.e.ObjStart()
	if !media.Data.Empty() {
		t.writeInline(kind, sniff(media.Data, mediaType), media.Data)
	} else if isWebAddress(media.URL) && (kind == "image" || mediaType == "" || mediaType == pdf) {
		t.str("type", "url")
		t.text("url", media.URL)
	} else {
		t.refuse("Claude fetches only images and PDFs, at http or https addresses; send the file inline")
	}
	t.e.ObjEnd()
	if kind == "document" && !media.Name.Empty() {
		t.text("title", media.Name)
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
			t.refuse("a text file is not valid base64: %v", err)
		}
		source, mediaType, data = "text", "text/plain", jsondoc.Quote(text)
	default:
		t.refuse("Claude takes JPEG, PNG, GIF and WebP images, PDFs and text files, and not %.64q", mediaType)
	}
	t.str("type", source)
	t.str("media_type", mediaType)
	t.text("data", data)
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

func (t *translation) refuse(format string, args ...any) {
	if t.err == nil {
		t.err = llm.Failf(llm.Unsupported, format, args...)
	}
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
		t.drop("cache_control")
		return
	}
	t.raw("cache_control", mark)
}
