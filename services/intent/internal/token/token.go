// Package token splits English, Chinese and mixed text into tokens.
//
// Letter case, full-width forms, and Traditional and Simplified characters are
// folded together. Each Chinese character is a token, so no spaces are needed.
// Any bytes at all may be given, and the time taken is linear.
package token

import "unicode/utf8"

// A Kind is the shape of a token.
type Kind uint8

// The kinds of token. Those from Name on are followed by their parts.
const (
	Word     Kind = iota
	Han           // one Chinese character
	Symbol        // one mark, or a line's end
	Number        // 12
	Quantity      // 512Mi, 30s
	Version       // v2, 1.4.2
	Part          // a word inside the token before it
	Name          // log-shipper, deploy/api
	Camel         // KubePodNotReady
	Variable      // LOG_LEVEL
	Flag          // --replicas
)

// A Token is a word, a Chinese character or a mark.
type Token struct {
	// Word identifies the folded spelling, and Stem the same without its ending.
	// For a Han or a Symbol, both are the character itself.
	Word, Stem uint32
	// Prefix identifies the first letters of a long word, and is otherwise zero.
	Prefix uint32
	// Start and End are byte offsets in the text.
	Start, End int32
	Kind       Kind
	Form       Form
}

const (
	// maxWord is how much of a word tells it from others.
	maxWord = 48
	// maxParts bounds the tokens that a digest or an encoded blob can make.
	maxParts  = 6
	prefixLen = 4
)

// Append adds the tokens of text[from:to] to dst.
func Append(dst []Token, text string, from, to int) []Token {
	text = text[:to]
	for i := from; i < to; {
		if text[i] == ' ' {
			i++
			continue
		}
		r, c, size := read(text, i)
		switch {
		case c.inWord():
			dst, i = appendWord(dst, text, i, i)
			continue
		case r == '-' && (i == from || text[i-1] == ' '):
			if letters := flagLetters(text, i+size); letters > 0 {
				dst, i = appendWord(dst, text, i, letters)
				continue
			}
		}
		if c != space && c != silent {
			kind := Symbol
			if c == han {
				kind = Han
			}
			dst = append(dst, Token{Word: uint32(r), Stem: uint32(r), Start: int32(i), End: int32(i + size), Kind: kind})
		}
		i += size
	}
	return dst
}

// flagLetters returns where the name of a flag begins, given its first dash's end, or 0.
func flagLetters(text string, i int) int {
	if i < len(text) && text[i] == '-' {
		i++
	}
	if i < len(text) && text[i] < utf8.RuneSelf && asciiClass[text[i]] == lower {
		return i
	}
	return 0
}

// A word is a run of letters, digits and joiners, as it is being read.
type word struct {
	folded [maxWord + utf8.UTFMax]byte
	n      int
	// cuts holds the index in folded at which each part after the first begins.
	cuts  [maxParts]uint8
	parts int

	seen        uint8 // a bit for each class
	humps, dots int
}

func (w *word) has(c class) bool { return w.seen&(1<<c) != 0 }

func (w *word) cut() {
	if w.parts < maxParts {
		w.cuts[w.parts] = uint8(w.n)
		w.parts++
	}
}

// scan reads the word at text[i:] and returns its end.
func (w *word) scan(text string, i int) int {
	for previous := space; i < len(text); {
		r, c, size := read(text, i)
		if !c.inWord() {
			if c != joiner && c != silent || i+size == len(text) {
				break
			}
			if _, next, _ := read(text, i+size); !next.inWord() {
				break
			}
		}
		i += size
		w.seen |= 1 << c
		switch c {
		case silent:
			continue
		case joiner:
			if r == '.' && previous == digit {
				w.dots++
			}
			w.cut()
			previous = c
			continue
		case upper:
			if previous == lower {
				w.humps++
				w.cut()
			}
			r += 'a' - 'A'
		}
		previous = c
		if w.n < maxWord {
			w.n += utf8.EncodeRune(w.folded[w.n:], r)
		}
	}
	return i
}

func (w *word) kind() Kind {
	first, letters := w.folded[0], w.has(lower) || w.has(upper)
	switch {
	case first >= '0' && first <= '9':
		if w.dots > 1 || w.dots == 1 && !letters {
			return Version
		} else if letters {
			return Quantity
		}
		return Number
	case first == 'v' && w.n > 1 && w.folded[1] >= '0' && w.folded[1] <= '9':
		return Version
	case w.has(joiner) && !w.has(lower):
		return Variable
	case w.has(joiner):
		return Name
	case w.humps > 0:
		return Camel
	}
	return Word
}

// appendWord adds the word whose letters begin at text[letters:], which is after
// start only for a flag, and returns its end.
func appendWord(dst []Token, text string, start, letters int) ([]Token, int) {
	var w word
	if letters > start {
		w.folded[0], w.n = '-', 1
	}
	from := w.n
	end := w.scan(text, letters)
	kind := w.kind()
	if letters > start {
		kind = Flag
	}
	dst = append(dst, spell(w.folded[:w.n], kind, start, end))
	if kind < Name {
		return dst, end
	}
	w.cut()
	for _, cut := range w.cuts[:w.parts] {
		if part := w.folded[from:cut]; len(part) > 1 && part[0] > '9' {
			dst = append(dst, spell(part, Part, start, end))
		}
		from = int(cut)
	}
	return dst, end
}

func spell(folded []byte, kind Kind, start, end int) Token {
	root, form := stem(folded)
	t := Token{Start: int32(start), End: int32(end), Kind: kind, Form: form}
	t.Stem = hash(hashSeed, root)
	t.Word = hash(t.Stem, folded[len(root):])
	if len(root) > prefixLen {
		t.Prefix = hash(hashSeed, root[:prefixLen])
	}
	return t
}

// ID returns the Word of a token with this folded spelling.
func ID(folded string) uint32 { return hash(hashSeed, []byte(folded)) }

const hashSeed = 2166136261

// hash is FNV-1a, which can go on from a stem to its ending.
func hash(h uint32, letters []byte) uint32 {
	for _, b := range letters {
		h = (h ^ uint32(b)) * 16777619
	}
	return h
}
