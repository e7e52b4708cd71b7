package clause

import "strings"

const (
	// MaxText is the longest text that may be read.
	MaxText = 16 << 10
	// proseWindow is how much is read word by word from each end of the prose.
	proseWindow = 448
	// pasteSample is how much pasted material is read beside a request, and
	// pasteWindow how much from each end when there is nothing else.
	pasteSample = 160
	pasteWindow = 256
)

// A Span is a range of bytes in the text.
type Span struct{ From, To int }

// sortLines notes the kinds of paste and reads a sample of them. It returns the
// size of the prose, which it leaves for later.
func (r *Reading) sortLines() (proseSize int) {
	var lines sorter
	var pasted [pasteKinds]bool
	sample := pasteSample
	for rest := r.Text; rest != ""; {
		var whole string
		start := len(r.Text) - len(rest)
		whole, rest, _ = strings.Cut(rest, "\n")
		line := strings.TrimSpace(strings.TrimPrefix(whole, "\uFEFF"))
		if line == "" {
			continue
		}
		kind := lines.sort(line, rest, whole[0] <= ' ')
		if kind == prose {
			r.Prose = append(r.Prose, Span{start, start + len(whole)})
			proseSize += len(whole)
			continue
		}
		if !pasted[kind] {
			pasted[kind] = true
			r.Pastes = append(r.Pastes, r.lexicon.Concept(pasteConcepts[kind]))
		}
		if n := min(len(whole), sample); n > 0 {
			sample -= n
			first := len(r.Terms)
			r.appendTerms(start, start+n)
			r.Clauses = append(r.Clauses, Clause{From: first, To: len(r.Terms), Role: Pasted})
		}
	}
	return proseSize
}

func (r *Reading) readProse(size int) {
	r.readEnds(size, proseWindow, func(s Span) { r.Unread = append(r.Unread, s) })
}

// readEnds splits the first and last window of the prose into clauses, and skips
// what lies between.
func (r *Reading) readEnds(size, window int, skip func(Span)) {
	before := 0
	for _, line := range r.Prose {
		length := line.To - line.From
		head := line.From + min(max(window-before, 0), length)
		tail := line.From + min(max(size-window-before, 0), length)
		before += length
		if head >= tail {
			r.split(line.From, line.To)
			continue
		}
		r.split(line.From, head)
		// The whole line, since a cut may fall inside the sentence that matters.
		skip(line)
		r.split(tail, line.To)
	}
}
