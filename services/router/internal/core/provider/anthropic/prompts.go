package anthropic

import (
	"bytes"
	"slices"
	"unicode"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// onlyJSON stands in for a JSON mode, which the API does not have.
var onlyJSON = jsondoc.Quote("Give your final answer as one JSON object, with no code fence and no text around it.")

func onlyJSONLike(schema []byte) jsondoc.Text {
	return jsondoc.Quote(slices.Concat(
		[]byte("Give your final answer as JSON, with no code fence and no text around it. It must follow this JSON Schema:\n"), schema))
}

// mustCall asks for what a forced tool_choice would have ensured.
func mustCall(choice llm.ToolChoice) jsondoc.Text {
	if choice.Name == "" {
		return provider.MustCall("")
	}
	return provider.MustCall(toolName(choice.Name))
}

// blank reports whether a text is only white space, which no block may be.
func blank(t jsondoc.Text) bool {
	// Most texts show otherwise in their first bytes, and need not be decoded.
	for rest := t.Escaped(); len(rest) > 0; rest = rest[1:] {
		switch c := rest[0]; {
		case c == ' ':
		case c == '\\' && (rest[1] == 'n' || rest[1] == 't' || rest[1] == 'r'):
			rest = rest[1:]
		case c == '\\' || c >= 0x80:
			return len(bytes.TrimSpace(t.Bytes())) == 0
		default:
			return false
		}
	}
	return true
}

func textBlock(t jsondoc.Text) []byte {
	return slices.Concat([]byte(`{"type":"text","text":`), t, []byte("}"))
}

// trimEnd removes the trailing white space that a prefill may not have.
func trimEnd(t jsondoc.Text) jsondoc.Text {
	return jsondoc.Quote(bytes.TrimRightFunc(t.Bytes(), unicode.IsSpace))
}
