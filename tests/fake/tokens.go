package fake

import (
	"cmp"
	"hash/crc32"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	tokensPerMessage = 4
	tokensPerImage   = 258
)

// Tokens counts text as the fakes do: four ASCII characters to a token, and one
// token for any other character, which is near what real tokenisers give for
// English and Chinese.
func Tokens(text string) int {
	tokens, _ := measure(text, math.MaxInt32)
	return tokens
}

// measure returns the tokens and bytes of the longest prefix within limit tokens.
func measure(text string, limit int) (tokens, size int) {
	quarters := 0
	for i, r := range text {
		cost := 1
		if r >= utf8.RuneSelf {
			cost = 4
		}
		if (quarters+cost+3)/4 > limit {
			return limit, i
		}
		quarters += cost
	}
	return (quarters + 3) / 4, len(text)
}

func (m Message) tokens() int {
	n := tokensPerMessage + Tokens(m.Text) + tokensPerImage*len(m.Images)
	for _, call := range m.ToolCalls {
		n += Tokens(call.Name) + Tokens(call.Arguments)
	}
	return n
}

func (r *Request) countTokens() {
	r.Tokens = Tokens(r.System)
	for _, m := range r.Messages {
		r.Tokens += m.tokens()
	}
	for _, tool := range r.Tools {
		r.Tokens += Tokens(tool.Name) + Tokens(tool.Description) + Tokens(string(tool.Schema))
	}
	for _, input := range r.Inputs {
		r.Tokens += Tokens(input)
	}
}

func (r *Request) longestInput() int {
	longest := 0
	for _, input := range r.Inputs {
		longest = max(longest, Tokens(input))
	}
	return longest
}

// Vector is the embedding that every fake gives text: a unit vector of hashed
// words and Han characters, so texts that share words lie close together.
// Zero dimensions means 256.
func Vector(text string, dimensions int) []float32 {
	v := make([]float32, cmp.Or(dimensions, 256))
	var spaced strings.Builder
	for _, r := range strings.ToLower(text) {
		switch {
		case unicode.Is(unicode.Han, r):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	words := strings.Fields(spaced.String())
	if len(words) == 0 {
		words = []string{text}
	}
	for _, word := range words {
		v[crc32.ChecksumIEEE([]byte(word))%uint32(len(v))]++
	}
	var squares float64
	for _, x := range v {
		squares += float64(x * x)
	}
	for i := range v {
		v[i] /= float32(math.Sqrt(squares))
	}
	return v
}

func (r *Request) vectorJSON(input string) string {
	return array(Vector(input, r.dimensions), func(x float32) string {
		return strconv.FormatFloat(float64(x), 'g', -1, 32)
	})
}
