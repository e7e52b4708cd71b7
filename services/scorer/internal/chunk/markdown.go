package chunk

import (
	"cmp"
	"strings"
)

// Markdown cuts a text at its headings. Passages keep their markup.
func Markdown(title, text string) Document {
	var b builder
	text = normalise(text)
	b.Title = cmp.Or(title, shorten(frontMatterTitle(text)))
	b.readLines(text, true)
	return b.finish()
}

// Text cuts plain text at its blank lines and underlined headings.
func Text(title, text string) Document {
	b := builder{Document: Document{Title: title}}
	b.readLines(normalise(text), false)
	return b.finish()
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func normalise(text string) string { return lineEnds.Replace(strings.TrimPrefix(text, "\ufeff")) }

func frontMatterTitle(text string) string {
	rest, opened := strings.CutPrefix(text, "---\n")
	matter, _, closed := strings.Cut(rest, "\n---\n")
	if !opened || !closed {
		return ""
	}
	for line := range strings.Lines(matter) {
		if title, ok := strings.CutPrefix(line, "title:"); ok {
			return strings.Trim(title, " \t\n\"'")
		}
	}
	return ""
}

func (b *builder) readLines(text string, markdown bool) {
	start, at, lines, fence := 0, 0, 0, ""
	for line := range strings.Lines(text) {
		end, trimmed := at+len(line), strings.TrimSpace(line)
		level, heading := hashHeading(line)
		switch {
		case fence != "": // a comment in a script is no heading
			if strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "" {
				fence = ""
			}
		case markdown && opensFence(trimmed) != "":
			fence = opensFence(trimmed)
		case markdown && level > 0:
			b.block(text[start:at])
			b.heading(level, heading)
			start, lines = end, -1
		case lines == 1 && underlineLevel(trimmed) > 0:
			b.heading(underlineLevel(trimmed), text[start:at])
			start, lines = end, -1
		case trimmed == "":
			b.block(text[start:at])
			start, lines = end, -1
		}
		at = end
		lines++
	}
	b.block(text[start:])
}

// hashHeading reads a line such as "## Steps". The level is zero for any other.
func hashHeading(line string) (level int, text string) {
	text = strings.TrimLeft(line, "#")
	if level = len(line) - len(text); level > 6 || !strings.HasPrefix(text, " ") && !strings.HasPrefix(text, "\t") {
		return 0, ""
	}
	text = strings.TrimSpace(text)
	if open := strings.TrimRight(text, "#"); strings.HasSuffix(open, " ") {
		text = open
	}
	return level, text
}

// opensFence returns the marks that will close the code block that a line opens.
func opensFence(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") { // code within a line
		return ""
	}
	return line[:len(line)-len(info)]
}

func underlineLevel(line string) int {
	if len(line) < 3 || strings.Trim(line, line[:1]) != "" {
		return 0
	}
	return strings.IndexByte("=-", line[0]) + 1
}
