package sensitive

type byteClass uint16

const (
	lower byteClass = 1 << iota
	upper
	digit
	vowel
	joiner   // joins the words of a name: - _ .
	symbol   // typical of passwords and not of names
	base64ed // in either base64 alphabet
	escape   // may begin something that unescape rewrites
	atSign
	blank
	hexDigit // in lower case
	lineBreak
	detail // may be part of what machineDetails weighs
	wide   // part of a character beyond ASCII

	letter = lower | upper
	alnum  = letter | digit
)

var classes = func() (table [256]byteClass) {
	for class, members := range map[byteClass]string{
		lower | base64ed: "abcdefghijklmnopqrstuvwxyz",
		upper | base64ed: "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
		digit | base64ed: "0123456789",
		base64ed:         "+/-_",
		vowel:            "aeiouyAEIOUY",
		joiner:           "-_.",
		symbol:           "!@#$%^&*+?~",
		escape:           "\\%&\x00\x1b\xc2\xe2\xe3\xef",
		detail:           `:=[]"'./-_|0123456789`,
		hexDigit:         "0123456789abcdef",
		lineBreak:        "\n",
		atSign:           "@",
		blank:            " \t",
	} {
		for _, c := range []byte(members) {
			table[c] |= class
		}
	}
	for c := 0x80; c < len(table); c++ {
		table[c] |= wide
	}
	return table
}()

func is(c byte, class byteClass) bool { return classes[c]&class != 0 }

// byteAt returns text[i], or a line break beyond either end.
func byteAt(text []byte, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return '\n'
}

// skip returns the end of the run of a class that begins at text[i].
func skip(text []byte, i int, class byteClass) int {
	for i < len(text) && is(text[i], class) {
		i++
	}
	return i
}

// find returns the offset of the first byte of a class at or after i, or len(text).
func find(text []byte, i int, class byteClass) int {
	for ; i+4 <= len(text); i += 4 {
		t := text[i : i+4 : i+4]
		if (classes[t[0]]|classes[t[1]]|classes[t[2]]|classes[t[3]])&class != 0 {
			break
		}
	}
	for i < len(text) && !is(text[i], class) {
		i++
	}
	return i
}

// maxLookBehind bounds every backward read, which keeps a scan linear.
const maxLookBehind = 64

// skipBack returns the start of the run of a class that ends before text[i].
func skipBack(text []byte, i int, class byteClass) int {
	for stop := max(0, i-maxLookBehind); i > stop && is(text[i-1], class); {
		i--
	}
	return i
}

// wordBefore returns the last word before text[i], across up to three bytes of spaces and punctuation.
func wordBefore(text []byte, i int) []byte {
	for stop := max(0, i-3); i > stop && !is(text[i-1], alnum|wide) && text[i-1] != '\n'; {
		i--
	}
	return text[skipBack(text, i, alnum):i]
}

// kinds returns the classes that occur in text.
func kinds(text []byte) (seen byteClass) {
	for _, c := range text {
		seen |= classes[c]
	}
	return seen
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasSuffix(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

// oneOf is for sets so small that a loop beats a call.
func oneOf(c byte, set string) bool {
	for i := range len(set) {
		if set[i] == c {
			return true
		}
	}
	return false
}

// trimRight is bytes.TrimRight without the table that it builds on each call.
func trimRight(text []byte, set string) []byte {
	for len(text) > 0 && oneOf(text[len(text)-1], set) {
		text = text[:len(text)-1]
	}
	return text
}
