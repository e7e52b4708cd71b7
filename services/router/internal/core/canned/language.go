package canned

import (
	"strings"
	"unicode"

	"github.com/signalbox-router/signalbox/internal/hanzi"
)

// Language is one that a notice can be given in.
type Language uint8

// The languages.
const (
	English Language = iota
	Traditional
	Simplified
)

// LanguageOf reads a caller's language from what they wrote. Chinese sentences are
// full of English names and pasted output, so a few characters are enough.
func LanguageOf(text string) Language {
	japanese := strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Hiragana, unicode.Katakana) })
	switch n, simplified := hanzi.Count(text); {
	case n < 2 || japanese:
		return English
	case simplified:
		return Simplified
	}
	return Traditional
}
