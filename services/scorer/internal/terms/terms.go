// Package terms turns English, Chinese and mixed text into the terms of a search.
//
// English words are stemmed. Chinese, which has no spaces, is folded to one script
// and read as pairs of characters. A glossary gives one term to words that mean the
// same in operations, so a question finds a runbook in the other language too.
package terms

import (
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/signalbox-router/signalbox/internal/hanzi"
)

// How much a term says of a text's subject, before its rarity is known.
const (
	// Faint terms only rank texts that other terms have found: a single Chinese
	// character, or the very word that was used for a meaning in the glossary.
	Faint float32 = 0.25
	// Broad terms are in most talk of operations: "service", "error".
	Broad float32 = 0.35
	// Usual terms are operations' own words: "restart", "disk".
	Usual float32 = 0.75
	// Distinct terms are all others, such as names.
	Distinct float32 = 1
)

// A Term is a word or a meaning.
type Term struct {
	ID     uint32
	Weight float32
}

// Append adds the terms of a text to dst, in order and with repeats. Any bytes may
// be given, and the time is linear.
func Append(dst []Term, text string) []Term {
	var before uint32 // the Chinese character just before, if it is in no listed word
	for i := 0; i < len(text); {
		u := next(text, i)
		if u.id == 0 {
			break
		}
		if u.start != i {
			before = 0
		}
		meaning, key, end := longest(text, u)
		switch {
		case end > 0:
			if meaning.Weight > 0 {
				dst = append(dst, meaning, Term{key, Faint})
			}
			before, i = 0, end
		case u.ideograph:
			if dst = append(dst, Term{u.id, Faint}); before != 0 {
				// Half of all pairs straddle two words.
				dst = append(dst, Term{join(before, u.id), Usual})
			}
			before, i = u.id, u.end
		default:
			dst = append(dst, Term{u.id, u.weight})
			before, i = 0, u.end
		}
	}
	return dst
}

func join(a, b uint32) uint32 { return (bits.RotateLeft32(a, 13)^b)*0x9E3779B1 + 1 }

// A unit is a stemmed word, or one character of a script that has no spaces.
type unit struct {
	id         uint32
	weight     float32
	start, end int
	ideograph  bool
}

// maxWord is how many bytes of a word tell it from others.
const maxWord = 40

// next returns the first unit at or after text[i:]. Its id is zero if there is none.
// A capital after a small letter begins a word, as in KubePodCrashLooping.
func next(text string, i int) unit {
	var word [maxWord + utf8.UTFMax]byte
	n, start, small := 0, i, false
scan:
	for i < len(text) {
		r, size := rune(text[i]), 1
		if r >= utf8.RuneSelf {
			var ideograph bool
			if r, size, ideograph = readWide(text, i); ideograph {
				if n > 0 {
					break
				}
				return unit{id: join(1, uint32(r)), start: i, end: i + size, ideograph: true}
			}
		}
		switch {
		case r >= 'a' && r <= 'z':
			small = true
		case r >= 'A' && r <= 'Z':
			if small {
				break scan
			}
			r += 'a' - 'A'
		case r >= '0' && r <= '9', r >= utf8.RuneSelf:
		case n > 0:
			break scan
		default:
			i += size
			start = i
			continue
		}
		if n < maxWord {
			n += utf8.EncodeRune(word[n:], r)
		}
		i += size
	}
	if n == 0 {
		return unit{}
	}
	u := unit{id: 2166136261, weight: Distinct, start: start, end: i}
	for _, b := range stem(word[:n]) {
		u.id = (u.id ^ uint32(b)) * 16777619
	}
	if u.id |= 1; n == 1 || word[0] <= '9' && n != 3 { // three digits may be a status code
		u.weight = Faint
	}
	return u
}

// readWide reads a character that is not ASCII. What is no letter comes back as a space.
func readWide(text string, i int) (r rune, size int, ideograph bool) {
	if r = hanzi.At(text, i); r != 0 {
		return r, hanzi.Size, true
	}
	switch r, size = utf8.DecodeRuneInString(text[i:]); {
	case r >= '！' && r <= '～':
		return r - '！' + '!', size, false
	case !unicode.IsLetter(r):
		return ' ', size, false
	}
	return unicode.ToLower(r), size, unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}
