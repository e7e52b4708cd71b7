package sensitive

import (
	"bytes"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"
)

var proseRules = []rule{
	{name: "password-like", expr: `[a-z](?:19|20)\d\d\b`, context: endsPassword},
	{name: "password-prose", expr: `\b(?i:pass(?:words?|wd|phrase|code)\b)`, reads: cuePasswordRead, context: passwordNearby},
	{name: "password-prose", expr: `\b(?i:pass(?:phrase|word) (?:is|was)):? "([^"\n]{8,64})"`, value: anyPhrase},
	{name: "password-prose", expr: `\b(?i:passphrase (?:is|was)):? ([a-z]+(?: [a-z]+){3,7})\b`, value: noPlainWords},
	{name: "password-prose", expr: `(?:密碼|密码|口令|驗證碼|验证码|帳密|账密|賬密|通行碼|授權碼|授权码|暗號|暗号)`, reads: cuePasswordRead, context: passwordNearby},
	{name: "password-prose", expr: `\b(?i:(?:pwd?|(?-i:PIN))(?: \S|'s|是|為|为|改|碼|码)|pin(?: is| code| \d| to \d|'s|是|為|为|改|碼|码)|pass\b|creds\b|credentials?\b|log(?:ging|ged)? ?(?:in|on)\b|sign(?:ing)? in\b|authenticate\b|auth with\b)`, reads: cueLoginRead, context: loginNearby},
	{name: "password-prose", expr: `(?:帳號|账号|帳戶|账户|登入|登進|登进|登录|登錄|登陆|用戶名|用户名)`, reads: cueLoginRead, context: loginNearby},
	{name: "token-prose", expr: `\b(?i:(?:token|(?:client_|app)?secret|apikey|api_key|ak/sk|salt|seed|totp|hmac|sign(?:ed|ing)?)\b|(?:key|psk)(?: |[^\x00-\x7f]))`, reads: cueTokenRead, context: tokenNearby},
	{name: "token-prose", expr: `(?:金鑰|密鑰|密钥|秘鑰|秘钥|令牌|權杖|权杖|憑證|凭证|憑據|凭据|鹽值|盐值|簽章|签名)`, reads: cueTokenRead, context: tokenNearby},
}

// A sentence is read this far after its telling word, and this far before.
const (
	proseAhead  = 120
	proseBehind = 80
)

// A closeness is how directly a sentence gives a word as the secret.
type closeness uint8

const (
	nearby   closeness = iota
	adjacent           // "password x", or "... to x"
	stated             // "the password is x"
)

var (
	copulas  = words(`is was to be as with now use using try 是 為 为 成 用 叫`)
	keyNames = words(`ctrl+ cmd+ alt+ shift+`)
	// statements may stand between "password" and a plain word that is one.
	statements = pattern.MustCompile(`(?: (?:is|was)(?: now| still)?:? | ?(?:(?:就|都|還|还|仍|也|一樣|一样|統一|统一|應該|应该)?是|為|为|改成|改為|改为|設為|设为|換成|换成|設成|设成|設定為|设置为|:):? ?)`)
)

func passwordNearby(c *search, m pattern.Match) bool {
	c.mark(cuePassword, m.End)
	c.readSentence(m.Start, m.End, func(word []byte, how closeness, end int) bool {
		switch {
		case how == nearby || word[0] == '*':
			return strongPassword(word) || wordAndNumber(word)
		case weakPassword(word):
			return kinds(word)&letter != 0 && !isName(word) && !keyNames.begins(word) || len(word) >= 6 && skip(word, 0, digit) == len(word) && !quantity(c.text, end)
		}
		return len(word) >= minLongWord && kinds(word)&(joiner|upper) == 0 && readable(word) == 0 || how == stated && isPlainPassword(c.text, word, end)
	})
	return false
}

// cueEnd returns where a telling word ends. A pattern for a short one has to match what follows it too.
func cueEnd(text []byte, m pattern.Match) int {
	switch word := text[m.Start : m.Start+4]; {
	case word[0]|0x20 != 'p' && word[0]|0x20 != 'k' || is(word[2], letter) && is(word[3], letter):
		return m.End
	case is(word[2], letter):
		return m.Start + 3
	}
	return m.Start + 2
}

func loginNearby(c *search, m pattern.Match) bool {
	end := cueEnd(c.text, m)
	short := end-m.Start <= len("pwd")
	c.readSentence(m.Start, end, func(word []byte, how closeness, end int) bool {
		paired := hasSuffix(c.text[:end-len(word)], "/") || hasSuffix(c.text[:end-len(word)], "/ ")
		return strongPassword(word) || wordAndNumber(word) || (paired || short && how != nearby) && weakPassword(word) && !isName(word) && (len(word) >= 6 || short)
	})
	return false
}

