// Package sensitive finds text that must not leave a team's machines: log lines and stack traces,
// credentials, personal data, a team's own patterns, and binary data that cannot be read.
//
// A scan undoes escaping, then reads the text once with a table of rules. Its cost is linear in the
// text whatever that holds, and a [Finding] says where a rule matched but never what.
// docs/privacy.md gives the method, the measured figures and what the scan cannot see.
package sensitive

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// A Category is a set of kinds of sensitive content.
type Category uint8

// The kinds of sensitive content.
const (
	Logs        Category = 1 << iota // log lines and stack traces
	Credentials                      // tokens, keys and passwords
	Personal                         // a person's e-mail address, or phone, card or ID number
	Team                             // a match of one of the team's own patterns
	Unscannable                      // an inline data: URI, or a long base64 blob of binary data

	All = Logs | Credentials | Personal | Team | Unscannable

	// opaque, among the wanted categories, says that the text is expected to look random.
	opaque Category = 1 << 7
)

// String names the kinds in c, separated by commas.
func (c Category) String() string {
	var names []string
	for i, name := range []string{"logs", "credentials", "personal", "team", "attachments"} {
		if c>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// A Finding says which rule matched text[Offset:End].
type Finding struct {
	Category    Category
	Rule        string
	Offset, End int
}

// A Pattern is a team's own rule, in the syntax of the regexp package.
type Pattern struct{ Name, Regexp string }

// Options adapt a Scanner to a team.
type Options struct {
	Patterns []Pattern
	// Exempt lists exact boilerplate. A finding is dropped only when it lies wholly inside an
	// occurrence, so boilerplate cannot hide a secret next to it.
	Exempt []string
}

// A Scanner is safe for concurrent use.
type Scanner struct {
	rules  *ruleSet
	team   []teamRule
	exempt [][]byte
}

type teamRule struct {
	name string
	re   *regexp.Regexp
}

// New returns a Scanner with the built-in rules and those of opts.
func New(opts Options) (*Scanner, error) {
	s := &Scanner{rules: builtIn()}
	for _, p := range opts.Patterns {
		re, err := regexp.Compile(p.Regexp)
		switch {
		case p.Name == "":
			return nil, fmt.Errorf("pattern %q has no name", p.Regexp)
		case err != nil:
			return nil, fmt.Errorf("pattern %q: %w", p.Name, err)
		case re.MatchString(""):
			return nil, fmt.Errorf("pattern %q matches empty text, and so every request", p.Name)
		}
		s.team = append(s.team, teamRule{p.Name, re})
	}
	for _, text := range opts.Exempt {
		text = strings.TrimSpace(text)
		if text == "" {
			return nil, errors.New("an exempt text is empty")
		}
		s.exempt = append(s.exempt, []byte(text))
		if plain, _ := unescape(nil, []byte(text)); string(plain) != text {
			s.exempt = append(s.exempt, plain)
		}
	}
	return s, nil
}

// Scan returns the first finding in text among the wanted categories. It allocates nothing on clean text.
func (s *Scanner) Scan(text []byte, want Category) (Finding, bool) {
	return s.first(text, want&All, 0)
}

func (s *Scanner) first(text []byte, want Category, depth int) (Finding, bool) {
	if (want&Team == 0 || len(s.team) == 0) && s.rules.quiet(text) {
		return Finding{}, false
	}
	f := s.scan(text, want, depth)
	return f, f.Category != 0
}
