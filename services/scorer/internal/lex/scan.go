// Package lex splits English, Chinese and mixed text into the words and phrases
// that matter to a complexity score.
//
// Letter case and the two Chinese scripts are folded together, and the longest
// listed phrase wins. Any bytes may be given; the time is linear, and nothing is
// allocated.
package lex

import (
	"strings"
	"unicode/utf8"
)

// maxTokens is the most tokens in a sentence. A longer one is cut in pieces.
const maxTokens = 192

// A Scanner reads a text one sentence at a time.
type Scanner struct {
	text   string
	at     int
	n      int
	tokens [maxTokens + maxParts]Token
}

// Reset starts on a text, which must be shorter than 2 GiB.
func (s *Scanner) Reset(text string) { s.text, s.at = text, 0 }

// Sentence returns the next sentence's tokens, which are valid until the next
// call. It returns none at the end of the text.
func (s *Scanner) Sentence() []Token {
	s.n = 0
	for s.at < len(s.text) && s.n < maxTokens {
		if s.text[s.at] == ' ' {
			s.at++
		} else if u := readUnit(s.text, s.at); u.shape != 0 {
			s.word(u)
		} else if s.mark() && s.n > 0 {
			break
		}
	}
	return s.tokens[:s.n]
}

func (s *Scanner) emit(class Class, traits Trait, id uint32, end int) {
	t := &s.tokens[s.n] // field by field, which is faster than copying a literal in
	t.Start, t.End, t.ID, t.Class, t.Traits = int32(s.at), int32(end), id, class, traits
	s.n++
	s.at = end
}

func (s *Scanner) emitListed(e *entry, traits Trait, end int) {
	id := e.check
	if e.class == Metric {
		id = uint32(e.metric)
	}
	s.emit(e.class, e.traits|traits, id, end)
}

func (s *Scanner) last() *Token {
	if s.n == 0 {
		return &Token{}
	}
	return &s.tokens[s.n-1]
}

// word reads the longest phrase that begins with a unit, or else one word.
func (s *Scanner) word(first unit) {
	key := extend(0, first.hash)
	e, end := s.longest(key, first)
	switch _, compound := joins(s.text, first.end); {
	case first.shape == han && e != nil:
		s.emitListed(e, Chinese, end)
	case first.shape == han:
		if last := s.last(); last.Class == Unknown && last.Is(Chinese) && int(last.End) == s.at {
			last.ID, last.End, s.at = idOf(extend(uint64(last.ID), key)), int32(first.end), first.end
		} else {
			s.emit(Unknown, Chinese, idOf(key), first.end)
		}
	case first.shape == upper && first.end == s.at+1 && !compound && s.n > 0 && s.text[s.at] < 'F':
		s.emit(Place, 0, idOf(key), first.end) // cluster A
	case e != nil:
		s.emitListed(e, 0, end)
	case compound:
		s.compound()
	default:
		class, traits := unlisted(s.text[s.at:first.end], first.shape)
		s.emit(class, traits, idOf(key), first.end)
	}
}

// longest returns the longest listed phrase that begins with a unit and does not
// end inside a word, or nil.
func (s *Scanner) longest(key uint64, u unit) (best *entry, end int) {
	for {
		e := words.slot(key)
		next, joined := u.end, false
		if u.shape != han {
			next, joined = joins(s.text, u.end)
		}
		if e.class != None && !joined {
			best, end = e, u.end
		}
		if !e.longer {
			return best, end
		}
		if next < len(s.text) && s.text[next] == ' ' {
			next++
		}
		if next >= len(s.text) {
			return best, end
		}
		if u = readUnit(s.text, next); u.shape == 0 {
			return best, end
		}
		key = extend(key, u.hash)
	}
}

// unlisted guesses the class of a word from its spelling.
func unlisted(word string, sh shape) (Class, Trait) {
	switch {
	case shapes[word[0]] == digit:
		return Number, 0
	case isVersion(word):
		return Version, 0
	case sh&digit != 0 && len(word) > 3:
		return Instance, 0
	case len(word) == 1 || len(word) > 4 && (strings.HasSuffix(word, "ly") || strings.HasSuffix(word, "ed")):
		return Filler, 0
	case len(word) > 5 && strings.HasSuffix(word, "ing"):
		return Common, Ongoing
	}
	return Unknown, 0
}

func isVersion(word string) bool {
	return len(word) > 1 && word[0]|0x20 == 'v' && shapes[word[1]] == digit
}

var takesLabel = SetOf(ServiceNoun, Deployment, StatefulSet, Database, Volume, Namespace, Cluster, Pod, Table, Thing)

// mark reads what is not a word, and reports whether it ends a sentence.
func (s *Scanner) mark() bool {
	r, size := utf8.DecodeRuneInString(s.text[s.at:])
	end := s.at + size
	rest, afterSpace := s.text[end:], s.at == 0 || s.text[s.at-1] == ' '
	switch r {
	case '.', '!', '?', ';', '\n', '。', '！', '？', '；':
		s.at = end
		return true
	case ',':
		s.emit(Comma, 0, 0, end)
	case '、', '&', '+':
		s.emit(And, 0, 0, end)
	case '，', '—', '|':
		s.emit(Break, 0, 0, end)
	case ':', '：':
		if strings.HasPrefix(rest, "//") {
			s.skipPath()
		} else if s.at = end; !takesLabel.Has(s.last().Class) && (rest == "" || r != ':' || shapes[rest[0]] == 0) {
			s.emit(Break, 0, 0, end)
		}
	case '/':
		if last := s.last().Class; afterSpace && rest != "" && rest[0] != ' ' {
			s.skipPath()
		} else if s.at = end; last >= Unknown && last <= Place {
			s.emit(And, 0, 0, end)
		}
	case '\'', '’':
		if _, goesOn := joins(rest, 1); !afterSpace && strings.HasPrefix(rest, "s") && !goesOn {
			s.emit(Of, 0, 0, end+1)
		} else {
			s.at = end
		}
	case '-':
		if s.at = end; afterSpace {
			s.flag()
		}
	default:
		s.at = end
	}
	return false
}

func (s *Scanner) skipPath() {
	for s.at < len(s.text) && s.text[s.at] > ' ' && s.text[s.at] < utf8.RuneSelf && s.text[s.at] != '"' {
		s.at++
	}
}

// flag reads what follows a dash that follows a space. A long flag is left to be
// read as words.
func (s *Scanner) flag() {
	switch rest := s.text[s.at:]; {
	case strings.HasPrefix(rest, " "):
		s.emit(Break, 0, 0, s.at)
	case strings.HasPrefix(rest, "n "):
		s.emit(Filler, 0, 0, s.at) // so that the word before is not taken for the namespace's name
		s.at--
		s.emit(Namespace, 0, 0, s.at+2)
	case rest == "A" || strings.HasPrefix(rest, "A "):
		s.at--
		s.emit(AcrossNamespaces, 0, 0, s.at+2)
	case strings.HasPrefix(rest, "-"):
		s.emit(Filler, 0, 0, s.at+1)
		if strings.HasPrefix(rest, "-context") {
			s.emit(Cluster, 0, 0, s.at+len("context"))
		}
	}
}
