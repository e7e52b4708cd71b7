package lex

import (
	_ "embed"
	"iter"
	"math/bits"
	"strings"
)

var (
	//go:embed words/grammar.txt
	grammar string
	//go:embed words/verbs.txt
	verbs string
	//go:embed words/things.txt
	things string
	//go:embed words/names.txt
	names string
)

// An entry is a listed phrase, or the beginning of one.
type entry struct {
	check  uint32
	class  Class
	traits Trait
	metric uint8
	// longer means that some phrase goes on from here.
	longer bool
}

const tableBits = 15

// A lexicon is a hash table, which is small enough to stay in a processor's cache
// because it keeps no spellings.
type lexicon [1 << tableBits]entry

var words = load()

// extend returns the key of a phrase, given that of the phrase without its last word.
func extend(phrase, word uint64) uint64 {
	return (bits.RotateLeft64(phrase, 23) ^ word) * 0x9E3779B97F4A7C15
}

func idOf(key uint64) uint32 { return uint32(key>>16) | 1 }

// slot returns a phrase's entry, or the empty one where it would go.
func (l *lexicon) slot(key uint64) *entry {
	for i, check := key>>(64-tableBits), idOf(key); ; i++ {
		if e := &l[i%uint64(len(l))]; e.check == check || e.check == 0 {
			return e
		}
	}
}

// add lists a phrase, unless it is listed already.
func (l *lexicon) add(phrase string, as entry) {
	var e *entry
	var key uint64
	for i := 0; i < len(phrase); {
		if e != nil {
			e.longer = true
		}
		u := readUnit(phrase, i)
		key = extend(key, u.hash)
		e = l.slot(key)
		e.check = idOf(key)
		for i = u.end; i < len(phrase) && phrase[i] == ' '; {
			i++
		}
	}
	if e.class == None {
		e.class, e.traits, e.metric = as.class, as.traits, as.metric
	}
}

// listed yields every phrase of a word list.
func listed(list string) iter.Seq2[string, entry] {
	return func(yield func(string, entry) bool) {
		var as entry
		for line := range strings.Lines(list) {
			switch line = strings.TrimSpace(line); {
			case line == "" || line[0] == '#':
				continue
			case line[0] == '[':
				as = entry{class: sections[strings.Trim(line, "[]")]}
				continue
			}
			as.metric++
			for phrase := range strings.SplitSeq(line, ",") {
				if !yield(strings.TrimSpace(phrase), as) {
					return
				}
			}
		}
	}
}

func load() *lexicon {
	l := new(lexicon)
	for phrase, as := range listed(grammar + verbs + things + names) {
		l.add(phrase, as)
	}
	// Afterwards, so that "shipping" stays a service and does not become a form of "ship".
	inflect := func(phrase, form string, as entry, trait Trait) {
		if as.traits = trait; shapes[phrase[0]] == lower && shapes[phrase[len(phrase)-1]] == lower {
			l.add(form, as)
		}
	}
	for phrase, as := range listed(things + verbs + names) {
		inflect(phrase, plural(phrase), as, Plural)
	}
	for phrase, as := range listed(verbs) {
		verb, _, _ := strings.Cut(phrase, " ")
		rest := phrase[len(verb):]
		inflect(phrase, plural(verb)+rest, as, Plural)
		for _, root := range roots(verb) {
			inflect(phrase, root+"ed"+rest, as, Finished)
			inflect(phrase, root+"ing"+rest, as, Ongoing)
		}
	}
	return l
}

func plural(word string) string {
	switch last := word[len(word)-1]; {
	case last == 'y' && !strings.HasSuffix(word, "ay") && !strings.HasSuffix(word, "ey") && !strings.HasSuffix(word, "oy"):
		return word[:len(word)-1] + "ies"
	case last == 's' || last == 'x' || strings.HasSuffix(word, "ch") || strings.HasSuffix(word, "sh"):
		return word + "es"
	}
	return word + "s"
}

// roots returns what may come before a verb's "ed" or "ing". The wrong guesses
// are not words, and so do no harm.
func roots(verb string) []string {
	switch last := verb[len(verb)-1:]; last {
	case "e":
		return []string{verb[:len(verb)-1]}
	case "y":
		return []string{verb, verb[:len(verb)-1] + "i"}
	case "p", "t", "n", "g", "m":
		return []string{verb, verb + last}
	}
	return []string{verb}
}
