package sensitive

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"slices"
	"sync"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"
)

// A rule reports its pattern's group wherever every condition that it sets holds.
type rule struct {
	name     string
	expr     string // in the syntax of package pattern
	category Category

	after  cue // a cue that must have been marked
	within int // at most this many bytes earlier

	value   func(group []byte) bool
	context func(c *search, m pattern.Match) bool

	marks cue // makes the rule mark this cue instead of reporting
	reads cue // where a rule that reads on past its match remembers how far it has read
}

// A cue is something seen earlier that changes what later text means. Remembering where it was
// costs nothing, whereas a pattern that spans the gap would read the gap once for each cue.
type cue uint8

const (
	noCue cue = iota
	cueClock
	cueTimedLine
	cueDate
	cueOpeningDate
	cueLevel
	cueLevelStart
	cueAlert
	cueException
	cueLevelField
	cueMessageField
	cueTimeField
	cueRequestField
	cueStatusField
	cuePassword
	cueShortPassword
	cueRedis
	cueSecretKind
	cueSecretData
	cuePasswordRead
	cueLoginRead
	cueTokenRead
	cuePhone
	cuePerson
	cueDocument
	cueCount

	// farthestCue exceeds every distance at which a cue is looked for.
	farthestCue = 1 << 20
)

type ruleSet struct {
	rules []rule
	set   *pattern.Gate
}

func expressions(rules []rule) []string {
	exprs := make([]string, len(rules))
	for i, r := range rules {
		exprs[i] = r.expr
	}
	return exprs
}

func in(category Category, tables ...[]rule) []rule {
	rules := slices.Concat(tables...)
	for i := range rules {
		rules[i].category = category
	}
	return rules
}

var builtIn = sync.OnceValue(func() *ruleSet {
	rules := slices.Concat(
		in(Credentials, tokenRules(), secretRules, assignmentRules, proseRules),
		in(Logs, logRules, recordRules, traceRules, fragmentRules),
		in(Personal, personalRules),
		in(Unscannable, []rule{{name: "data-uri", expr: `\bdata:[\w.+/-]{0,80}(?:;[\w=.-]{1,40}){0,3};base64,` + b64 + `{16}`}}),
	)
	return &ruleSet{rules, pattern.NewGate(expressions(rules)...)}
})

// quiet reports whether a short text has nothing that any part of a search would look at.
// Most strings of a request are such, and are spared the setting up.
func (r *ruleSet) quiet(text []byte) bool {
	if len(text) > 64 {
		return false
	}
	if seen := kinds(text); seen&(escape|atSign) != 0 || len(text) >= minLoneWord && seen&upper != 0 || nextHexKey(text, 0) < len(text) {
		return false
	}
	_, _, candidates := r.set.Next(text, 0)
	return candidates == nil
}

// Rules are code as much as patterns, so the version is taken from their source.
//
//go:embed rules.go rules_*.go encoded.go field.go machine.go random.go search.go sensitive.go text.go toolcall.go unescape.go value.go words.go
var ruleSource embed.FS

// Version returns a short hash that changes whenever the built-in rules do.
func Version() string { return version() }

var version = sync.OnceValue(func() string {
	h := sha256.New()
	files, _ := ruleSource.ReadDir(".") // embedded files cannot fail to be read
	for _, file := range files {
		source, _ := ruleSource.ReadFile(file.Name())
		h.Write(source)
	}
	return hex.EncodeToString(h.Sum(nil)[:6])
})
