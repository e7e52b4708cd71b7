package safety

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive"
)

// slice is how much of a large write is decoded and searched at a time, to keep the buffers small.
const slice = 4 << 10

// A channel decodes one text, whole characters at a time, and feeds it to both kinds of rule.
type channel struct {
	id      int
	written int
	leaks   sensitive.LeakFinder
	deny    denyMatcher

	partial []byte // the start of a character or escape whose end has not come
	joined  []byte
	decoded []byte
	length  int        // of all decoded text
	saved   int        // how much longer the written text is than the decoded
	escapes []decoding // those that may still be held, oldest first
}

// A decoding records an escape at an offset in the decoded text, and channel.saved before it.
type decoding struct{ at, saved int }

func (ch *channel) reset(id int, c *Checker) {
	ch.id, ch.written, ch.length, ch.saved = id, 0, 0, 0
	ch.partial, ch.escapes = ch.partial[:0], ch.escapes[:0]
	ch.leaks.Reset(c.scanner)
	ch.deny.reset(c.deny)
}

func (ch *channel) write(text []byte, inRequest func([]byte) bool) (refused bool) {
	for len(text) > 0 && !refused {
		n := min(len(text), slice)
		refused = ch.search(ch.decode(text[:n], false), false, inRequest)
		text = text[n:]
	}
	return refused
}

func (ch *channel) finish(inRequest func([]byte) bool) (refused bool) {
	return ch.search(ch.decode(nil, true), true, inRequest)
}

func (ch *channel) search(text []byte, final bool, inRequest func([]byte) bool) (refused bool) {
	ch.length += len(text)
	if ch.deny.feed(text, final) {
		return true
	}
	ch.leaks.Write(text)
	for secret := ch.leaks.Next(final); secret != nil; secret = ch.leaks.Next(final) {
		if !inRequest(secret) {
			return true
		}
	}
	if len(ch.escapes) > 0 {
		gone, from := 0, ch.length-ch.undecided()
		for gone < len(ch.escapes) && ch.escapes[gone].at < from {
			gone++
		}
		if gone > 0 {
			ch.escapes = ch.escapes[:copy(ch.escapes, ch.escapes[gone:])]
		}
	}
	return false
}

// undecided counts decoded bytes.
func (ch *channel) undecided() int { return max(ch.leaks.Undecided(), ch.deny.undecided()) }

// held counts written bytes.
func (ch *channel) held() int {
	n := ch.undecided() + len(ch.partial)
	if len(ch.escapes) > 0 {
		n += ch.saved - ch.escapes[0].saved
	}
	return n
}

// decode returns the whole characters that text completes, with JSON escapes undone in a tool call.
func (ch *channel) decode(text []byte, final bool) []byte {
	if len(ch.partial) > 0 {
		ch.joined = append(append(ch.joined[:0], ch.partial...), text...)
		text = ch.joined
	}
	whole := len(text)
	if !final {
		whole -= cutRune(text)
	}
	out := text[:whole]
	if ch.id >= ToolCall {
		whole = ch.unescape(out, final || whole < len(text))
		out = ch.decoded
	}
	ch.partial = append(ch.partial[:0], text[whole:]...)
	return out
}

// cutRune returns the length of the unfinished character at the end of text.
func cutRune(text []byte) int {
	for n := 1; n < utf8.UTFMax && n <= len(text); n++ {
		if tail := text[len(text)-n:]; utf8.RuneStart(tail[0]) {
			if utf8.FullRune(tail) {
				break
			}
			return n
		}
	}
	return 0
}

// unescape fills ch.decoded and returns how much of text it used: all but an unfinished escape,
// unless closed says that what follows cannot finish one.
func (ch *channel) unescape(text []byte, closed bool) (used int) {
	ch.decoded = ch.decoded[:0]
	for used < len(text) {
		if text[used] != '\\' {
			ch.decoded = append(ch.decoded, text[used])
			used++
			continue
		}
		r, width := jsonEscape(text[used:], closed)
		if width == 0 {
			break
		}
		ch.escapes = append(ch.escapes, decoding{ch.length + len(ch.decoded), ch.saved})
		ch.decoded = utf8.AppendRune(ch.decoded, r)
		ch.saved += width - utf8.RuneLen(r)
		used += width
	}
	return used
}

// jsonEscape decodes the escape that text begins with. The width is 0 while more text could change
// the result. A malformed escape stands for its own backslash.
func jsonEscape(text []byte, closed bool) (r rune, width int) {
	if len(text) > 1 {
		if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2
		}
	}
	r, state := unicodeEscape(text)
	switch {
	case state == unfinished && !closed:
		return 0, 0
	case state != complete:
		return '\\', 1
	case !utf16.IsSurrogate(r):
		return r, unicodeLen
	}
	low, state := unicodeEscape(text[unicodeLen:])
	if state == unfinished && !closed {
		return 0, 0
	}
	if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
		return pair, 2 * unicodeLen
	}
	return utf8.RuneError, unicodeLen
}

const unicodeLen = len(`\u0000`)

type progress uint8

const (
	malformed progress = iota
	unfinished
	complete
)

func unicodeEscape(text []byte) (r rune, state progress) {
	for i, c := range text[:min(len(text), unicodeLen)] {
		digit := strings.IndexByte("0123456789abcdefABCDEF", c)
		switch {
		case i < 2 && c != `\u`[i], i >= 2 && digit < 0:
			return 0, malformed
		case i >= 2 && digit >= 16:
			r = r<<4 | rune(digit-6)
		case i >= 2:
			r = r<<4 | rune(digit)
		}
	}
	if len(text) < unicodeLen {
		return 0, unfinished
	}
	return r, complete
}
