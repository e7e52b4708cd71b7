// Package lexicon maps the words of operations work to concepts.
//
// A concept is shared by all languages, so what the model learns about "roll
// back" also holds for 退版, and for synonyms that no training row contains.
//
// The files in words/ hold sections. "[name] trait..." opens one, and its lines
// list phrases between commas. A phrase matches in any inflection and either
// Chinese script, and an English one also when hyphenated or run together.
// "~word" matches its common typos too, and "<number>" any token of that kind.
package lexicon

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/signalbox-router/signalbox/services/intent/internal/token"
)

// Traits say what part a concept plays in a sentence.
type Traits uint32

// The traits, in the order of traitNames.
const (
	Action       Traits = 1 << iota // asks for a change
	Ask                             // asks for an answer
	Diagnosis                       // can ask for a diagnosis in so many words
	Question                        // makes its clause a question
	Ops                             // belongs to operations work
	Operated                        // is a thing that runs, and often has a name before it
	Negation                        // cancels what follows
	Prohibition                     // does so unless it has a subject, as in "pods don't start"
	WeakNegation                    // cancels a plain verb straight after it
	Cancels                         // cancels what came before
	Done                            // marks an action as finished
	Recent                          // does so together with Aspect
	Aspect                          // follows a Chinese verb that is finished
	Later                           // postpones an action
	Break                           // begins a clause
	Aside                           // begins a clause that only gives background
	Afterward                       // ends such a clause, in Chinese
	Article                         // makes a noun of the verb after it
	Record                          // makes a noun of the verb before it
	Subject                         // makes a report of the past tense after it
	Command                         // shows that its clause is a request
	Filler                          // says nothing
	Label                           // introduces the request inside a template
	Persona                         // begins a template's instructions
	Report                          // tells of a symptom or an alert
	Echo                            // asks for the same again, of something else
	Writing                         // asks for work on a text, such as a summary
	Topic                           // tells of an intent, though not only in operations work
	OffTopic                        // belongs to everyday life

	Verb = Action | Ask
)

var traitNames = strings.Fields(`action ask diagnosis question ops operated negation prohibition weak-negation cancels done recent
	aspect later break aside afterward article record subject command filler label persona report echo writing topic off-topic`)

var kindNames = map[string]token.Kind{
	"<number>": token.Number, "<quantity>": token.Quantity, "<version>": token.Version, "<name>": token.Name,
	"<camel>": token.Camel, "<variable>": token.Variable, "<flag>": token.Flag,
}

// MaxConcepts is above every [Concept.Index].
const MaxConcepts = 128

// A Concept is what a set of phrases have in common.
type Concept struct {
	Name string
	// ID depends only on the name, and Index on the order in the files.
	ID     uint32
	Index  uint8
	Traits Traits
}

// A Lexicon is never changed once built, so it may be shared.
type Lexicon struct {
	phrases  Phrases[*Concept]
	byName   map[string]*Concept
	byKind   [token.Flag + 1]*Concept
	intended map[uint32]uint32 // from a typo's Word to the Stem that was meant
}

//go:embed words/*.txt
var files embed.FS

// BuiltIn returns the lexicon of words/.
var BuiltIn = sync.OnceValues(func() (*Lexicon, error) { return Load(files) })

// Load reads words/*.txt.
func Load(fsys fs.FS) (*Lexicon, error) {
	l := &Lexicon{byName: make(map[string]*Concept), intended: make(map[uint32]uint32)}
	paths, err := fs.Glob(fsys, "words/*.txt")
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		data, err := fs.ReadFile(fsys, path)
		if err != nil {
			return nil, err
		}
		if err := l.read(string(data)); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return l, nil
}

func (l *Lexicon) read(file string) (err error) {
	var concept *Concept
	var errs []error
	for line := range strings.Lines(file) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			if concept, err = l.addConcept(strings.Fields(line)); err != nil {
				return err
			}
		case concept == nil:
			return fmt.Errorf("%q comes before any [concept]", line)
		default:
			for phrase := range strings.SplitSeq(line, ", ") {
				errs = append(errs, l.addPhrase(phrase, concept))
			}
		}
	}
	return errors.Join(errs...)
}

func (l *Lexicon) addConcept(header []string) (*Concept, error) {
	name := strings.Trim(header[0], "[]")
	if l.byName[name] != nil || len(l.byName) == MaxConcepts {
		return nil, fmt.Errorf("[%s] is repeated, or is past the limit of %d concepts", name, MaxConcepts)
	}
	c := &Concept{Name: name, ID: token.ID("[" + name), Index: uint8(len(l.byName))}
	for _, trait := range header[1:] {
		i := slices.Index(traitNames, trait)
		if i < 0 {
			return nil, fmt.Errorf("[%s] has the unknown trait %q", name, trait)
		}
		c.Traits |= 1 << i
	}
	l.byName[name] = c
	return c, nil
}

func (l *Lexicon) addPhrase(phrase string, c *Concept) error {
	if kind, ok := kindNames[phrase]; ok {
		l.byKind[kind] = c
		return nil
	}
	phrase, tolerant := strings.CutPrefix(phrase, "~")
	tokens := token.Append(nil, phrase, 0, len(phrase))
	if other := l.phrases.Add(tokens, c); other != c {
		return fmt.Errorf("%q is in both [%s] and [%s]", phrase, other.Name, c.Name)
	}
	// Two short words run together are too often a third.
	if joined := strings.ReplaceAll(phrase, " ", ""); joined != phrase && len(joined) > 5 && tokens[0].Form == token.Plain {
		l.phrases.Add(token.Append(nil, joined, 0, len(joined)), c)
	}
	if tolerant {
		for typo := range typos(phrase) {
			l.intended[token.ID(typo)] = tokens[0].Stem
		}
	}
	return nil
}

// Concept returns the concept with this name, or nil.
func (l *Lexicon) Concept(name string) *Concept { return l.byName[name] }

// Match returns the concept of the longest phrase at the start of tokens, and the
// number of tokens in it. With no such phrase it returns the concept of the first
// token's kind, or nil, and 0. It mends a typo in that token.
func (l *Lexicon) Match(tokens []token.Token) (*Concept, int) {
	c, n := l.phrases.Longest(tokens)
	if first := &tokens[0]; n == 0 && first.Kind == token.Word && first.End-first.Start >= minTypo {
		if stem, ok := l.intended[first.Word]; ok {
			first.Word, first.Stem, first.Form = stem, stem, token.Plain
			c, n = l.phrases.Longest(tokens)
		}
	}
	if n == 0 {
		return l.byKind[tokens[0].Kind], 0
	}
	return c, n
}
