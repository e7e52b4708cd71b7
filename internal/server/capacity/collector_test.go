package capacity

import "testing"

func TestGarbageFollowsTheHeapWithinBounds(t *testing.T) {
	for liveMiB, want := range map[uint64]int{0: 250, 5: 200, 10: 100, 24: 100, 48: 50, 1000: 15} {
		if got := gcPercent(liveMiB << 20); got != want {
			t.Errorf("%d MiB may grow by %d%%, want %d%%", liveMiB, got, want)
		}
	}
}
