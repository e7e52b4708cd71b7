package sensitive

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
)

// The lengths of a word that can be a password by its looks alone.
const (
	minLoneWord = 9
	maxLoneWord = minRandom
)

// runs looks at each long run of characters that has a capital in it, as base64 and passwords do.
func (c *search) runs() {
	const member = alnum | joiner | symbol | base64ed
	text := c.text
	for done := 0; done <= c.limit(); {
		start := nextCapital(text, done)
		if start == len(text) {
			return
		}
		end := skip(text, start+1, member)
		for start > done && is(text[start-1], member) {
			start--
		}
		if done = end; end-start >= minLoneWord {
			c.loneWord(start, end)
			done = c.encodedRuns(start, end)
		}
	}
}

// nextCapital reads eight bytes at a time.
func nextCapital(text []byte, i int) int {
	const ones, high = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		x := binary.LittleEndian.Uint64(text[i:])
		low := x &^ high
		if found := (low + (0x80-'A')*ones) &^ (low + (0x7f-'Z')*ones) &^ x & high; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && !is(text[i], upper) {
		i++
	}
	return i
}

// loneWord reports a word that looks like a password although nothing calls it one.
func (c *search) loneWord(start, end int) {
	text := c.text
	if end-start > 2*maxLoneWord || c.want&(opaque|Credentials) != Credentials || kinds(text[start:end])&alnum != alnum {
		return
	}
	if user := bytes.IndexByte(text[start:end], '/'); user > 0 && accounts.has(text[start:start+user]) {
		start += user + 1
	}
	word := trimRight(text[start:end], ".?")
	if len(word) < minLoneWord || len(word) >= maxLoneWord || !is(word[0], alnum) || !decorated(word) && !jumbled(word) {
		return
	}
	if oneOf(byteAt(text, end), "([=\\") || oneOf(byteAt(text, start-1), "\\)]<") || !standsAlone(text, start, end) || namesAnID(text, start) {
		return
	}
	if seen := kinds(word); seen&atSign != 0 && hasTLD(word) || bytes.IndexByte(word, '/') >= 0 || bytes.Contains(word, []byte("0x")) && seen&(joiner|symbol) != 0 || hasPrefix(word, "0x") {
		return
	}
	if !hasIDPrefix(word) && !decodesToText(word[:min(len(word), 12)]) && filledIn(word) {
		c.report(Credentials, "password-like", start, start+len(word))
	}
}

// decorated reports whether word is a capitalised word, a number and a symbol, as in Spring@2031.
func decorated(word []byte) bool {
	stem := skip(word, 1, lower)
	tail := word[stem:]
	return is(word[0], upper) && stem >= 4 && countDigits(tail) >= 3 && kinds(tail)&(letter|joiner) == 0 &&
		(oneOf(tail[0], "@!$") || oneOf(tail[len(tail)-1], "!@#$%*"))
}

// commonPairs has, by letter, a bit for each letter that often follows it in names and in English.
var commonPairs = func() (table [32]uint32) {
	for row := range strings.FieldsSeq(`abcdgilmnprstuvy baeilouy caehiklortu dadeios eacdeflmnpqrstvx faefiloru gehios haeiot
		iabcdefglmnoprstvz kae ladeilostuy maeiopu nacdegiostuv ocdfilmnoprstuvw paeloprstu qu racdegimnorstuvy sacehiopstuy
		taehioprstuy uceilmnprst vaei waehio yps ze`) {
		for _, next := range []byte(row[1:]) {
			table[row[0]&31] |= 1 << (next & 31)
		}
	}
	return table
}()

// jumbled weighs what names seldom have, rare pairs of letters and changes of case or to digits,
// against what they are made of, common pairs and separators.
func jumbled(word []byte) bool {
	score := 0
	for i := 1; i < len(word); i++ {
		a, b := classes[word[i-1]]&alnum, classes[word[i]]&alnum
		switch {
		case b == 0:
			score--
		case a == 0:
		case b == lower && a != digit:
			score += 1 - 2*int(commonPairs[word[i-1]&31]>>(word[i]&31)&1)
		case a != b:
			score++
		}
	}
	return len(word) >= 12 && score >= 2
}

// namesAnID reports whether the word before text[i] says that an id or a digest follows.
func namesAnID(text []byte, i int) bool {
	_, last := lastWord(wordBefore(text, i))
	return opaqueEndings.has(last) || digestWords.precedes(text, i) || publicWords.precedes(text, i)
}
