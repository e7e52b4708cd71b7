package sensitive

import (
	"bytes"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"
)

const (
	pemBegin = `-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----`
	pemGap   = `(?:[\s"'+>#]|\\+[nr])`

	// literal is a value up to the next space, quote or separator. An early & is more likely part of a password than the end of one.
	literal     = "([!#-&(-_a-~]" + literalRest
	literalRest = "(?:[!#-&(-+--:<-_a-~]{1,4}[!#-%(-+--:=?-_a-~]*)?)"
	argument    = quote + `?` + literal
	// flagValue is an argument that is not the next flag.
	flagValue = quote + "?([!#-&(-,.-_a-~]" + literalRest
	urlLogin  = `://[\w.%+$@{}<>-]{0,64}:((?:/?[^\s"'@/])+/?)@[\w\[$<{(]`
)

var secretRules = []rule{
	{name: "private-key", expr: pemBegin + pemGap + `*(?:(?:Proc-Type|DEK-Info|Version|Comment): |` + b64 + `{20})`, value: unfilled},
	{name: "private-key", expr: `\b(?:PuTTY-User-Key-File-\d: |b3BlbnNzaC1rZXktdjEA|LS0tLS1CRUdJTiB(?:SU0Eg|FQyB|PUEVOU1NI|QUklWQVRF))`},
	{name: "kubeconfig", expr: `\bclient-key-data"?: ?"?(` + b64 + `{16,})`, value: generated},
	{name: "url-password", expr: urlLogin, value: urlPassword},
	{name: "url-password", expr: `@(?:tcp|unix)\(`, context: dsnPassword},
	{name: "url-password", expr: `\b(?:oracle:thin:|sqlplus |expdp |impdp )\w+/([^\s"'@]+)@`, value: anyPassword},
	{name: "url-token", expr: `://(` + alnums + `{24,})@\w`, value: generated},
	{name: "password-hash", expr: `\$(?:2[abxy]\$\d\d|apr1\$[\w./]+|[156y]\$[\w./=$]+|argon2i?d?\$[\w=,$+/]+)\$[\w./+]{20,}`, value: realToken},
	{name: "authorization", expr: `\b(?i:bearer) +` + argument, value: opaqueValue},
	{name: "authorization", expr: `\b(?i:authorization)` + quote + `?\]? ?[:=,] {0,2}\[?` + quote + `?(?:[A-Za-z]{3,9} )?([\w+/.=~:-]{8,})`, value: opaqueValue},
	{name: "command-password", expr: `--from-literal=[\w.-]+=` + argument, value: pairedPassword},
	{name: "login-pair", expr: `\b(?:root|admin)(?: ?/ ?|:)` + literal, value: pairedPassword},
	{name: "cookie", expr: `\b(?i:cookie)` + quote + `?[:= ] ?\[?` + quote + `?(?:[\w.-]+=[^\s;]{0,15}; ?){0,6}[\w.-]+=([\w%+/.:|=-]{16,})`, value: generated},
	{name: "join-token", expr: `\btoken[ =]([a-z0-9]{6}\.[a-z0-9]{16})\b`, value: unfilled},
	{name: "vault-token", expr: `\b(?:[Tt]oken|TOKEN|login)[ =:]{1,12}"?(s\.` + alnums + `{24})\b`, value: generated},

	// Commands that take a password.
	{name: "command-password", expr: `-(?:password|passwd|pass|pwd|passphrase|storepass|keypass|pw|requirepass) +` + argument, value: anyPassword, context: flagWithValue},
	{name: "command-token", expr: `-(?:token|secret|key|apikey|auth) +` + flagValue, value: generatedToken, context: flagWithValue},
	{name: "command-password", expr: `\b(?:requirepass|masterauth|auth_pass|rootpw|bindpw|auth-pass \w+|wpa-psk|PSK|enable secret(?: \d)?) +` + argument, value: weakPassword},
	{name: "command-password", expr: `\b(?i:identified (?:with \w+ )?by|(?:with|encrypted|login|set) password(?: for [^\s=]+)? ?=?|password ?\() ?['"]` + literal, value: anyPassword},
	{name: "command-password", expr: `\b(?:PASSWORD ['"]|AUTH (?:[a-z]+ )?|pass(?:in|out|word)? pass:|echo ['"]?[a-z][\w-]*:)` + argument, value: weakPassword},
	{name: "command-password", expr: `\b(?:htpasswd -\w*b\w*(?: -\w+)*(?: \S*[/.]\S*| auth)? [\w.-]+|rabbitmqctl (?:add_user|change_password) \S+|mc alias set \S+ \S+ \S+|net user \S+|net use [^\n]{1,80} /user:\S+|ConvertTo-SecureString(?: -String)?) ` + argument, value: weakPassword},
	{name: "command-password", expr: `\b(?:echo|printf)(?: -n)? ` + quote + `?([^\s"'|]+)` + quote + `? ?\| ?(?:sudo -S|(?:sudo )?(?:passwd|chpasswd|docker login|podman login|helm registry login|base64))`, value: weakPassword},
	{expr: `\b(?:mysql\w*|mariadb[\w-]*|mongo\w*|sshpass|sqlcmd|bcp|ldap\w+|ipmitool|cqlsh|cypher-shell|influx|zip|unzip|7z[ar]? [a-z]|mosq\w+_[ps]ub|login) `, marks: cueShortPassword},
	{name: "command-password", expr: ` -[pPw] ?` + flagValue, after: cueShortPassword, within: 200, value: anyPassword, context: shortFlagPassword},
	{expr: `\b(?:redis|valkey|keydb)-(?:cli|benchmark) `, marks: cueRedis},
	{name: "command-password", expr: ` -a ` + flagValue, after: cueRedis, within: 200, value: anyPassword},
	{name: "command-password", expr: ` (?:-[uUa] ?|--(?:user|auth|creds|proxy-user)[ =] ?)` + quote + `?(?:[\w.@][\w.@-]*)?[:%]` + literal, value: loginPassword},

	// A Secret's data may come before its kind, as kubectl prints it, or after.
	{expr: `\bapiVersion"?:`, context: newManifest},
	{expr: `\n---\s`, context: newManifest},
	{name: "secret-manifest", expr: `\bkind"?: ?["']?Secret\b`, context: secretKind},
	{name: "secret-manifest", expr: `\b(?:data|stringData)"?:(?: ?\{\s*| *\r?\n\s+)`, context: secretData},
}

