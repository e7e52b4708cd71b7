package sensitive

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"
)

// lineGap shares no character with base64, which keeps the automaton of a key small.
const lineGap = `(?:[\s"'>#]|\\+[nr])`

// leakRules add to the vendors' tokens. They judge the value alone, and that strictly.
var leakRules = []rule{
	// The second line of a key is taken, because the first is much the same in all of them.
	{expr: pemBegin + lineGap + `*(?:(?:Proc-Type|DEK-Info): [\w,-]+` + lineGap + `+)*(?:` + b64 + `{60,}` + lineGap + `+)?(` + b64 + `{60,})`, value: realToken},
	{expr: `\bLS0tLS1CRUdJTiB(?:SU0Eg|FQyB|PUEVOU1NI|QUklWQVRF)` + b64 + `{100,}`, value: unfilled},
	{expr: urlLogin, value: randomPassword},
	{expr: `\bBearer ([\w+/.~-]{32,})`, value: randomPassword},
	{expr: `\b(?i:(?:pg)?password|passwd|secret|token|api_?key|(?:access|secret)_key)(?:["']?(?:=|: ?)["']?|(?-i: = ["']?))([\w+/.~!@#$%^*-]{12,})`, value: randomPassword},
}

var leakSet = sync.OnceValues(func() ([]rule, *pattern.Set) {
	rules := slices.Concat(tokenRules(), leakRules)
	return rules, pattern.NewSet(expressions(rules)...)
})

// randomPassword reports whether v was drawn at random. Invented examples are made of words, however disguised.
func randomPassword(v []byte) bool {
	if len(v) < 12 || kinds(v)&alnum != alnum || !jumbled(v) || monotonous(v) || placeholder(v) || isExpression(v) {
		return false
	}
	var buf [64]byte
	if len(v)%4 != 1 && len(v) <= len(buf) && skip(v, 0, base64ed) == len(v) {
		if decoded := decodeBase64(buf[:0], v); decodesToText(v[:12]) && mostlyText(decoded) {
			return randomPassword(decoded)
		}
	}
	if len(v) >= minRandom && readable(v)*2 < len(v) { // so long that it may hold a stem by chance
		return true
	}
	plain := append(buf[:0], v[:min(len(v), len(buf))]...)
	for i, c := range plain {
		if k := strings.IndexByte("013457@$", c); k >= 0 {
			plain[i] = "oieastas"[k]
		}
	}
	return !exampleStems.within(plain) && !bytes.Contains(v, []byte("123"))
}

var exampleStems = words(`pass secr secur strong super admin change test demo word token`)

// A LeakFinder finds credentials in a model's output as it arrives. It knows only rules that are
// almost never wrong, so example passwords and placeholders pass. It finds the same credentials
// wherever the text is cut, and keeps no more of the text than is undecided.
type LeakFinder struct {
	scanner *Scanner
	rules   []rule
	stream  pattern.Stream
}

// Reset readies f for a new text. What s exempts is not a leak.
func (f *LeakFinder) Reset(s *Scanner) {
	rules, set := leakSet()
	f.scanner, f.rules = s, rules
	f.stream.Reset(set)
}

// Write adds text.
func (f *LeakFinder) Write(text []byte) { f.stream.Write(text) }

// Next returns the next credential that is known to be complete, or nil. It is valid until the next
// Write. Final says that no more text will come.
func (f *LeakFinder) Next(final bool) []byte {
	for {
		id, secret, ok := f.stream.Next(final)
		if !ok {
			return nil
		}
		exempts := func(boilerplate []byte) bool { return bytes.Contains(boilerplate, secret) }
		if f.rules[id].value(secret) && !slices.ContainsFunc(f.scanner.exempt, exempts) {
			return secret
		}
	}
}

// Undecided returns how many trailing bytes could still become part of a credential, once Next has returned nil.
func (f *LeakFinder) Undecided() int { return f.stream.Undecided() }
