package token

import (
	_ "embed"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The block that holds all Chinese characters in everyday use.
const firstHan, lastHan = 0x4E00, 0x9FFF

//go:embed simplified.txt
var simplifiedPairs string

// simplified is indexed from firstHan, and is zero where a character has one form.
var simplified = func() (table [lastHan - firstHan + 1]uint16) {
	for line := range strings.Lines(simplifiedPairs) {
		if line[0] == '#' {
			continue
		}
		for pair := range strings.FieldsSeq(line) {
			from, size := utf8.DecodeRuneInString(pair)
			to, _ := utf8.DecodeRuneInString(pair[size:])
			table[from-firstHan] = uint16(to)
		}
	}
	return table
}()

// A class is what a character can be part of.
type class uint8

const (
	symbol class = iota
	space
	joiner // between letters or digits, it makes one name of them
	silent // dropped inside a word: apostrophes and characters with no width
	han
	lower
	upper
	digit
)

func (c class) inWord() bool { return c >= lower }

var asciiClass = func() (table [utf8.RuneSelf]class) {
	for c, members := range map[class]string{
		space: " \t\r\v\f", joiner: "-_./", silent: "'", digit: "0123456789",
		lower: "abcdefghijklmnopqrstuvwxyz", upper: "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
	} {
		for _, b := range members {
			table[b] = c
		}
	}
	return table
}()

// read returns the character at text[i:], with its variants folded together.
func read(text string, i int) (r rune, c class, size int) {
	if b := text[i]; b < utf8.RuneSelf {
		return rune(b), asciiClass[b], 1
	}
	return readWide(text[i:])
}

func readWide(text string) (r rune, c class, size int) {
	r, size = utf8.DecodeRuneInString(text)
	switch {
	case r >= firstHan && r <= lastHan:
		if s := simplified[r-firstHan]; s != 0 {
			r = rune(s)
		}
		return r, han, size
	case r >= '！' && r <= '～':
		r += '!' - '！'
		return r, asciiClass[r], size
	case r == '。' || r == '…':
		return '.', symbol, size
	case r == '、':
		return r, symbol, size
	case r == '’' || unicode.In(r, unicode.Cf, unicode.Mn):
		return r, silent, size
	case unicode.IsSpace(r):
		return ' ', space, size
	case unicode.IsLetter(r):
		return unicode.ToLower(r), lower, size
	}
	return r, symbol, size
}
