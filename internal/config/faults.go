package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// faults collects what is wrong with one file.
type faults struct {
	file  string
	lines map[string]int // by path, in lower case
	found []fault
}

type fault struct {
	line int
	text string
}

func (f *faults) add(path, format string, args ...any) {
	f.found = append(f.found, fault{f.line(path), f.describe(path, format, args...)})
}

func (f *faults) describe(path, format string, args ...any) string {
	place := f.file
	if line := f.line(path); line > 0 {
		place = fmt.Sprintf("%s:%d", place, line)
	}
	return fmt.Sprintf("%s: %s: %s", place, cmp.Or(path, "the top level"), fmt.Sprintf(format, args...))
}

// line returns where a path is written or, failing that, its nearest parent.
func (f *faults) line(path string) int {
	for path = strings.ToLower(path); path != ""; path = path[:max(strings.LastIndexAny(path, ".["), 0)] {
		if line, ok := f.lines[path]; ok {
			return line
		}
	}
	return 0
}

func (f *faults) err() error {
	slices.SortFunc(f.found, func(a, b fault) int {
		return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.text, b.text))
	})
	var all []error
	for _, fault := range f.found {
		all = append(all, errors.New(fault.text))
	}
	return errors.Join(all...)
}

// Suggest words the fix for a name that is none of the valid ones: the nearest
// of them if it looks like a typo, and otherwise all of them.
func Suggest(name string, valid []string) string {
	if len(valid) == 0 {
		return "there is none to choose from"
	}
	name = strings.ToLower(name[:min(len(name), 100)])
	distance := func(s string) int { return levenshtein.ComputeDistance(name, strings.ToLower(s)) }
	nearest := slices.MinFunc(valid, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	if distance(nearest) <= max(2, len(nearest)*2/5) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of " + strings.Join(valid, ", ")
}
