package safety

import "testing"

// Automata are built on first use, and one that is too large panics.
func TestEveryAttemptsAutomatonCanBeBuilt(t *testing.T) {
	for i, p := range attempts().Patterns {
		if p.Matches([]byte("restart the cart")) {
			t.Errorf("pattern %d matches an ordinary request", i)
		}
	}
}
