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

// isFolded marks the characters that a Traditional one folds into.
var isFolded = func() (table [last - first + 1]bool) {
	for i, r := range simplified {
		if int(r) != first+i && first <= r && r <= last {
			table[r-first] = true
		}
	}
	return table
}()

// Count returns how many characters of a text are Chinese, and whether they are
// written in the Simplified script.
func Count(text string) (n int, inSimplified bool) {
	traditional, folded := 0, 0
	for _, r := range text {
		if r < first || r > last {
			continue
		}
		if n++; rune(simplified[r-first]) != r {
			traditional++
		} else if isFolded[r-first] && !strings.ContainsRune(inBoth, r) {
			folded++
		}
	}
	return n, folded > traditional
}

// inBoth are common characters that Traditional text uses too, though another folds into them.
const inBoth = "了只才面台布里后于干制志系表出回合同家向克云范余松注周游板致卷征准借占冲划斗谷采群峰床它他你吃秘托杯升念"
