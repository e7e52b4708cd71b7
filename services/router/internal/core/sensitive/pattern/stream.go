package pattern

// lookBehind is what CanStart may read before a match.
const lookBehind = maxIndent + 3

// A Stream finds a Set's matches in text that arrives in pieces. They are the same, and in the same
// order, wherever the text is cut. It keeps only the text that is still undecided.
type Stream struct {
	set   *Set
	text  []byte
	base  int   // the offset of text[0] in the whole
	at    int   // everything that begins before text[at] is decided
	ids   []int // the patterns still to try at text[at]
	run   Run   // the attempt of ids[0]
	reach []int // by pattern, the offset in the whole at which its last attempt ended
}

// Reset starts a new text.
func (s *Stream) Reset(set *Set) {
	*s = Stream{set: set, text: s.text[:0], reach: append(s.reach[:0], make([]int, len(set.Patterns))...)}
}

// Write adds text.
func (s *Stream) Write(text []byte) {
	if drop := s.at - lookBehind; drop > len(s.text)/2 {
		s.text = s.text[:copy(s.text, s.text[drop:])]
		s.base += drop
		s.at -= drop
	}
	s.text = append(s.text, text...)
}

// Next returns the pattern and the group of the next match that more text cannot change. The group
// is valid until the next Write. Final says that the text is complete.
func (s *Stream) Next(final bool) (id int, group []byte, ok bool) {
	for {
		if len(s.ids) == 0 {
			if s.at, s.ids = s.set.Next(s.text, s.at); len(s.ids) == 0 {
				return 0, nil, false
			}
		}
		id = s.ids[0]
		if p := s.set.Patterns[id]; s.base+s.at >= s.reach[id]-Overlap && p.CanStart(s.text, s.at) {
			if !p.Resume(&s.run, s.text[s.at:], final) {
				return 0, nil, false
			}
			s.reach[id] = s.base + s.at + s.run.Read
		}
		m, matched := s.run.Match(s.at)
		if s.ids, s.run = s.ids[1:], (Run{}); len(s.ids) == 0 {
			s.at++
		}
		if matched {
			return id, s.text[m.From:m.To], true
		}
	}
}

// Undecided returns how many trailing bytes could still become part of a match, once Next has no more.
func (s *Stream) Undecided() int {
	if len(s.ids) > 0 {
		return len(s.text) - s.at
	}
	// The last few bytes are too short for the set's filter.
	for at := s.at; at < len(s.text); at++ {
		for _, id := range s.set.byFirst[s.text[at]] {
			if p := s.set.Patterns[id]; p.CanStart(s.text, at) && !p.Resume(new(Run), s.text[at:], false) {
				return len(s.text) - at
			}
		}
	}
	return 0
}
