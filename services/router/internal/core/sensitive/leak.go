package sensitive

import (
	"bytes"
	"slices"
	"sync"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"
)

var leakSet = sync.OnceValue(func() *ruleSet { return compile(tokenRules()) })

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
	leaks := leakSet()
	f.scanner, f.rules = s, leaks.rules
	f.stream.Reset(leaks.set)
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
