package spool

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sort"
	"time"
)

const (
	// segmentSize is the size past which the next sync starts a new segment.
	segmentSize = 4 << 20
	// segmentSpan is the range of positions set aside for each segment.
	segmentSpan = 1 << 30
	segmentName = "%016x.spool"
)

var errSegmentFull = errors.New("the spool's segment is full, and no new one could be made")

// A segment is one file. A position is its base plus an offset in it.
type segment struct {
	base, size int64
	// unsettled counts its open reservations, which keep it from being deleted.
	unsettled int
}

func (g *segment) end() int64 { return g.base + g.size }

func (s *Spool) last() *segment { return s.segments[len(s.segments)-1] }

func (s *Spool) segmentOf(t Ticket) *segment {
	return s.segments[sort.Search(len(s.segments), func(i int) bool { return s.segments[i].base > int64(t) })-1]
}

func (s *Spool) path(g *segment) string {
	return filepath.Join(s.folder.Name(), fmt.Sprintf(segmentName, g.base))
}

// nextBase follows the clock, so that a folder restored from a backup does not use
// positions again, and the last segment, in case the clock has gone back.
func (s *Spool) nextBase() int64 {
	if len(s.segments) == 0 {
		return time.Now().UnixNano()
	}
	return max(time.Now().UnixNano(), s.last().base+segmentSpan)
}

// Sync makes what has been written survive a power cut, and starts a new segment
// when one is due. Writers do not wait for it.
func (s *Spool) Sync() error { return s.sync(false) }

func (s *Spool) sync(rotate bool) (err error) {
	s.mu.Lock()
	file, unsynced := s.active, s.unsynced
	s.unsynced = false
	// Only a write shows that the disk is back, and paid calls have stopped making them.
	if s.writeErr != nil && len(s.unwritten) == 0 {
		_ = s.write(record{kind: kindCancellation, row: make([]byte, 1024)})
	}
	// After a failed fsync, a later one on the same file proves nothing.
	rotate = rotate || file == nil || s.syncErr != nil || s.last().size >= segmentSize
	s.mu.Unlock()

	if rotate {
		if err = s.rotate(); err == nil && file != nil {
			defer file.Close()
		}
	}
	if file != nil && (unsynced || rotate) {
		err = errors.Join(err, file.Sync())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setErr(&s.syncErr, err)
	return err
}

func (s *Spool) rotate() error {
	s.mu.Lock()
	next := &segment{base: s.nextBase()}
	s.mu.Unlock()
	file, err := os.OpenFile(s.path(next), os.O_CREATE|os.O_WRONLY|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := s.folder.Sync(); err != nil {
		return errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.segments, s.active = append(s.segments, next), file
	return nil
}

// trim deletes finished segments strictly in order: a reservation that outlived the
// record that settles it would become a second row. The last is always kept.
func (s *Spool) trim() {
	for {
		s.mu.Lock()
		if len(s.segments) < 2 || s.segments[0].unsettled > 0 || s.segments[0].size > 0 && s.segments[0].end() > s.acked {
			s.mu.Unlock()
			return
		}
		first := s.segments[0]
		s.mu.Unlock()

		err := os.Remove(s.path(first))
		if err == nil || errors.Is(err, os.ErrNotExist) {
			err = s.folder.Sync()
		}
		if err != nil {
			s.log.Warn("a finished spool segment could not be deleted", "error", err)
			return
		}
		s.mu.Lock()
		s.segments = s.segments[1:]
		s.mu.Unlock()
	}
}
