package model

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// A cell is a row, laid out so that its weights can be added several at a time: each plus
// bias, then a 1 by which rows are counted, and last the key. A free cell is all zeros.
type cell [16]byte

const (
	bias  = 128
	tally = Classes
	keyAt = 12
)

func (c *cell) key() uint32 { return binary.LittleEndian.Uint32(c[keyAt:]) }

// has is all ones if the cell has the key, and else zero.
func (c *cell) has(key uint32) int64 { return (int64(c.key()^key) - 1) >> 63 }

func (c *cell) weight(class Class) int8 { return int8(c[class] - bias) }

// A table is a perfect hash of rows. It is seldom in the processor's cache, and with one
// place to look and no branch, the lookups of a text wait for memory together.
type table struct {
	cells []cell
	// Keys fall into buckets, and each bucket has a seed that sends its keys to free cells.
	seeds []uint16
}

func within(hash uint32, n int) int { return int(uint64(hash) * uint64(n) >> 32) }

func (t *table) bucket(key uint32) int { return within(key*0x85EBCA6B, len(t.seeds)) }

// cell returns the one that holds the key, if any does.
func (t *table) cell(key uint32) *cell {
	mixed := (key ^ uint32(t.seeds[t.bucket(key)])*0x9E3779B1) * 0xC2B2AE35
	return &t.cells[within(mixed, len(t.cells))]
}

// newTable leaves a fifth of the cells free, so that a seed is soon found.
func newTable(rows []Row) table {
	t := table{make([]cell, len(rows)*5/4+8), make([]uint16, len(rows)/3+1)}
	buckets := make([][]*Row, len(t.seeds))
	for i := range rows {
		b := t.bucket(rows[i].Key)
		buckets[b] = append(buckets[b], &rows[i])
	}
	slices.SortFunc(buckets, func(a, b []*Row) int { return cmp.Compare(len(b), len(a)) })
	for _, bucket := range buckets {
		for !t.place(bucket) {
			seed := &t.seeds[t.bucket(bucket[0].Key)]
			if *seed++; *seed == 0 {
				panic("model: two rows have one key")
			}
		}
	}
	return t
}

// place stores all of a bucket's rows, or none.
func (t *table) place(bucket []*Row) bool {
	for i, row := range bucket {
		c := t.cell(row.Key)
		if c.key() != 0 {
			for _, placed := range bucket[:i] {
				*t.cell(placed.Key) = cell{}
			}
			return false
		}
		for class, w := range row.Weights {
			c[class] = byte(w) + bias
		}
		c[tally] = 1
		binary.LittleEndian.PutUint32(c[keyAt:], row.Key)
	}
	return true
}

// lanes add up cells, with 16 bits for each of their bytes.
type lanes [4]uint64

// mostInLanes is how many cells can be added before a lane overflows.
const mostInLanes = 256

// add does nothing unless the cell has the key.
func (l *lanes) add(c *cell, key uint32) {
	const alternate = 0x00FF00FF00FF00FF
	mask := alternate & uint64(c.has(key))
	front, back := binary.LittleEndian.Uint64(c[:]), binary.LittleEndian.Uint64(c[8:])
	l[0] += front & mask
	l[1] += front >> 8 & mask
	l[2] += back & mask
	l[3] += back >> 8 & mask
}

func (l *lanes) ofByte(i int) int32 { return int32(uint16(l[i/8*2+i%2] >> (i % 8 / 2 * 16))) }

func (l *lanes) sum(c Class) int32 { return l.ofByte(int(c)) - bias*l.ofByte(tally) }
