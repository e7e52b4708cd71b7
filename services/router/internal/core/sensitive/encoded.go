package sensitive

import (
	"bytes"
	"encoding/base64"
	"slices"
	"unicode/utf8"
)

const (
	minEncoded = 16  // the shortest run that is tried as base64
	minRandom  = 32  // the shortest run that is a token by its looks alone
	minBlob    = 256 // the shortest run that is binary data rather than a token
	minWrapped = 60  // the shortest line of base64 that the next line may continue

	cloudSecretLen = 40 // of an AWS secret key, whose slashes make it look like a path
)

// encodedRuns looks into each long run of base64 characters in text[start:end], and returns where
// it stopped, which is later if the last run goes on over further lines.
func (c *search) encodedRuns(start, end int) int {
	for start+minEncoded <= end {
		runEnd := wrappedEnd(c.text, start)
		if runEnd-start >= minEncoded {
			c.encodedRun(start, runEnd)
		}
		start, end = runEnd+1, max(end, runEnd)
	}
	return end
}

// wrappedEnd returns the end of the base64 that begins at text[start], across lines of one length.
func wrappedEnd(text []byte, start int) int {
	end := skip(text, start, base64ed)
	for width, line := end-start, end-start; line == width && width >= minWrapped && width%4 == 0; {
		next := end
		if byteAt(text, next) == '\r' {
			next++
		}
		if next >= len(text) || text[next] != '\n' {
			break
		}
		next = skip(text, next+1, blank)
		lineEnd := skip(text, next, base64ed)
		if line = lineEnd - next; line == 0 || line > width || !oneOf(byteAt(text, lineEnd), "\r\n=\"") {
			break
		}
		end = lineEnd
	}
	return end
}

var (
	digestWords = words(`sha1 sha256 sha384 sha512 md5 h1 hash digest checksum integrity etag fingerprint sum commit revision
		id uid uuid nonce cursor continue version resourceversion signature serial 序號 序号 指紋 指纹 雜湊 哈希 摘要 提交 編號 编号`)
	publicWords = words(`rsa dss ed25519 nistp256 nistp384 nistp521 public pubkey publickey cabundle 公鑰 公钥`)
)

func (c *search) encodedRun(start, end int) {
	run := c.text[start:end]
	sample := run[:min(len(run), 2*minBlob)]
	if kinds(sample)&letter != letter || c.encodedText(start, end) || len(run) < minRandom || !generated(sample) {
		return
	}
	switch before := c.text[:start]; {
	case c.want&opaque != 0 || publicWords.precedes(before, start) || isPublicPEM(before):
	case len(run) >= minBlob || isFile(before, run):
		c.report(Unscannable, "base64-blob", start, end)
	case standsAlone(c.text, start, end) && !namesAnID(before, start) && !namesItsKind(run) && realToken(run):
		c.report(Credentials, "random-token", start, end)
	}
}

// isFile reports whether run is the data of a URI, or begins as a PNG, JPEG, GIF or WebP image does.
func isFile(before, run []byte) bool {
	return hasSuffix(before, ";base64,") || slices.ContainsFunc([]string{"iVBORw0", "/9j/", "R0lGOD", "UklGR"}, func(magic string) bool { return hasPrefix(run, magic) })
}

// inBlob reports whether text[at] is deep in base64, where a megabyte holds every short shape by chance.
// What the base64 decodes to is judged separately.
func inBlob(text []byte, at int) bool {
	const depth = minBlob / 2
	if at < depth || skip(text[:at], at-depth, base64ed) < at {
		return false
	}
	// A long path has the same characters, but has words, or mixes the two alphabets.
	before := text[at-depth : at]
	return kinds(before)&upper != 0 && (bytes.IndexByte(before, '/') < 0 || kinds(before)&joiner == 0) && readable(before)*2 < depth
}

func isPublicPEM(before []byte) bool {
	before = trimRight(before[max(0, len(before)-maxLookBehind):], " \t\r\n")
	return hasSuffix(before, "CERTIFICATE-----") || hasSuffix(before, "PUBLIC KEY-----") || hasSuffix(before, "REQUEST-----")
}

// standsAlone reports whether text[start:end] is not part of a path, URL or file name.
func standsAlone(text []byte, start, end int) bool {
	before := byteAt(text, start-1)
	if before == '=' {
		before = byteAt(text, skipBack(text, start-1, alnum|joiner)-1)
	}
	return !oneOf(before, ".?&#@%") && !hasPrefix(text[start:], "//") &&
		(byteAt(text, end) != '.' || !is(byteAt(text, end+1), alnum))
}

