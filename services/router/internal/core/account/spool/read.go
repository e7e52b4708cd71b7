package spool

import (
	"errors"
	"io"
	"os"
	"slices"
)

// batchSize is about how much is read at a time.
const batchSize = 512 << 10

// A Batch is a run of rows, each with its position.
type Batch struct {
	Rows      [][]byte
	Positions []int64
	// End is the position up to which the spool was read.
	End int64
}

// Next returns the oldest rows not yet acknowledged, up to a position that
// [Spool.End] gave. There are no more once the batch's End is that position.
func (s *Spool) Next(end int64) (Batch, error) {
	s.mu.Lock()
	from := s.acked
	i := slices.IndexFunc(s.segments, func(g *segment) bool { return g.size > 0 && g.end() > from })
	if i < 0 || max(from, s.segments[i].base) >= end {
		s.mu.Unlock()
		return Batch{End: end}, nil
	}
	g := *s.segments[i]
	s.mu.Unlock()

	g.size = min(g.size, end-g.base)
	var b Batch
	var err error
	b.End, _, err = s.read(&g, max(from, g.base), func(r record, position int64) {
		if r.kind == kindRow {
			b.Rows, b.Positions = append(b.Rows, r.row), append(b.Positions, position)
		}
	})
	return b, err
}

// read visits about batchSize of a segment's records, and returns where it stopped.
func (s *Spool) read(g *segment, from int64, visit func(r record, position int64)) (next int64, damaged int, err error) {
	file, err := os.Open(s.path(g))
	if errors.Is(err, os.ErrNotExist) {
		s.abandon(err)
		return g.end(), int(g.end() - from), nil
	} else if err != nil {
		return from, 0, err
	}
	defer file.Close()
	// What is missing from a file that was cut short stays zero, which is no record.
	data := make([]byte, min(g.end()-from, batchSize+maxRecord))
	if _, err := file.ReadAt(data, from-g.base); err != nil && !errors.Is(err, io.EOF) {
		return from, 0, err
	}
	size, damaged := scan(data, batchSize, func(r record, end int) { visit(r, from+int64(end)) })
	return from + int64(size), damaged, nil
}

// abandon gives up on a segment that someone has deleted. Counting that as a failed
// sync stops paid calls until the next sync has made a new one.
func (s *Spool) abandon(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setErr(&s.syncErr, cause)
}

// Ack says that a batch is safely stored elsewhere.
func (s *Spool) Ack(b Batch) {
	s.mu.Lock()
	s.acked = b.End
	s.pending -= len(b.Rows)
	if len(s.segments) > 0 && s.acked == s.last().end() {
		s.pending = 0 // rows that were damaged are never read
	}
	s.mu.Unlock()
	s.trim()
}
