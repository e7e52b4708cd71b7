package sensitive

import (
	"bytes"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"
)

// generated reports whether v looks drawn at random rather than written: it mixes kinds of
// character, and less than half of it can be read as words.
func generated(v []byte) bool {
	seen := kinds(v)
	if seen&letter == 0 || seen&digit == 0 && (seen&letter != letter || len(v) < 16) {
		return false
	}
	if seen&digit == 0 {
		return (jumbled(v) || readable(v)*5 < len(v)*2) && !monotonous(v)
	}
	return (seen&letter == letter && jumbled(v) || readable(v)*2 < len(v)) && !monotonous(v)
}

// readable counts the bytes of v that are in pronounceable words, and the joiners after them.
func readable(v []byte) (n int) {
	for i := 0; i < len(v); {
		if !is(v[i], letter) {
			i++
			continue
		}
		end, least := skip(v, i+1, lower), 4
		if end == i+1 && is(v[i], upper) {
			end, least = skip(v, i, upper), 6
		}
		apart := !is(byteAt(v, i-1), alnum) && !is(byteAt(v, end), alnum)
		if (end-i >= least || apart && end-i >= 2) && pronounceable(v[i:end]) {
			n += end - i
			if end < len(v) && (is(v[end], joiner) || v[end] == '/') {
				n++
			}
		}
		i = end
	}
	return n
}

func pronounceable(word []byte) bool {
	vowels, consonants := 0, 0
	for _, c := range word {
		if is(c, vowel) {
			vowels, consonants = vowels+1, 0
		} else if consonants++; consonants > 4 {
			return false
		}
	}
	return vowels*5 >= len(word) || len(word) <= 3
}

// monotonous reports whether v is mostly filler such as xxxx, 0000 or abcdef123456.
func monotonous(v []byte) bool {
	steps := 0
	for i := 1; i < len(v); i++ {
		if toLower(v[i])-toLower(v[i-1]) <= 1 || i > 1 && toLower(v[i])-toLower(v[i-2]) == 1 && v[i-1]-byteAt(v, i-3) <= 1 {
			steps++
		}
	}
	return steps*2 > len(v)
}

var (
	// These are long enough not to occur in a random token by chance.
	fillerWords = words(`example placeholder redacted changeme change_me change-me changeit replace your_ your- xxxxx ***** ... …`)
	// These mark a placeholder only in something that a person wrote.
	writtenFiller = words(`your xxx *** dummy sample fake todo insert _here -here masked hidden removed omitted`)
)

// realToken reports whether what has a vendor token's shape is more than an illustration of it.
func realToken(v []byte) bool {
	if isName(v) {
		return readable(v)*5 < len(v)*2 && filledIn(v)
	}
	return (jumbled(v) || readable(v)*3 < len(v)*2) && filledIn(v)
}

// filledIn is realToken for shapes so exact that no name has them by chance.
func filledIn(v []byte) bool { return !monotonous(v) && unfilled(v) }

// placeholder reports whether v stands for a secret, or says where to find one, without being one.
func placeholder(v []byte) bool {
	if len(v) == 0 {
		return true
	}
	switch v[0] {
	case '<', '{', '[', '(', '|', '>':
		return true
	case '$':
		return variable(v[1:])
	case '%', '#', '@', ':', '*', '&', '!', '?', '\\':
		if len(v) < 4 || oneOf(v[1], "{([*") || kinds(v)&digit == 0 {
			return true
		}
	case '/', '.', '~':
		if bytes.IndexByte(v, '/') >= 0 && !generated(v) {
			return true
		}
	}
	if seen := kinds(v); seen&alnum == 0 || seen&(lower|symbol) == 0 && bytes.IndexByte(v, '_') >= 0 && !generated(v) {
		return true
	}
	v = v[:min(len(v), 64)]
	return references.begins(v) || fillerWords.within(v) || writtenFiller.within(v) && !generated(v)
}

var references = words(`http:// https:// vault: arn: ssm: env: file: ref+ op:// secret:// projects/ secret/ secrets/ kv/ enc[ enc(`)

// variable reports whether what follows a dollar sign is a shell variable rather than a password or its hash.
func variable(name []byte) bool {
	if len(name) < 3 || oneOf(name[0], "{(") {
		return true
	}
	end := skip(name, 0, alnum|joiner)
	if is(name[0], digit) {
		return end < 3 && byteAt(name, end) != '$'
	}
	seen := kinds(name[:end])
	return byteAt(name, end) != '$' && (seen&digit == 0 || seen&letter != letter)
}

func unfilled(v []byte) bool { return !fillerWords.within(v[:min(len(v), 128)]) }

// trimValue drops the punctuation that a sentence or a program puts after a value.
func trimValue(v []byte) []byte { return trimRight(v, ".:)]}\\") }