// namesItsKind reports whether run is an id such as call_… or sha512-…, or a path, and not one random string.
func namesItsKind(run []byte) bool {
	i := bytes.IndexAny(run, "-_/")
	if i < 0 || len(run) == cloudSecretLen && !bytes.ContainsAny(run, "-_") && run[0] != '/' && jumbled(run) {
		return false
	}
	words := readable(run)
	return hasIDPrefix(run) || words*4 > len(run) && run[i] != '/' || words*3 > len(run)
}

func hasIDPrefix(run []byte) bool {
	end := skip(run, 0, alnum)
	return end < len(run) && (idPrefixes.has(run[:end]) || digestWords.has(run[:end]))
}

var idPrefixes = words(`call toolu srvtoolu msg chatcmpl req resp run thread asst file fc rs evt cus pi ch sub in price prod acct pk ghsa`)

// encodedText scans what text[start:end] decodes to, if that is text, and reports whether it is.
func (c *search) encodedText(start, end int) bool {
	run := c.text[start:end]
	// A prefix such as "data/" shifts the groups of four, so each alignment is probed, near the middle.
	middle := max(0, min(len(run), minWrapped)-minEncoded) / 4 * 4
	for shift := range 4 {
		if probe := run[min(len(run), middle+shift):]; len(probe) < 12 || !decodesToText(probe[:12]) {
			continue
		}
		c.decoded = decodeBase64(c.decoded[:0], run[shift:])
		if !mostlyText(c.decoded) {
			return false
		}
		if c.depth == maxDepth {
			c.report(Unscannable, "base64-layers", start, end)
		} else if f, found := c.first(c.decoded, c.want, c.depth+1); found {
			c.report(f.Category, f.Rule, start, end)
		} else if isLogin(c.decoded) {
			c.report(Credentials, "base64-login", start, end)
		}
		return true
	}
	return false
}

// isLogin reports whether decoded is a password, or a user name and a password.
func isLogin(decoded []byte) bool {
	if decoded = bytes.TrimSpace(decoded); bytes.IndexByte(decoded, ' ') >= 0 {
		return false
	}
	password := decoded[bytes.IndexByte(decoded, ':')+1:]
	return len(decoded) < minBlob && strongPassword(password) && !bytes.ContainsAny(decoded, "\n{\"")
}

// sextets maps both base64 alphabets to their values.
var sextets = func() (table [256]byte) {
	for _, enc := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for v := range byte(64) {
			table[enc.EncodeToString([]byte{v << 2})[0]] = v
		}
	}
	return table
}()

// decodeBase64 takes either alphabet, indented lines and a cut end, which package base64 refuses.
func decodeBase64(dst, src []byte) []byte {
	for ; len(src) >= 4 && classes[src[0]]&classes[src[1]]&classes[src[2]]&classes[src[3]]&base64ed != 0; src = src[4:] {
		v := quad(src)
		dst = append(dst, byte(v>>16), byte(v>>8), byte(v))
	}
	var bits, n uint
	for _, c := range src {
		if !is(c, base64ed) {
			continue
		}
		bits, n = bits<<6|uint(sextets[c]), n+6
		if n >= 8 {
			n -= 8
			dst = append(dst, byte(bits>>(n&7)))
		}
	}
	return dst
}

// quad decodes four characters.
func quad(src []byte) uint32 {
	return uint32(sextets[src[3]]) | uint32(sextets[src[2]])<<6 | uint32(sextets[src[1]])<<12 | uint32(sextets[src[0]])<<18
}

func isControl(c byte) bool { return c < ' ' && c != '\n' && c != '\r' && c != '\t' && c != 0x1b }

// decodesToText reports whether twelve base64 characters could be a slice of UTF-8 text.
func decodesToText(probe []byte) bool {
	if len(probe) == 12 {
		// Printable ASCII has no high bit, and gains one when this is added.
		const high, lift = 0x808080, 0x606060
		if a, b, c := quad(probe), quad(probe[4:]), quad(probe[8:]); (a|b|c)&high == 0 && (a+lift)&(b+lift)&(c+lift)&high == high {
			return true
		}
	}
	var buf [9]byte
	text := decodeBase64(buf[:0], probe)
	for n := 0; n < 2 && len(text) > 0 && !utf8.RuneStart(text[0]); n++ {
		text = text[1:]
	}
	for utf8.FullRune(text) {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError || isControl(text[0]) {
			return false
		}
		text = text[size:]
	}
	return true
}

// mostlyText allows for the few stray bytes that a prefix decodes to.
func mostlyText(decoded []byte) bool {
	stray := 0
	for i := 0; i < len(decoded); i++ {
		c := decoded[i]
		if ' ' <= c && c < utf8.RuneSelf {
			continue
		}
		if c >= utf8.RuneSelf {
			r, size := utf8.DecodeRune(decoded[i:])
			if i += size - 1; r == utf8.RuneError {
				stray++
			}
		} else if isControl(c) {
			stray++
		}
	}
	return stray*10 <= len(decoded)
}
