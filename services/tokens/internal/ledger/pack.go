package ledger

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/bits"
	"slices"
	"sync"

	"github.com/golang/snappy"
	"google.golang.org/protobuf/encoding/protowire"
)

// Stored values are compressed with Snappy, which costs less than the pages that it saves.
// Inside, attempts are each a length and the bytes. A tally is, for each series, its
// length and bytes, a bit for each measure that is not zero, and those measures.

var errCorrupt = errors.New("a stored value of the ledger is corrupt")

var scratch = sync.Pool{New: func() any { return new([]byte) }}

func compress(plain []byte) []byte {
	packed := scratch.Get().(*[]byte)
	defer scratch.Put(packed)
	*packed = snappy.Encode((*packed)[:cap(*packed)], plain)
	return append([]byte(nil), *packed...)
}

// expand lends the plain form of a stored value to read.
func expand(packed []byte, read func([]byte) error) (err error) {
	plain := scratch.Get().(*[]byte)
	defer scratch.Put(plain)
	if *plain, err = snappy.Decode((*plain)[:cap(*plain)], packed); err != nil {
		return errCorrupt
	}
	return read(*plain)
}

func packAttempts(attempts [][]byte) []byte {
	plain := scratch.Get().(*[]byte)
	defer scratch.Put(plain)
	size := 0
	for _, a := range attempts {
		size += protowire.SizeBytes(len(a))
	}
	*plain = slices.Grow((*plain)[:0], size)
	for _, a := range attempts {
		*plain = protowire.AppendBytes(*plain, a)
	}
	return compress(*plain)
}

// eachAttempt lends each attempt in a plain value, and its entry, to visit.
func eachAttempt(plain []byte, visit func(attempt []byte, e *Entry)) error {
	var e Entry
	for len(plain) > 0 {
		attempt, size := protowire.ConsumeBytes(plain)
		if size < 0 || e.Read(attempt) != nil {
			return errCorrupt
		}
		visit(attempt, &e)
		plain = plain[size:]
	}
	return nil
}

func (t tally) pack() []byte {
	var buf []byte
	for series, sums := range t {
		var present uint64
		for i, n := range sums {
			present |= uint64(count(n != 0)) << i
		}
		buf = binary.AppendUvarint(protowire.AppendString(buf, series), present)
		for ; present != 0; present &= present - 1 {
			buf = binary.AppendVarint(buf, sums[bits.TrailingZeros64(present)])
		}
	}
	return compress(buf)
}

// eachSeries lends each series in a plain tally, and its sums, to visit.
func eachSeries(plain []byte, visit func(series []byte, sums *Sums)) error {
	var sums Sums
	for len(plain) > 0 {
		series, head := protowire.ConsumeBytes(plain)
		if head < 0 {
			return errCorrupt
		}
		present, size := binary.Uvarint(plain[head:])
		if size <= 0 || present >= 1<<measures {
			return errCorrupt
		}
		plain, sums = plain[head+size:], Sums{}
		for ; present != 0; present &= present - 1 {
			if sums[bits.TrailingZeros64(present)], size = binary.Varint(plain); size <= 0 {
				return errCorrupt
			}
			plain = plain[size:]
		}
		visit(series, &sums)
	}
	return nil
}

// appendRequestHash appends what a block keeps of a request id, so that a search
// opens few blocks.
func appendRequestHash(buf, requestID []byte) []byte {
	return binary.LittleEndian.AppendUint32(buf, crc32.ChecksumIEEE(requestID))
}
