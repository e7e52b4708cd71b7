package sensitive

import (
	"bytes"
	"sync"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"
)

// maxDepth is how many layers of encoding are opened, such as base64 in base64.
const maxDepth = 3

// A search is the state of one scan of one layer of text.
type search struct {
	*Scanner
	text  []byte
	want  Category
	depth int
	rule  *rule   // the rule that is being checked
	found Finding // the earliest so far

	// These hold offsets plus base, which grows from scan to scan so that they need no clearing.
	base  int
	cues  [cueCount]int
	reach []int // by rule, where its last attempt ended

	stretch stretch // the latest that has a sign of a log

	exemptFrom, exemptTo int // the occurrence of boilerplate that covered the last dropped finding
	plain, decoded       []byte
}

var searches = sync.Pool{New: func() any { return new(search) }}

func (s *Scanner) scan(text []byte, want Category, depth int) Finding {
	c := searches.Get().(*search)
	if c.reach == nil {
		c.reach = make([]int, len(s.rules.rules))
	}
	c.Scanner, c.want, c.depth = s, want, depth
	f := c.layers(text)
	c.Scanner, c.text = nil, nil
	searches.Put(c)
	return f
}

func (c *search) begin(text []byte) {
	c.base += len(c.text) + farthestCue
	c.text, c.found, c.stretch, c.exemptFrom, c.exemptTo = text, Finding{}, stretch{}, 0, 0
}

// layers searches text with its escapes undone, and returns offsets into text itself.
func (c *search) layers(text []byte) Finding {
	defer c.begin(nil)
	if find(text, 0, escape) == len(text) {
		c.begin(text)
		c.all()
		return c.found
	}
	// A team's pattern may spell out an escape or a full-width character.
	c.begin(text)
	c.teamPatterns()
	raw := c.found

	var again bool
	c.plain, again = unescape(c.plain[:0], text)
	c.begin(c.plain)
	if again && c.depth < maxDepth {
		c.found = c.scan(c.plain, c.want, c.depth+1)
	} else {
		c.all()
	}
	f := c.found
	if f.Category != 0 {
		f.Offset, f.End = escapedSpan(text, f.Offset, f.End)
	}
	if raw.Category != 0 && (f.Category == 0 || raw.Offset < f.Offset) {
		return raw
	}
	return f
}

func (c *search) all() {
	c.table()
	c.emails()
	c.runs()
	c.hexKeys()
	c.teamPatterns()
}

// table tries the built-in rules wherever one may begin, until one reports.
func (c *search) table() {
	set, rules, text := c.rules.set, c.rules.rules, c.text
	for at, read, candidates := set.Next(text, 0); candidates != nil; at, read, candidates = set.Next(text, at+1) {
		inWord := is(byteAt(text, at-1), alnum)
		for _, k := range candidates {
			p, r := set.Patterns[k.ID], &rules[k.ID]
			if r.category&c.want == 0 || r.after != noCue && !c.near(r.after, at, r.within) || (inWord || p.OpensLine()) && !p.CanStart(text, at) {
				continue
			}
			m, ok := k.Match(at, read)
			if !ok && c.base+at >= c.reach[k.ID]-pattern.Overlap {
				var run pattern.Run
				p.Resume(&run, text[at:], true)
				c.reach[k.ID] = c.base + at + run.Read
				m, ok = run.Match(at)
			}
			switch c.rule = r; {
			case !ok, r.value != nil && !r.value(text[m.From:m.To]), r.context != nil && !r.context(c, m):
			case r.marks != noCue:
				c.mark(r.marks, m.End)
			default:
				c.report(r.category, r.name, m.From, m.To)
			}
			if c.found.Category != 0 {
				return
			}
		}
	}
}

func (c *search) teamPatterns() {
	if c.want&Team == 0 {
		return
	}
	for _, t := range c.team {
		first := t.re.FindIndex(c.text)
		if first == nil || c.report(Team, t.name, first[0], first[1]) {
			continue
		}
		for _, m := range t.re.FindAllIndex(c.text, -1) {
			if c.report(Team, t.name, m[0], m[1]) {
				break
			}
		}
	}
}

// report records a finding, unless it is unwanted or exempt, and says whether it counts.
func (c *search) report(category Category, rule string, from, to int) bool {
	if category&c.want == 0 || c.isExempt(from, to) || inBlob(c.text, from) {
		return false
	}
	if c.found.Category == 0 || from < c.found.Offset {
		c.found = Finding{category, rule, from, to}
	}
	return true
}

// limit is the offset past which a finding would not be the first.
func (c *search) limit() int {
	if c.found.Category != 0 {
		return c.found.Offset
	}
	return len(c.text)
}

func (c *search) isExempt(from, to int) bool {
	if len(c.exempt) == 0 {
		return false
	}
	// A rule may have read the space or full stop that follows the boilerplate.
	to = from + max(1, len(trimRight(c.text[from:to], " \t\r\n.,;\"")))
	if c.exemptFrom <= from && to <= c.exemptTo {
		return true
	}
	for _, e := range c.exempt {
		if len(e) < to-from {
			continue
		}
		start := max(0, to-len(e))
		if i := bytes.Index(c.text[start:min(len(c.text), from+len(e))], e); i >= 0 {
			c.exemptFrom, c.exemptTo = start+i, start+i+len(e)
			return true
		}
	}
	return false
}

func (c *search) mark(k cue, at int) { c.cues[k] = c.base + at }
func (c *search) forget(k cue)       { c.cues[k] = 0 }

// last returns where the cue was last marked; far below zero if it never was.
func (c *search) last(k cue) int { return c.cues[k] - c.base }

// near reports whether the cue was marked at most within bytes before at.
func (c *search) near(k cue, at, within int) bool { return at-c.last(k) <= within }

// onLine is near, on the same line.
func (c *search) onLine(k cue, at, within int) bool {
	return c.near(k, at, within) && bytes.IndexByte(c.text[min(c.last(k), at):at], '\n') < 0
}
