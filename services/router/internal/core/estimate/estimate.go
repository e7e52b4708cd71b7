// Package estimate judges how many tokens a text is, with no tokeniser.
//
// Every model counts differently, so there are three figures, each erring to the
// side that is safe for its use.
package estimate

import (
	"bytes"
	"slices"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Tokens is an estimate. The zero value is that of an empty text.
type Tokens struct{ low, likely, high int64 } // in hundredths

// Low is for ruling a model out: a prompt will not fit a window below it.
func (t Tokens) Low() int { return int(t.low / 100) }

// Likely stands in for a count that a provider did not give.
func (t Tokens) Likely() int { return int((t.likely + 99) / 100) }

// High is what a budget reserves.
func (t Tokens) High() int { return int((t.high + 99) / 100) }

// The three weights of a byte share one word, so that a text takes one addition
// a byte. A block is as many bytes as can be added before a field overflows.
const (
	fieldBits = 21
	fieldMask = 1<<fieldBits - 1
	block     = 4096
)

var weights = func() (table [256]uint64) {
	for b := range table {
		var w Tokens
		switch {
		case 'a' <= b && b <= 'z':
			w = Tokens{19, 24, 40}
		case 'A' <= b && b <= 'Z':
			w = Tokens{19, 45, 100}
		case b == ' ':
			w = Tokens{5, 10, 25}
		case b < 0x80: // digits, punctuation and line ends
			w = Tokens{28, 65, 100}
		case b < 0xC0: // the rest of a character that its first byte paid for
		case b < 0xE0: // accented Latin, Greek, Cyrillic
			w = Tokens{20, 50, 150}
		case b < 0xF0: // Chinese
			w = Tokens{55, 100, 200}
		default: // emoji
			w = Tokens{100, 200, 400}
		}
		table[b] = uint64(w.low | w.likely<<fieldBits | w.high<<(2*fieldBits))
	}
	return table
}()

// AddText counts a text in.
func (t *Tokens) AddText(text []byte) {
	for chunk := range slices.Chunk(text, block) {
		var sum uint64
		for ; len(chunk) >= 4; chunk = chunk[4:] {
			sum += weights[chunk[0]] + weights[chunk[1]] + weights[chunk[2]] + weights[chunk[3]]
		}
		for _, b := range chunk {
			sum += weights[b]
		}
		t.low += int64(sum & fieldMask)
		t.likely += int64(sum >> fieldBits & fieldMask)
		t.high += int64(sum >> (2 * fieldBits))
	}
}

func (t *Tokens) addEscaped(text jsondoc.Text, known jsondoc.Decoded) {
	if muchEscaped(text) {
		scratch := jsondoc.NewScratch()
		defer jsondoc.FreeScratch(scratch)
		t.AddText(known.Decode(text, scratch))
	} else {
		t.AddText(text.Escaped())
	}
}

// muchEscaped finds text from Python, which writes each Chinese character as six bytes.
// A few escapes only raise an estimate a little, so a sample is enough.
func muchEscaped(text []byte) bool {
	const sample = 256
	escapes, read := 0, 0
	for chunk := range slices.Chunk(text, block) {
		chunk = chunk[:min(len(chunk), sample)]
		escapes, read = escapes+bytes.Count(chunk, []byte(`\u`)), read+len(chunk)
	}
	return escapes*100 > read
}

func (t *Tokens) add(low, likely, high int) {
	t.low += 100 * int64(low)
	t.likely += 100 * int64(likely)
	t.high += 100 * int64(high)
}

// Prompt estimates a request's input, with what providers wrap around it.
func Prompt(req *llm.Request, known jsondoc.Decoded) (t Tokens) {
	n := len(req.Messages)
	t.add(n, 4*n, 8*n+8)
	for _, part := range req.Parts() {
		t.addEscaped(part.Text, known)
		t.AddText(part.Arguments)
		switch part.Kind {
		case llm.PartToolCall, llm.PartToolResult:
			t.add(2, 15, 60)
		case llm.PartThinking, llm.PartRedactedThinking: // the signature holds the whole thought
			t.add(0, 0, len(part.Signature)/3)
		case llm.PartImage:
			t.add(50, 1200, 5000)
		case llm.PartFile:
			size := len(part.Media.Data)
			t.add(50, max(2000, size/40), max(20_000, size/4))
		}
	}
	for _, tool := range req.Tools {
		t.addEscaped(tool.Description, known)
		t.AddText(tool.Schema)
		t.add(2, 10, 20+len(tool.Name))
	}
	if len(req.Tools) > 0 { // Claude is given instructions on how to call them
		t.add(0, 100, 700)
	}
	if req.Format.JSON {
		t.AddText(req.Format.Schema)
		t.add(0, 20, 200)
	}
	// What the neutral form does not hold is still relayed, and billed.
	if source := &req.Source; source.Untranslatable != "" || source.Opaque {
		t.high = max(t.high, 100*int64(len(source.Body.Raw())))
	}
	return t
}