func tokenNearby(c *search, m pattern.Match) bool {
	c.readSentence(m.Start, cueEnd(c.text, m), func(word []byte, how closeness, end int) bool {
		switch {
		case len(word) < 9 || publicOwners.precedes(c.text, m.Start):
			return false
		case isUUID(word):
			return how != nearby && secretOwners.precedes(c.text, m.Start) || how == stated
		case how == nearby && len(word) < 20:
			return kinds(word)&alnum == alnum && generated(word) && strongPassword(word) && !namesAnID(c.text, end-len(word))
		case how != nearby && (strongPassword(word) || wordAndNumber(word)):
			return true
		}
		start := end - len(word)
		return word[0] != '@' && generatedToken(word) && !isName(word) && !namesItsKind(word) && !digestWords.precedes(c.text, start) && !publicWords.precedes(c.text, start) &&
			(how != nearby || !isDigest(word))
	})
	return false
}

var (
	// datedThings are named for a year, or come before such a name.
	datedThings = words(`branch namespace ns bucket cluster tag table database db schema index topic queue release version project folder file job
		service app deployment node host server image repo campaign event env named called backup hotfix promo sale report archive log logs data
		prod test build budget snapshot migration plan year since copyright jan feb mar apr may jun jul aug sep oct nov dec vs sql ecma std
		分支 命名空間 命名空间 叢集 集群 版本 專案 项目 活動 活动 服務 服务 表 庫 库`)
)

// endsPassword takes a word and a year, the commonest shape of a weak password, unless it seems to name something.
func endsPassword(c *search, m pattern.Match) bool {
	text := c.text
	start, after := skipBack(text, m.Start, letter), byteAt(text, m.End)
	before := byteAt(text, start-1)
	inLogin := before == ':' && after == '@'
	if is(before, digit|joiner) || is(after, joiner|symbol|base64ed) && is(byteAt(text, m.End+1), alnum) && !inLogin || !wordAndNumber(text[start:m.End]) {
		return false
	}
	next := skip(text, m.End, blank)
	if inLogin || oneOf(after, "!#$") || c.near(cuePassword, start, 1000) ||
		!oneOf(before, "/@(#[") && !datedThings.has(text[start:m.Start+1]) && !datedThings.precedes(text, start) && !datedThings.has(text[next:skip(text, next, lower)]) {
		c.report(Credentials, c.rule.name, start, m.End)
	}
	return false
}

// wordAndNumber reports whether v is a word and then a year or a run of digits, as in tiger2014 or abc123.
func wordAndNumber(v []byte) bool {
	if len(v) < len("abc123") {
		return false
	}
	stem := skip(v, 0, letter)
	number := trimRight(v[stem:], "!#")
	isYear := len(number) == 4 && (hasPrefix(number, "19") || hasPrefix(number, "20"))
	return stem >= 3 && (isYear || hasPrefix(number, "123")) && skip(number, 0, digit) == len(number) && !isTechnical(v)
}

// readSentence offers each word around text[from:to] to isSecret, and reports the first that it takes.
func (c *search) readSentence(from, to int, isSecret func(word []byte, how closeness, end int) bool) {
	text := c.text
	if inName(text, from, to) {
		return
	}
	how := adjacent
	next := byteAt(text, to)
	if next == ' ' {
		next = byteAt(text, to+1)
	}
	if next == 'i' || next == 'w' || next == ':' || is(next, wide) {
		if s, ok := statements.MatchAt(text, to); ok {
			how, to = stated, s.End
		}
	}
	// Words that an earlier reading covered are skipped, except the one that this reading makes adjacent.
	at, read := to, c.last(c.rule.reads)
	if how == stated || !opensPlainly(text, at) {
		c.offer(at, min(len(text), at+3), how, isSecret)
	}
	end := min(len(text), to+proseAhead)
	if read >= end {
		return
	}
	if start := max(read, from-proseBehind, 0); start < from {
		start += bytes.LastIndexByte(text[start:from], '\n') + 1
		for start > 0 && start < from && inWord(text[start-1]) {
			start++
		}
		c.offer(start, from, nearby, isSecret)
	} else {
		end = min(len(text), end+proseAhead/2) // telling words are thick here, so read for the next few too
	}
	for at = max(at, read); at > to && at < end && inWord(text[at-1]); {
		at++
	}
	c.mark(c.rule.reads, c.offer(at, end, nearby, isSecret))
}

// minLongWord is the length from which a word of letters alone may be a secret.
const minLongWord = 16

// opensPlainly reports whether text[at] is a space and a word that cannot be a secret, or Chinese.
func opensPlainly(text []byte, at int) bool {
	if byteAt(text, at) != ' ' {
		return is(byteAt(text, at), wide)
	}
	end := skip(text[:min(len(text), at+minLongWord)], at+1, lower|digit)
	return end > at+1 && byteAt(text, end) == ' ' && (end-at <= minPassword || kinds(text[at:end])&digit == 0)
}

