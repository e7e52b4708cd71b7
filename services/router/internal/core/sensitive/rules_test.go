package sensitive

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Automata are built on first use, so one that is too large would otherwise fail in production.
func TestEveryAutomatonCanBeBuilt(t *testing.T) {
	_, leaks := leakSet()
	for i, p := range slices.Concat(builtIn().set.Patterns, leaks.Patterns, logCommands().Patterns) {
		func() {
			defer func() {
				if problem := recover(); problem != nil {
					t.Errorf("pattern %d: %v", i, problem)
				}
			}()
			p.MatchAt([]byte("text"), 0)
		}()
	}
}

func TestTheVersionCoversEveryFileOfTheScan(t *testing.T) {
	files, _ := filepath.Glob("*.go")
	for _, name := range files {
		// The rules of leak.go judge answers, and the version is that of a request's scan.
		if _, err := ruleSource.ReadFile(name); err != nil && name != "leak.go" && !strings.HasSuffix(name, "_test.go") {
			t.Errorf("a change to %s would not change the version", name)
		}
	}
}
