package lex

import (
	"unicode/utf8"

	"github.com/signalbox-router/signalbox/internal/hanzi"
)

// A shape says which kinds of character a unit has.
type shape uint8

const (
	lower shape = 1 << iota
	upper
	digit
	han
)

var shapes = func() (table [256]shape) {
	for c := range byte(26) {
		table['a'+c], table['A'+c] = lower, upper
	}
	for c := range byte(10) {
		table['0'+c] = digit
	}
	return table
}()

// A unit is what phrases are made of: a Chinese character, or a run of letters and
// digits. A capital after a small letter begins a new one, as in HighCpuLoad.
type unit struct {
	hash  uint64
	end   int
	shape shape
}

// readUnit reads the unit at text[i:]. Where there is none, its shape is zero.
func readUnit(text string, i int) unit {
	if text[i] >= utf8.RuneSelf {
		if r := hanzi.At(text, i); r != 0 {
			return unit{uint64(r), i + hanzi.Size, han}
		}
		return unit{end: i + 1}
	}
	u := unit{hash: 0xCBF29CE484222325}
	for ; i < len(text); i++ {
		s := shapes[text[i]]
		if s != lower {
			if s == 0 && !inContraction(text, i) || s == upper && u.shape&lower != 0 {
				break
			}
			if s == 0 {
				continue
			}
		}
		u.hash = (u.hash ^ uint64(text[i]|0x20)) * 0x100000001B3
		u.shape |= s
	}
	u.end = i
	return u
}

// inContraction reports whether text[i] is part of the apostrophe of "don't".
func inContraction(text string, i int) bool {
	const curly = "’"
	switch text[i] {
	case '\'':
		return i > 0 && i+1 < len(text) && text[i-1]|0x20 == 'n' && text[i+1]|0x20 == 't'
	case curly[0], curly[1], curly[2]:
		for start := max(i-2, 1); start <= i && start+3 < len(text); start++ {
			if text[start:start+3] == curly {
				return text[start-1]|0x20 == 'n' && text[start+3]|0x20 == 't'
			}
		}
	}
	return false
}

// joins reports whether the word that ends at text[i] goes on, and if so where.
func joins(text string, i int) (next int, ok bool) {
	if i >= len(text) {
		return i, false
	}
	if c := text[i]; c == '-' || c == '_' || c == '.' {
		i++
	}
	return i, i < len(text) && shapes[text[i]] != 0
}
