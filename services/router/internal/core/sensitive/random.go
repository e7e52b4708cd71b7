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
	if len(word) < minLoneWord || len(word) >= maxLoneWord || !is(word[0], alnum) {
		return
	}
	if head := word[:min(len(word), 12)]; decodesToText(head) && skip(head, 0, base64ed) == len(head) {
		return
	}
	if !decorated(word) && !jumbled(word) && !choppy(word) && !studded(word) {
		return
	}
	if oneOf(byteAt(text, end), "([=\\") || oneOf(byteAt(text, start-1), "\\)]<") || !standsAlone(text, start, end) || namesAnID(text, start) {
		return
	}
	if seen := kinds(word); seen&atSign != 0 && hasTLD(word) || bytes.IndexByte(word, '/') >= 0 || bytes.Contains(word, []byte("0x")) && seen&(joiner|symbol) != 0 || hasPrefix(word, "0x") {
		return
	}
	if !hasIDPrefix(word) && filledIn(word) {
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

// studded reports whether word has a symbol inside it that names, paths and formulas do not.
func studded(word []byte) bool {
	return len(word) >= 10 && bytes.ContainsAny(word[1:len(word)-1], "~!^") && generated(word)
}

// choppy reports whether word has so many changes of case, digits and rare pairs that no part of it can be read.
func choppy(word []byte) bool {
	breaks := 0
	for i := 1; i < len(word); i++ {
		a, b := classes[word[i-1]]&alnum, classes[word[i]]&alnum
		if a != b && (a != upper || b != lower) || a&b&letter != 0 && !commonPair(word[i-1], word[i]) {
			breaks++
		}
	}
	return len(word) >= 12 && breaks*2 >= len(word) && readable(word)*5 <= len(word)*2 && !technical.begins(word) && bytes.Count(word, []byte("-")) < 2
}

func commonPair(a, b byte) bool { return commonPairs[a&31]>>(b&31)&1 != 0 }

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

// hexKeyLen is the length of many vendors' keys. Commit hashes and SHA-256 digests are longer.
const hexKeyLen = 32

// nextHexKey returns the offset, at or after i, of a run of exactly hexKeyLen hex digits, or len(text).
func nextHexKey(text []byte, i int) int {
	const probe = 4
	for ; i+probe <= len(text); i += hexKeyLen - probe {
		if t := text[i : i+probe]; classes[t[0]]&classes[t[1]]&classes[t[2]]&classes[t[3]]&hexDigit == 0 {
			continue
		}
		start, end := skipBack(text, i, hexDigit), skip(text, i, hexDigit)
		if end-start == hexKeyLen {
			return start
		}
		i = end
	}
	return len(text)
}

// hexIDs are what else has the shape of a hex key.
var hexIDs = words(`trace span request req md5 hash digest checksum sum etag uuid guid id commit revision serial fingerprint container job run build
	追蹤 追踪 鏈路 链路 請求 请求 雜湊 哈希 校驗 校验 摘要 序號 序号 指紋 指纹 編號 编号 單號 单号 容器 任務 任务`)

// hexKeys reports a hex key that stands alone in a sentence which does not call it an id or a digest.
func (c *search) hexKeys() {
	if c.want&(opaque|Credentials) != Credentials {
		return
	}
	text := c.text
	for start := nextHexKey(text, 0); start < c.limit(); start = nextHexKey(text, start+hexKeyLen+1) {
		end := start + hexKeyLen
		if is(byteAt(text, start-1), alnum|joiner|base64ed) || is(byteAt(text, end), alnum|base64ed) || hasPrefix(text[end:], "  ") || !standsAlone(text, start, end) {
			continue
		}
		named := hasSuffix(wordBefore(text, start), "id") || publicOwners.count(text[max(0, start-20):start]) > 0 ||
			hexIDs.count(text[max(0, start-48):start]) > 0 || hexIDs.count(text[end:min(len(text), end+24)]) > 0
		if !named && generatedToken(text[start:end]) && c.report(Credentials, "hex-key", start, end) {
			return
		}
	}
}
