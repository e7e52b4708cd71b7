// Package pattern finds where any of a few hundred built-in regular expressions match, in one pass.
//
// A [Set] works out the four bytes with which each pattern can begin, and skips text that has none
// of them. Where it stops, a [Pattern] runs as a DFA, built on first use. Matching allocates
// nothing and can pause at the end of a chunk, which the regexp package offers neither of.
//
// The syntax is RE2's, on bytes, with these limits. A match is the longest one, of 4 to [MaxMatch]
// bytes. `\b` and `^` (a line's start, after any indent) may open a pattern, and `\b` may end it;
// only ASCII letters and digits make words. Other scripts may occur in literals but not in classes.
// One group may mark the part of interest. Patterns are the program's own, so a bad one panics.
package pattern

import (
	"strings"
	"sync"
	"sync/atomic"
)

// MaxMatch is the most that one attempt reads.
const MaxMatch = 8 << 10

// maxIndent bounds the look-behind of `^`.
const maxIndent = 16

// A Pattern is one compiled expression. It is safe for concurrent use.
type Pattern struct {
	wordStart, lineStart bool

	prog  *program
	build sync.Once
	dfa   atomic.Pointer[dfa]
}

// A Match is text[Start:End]. Its group is text[From:To], or all of it where there is no group.
type Match struct{ Start, End, From, To int }

// MustCompile compiles a built-in expression.
func MustCompile(expr string) *Pattern {
	p := new(Pattern)
	expr, p.wordStart = strings.CutPrefix(expr, `\b`)
	expr, p.lineStart = strings.CutPrefix(expr, `^`)
	p.prog = compile(expr)
	return p
}

// IsWord reports whether c is an ASCII letter or digit.
func IsWord(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 }

// AtLineStart reports whether only an indent, or the quote that opens a JSON string, precedes text[at] on its line.
func AtLineStart(text []byte, at int) bool {
	for i := at - 1; i >= 0; i-- {
		switch c := text[i]; {
		case c == '\n', c == '\r', at-i > maxIndent:
			return true
		case c == '"':
			return i == 0 || text[i-1] == ':' || text[i-1] == '[' || text[i-1] == ',' || i > 1 && (text[i-2] == ':' || text[i-2] == ',')
		case c != ' ' && c != '\t' && c != '>' && c != '`':
			return false
		}
	}
	return true
}

// OpensLine reports whether p begins with `^`.
func (p *Pattern) OpensLine() bool { return p.lineStart }

// CanStart reports whether what precedes text[at] lets a match begin there.
func (p *Pattern) CanStart(text []byte, at int) bool {
	if p.wordStart {
		return at == 0 || !IsWord(text[at-1]) || endsInEscape(text[:at])
	}
	return !p.lineStart || AtLineStart(text, at)
}

// endsInEscape reports whether the last letter of text belongs to an escape such as \n or %20.
func endsInEscape(text []byte) bool {
	n := len(text)
	return n > 1 && text[n-2] == '\\' || n > 2 && text[n-3] == '%'
}

// A Run is an attempt to match at one place. The zero value has read nothing.
type Run struct {
	Read int // bytes read so far

	state    uint32
	from, to int
	best     Match
}

// Match returns the longest match so far, for a run that began at offset at.
func (r *Run) Match(at int) (Match, bool) {
	m := r.best
	if m.To <= m.From {
		m.From, m.To = 0, m.End
	}
	return Match{at, at + m.End, at + m.From, at + m.To}, m.End > 0
}

// Resume reads on in text, which begins where the run did, and reports whether the outcome is
// settled. It always is when final says that no more text will come.
func (p *Pattern) Resume(r *Run, text []byte, final bool) bool {
	d := p.dfa.Load()
	if d == nil {
		d = p.automaton()
	}
	if len(text) >= MaxMatch {
		text, final = text[:MaxMatch], true
	}
	state, next := r.state, d.next
	if r.Read == 0 {
		state = d.start
	}
	for i := r.Read; i < len(text); i++ {
		c := text[i]
		if state&flagMask != 0 {
			r.note(state, i, !IsWord(c))
		}
		if state = next[state>>flagBits+uint32(d.of[c])]; state == dead {
			r.Read = i
			return true
		}
	}
	r.state, r.Read = state, len(text)
	if final {
		r.note(state, len(text), true)
	}
	return final
}

func (p *Pattern) automaton() *dfa {
	p.build.Do(func() { p.dfa.Store(newDFA(p.prog)) })
	return p.dfa.Load()
}

func (r *Run) note(state uint32, at int, boundary bool) {
	if state&closes != 0 {
		r.to = at
	}
	if state&accepts != 0 || boundary && state&acceptsAtBoundary != 0 {
		r.best = Match{End: at, From: r.from, To: r.to}
	}
	if state&opens != 0 {
		r.from = at
	}
}

// MatchAt returns the longest match that begins at text[at].
func (p *Pattern) MatchAt(text []byte, at int) (Match, bool) {
	var r Run
	if p.CanStart(text, at) {
		p.Resume(&r, text[at:], true)
	}
	return r.Match(at)
}

// Matches reports whether the whole of text is a match.
func (p *Pattern) Matches(text []byte) bool {
	m, ok := p.MatchAt(text, 0)
	return ok && m.End == len(text)
}
