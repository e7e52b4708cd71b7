package sensitive

import (
	"unicode/utf8"
)

// A piece is what an escape stands for.
type piece struct {
	width int  // of the escape; 0 if there is none
	r     rune // or dropped
	raw   bool // r is a single byte, as in %E5
}

const dropped = -1

func (p piece) appendTo(dst []byte) []byte {
	switch {
	case p.r == dropped:
		return dst
	case p.raw || p.r < utf8.RuneSelf:
		return append(dst, byte(p.r))
	}
	return utf8.AppendRune(dst, p.r)
}

// unescape appends text to dst as rules want to read it. Backslash escapes of any depth, percent
// escapes and HTML entities are undone, full-width forms become ASCII, and terminal colours and
// invisible characters go. Again says that the result may hold a further layer.
func unescape(dst, text []byte) (plain []byte, again bool) {
	for i := 0; i < len(text); {
		if !is(text[i], escape) {
			end := find(text, i, escape)
			dst, i = append(dst, text[i:end]...), end
			continue
		}
		p := decodePiece(text[i:])
		if p.width == 0 {
			dst, i = append(dst, text[i]), i+1
			continue
		}
		again = again || p.raw && is(byte(p.r), escape)
		dst, i = p.appendTo(dst), i+p.width
	}
	return dst, again
}

// escapedSpan maps a span of the unescaped text back to text.
func escapedSpan(text []byte, from, to int) (start, end int) {
	var scratch [utf8.UTFMax]byte
	for plain := 0; plain < to && end < len(text); {
		if plain <= from {
			start = end
		}
		width, size := 1, 1
		if is(text[end], escape) {
			if p := decodePiece(text[end:]); p.width > 0 {
				width, size = p.width, len(p.appendTo(scratch[:0]))
			}
		}
		end, plain = end+width, plain+size
	}
	return start, end
}

func decodePiece(text []byte) piece {
	var p piece
	switch text[0] {
	case '\\':
		p = backslashed(text)
	case '%':
		if b, ok := hexValue(text[1:], 2); ok && (b >= ' ' || b == '\n' || b == '\r' || b == '\t') {
			return piece{3, b, true}
		}
	case '&':
		p = entity(text)
	case 0, 0x1b:
		p = piece{width: 1, r: rune(text[0])}
	default:
		if r, width := utf8.DecodeRune(text); narrow(r) != r {
			return piece{width: width, r: narrow(r)}
		}
	}
	if p.r == 0x1b {
		p.width += colourLen(text[p.width:])
	}
	if !p.raw {
		p.r = narrow(p.r)
	}
	return p
}

// backslashed decodes \n, \" and the like behind as many backslashes as three layers of JSON leave.
func backslashed(text []byte) piece {
	n := 1
	for n < 7 && byteAt(text, n) == '\\' {
		n++
	}
	switch c := byteAt(text, n); c {
	case 'n':
		return piece{width: n + 1, r: '\n'}
	case 'r':
		return piece{width: n + 1, r: '\r'}
	case 't':
		return piece{width: n + 1, r: '\t'}
	case '"', '\'', '/':
		return piece{width: n + 1, r: rune(c)}
	case 'u':
		if r, ok := hexValue(text[n+1:], 4); ok {
			return piece{width: n + 5, r: r}
		}
	case 'x':
		if r, ok := hexValue(text[n+1:], 2); ok {
			return piece{n + 3, r, r >= utf8.RuneSelf}
		}
	}
	return piece{width: n, r: '\\'}
}

func hexValue(text []byte, digits int) (r rune, ok bool) {
	if len(text) < digits {
		return 0, false
	}
	for _, c := range text[:digits] {
		switch {
		case c-'0' < 10:
			r = r<<4 | rune(c-'0')
		case c|0x20-'a' < 6:
			r = r<<4 | rune(c|0x20-'a'+10)
		default:
			return 0, false
		}
	}
	return r, true
}

var entities = []struct {
	name string
	r    rune
}{{"&quot;", '"'}, {"&#34;", '"'}, {"&#39;", '\''}, {"&lt;", '<'}, {"&gt;", '>'}, {"&amp;", '&'}, {"&nbsp;", ' '}, {"&#64;", '@'}}

func entity(text []byte) piece {
	if byteAt(text, 3) == ';' || byteAt(text, 4) == ';' || byteAt(text, 5) == ';' {
		for _, e := range entities {
			if e.name[1] == text[1] && hasPrefix(text, e.name) {
				return piece{width: len(e.name), r: e.r}
			}
		}
	}
	return piece{}
}

// colourLen returns the length of the "[1;31m" that follows an escape character.
func colourLen(text []byte) int {
	if byteAt(text, 0) != '[' {
		return 0
	}
	n := 1
	for n < 24 && (is(byteAt(text, n), digit) || byteAt(text, n) == ';') {
		n++
	}
	if is(byteAt(text, n), letter) {
		return n + 1
	}
	return 0
}

// narrow returns the ASCII form of r, or dropped.
func narrow(r rune) rune {
	if '！' <= r && r <= '～' {
		return r - '！' + '!'
	}
	switch r {
	case '\u3000', '\u00a0', '\u202f':
		return ' '
	case '“', '”', '「', '」', '『', '』':
		return '"'
	case '‘', '’':
		return '\''
	case '【':
		return '['
	case '】':
		return ']'
	case '‐', '‑', '–':
		return '-'
	case 0, 0x1b, '\u00ad', '\u200b', '\u200c', '\u200d', '\u2060', '\ufeff':
		return dropped
	}
	return r
}
