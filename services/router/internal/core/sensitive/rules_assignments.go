package sensitive

import (
	"bytes"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"
)

const (
	// assigned is what comes between the telling word of a name and its value: one more word, then
	// a sign, or the "value" of a name-value pair in YAML, JSON or XML.
	assigned = `(?:[_.-][A-Za-z]{1,10}|[A-Z][a-z]{1,9}|_?\d{1,2})?` + quote + `?\]?` +
		`(?:[ \t]{0,24}(?:=>?|:=?|\?=)[ \t]{0,24}|>|,?\s{1,40}"?[Vv]alue"? ?[:=] ?|,"[Vv]alue":|["'], ?["'])` + argument
	// assignedDirectly is for words too common to be followed by anything else.
	assignedDirectly = `(?:` + quote + `\]? ?[=:]|[=:]| {1,2}[=:]|\r?\n\s{1,40}value:|",\s{0,40}"value":)[ =>]?[ \t]{0,24}` + argument
)

var assignmentRules = []rule{
	{name: "password", expr: `(?i:pass(?:word|wd|phrase|code)?|secret|token|credentials?)` + assigned, context: secretAssigned},
	{name: "password", expr: `(?i:pwd|psk|key|key_base|auth|creds|salt)` + assignedDirectly, context: secretAssigned},
	{name: "password", expr: `\b(?i:pw|pin|sk|sig|sid|session|j?sess(?:ion)?_?id|phpsessid)` + assignedDirectly, context: secretAssigned},
	{name: "password", expr: `(?:PW|_SIGNING|_COOKIE|_HMAC|_LICENSE|_SEED|_PEPPER)=` + argument, value: opaqueValue},
	{name: "password", expr: `\b(?:ENV|export|setenv|setx|set|configure set|config set) [\w.-]{0,40}(?i:password|secret|token|key) +` + argument, value: weakPassword},
}

// A secrecy is how surely a name says that its value is secret.
type secrecy uint8

const (
	notSecret    secrecy = iota
	maybeSecret          // only a long random value is
	tokenName            // a value that looks made up is
	secretName           // any literal of some length is
	passwordName         // any literal is
)

var (
	passwordEndings = []string{"password", "passwd", "passphrase", "passcode", "pass", "pwd"}
	notPasswords    = words(`bypass compass surpass`)
	// secretOwners make a "key" or "secret" one that is a value, rather than a field or a Kubernetes object.
	secretOwners = words(`api access secret private master encryption encrypt signing sign license licence account auth app application client
		jwt session hmac shared subscription admin oauth consumer cookie aes unseal routing integration service bot refresh bearer`)
	// publicOwners make a "key" or "token" one that grants nothing.
	publicOwners = words(`page next continuation continue cursor pagination sync resume public pub cache idempotency partition sort primary
		foreign row object dedup group host site publishable lock request first last per max eos bos pad has no use need require is show allow`)
	// aboutSecrets are last words that describe a secret instead of holding it.
	aboutSecrets = words(`name names file files path dir ref refs id ids url uri endpoint arn env var field header prefix suffix type ttl
		length len size count policy regex pattern format algorithm encoder method mode source provider store version expiry expires
		expiration timeout lifetime enabled required label prompt hint reset stdin command cmd namespace selector manager limit usage at in error err`)
)

// lastWord splits the last word off a name in snake, kebab or camel case, dropping any number after it.
func lastWord(name []byte) (rest, word []byte) {
	end := skipBack(name, len(name), digit|joiner)
	start := skipBack(name, end, lower)
	if start == end {
		start = skipBack(name, end, upper)
	} else if is(byteAt(name, start-1), upper) {
		start--
	}
	return name[:start], name[start:end]
}

func endsWith(word []byte, ending string) bool {
	return len(word) >= len(ending) && bytes.EqualFold(word[len(word)-len(ending):], []byte(ending))
}

func secrecyOf(name []byte) secrecy {
	rest, word := lastWord(name)
	if aboutSecrets.has(word) && !endsWith(rest, "secret_") && !endsWith(trimRight(rest, "_-"), "session") {
		return notSecret
	}
	_, owner := lastWord(rest)
	if publicOwners.has(owner) {
		return notSecret
	}
	for _, ending := range passwordEndings {
		if endsWith(word, ending) && !notPasswords.has(word) {
			if len(name) == len("pass") && is(name[0], upper) { // a test's verdict
				return tokenName
			}
			return passwordName
		}
	}
	isKey := endsWith(word, "key")
	switch {
	case shortPasswords.has(word):
		return passwordName
	case (isKey || endsWith(word, "secret")) && (secretOwners.has(owner) || len(word) > 5 && secretOwners.begins(word) && !bytes.EqualFold(word, []byte("secret"))):
		return secretName
	case endsWith(word, "secret"), endsWith(word, "token"), tokenWords.has(word), isKey && kinds(name)&lower == 0 && len(name) > 3:
		return tokenName
	case !isKey && (endsWith(owner, "password") || endsWith(owner, "token") || endsWith(owner, "secret")):
		return tokenName
	}
	return maybeSecret
}

