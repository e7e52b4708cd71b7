// Package hanzi folds Traditional Chinese characters into Simplified ones, so that
// one spelling of a word matches both scripts.
package hanzi

import (
	_ "embed"
	"strings"
	"unicode/utf8"
)

// The block that holds all Chinese characters in everyday use.
const first, last = 0x4E00, 0x9FFF

//go:embed simplified.txt
var pairs string

var simplified = func() (table [last - first + 1]uint16) {
	for i := range table {
		table[i] = uint16(first + i)
	}
	for line := range strings.Lines(pairs) {
		if line[0] == '#' {
			continue
		}
		for pair := range strings.FieldsSeq(line) {
			from, size := utf8.DecodeRuneInString(pair)
			to, _ := utf8.DecodeRuneInString(pair[size:])
			table[from-first] = uint16(to)
		}
	}
	return table
}()

// Size is the length in bytes of every character that [At] knows.
const Size = 3

// At returns the Simplified form of the character at text[i:], or zero if there is
// no Chinese character there.
func At(text string, i int) rune {
	if i+Size > len(text) || text[i]&0xF0 != 0xE0 || text[i+1]&0xC0 != 0x80 || text[i+2]&0xC0 != 0x80 {
		return 0
	}
	r := rune(text[i]&0x0F)<<12 | rune(text[i+1]&0x3F)<<6 | rune(text[i+2]&0x3F)
	if r < first || r > last {
		return 0
	}
	return rune(simplified[r-first])
}
