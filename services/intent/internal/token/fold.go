package token

import (
	"unicode"
	"unicode/utf8"

	"github.com/signalbox-router/signalbox/internal/hanzi"
)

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
	if r = hanzi.At(text, 0); r != 0 {
		return r, han, hanzi.Size
	}
	r, size = utf8.DecodeRuneInString(text)
	switch {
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
