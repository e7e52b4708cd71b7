package jsondoc

import (
	"bytes"
	"encoding/hex"
	"unicode/utf16"
	"unicode/utf8"
)

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// appendUnescaped takes a string that parsing has validated. The libraries validate it
// again, a byte at a time, which was the largest cost of a request with pasted logs.
func appendUnescaped(dst, s []byte) []byte {
	for {
		i := 0
		if len(s) == 0 || s[0] != '\\' {
			i = bytes.IndexByte(s, '\\')
		}
		if i < 0 || i+1 == len(s) {
			return append(dst, s...)
		}
		if s[i+1] != 'u' {
			dst, s = append(append(dst, s[:i]...), escapes[s[i+1]]), s[i+2:]
			continue
		}
		dst, s = append(dst, s[:i]...), s[i:]
		r, ok := codeUnit(s)
		if !ok {
			return append(dst, s...)
		}
		if s = s[6:]; utf16.IsSurrogate(r) {
			low, _ := codeUnit(s)
			if r = utf16.DecodeRune(r, low); r != utf8.RuneError {
				s = s[6:]
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
}

// codeUnit reads a \uXXXX at the start of s.
func codeUnit(s []byte) (rune, bool) {
	if len(s) < 6 || s[0] != '\\' || s[1] != 'u' {
		return 0, false
	}
	var unit [2]byte
	_, err := hex.Decode(unit[:], s[2:6])
	return rune(unit[0])<<8 | rune(unit[1]), err == nil
}