var (
	// nonValues stand where a secret would, in code, schemas and samples.
	nonValues = words(`true false null none nil undefined empty string str text bool boolean int integer bytes object varchar secretstr optional
		required yes no on off enabled disabled auto default unset value password passwd pass pwd passphrase token key apikey mypassword mypass
		newpassword stdin prompt env include omit same-origin basic bearer oauth oauth2 oidc ldap`)
	// plainWords follow "password" in a sentence without being one.
	plainWords = words(`wrong right correct incorrect invalid valid blank short long weak strong stale fresh unknown known secret private public
		safe unsafe simple complex random there here gone lost stolen broken forgotten hidden shown given taken written chosen reset enough
		okay fine good same flag option argument parameter param instead from with when that this then will must should does into only also
		plaintext cleartext plain below above elsewhere somewhere nowhere unique static dynamic temporary necessary overdue case-sensitive
		again today tomorrow tonight ready vault what which where failed expired denied mismatch error switch file`)
	accounts = words(`root admin administrator user users ubuntu debian centos ec2-user core pi git deploy deployer www-data nobody nogroup postgres
		mysql oracle app node docker vagrant jenkins ansible azureuser opc group staff wheel`)
	// technical words begin names that mix letters and digits, as passwords do.
	technical = words(`sha md5 aes rsa ecdsa ed25519 x25519 pbkdf argon bcrypt scrypt base32 base64 oauth auth0 utf tls ssl http ipv x509 pkcs hs256
		hs512 rs256 es256 log4 route53 k8s k3s ec2 s3 win20 windows ubuntu centos rhel debian postgres mysql redis python java node neo4j
		1password i18n fido wpa iso rfc cve soc2 pci office365 o365 m365 int32 int64 uint float amd64 arm64 x86 saml ntlm chacha hmac
		p12 2fa argo grafana h2 sqlite mariadb mongo oracle db2 gpt llama qwen ext4 krb5`)
)

// anyPassword reports whether v, given as a password, is one.
func anyPassword(v []byte) bool {
	v = trimValue(v)
	return len(v) >= 3 && !nonValues.has(v) && !placeholder(v)
}

// weakPassword reports whether v is more than a word: it has a digit or a symbol in it.
func weakPassword(v []byte) bool {
	v = trimValue(v)
	if len(v) < 4 {
		return false
	}
	if kinds(v)&digit == 0 && kinds(v[1:len(v)-1])&symbol == 0 && !generated(v) {
		return false
	}
	return anyPassword(v) && !isTechnical(v)
}

// strongPassword reports whether v looks like a password even when nothing says that it is one.
func strongPassword(v []byte) bool {
	if len(v) < 7 || len(v) > 64 {
		return false
	}
	seen := kinds(v)
	if seen&digit == 0 || seen&letter == 0 || seen&letter != letter && seen&symbol == 0 {
		return false
	}
	if skip(v, 0, alnum|joiner|symbol) < len(v) || seen&atSign != 0 && hasTLD(v) {
		return false
	}
	if seen&symbol == 0 && !generated(v) {
		// Summer2024 is one; Int64Value, MyApp2 and Prod-db-01 are names.
		digits := len(v) - skipBack(v, len(v), digit)
		if digits < 3 && !leet(v) || bytes.IndexByte(v, '.') >= 0 || bytes.Count(v, []byte("-")) > 1 {
			return false
		}
	}
	return !isTechnical(v) && !placeholder(v)
}

// leet reports whether a digit stands for a letter in the middle of a word.
func leet(v []byte) bool {
	for i := 1; i+1 < len(v); i++ {
		if oneOf(v[i], "0134") && is(v[i-1], letter) && is(v[i+1], lower) {
			return true
		}
	}
	return false
}

// opaqueValue reports whether v, given as a token, looks like one rather than like the name of one.
func opaqueValue(v []byte) bool {
	v = trimValue(v)
	return len(v) >= 8 && weakPassword(v) && (!isName(v) || isUUID(v) || generatedToken(v) && bytes.Count(v, []byte("-")) < 2) &&
		(kinds(v)&letter != 0 || len(v) >= 16)
}

// generatedToken reports whether v is long and random.
func generatedToken(v []byte) bool {
	v = trimValue(v)
	return len(v) >= 16 && generated(v) && !isExpression(v) && !isTechnical(v) && !placeholder(v) && bytes.IndexByte(v, ':') < 0
}

// isTechnical reports whether v is a term such as SHA256, a quantity, a version, a date or a ticket.
func isTechnical(v []byte) bool {
	if len(v) <= 16 && kinds(v)&symbol == 0 && technical.begins(v) && (len(v) < 12 || !generated(v)) && !hasSuffix(v, "123") {
		return true
	}
	return numeral.Matches(v)
}

var numeral = pattern.MustCompile(`(?:[vV]?\d+(?:\.\d+)+(?:[+-][\w.]+)?|\d{1,5}-?(?:[A-Za-z]{1,3}|(?:char|character|byte|digit|day|hour|minute|second)s?)|` +
	`\d{4}-\d\d(?:-\d\d(?:T[\d:.+Z-]+)?)?|[A-Z]{2,8}-\d{1,6}|(?:\d+[dhms])+|0x[\da-fA-F]{1,8}|(?i:(?:s?cram|digest)-(?:sha-?\d{1,3}|md5)(?:-plus)?))`)

// isName reports whether v is written like a host or a Kubernetes object: lower-case words that are joined.
func isName(v []byte) bool {
	return kinds(v)&(upper|symbol) == 0 && bytes.ContainsAny(v, "-./")
}

// isExpression reports whether v begins like a call, an index or a field in a program.
func isExpression(v []byte) bool {
	v = bytes.TrimLeft(v, "&*!")
	end := skip(v, 0, alnum|joiner)
	head := v[:end]
	if end == 0 || is(v[0], digit) || generated(head) && len(head) > 9 && !oneOf(byteAt(v, end), "(") {
		return false
	}
	return oneOf(byteAt(v, end), "([{") || hasPrefix(v[end:], "::") || bytes.IndexByte(trimRight(head, "."), '.') > 0 && kinds(v)&symbol == 0 && skipBack(head, end, digit) > end-3
}

func isUUID(v []byte) bool {
	return len(v) == 36 && v[8] == '-' && v[13] == '-' && v[18] == '-' && v[23] == '-'
}

// isDigest reports whether v has the shape of a commit hash or a SHA-256.
func isDigest(v []byte) bool { return (len(v) == 40 || len(v) == 64) && kinds(v)&upper == 0 }
