package jsondoc

import "sync"

// largestScratch keeps a rare huge text from staying in memory.
const largestScratch = 4 << 20

var scratches = sync.Pool{New: func() any { return new([]byte) }}

// NewScratch lends a buffer, such as [Text.Decode] takes.
func NewScratch() *[]byte { return scratches.Get().(*[]byte) }

// FreeScratch takes a buffer back. It does nothing with nil.
func FreeScratch(scratch *[]byte) {
	if scratch != nil && cap(*scratch) <= largestScratch {
		scratches.Put(scratch)
	}
}