// inName reports whether text[from:to] is part of a name in code.
func inName(text []byte, from, to int) bool {
	before, after := byteAt(text, from-1), byteAt(text, to)
	if before == ' ' && after == ' ' || is(text[from], wide) {
		return false
	}
	return oneOf(before, "_.$/") || oneOf(after, "_(=-") || after == '.' && is(byteAt(text, to+1), letter)
}

// inWord reports whether c can be part of a secret written in a sentence.
func inWord(c byte) bool { return is(c, alnum|joiner|symbol) }

// offer passes on the words that begin in text[at:end], and returns where it stopped.
func (c *search) offer(at, end int, how closeness, isSecret func([]byte, closeness, int) bool) int {
	text := c.text
	for at < end {
		if how == nearby {
			if at = nextOddWord(text, at, end); at == end {
				break
			}
		}
		if !inWord(text[at]) {
			// A line break ends the sentence, unless it follows a colon or opens a block of code.
			if text[at] == '\n' && !oneOf(byteAt(text, at-1), ":`\r\n") {
				break
			}
			at++
			continue
		}
		start := at
		var seen byteClass
		for stop := min(len(text), at+maxWord); at < stop && inWord(text[at]); at++ {
			seen |= classes[text[at]]
		}
		if at-start < minPassword || seen&(digit|symbol) == 0 && how != stated && at-start < minLongWord {
			continue
		}
		word := text[start:at]
		if !is(text[at-1], alnum) { // spares most words the search
			word = trimRight(word, ".?")
		}
		if len(word) < minPassword || at-start == maxWord {
			continue
		}
		here := how
		if how == nearby && !is(byteAt(text, start-2), digit) && copulas.precedes(text, start) {
			here = adjacent
		}
		if isSecret(word, here, start+len(word)) && !inPath(text, start, at) && !isStatedDigest(text, start, word) && c.report(Credentials, c.rule.name, start, start+len(word)) {
			break
		}
	}
	return at
}

// digestSubjects are hashes of public things, unlike the hash of a password.
var digestSubjects = words(`commit revision fingerprint thumbprint checksum 提交 指紋 指纹 校验和`)

// isStatedDigest reports whether word, at text[start], is given as in "the commit is ...".
func isStatedDigest(text []byte, start int, word []byte) bool {
	return skip(word, 0, hexDigit) == len(word) && digestSubjects.isSubject(text, start)
}

const (
	minPassword = 4
	maxWord     = 96
)

// nextOddWord skips words of small letters, and stops at a line break.
func nextOddWord(text []byte, from, end int) int {
	at := find(text[:end], from, upper|digit|symbol|lineBreak)
	// A word of one or two characters is no secret.
	for at+2 < end && at > from && text[at-1] == ' ' && text[at] != '\n' && (text[at+1] == ' ' || text[at+2] == ' ' && text[at+1] != '\n') {
		at = find(text[:end], at+2, upper|digit|symbol|lineBreak)
	}
	for at > from && inWord(byteAt(text, at)) && inWord(text[at-1]) {
		at--
	}
	return at
}

// inPath reports whether text[start:end] is a call, an assignment's name, or deep in a path or URL.
func inPath(text []byte, start, end int) bool {
	if oneOf(byteAt(text, end), "(/[") && is(byteAt(text, end+1), alnum|symbol) || hasPrefix(text[end:], "()") {
		return true
	}
	return byteAt(text, start-1) == '/' && oneOf(byteAt(text, skipBack(text, start-1, alnum|joiner)-1), "/:")
}

func anyPhrase(v []byte) bool {
	return !placeholder(v) && noPlainWords(v) && !plainWords.has(v) && !nonValues.has(v)
}

// noPlainWords reports whether words could be a passphrase, rather than a remark about one.
func noPlainWords(v []byte) bool {
	for word := range bytes.FieldsSeq(v) {
		if len(word) <= 3 || hasSuffix(word, "ed") {
			return false
		}
	}
	return true
}

var descriptiveEndings = []string{"ed", "ing", "ly", "ble", "ive", "ent", "ant", "al", "ous", "less", "ory", "ure"}

// isPlainPassword reports whether the plain word after "the password is" is the password, rather than said about it.
func isPlainPassword(text, word []byte, end int) bool {
	if !anyPassword(word) || namesSecret(word) && kinds(word)&joiner != 0 || isExpression(word) {
		return false
	}
	start := end - len(word)
	if q := byteAt(text, start-1); oneOf(q, "\"'") {
		return byteAt(text, end) == q || byteAt(text, start-2) == ' ' && hasSuffix(text[:start-2], "phrase is")
	}
	if hasSuffix(text[:start], ": ") && !is(byteAt(text, start-3), wide) || plainWords.has(word) || len(word) < 6 {
		return false
	}
	for _, ending := range descriptiveEndings {
		if hasSuffix(word, ending) {
			return false
		}
	}
	return len(word) >= 15 && kinds(word)&joiner == 0 || oneOf(byteAt(text, end), ",.;\r\n") || hasPrefix(text[end:], "。")
}
