package sensitive

import (
	"slices"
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
