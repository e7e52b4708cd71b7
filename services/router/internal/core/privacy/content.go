package privacy

import (
	"slices"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

const ruleLogTool = "log-tool"

// A check is the state of one call of [Checker.Check].
type check struct {
	scanner                 *sensitive.Scanner
	policyAllows, keyAllows []string
	// want is what the scan still looks for.
	want     sensitive.Category
	findings []Finding
}

// note records the first finding of its category, and reports whether that is released.
func (k *check) note(f Finding) (released bool) {
	switch name := string(f.Category); f.Category {
	case Diagnose, Logs, Attachments:
		f.Released = slices.Contains(k.policyAllows, name) || slices.Contains(k.keyAllows, name)
	}
	if !slices.ContainsFunc(k.findings, func(seen Finding) bool { return seen.Category == f.Category }) {
		k.findings = append(k.findings, f)
	}
	return f.Released
}

func (k *check) blocked() bool {
	return slices.ContainsFunc(k.findings, func(f Finding) bool { return !f.Released })
}

func (k *check) content(req *llm.Request, known jsondoc.Decoded) {
	// A scan that breaks has checked nothing, and a local model can still answer.
	defer func() {
		if recover() != nil {
			k.note(Finding{Category: Unchecked, Rule: "privacy scan", Message: Outside})
		}
	}()
	if req.Source.Opaque {
		k.note(Finding{Category: Attachments, Rule: "opaque-content", Message: Outside})
	}
	for message, part := range req.Parts() {
		switch part.Kind {
		case llm.PartImage:
			k.note(Finding{Category: Attachments, Rule: "image", Message: message.Index})
		case llm.PartFile:
			k.note(Finding{Category: Attachments, Rule: "file", Message: message.Index})
		case llm.PartToolCall:
			if sensitive.ReadsLogs([]byte(part.Name), part.Arguments) {
				k.note(Finding{Category: Diagnose, Rule: ruleLogTool, Message: message.Index})
			}
		}
	}
	walk(req, known, k.scan)
}

// scan reports whether the rest of the request still has to be read.
func (k *check) scan(s span) bool {
	for {
		want := k.want
		if s.token {
			want &^= sensitive.Unscannable
		}
		found, ok := k.scanner.ScanField(s.key, s.text, want)
		if !ok {
			return true
		}
		if !k.note(Finding{Category: Category(found.Category.String()), Rule: found.Rule, Message: s.message, Offset: found.Offset}) {
			return false
		}
		k.want &^= found.Category
	}
}
