// Package chunk cuts a document into passages along its structure.
//
// A passage never spans two sections. A paragraph, a code block or a table is kept
// whole if it fits, and is otherwise cut between lines, sentences or words. No text
// is dropped but markup, and the time taken is linear.
package chunk

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

const (
	// MaxPassage is the most bytes in a passage's text.
	MaxPassage = 1600
	// packTo is the size up to which a section's blocks share a passage.
	packTo = 1000
	// maxTitle bounds, in bytes, a heading and a title that is taken from the text.
	maxTitle = 160
)

// A Passage is a piece of a document.
type Passage struct {
	// Heading is the headings that it is under, joined by " > ", without the title.
	Heading string
	Text    string
}

// A Document is a text, cut up. It has no passages if there was nothing to read.
type Document struct {
	// Title is the one that was given, or else the text's own, or else its first words.
	Title    string
	Passages []Passage
}

// A builder is handed a document's headings and blocks in order.
type builder struct {
	Document
	headings [6]string
	open     strings.Builder
	// bare is the level of the last heading, until some text follows it.
	bare int
}

func (b *builder) heading(level int, text string) {
	if text = strings.Join(strings.Fields(text), " "); text == "" {
		return
	}
	if len(text) > maxTitle { // a paragraph, whatever its markup says
		b.block(text)
		return
	}
	if level <= b.bare {
		b.keepBareHeading()
	}
	b.flush()
	if level == 1 && len(b.Passages) == 0 && b.Title == "" {
		b.Title = text
	}
	clear(b.headings[level-1:])
	b.headings[level-1], b.bare = text, level
}

// keepBareHeading makes a passage of a heading that has nothing under it.
func (b *builder) keepBareHeading() {
	if b.bare > 0 {
		b.block(b.headings[b.bare-1])
	}
}

func (b *builder) block(text string) {
	// The first line's indentation is kept, since it matters in code.
	if text = strings.TrimLeft(strings.TrimRight(text, " \t\n"), "\n"); strings.TrimSpace(text) == "" {
		return
	}
	b.bare = 0
	// A short lead-in such as "Run this:" stays with the block that it introduces.
	if size := b.open.Len() + len("\n\n") + len(text); size > MaxPassage || size > packTo && b.open.Len() > packTo/4 {
		b.flush()
	}
	for len(text) > MaxPassage {
		end := cutPoint(text, packTo)
		b.open.WriteString(strings.TrimRight(text[:end], " \t\n"))
		b.flush()
		text = text[end:]
	}
	if b.open.Len() > 0 {
		b.open.WriteString("\n\n")
	}
	b.open.WriteString(text)
}

func (b *builder) flush() {
	text := b.open.String()
	if b.open.Reset(); strings.TrimSpace(text) == "" {
		return
	}
	var path []string
	for _, heading := range b.headings {
		if heading != "" && heading != b.Title {
			path = append(path, heading)
		}
	}
	b.Passages = append(b.Passages, Passage{strings.Join(path, " > "), text})
}

func (b *builder) finish() Document {
	b.keepBareHeading()
	b.flush()
	if b.Title == "" && len(b.Passages) > 0 {
		first, _, _ := strings.Cut(b.Passages[0].Heading, " > ")
		b.Title = cmp.Or(first, shorten(firstSentence(b.Passages[0].Text)))
	}
	return b.Document
}

func shorten(title string) string {
	if len(title) <= maxTitle {
		return title
	}
	return strings.TrimSpace(title[:cutPoint(title, maxTitle)])
}

func firstSentence(text string) string {
	text = strings.TrimSpace(text)
	for _, end := range []string{"\n", ". ", "。"} {
		text, _, _ = strings.Cut(text, end)
	}
	return text
}

// cutPoint returns the best place at or before limit to cut a text that is longer.
func cutPoint(text string, limit int) int {
	for _, separator := range []string{"\n", "。", ". ", "；", "，", " "} {
		if i := strings.LastIndex(text[limit/2:limit], separator); i >= 0 {
			return limit/2 + i + len(separator)
		}
	}
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(text[limit]); back++ {
		limit--
	}
	return limit
}