var (
	shortPasswords = words(`pw pin psk`)
	tokenWords     = words(`credential credentials creds auth`)
)

// secretAssigned judges a value by its name, and by whether it is written as data or as code.
func secretAssigned(c *search, m pattern.Match) bool {
	text := c.text
	v := trimValue(text[m.From:m.To])
	if len(v) < 4 || placeholder(v) || nonValues.has(v) {
		return false
	}
	nameStart, nameEnd := skipBack(text, m.Start, alnum|joiner), skip(text, m.Start, alnum|joiner)
	sign := text[min(nameEnd, m.From):m.From]
	if hasPrefix(sign, ">") && byteAt(text, m.To) != '<' && !bytes.Contains(v, []byte("</")) {
		return false
	}
	name := text[nameStart:nameEnd]
	if byteAt(text, nameStart-1) == ':' && hasPrefix(sign, ":") && len(sign) == 1 || hasSuffix(text[:nameStart], "--- ") { // an ARN, a test's verdict
		return false
	}
	if len(sign) > 2 && sign[1] == ',' && len(sign) <= 4 { // f("NAME", "value"), or only a list
		return strongPassword(v) && secrecyOf(name) > maybeSecret
	}
	if byteAt(text, nameStart-1) == '/' && digestWords.precedes(text, nameStart) { // the annotation checksum/secret
		return false
	}
	switch secrecyOf(name) {
	case passwordName:
		return weakPassword(v) && !isCode(c, m, sign) || anyPassword(v) && isData(c, m, nameStart, sign)
	case secretName:
		return opaqueValue(v) && !isCode(c, m, sign) || len(v) >= 8 && anyPassword(v) && isData(c, m, nameStart, sign)
	case tokenName:
		return opaqueValue(v) && !isCode(c, m, sign)
	case maybeSecret:
		return generatedToken(v) && !isUUID(v)
	}
	return false
}

func isQuoted(sign []byte) bool { return len(sign) > 1 && oneOf(sign[len(sign)-1], "\"'`") }

// isCode reports whether an unquoted value is a program's variable that happens to hold a digit.
func isCode(c *search, m pattern.Match, sign []byte) bool {
	v := c.text[m.From:m.To]
	if isQuoted(sign) || strongPassword(trimValue(v)) && !is(v[0], symbol) && byteAt(c.text, m.To) != '(' && !isExpression(v) {
		return false
	}
	return isExpression(v) || hasPrefix(sign, " :=") || hasPrefix(sign, " ==") || byteAt(c.text, m.To) == ',' && is(v[0], lower) && oneOf(byteAt(c.text, m.To+1), "\r\n")
}

// isData reports whether a plain word is written the way a setting is: quoted, in an environment
// variable or connection string, or as the whole value of a YAML line.
func isData(c *search, m pattern.Match, nameStart int, sign []byte) bool {
	text, v := c.text, c.text[m.From:m.To]
	after := byteAt(text, m.To)
	if namesSecret(v) && kinds(text[nameStart:m.Start+1])&lower != 0 || isExpression(v) && !isQuoted(sign) {
		return false
	}
	switch {
	case isQuoted(sign):
		return after == sign[len(sign)-1] || hasPrefix(text[m.Start+1:], "assphrase")
	case string(sign) == "=":
		return after != ',' && v[len(v)-1] != ')' && byteAt(text, nameStart-1) != '('
	case string(sign) == ">":
		return true
	}
	opensLine := pattern.AtLineStart(text, nameStart) || hasSuffix(text[:nameStart], "- ") || len(sign) > len("value:") && bytes.Contains(sign, []byte("alue"))
	isSetting := bytes.IndexByte(sign, '=') < 0 || is(text[m.Start], lower) && byteAt(text, nameStart-1) == '\n' && kinds(v)&(upper|joiner) == 0
	return opensLine && isSetting && (after == '\n' || after == '\r') && !plainWords.has(v) && !is(v[len(v)-1], joiner)
}

var secretWords = words(`pass pwd secret token key cred`)

// namesSecret reports whether v is a name such as db-password or apiKey.
func namesSecret(v []byte) bool {
	rest, word := lastWord(v)
	return kinds(v)&(digit|symbol) == 0 && (secretWords.begins(word) || len(rest) > 0 && is(rest[len(rest)-1], joiner) && secretWords.within(rest))
}
