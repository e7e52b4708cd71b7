package terms

import (
	_ "embed"
	"strings"
)

//go:embed glossary.txt
var glossaryText string

// An entry is a phrase of the glossary, or the beginning of one.
type entry struct {
	// meaning has no weight for a word that says nothing of a subject.
	meaning        Term
	listed, longer bool
}

var glossary = func() map[uint32]entry {
	entries := make(map[uint32]entry)
	var weight float32
	for line := range strings.Lines(glossaryText) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
			continue
		case line[0] == '[':
			weight = map[string]float32{"[broad]": Broad, "[usual]": Usual, "[distinct]": Distinct}[line]
			continue
		}
		meaning := Term{Weight: weight}
		for phrase := range strings.SplitSeq(line, ",") {
			u := next(phrase, 0)
			key := u.id
			for u = next(phrase, u.end); u.id != 0; u = next(phrase, u.end) {
				e := entries[key]
				e.longer = true
				entries[key], key = e, join(key, u.id)
			}
			if meaning.ID == 0 {
				meaning.ID = join(key, 0)
			}
			if e := entries[key]; !e.listed {
				entries[key] = entry{meaning, true, e.longer}
			}
		}
	}
	return entries
}()

// longest finds the longest phrase of the glossary that begins with a unit, and
// returns its meaning, its own id and its end. The end is zero if there is none.
func longest(text string, u unit) (meaning Term, id uint32, end int) {
	for key := u.id; ; key = join(key, u.id) {
		e := glossary[key]
		if e.listed {
			meaning, id, end = e.meaning, key, u.end
		}
		if !e.longer {
			return meaning, id, end
		}
		// Only a space, a hyphen or an apostrophe may part the words of a phrase.
		from := u.end
		if from+1 < len(text) && strings.IndexByte(" -_'", text[from]) >= 0 {
			from++
		}
		if u = next(text[:min(len(text), from+maxWord)], from); u.id == 0 || u.start != from {
			return meaning, id, end
		}
	}
}
