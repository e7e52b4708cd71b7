package safety

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"unicode/utf8"
)

// A denyList is the team's patterns as one program. The regexp package can neither pause nor say
// what might still match, so a denyMatcher runs the program itself.
type denyList struct {
	prog  *syntax.Prog
	first [256]bool // the bytes with which a match may begin
}

func compileDeny(exprs []string) (*denyList, error) {
	if len(exprs) == 0 {
		return nil, nil
	}
	union := &syntax.Regexp{Op: syntax.OpAlternate}
	for _, expr := range exprs {
		tree, err := syntax.Parse(expr, syntax.Perl)
		if err != nil {
			return nil, fmt.Errorf("deny pattern %q: %w", expr, err)
		}
		union.Sub = append(union.Sub, tree)
	}
	prog, err := syntax.Compile(union.Simplify())
	if err != nil {
		return nil, fmt.Errorf("deny patterns: %w", err)
	}
	for _, expr := range exprs {
		if regexp.MustCompile(expr).MatchString("") {
			return nil, fmt.Errorf("deny pattern %q matches empty text, and so every answer", expr)
		}
	}
	list := &denyList{prog: prog}
	list.findFirst()
	return list, nil
}

func (l *denyList) findFirst() {
	var m denyMatcher
	m.reset(l)
	m.round++
	const anywhere = ^syntax.EmptyOp(0)
	zeroWidth := m.follow(thread{pc: uint32(l.prog.Start)}, anywhere)
	for c := range l.first {
		l.first[c] = zeroWidth
		for _, t := range m.ready {
			inst := &l.prog.Inst[t.pc]
			if c < utf8.RuneSelf {
				l.first[c] = l.first[c] || inst.MatchRune(rune(c))
			} else {
				l.first[c] = l.first[c] || inst.Rune[len(inst.Rune)-1] >= utf8.RuneSelf || syntax.Flags(inst.Arg)&syntax.FoldCase != 0
			}
		}
	}
}

// A thread is a match in progress that began at offset start.
type thread struct {
	pc    uint32
	start int
}

// A denyMatcher is a Pike machine that keeps its threads between pieces of text, and none of the text.
type denyMatcher struct {
	list    *denyList
	offset  int
	prev    rune
	waiting []thread // oldest first, so that of two at one instruction the earlier survives
	ready   []thread // those about to consume a character
	seen    []int    // by instruction, the round that last reached it
	round   int
}

func (m *denyMatcher) reset(list *denyList) {
	m.list, m.offset, m.prev, m.waiting = list, 0, -1, m.waiting[:0]
	if list != nil && m.seen == nil {
		m.seen = make([]int, len(list.prog.Inst))
	}
}

// feed reads whole characters and reports whether a pattern has matched.
func (m *denyMatcher) feed(text []byte, final bool) bool {
	if m.list == nil {
		return false
	}
	for i := 0; i < len(text); {
		if len(m.waiting) == 0 && !m.list.first[text[i]] {
			for i++; i < len(text) && !m.list.first[text[i]]; {
				i++
			}
			m.prev = rune(text[i-1]) // assertions ask only whether it is ASCII's word character or line feed
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if m.step(r, m.offset+i) {
			return true
		}
		i += size
	}
	m.offset += len(text)
	return final && m.step(-1, m.offset)
}

// step consumes r, which is at the given offset, or -1 at the end.
func (m *denyMatcher) step(r rune, offset int) (matched bool) {
	context := syntax.EmptyOpContext(m.prev, r)
	m.round++
	m.ready = m.ready[:0]
	m.waiting = append(m.waiting, thread{uint32(m.list.prog.Start), offset})
	for _, t := range m.waiting {
		if m.follow(t, context) {
			return true
		}
	}
	m.prev, m.waiting = r, m.waiting[:0]
	for _, t := range m.ready {
		if inst := &m.list.prog.Inst[t.pc]; inst.MatchRune(r) {
			m.waiting = append(m.waiting, thread{inst.Out, t.start})
		}
	}
	return false
}

// follow takes t through every instruction that consumes nothing, and reports whether it reaches a match.
func (m *denyMatcher) follow(t thread, context syntax.EmptyOp) (matched bool) {
	for m.seen[t.pc] != m.round {
		m.seen[t.pc] = m.round
		inst := &m.list.prog.Inst[t.pc]
		switch inst.Op {
		case syntax.InstMatch:
			return true
		case syntax.InstFail:
			return false
		case syntax.InstAlt, syntax.InstAltMatch:
			if m.follow(thread{inst.Arg, t.start}, context) {
				return true
			}
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context != 0 {
				return false
			}
		case syntax.InstNop, syntax.InstCapture:
		default:
			m.ready = append(m.ready, t)
			return false
		}
		t.pc = inst.Out
	}
	return false
}

func (m *denyMatcher) undecided() int {
	if len(m.waiting) == 0 {
		return 0
	}
	return m.offset - m.waiting[0].start
}
