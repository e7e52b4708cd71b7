package capacity

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// Garbage may grow to mostGarbage, or to leastPercent of what is live if that is more.
	mostGarbage  = 24 << 20
	leastPercent = 15
	// It may always reach leastGarbage, or a service with a tiny heap would do little but collect.
	leastGarbage = 10 << 20
	// goLeast is the least heap that Go reckons with.
	goLeast = 4 << 20
)

// PaceCollector keeps garbage from doubling a large heap, as Go would let it. Such a heap
// is open streams or large bodies, which make little garbage, so the extra collections are
// few. It does nothing when GOGC or GOMEMLIMIT is set.
func PaceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		afterCollection(100)
	}
}

func afterCollection(percent int) {
	// An object with a pointer shares its allocation with no other, so the next collection frees it.
	runtime.AddCleanup(new(*byte), func(before int) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
		metrics.Read(live)
		percent := gcPercent(live[0].Value.Uint64() + live[1].Value.Uint64())
		if percent != before {
			debug.SetGCPercent(percent)
		}
		afterCollection(percent)
	}, percent)
}

func gcPercent(live uint64) int {
	live = max(live, goLeast)
	return int(max(100*min(max(live, leastGarbage), mostGarbage)/live, leastPercent))
}
