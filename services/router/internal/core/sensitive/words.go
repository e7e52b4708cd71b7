package sensitive

import (
	"slices"
	"strings"
)

// A wordList holds words, and matches them in any letter case.
type wordList struct {
	sorted []string
	starts [257]uint8 // by first byte, where its words begin
	pairs  [16]uint64 // a bit for the first two bytes of each word, which turns most text away at once
}

func words(list string) *wordList {
	w := &wordList{sorted: strings.Fields(list)}
	slices.Sort(w.sorted)
	for _, word := range w.sorted {
		w.starts[int(word[0])+1]++
		if w.pairs[word[0]&31>>1] |= 1 << pairBit(word[0], word[min(1, len(word)-1)]); len(word) == 1 {
			w.pairs[word[0]&31>>1] = ^uint64(0)
		}
	}
	for c := range 256 {
		w.starts[c+1] += w.starts[c]
	}
	if int(w.starts[256]) != len(w.sorted) {
		panic("sensitive: too many words in a list")
	}
	return w
}

func pairBit(first, second byte) byte { return first&1<<5 | second&31 }

// like returns the words that text may begin with.
func (w *wordList) like(text []byte) []string {
	if len(text) == 0 || w.pairs[text[0]&31>>1]>>pairBit(text[0], byteAt(text, 1))&1 == 0 {
		return nil
	}
	first := int(toLower(text[0]))
	return w.sorted[w.starts[first]:w.starts[first+1]]
}

func toLower(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

func hasFoldedPrefix(text []byte, word string) bool {
	if len(text) < len(word) {
		return false
	}
	for i := 1; i < len(word); i++ {
		if toLower(text[i]) != word[i] {
			return false
		}
	}
	return true
}

// has reports whether text is one of the words.
func (w *wordList) has(text []byte) bool {
	for _, word := range w.like(text) {
		if len(word) == len(text) && hasFoldedPrefix(text, word) {
			return true
		}
	}
	return false
}

// begins reports whether text begins with one of the words.
func (w *wordList) begins(text []byte) bool {
	for _, word := range w.like(text) {
		if hasFoldedPrefix(text, word) {
			return true
		}
	}
	return false
}

// within reports whether one of the words occurs in text.
func (w *wordList) within(text []byte) bool {
	for i := 1; i < len(text); i++ {
		if w.pairs[text[i-1]&31>>1]>>pairBit(text[i-1], text[i])&1 != 0 && w.begins(text[i-1:]) {
			return true
		}
	}
	return false
}

// count says how often the words occur in text, as words or as parts of names in camel case.
func (w *wordList) count(text []byte) (n int) {
	for i := range len(text) - 1 {
		if w.pairs[text[i]&31>>1]>>pairBit(text[i], text[i+1])&1 == 0 {
			continue
		}
		if is(text[i], wide) && w.begins(text[i:]) {
			n++
		} else if before := byteAt(text, i-1); is(text[i], letter) && (!is(before, letter) || is(before, lower) && is(text[i], upper)) {
			end := skip(text, i+1, lower|digit)
			if end == i+1 {
				end = skip(text, end, upper|digit)
			}
			if w.has(text[i:end]) {
				n++
			}
		}
	}
	return n
}

// precedes reports whether one of the words ends before text[i], across spaces and punctuation.
// A Chinese word has no space before it, so the last one to four characters are tried.
func (w *wordList) precedes(text []byte, i int) bool {
	if word := wordBefore(text, i); len(word) > 0 {
		return w.has(word)
	}
	head := trimRight(text[max(0, i-16):i], " :=\"(#")
	for n := 3; n <= min(12, len(head)) && is(head[len(head)-n], wide); n += 3 {
		if w.has(head[len(head)-n:]) {
			return true
		}
	}
	return false
}

// links join a subject to its value.
var links = []string{" is", " was", " to", "是", "為", "为", "調到", "调到", "調成", "调成", "改成", "改到", "改為", "改为", "設成", "设成", "設為", "设为", "重置到"}

// isSubject reports whether text[i] begins the value of one of the words, as in "the offset is 7".
func (w *wordList) isSubject(text []byte, i int) bool {
	head := text[:skipBack(text, i, blank)]
	return slices.ContainsFunc(links, func(link string) bool {
		return hasSuffix(head, link) && w.precedes(text, len(head)-len(link))
	})
}