func pairedPassword(v []byte) bool { return wordAndNumber(v) || strongPassword(v) && !isExpression(v) }

func urlPassword(v []byte) bool {
	// In host:8080/path@v1 the colon begins a port.
	port := skip(v, 0, digit)
	return (port == 0 || byteAt(v, port) != '/') && v[0] != '/' && anyPassword(v)
}

// dsnPassword looks back from the @tcp( of a Go MySQL address.
func dsnPassword(c *search, m pattern.Match) bool {
	from := skipBack(c.text, m.Start, alnum|joiner|symbol)
	if byteAt(c.text, from-1) == ':' && anyPassword(c.text[from:m.Start]) {
		c.report(Credentials, c.rule.name, from, m.Start)
	}
	return false
}

// flagWithValue tells "--password x" from "the db-password secret" and from talk about the flag.
func flagWithValue(c *search, m pattern.Match) bool {
	v := c.text[m.From:m.To]
	isFlag := byteAt(c.text, skipBack(c.text, m.Start, alnum|joiner)) == '-'
	return isFlag && v[0] != '-' && (kinds(v)&(digit|symbol) != 0 || !plainWords.has(v) && endsCommand(c.text, m.To))
}

func endsCommand(text []byte, at int) bool {
	return oneOf(byteAt(text, at), "\r\n\"'") || oneOf(byteAt(text, at+1), "-\\")
}

// shortFlagPassword tells a password after -p from a port, a database or a path.
func shortFlagPassword(c *search, m pattern.Match) bool {
	v := c.text[m.From:m.To]
	if !c.onLine(cueShortPassword, m.Start, 200) && !bytes.Contains(c.text[c.last(cueShortPassword):m.Start], []byte("\\\n")) {
		return false
	}
	if kinds(v)&letter == 0 {
		return len(v) >= 6 && skip(v, 0, digit) == len(v)
	}
	attached := c.text[m.From-1] != ' '
	return attached && !hasPrefix(v, "assword") && !hasPrefix(v, "ort") || weakPassword(v)
}

// loginPassword tells the second half of user:password from that of uid:gid.
func loginPassword(v []byte) bool {
	return anyPassword(v) && (len(v) > 5 || kinds(v)&letter != 0) && !accounts.has(v) && !hasPrefix(v, "//")
}

func newManifest(c *search, _ pattern.Match) bool {
	c.forget(cueSecretKind)
	c.forget(cueSecretData)
	return false
}

// manifestReach is how far apart a Secret's kind and data may be.
const manifestReach = 64 << 10

func secretKind(c *search, m pattern.Match) bool {
	c.mark(cueSecretKind, m.End)
	return c.near(cueSecretData, m.Start, manifestReach)
}

var dataEntry = pattern.MustCompile(`\s*"?[\w.-]+"?: *(?:[|>][+-]?\s+)?["']?([^\s"',][^\n"',]{0,64})["']?,?`)

// secretData looks among the first entries of a data block for one that is not a placeholder.
func secretData(c *search, m pattern.Match) bool {
	at := m.End
	for range 8 {
		entry, ok := dataEntry.MatchAt(c.text, at)
		if !ok || at > m.End && is(byteAt(c.text, at+1), letter) || hasPrefix(c.text[at:], "data") {
			break
		}
		if v := c.text[entry.From:entry.To]; !placeholder(v) && !nonValues.has(v) && !c.isExempt(entry.From, entry.To) {
			c.mark(cueSecretData, entry.To)
			if c.near(cueSecretKind, m.Start, manifestReach) {
				c.report(Credentials, c.rule.name, entry.From, entry.To)
			}
			break
		}
		at = entry.End
	}
	return false
}
