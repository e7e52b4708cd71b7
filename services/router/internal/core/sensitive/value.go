package sensitive

import "bytes"

// generated reports whether v looks drawn at random rather than written: it mixes kinds of
// character, and less than half of it can be read as words.
func generated(v []byte) bool {
	seen := kinds(v)
	if seen&letter == 0 || seen&digit == 0 && (seen&letter != letter || len(v) < 16) {
		return false
	}
	if seen&digit == 0 {
		return readable(v)*5 < len(v)*2 && !monotonous(v)
	}
	return readable(v)*2 < len(v) && !monotonous(v)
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
	return !monotonous(v) && readable(v)*3 < len(v)*2 && !fillerWords.within(v[:min(len(v), 128)])
}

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
