// Package spool keeps ledger rows on the router's disk until they are acknowledged.
//
// A row is one write to the operating system, so it outlives the process at once;
// [Spool.Sync] makes it outlive the machine. Each row has a position that never
// changes and is never used again, by which its reader can apply it exactly once.
// A reservation that was not settled when the process ended becomes a row at the
// next start. One goroutine syncs, reads and acknowledges; any may write.
package spool

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
)

// maxUnwritten bounds the rows held in memory while the disk takes none.
const maxUnwritten = 100_000

// A Ticket names a reservation. It is zero for a row that had none.
type Ticket int64

// A Spool is one folder of segment files.
type Spool struct {
	id     string
	folder *os.File // locked while the spool is open
	log    *slog.Logger
	epoch  int64

	mu        sync.Mutex
	segments  []*segment // oldest first; the last is written through active
	active    *os.File   // nil when no segment could be made
	buf       []byte
	acked     int64
	pending   int
	unsynced  bool
	unwritten []record
	dropped   int
	writeErr  error
	syncErr   error
}

// ID identifies the folder, across restarts.
func (s *Spool) ID() string { return s.id }

// Epoch exceeds that of the folder's last use by at least 2^30.
func (s *Spool) Epoch() int64 { return s.epoch }

// Reserve writes the row that will stand if the ticket is never settled.
func (s *Spool) Reserve(row []byte) (Ticket, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.syncErr != nil || len(s.unwritten) > 0 || s.active == nil {
		return 0, cmp.Or(s.syncErr, s.writeErr, os.ErrClosed)
	}
	last := s.last()
	ticket := Ticket(last.end())
	if err := s.write(record{kindReservation, ticket, row}); err != nil {
		return 0, err
	}
	last.unsettled++
	return ticket, nil
}

// Append adds a finished row, and settles its ticket if it has one. If the disk
// does not take the row, it is kept in memory and [Spool.End] tries again.
func (s *Spool) Append(row []byte, ticket Ticket) { s.keep(record{kindRow, ticket, row}) }

// Cancel settles a ticket with no row.
func (s *Spool) Cancel(ticket Ticket) { s.keep(record{kind: kindCancellation, ticket: ticket}) }

func (s *Spool) keep(r record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.unwritten) == 0 && s.write(r) == nil {
		return
	}
	// Reservations have stopped by now, so the rows that settle them are bounded.
	if len(s.unwritten) >= maxUnwritten && r.ticket == 0 {
		s.dropped++
		return
	}
	r.row = bytes.Clone(r.row)
	s.unwritten = append(s.unwritten, r)
}

// write leaves the end where it was on failure, so the next write covers a torn one.
func (s *Spool) write(r record) error {
	if s.active == nil {
		return cmp.Or(s.syncErr, os.ErrClosed)
	}
	last := s.last()
	s.buf = r.appendTo(s.buf[:0])
	err := errSegmentFull
	if last.size+maxRecord < segmentSpan {
		_, err = s.active.WriteAt(s.buf, last.size)
	}
	s.setErr(&s.writeErr, err)
	if err != nil {
		return err
	}
	last.size += int64(len(s.buf))
	s.unsynced = true
	if r.kind == kindRow {
		s.pending++
	}
	if r.kind != kindReservation && r.ticket != 0 {
		s.segmentOf(r.ticket).unsettled--
	}
	return nil
}

// setErr reports when the spool starts or stops failing.
func (s *Spool) setErr(field *error, err error) {
	was := s.err()
	*field = err
	switch now := s.err(); {
	case was == nil && now != nil:
		s.log.Error("usage cannot be written to disk, so paid calls are stopped; free some space or mend the disk", "error", now)
	case was != nil && now == nil:
		s.log.Warn("usage can be written to disk again", "local_rows_lost", s.dropped)
		s.dropped = 0
	}
}

func (s *Spool) err() error { return cmp.Or(s.writeErr, s.syncErr) }

// Status returns the number of rows not yet acknowledged, and why the disk is
// failing, if it is.
func (s *Spool) Status() (pending int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pending + len(s.unwritten), s.err()
}

// End writes what is held in memory, and returns the position of the last record.
// An error means that some rows are still not on disk.
func (s *Spool) End() (int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	for len(s.unwritten) > 0 && err == nil {
		if err = s.write(s.unwritten[0]); err == nil {
			s.unwritten = s.unwritten[1:]
		}
	}
	if err == nil {
		s.unwritten = nil
	}
	if len(s.segments) == 0 {
		return 0, err
	}
	return s.last().end(), err
}

// Close syncs the spool and unlocks its folder. It fails if any row is lost.
func (s *Spool) Close() error {
	_, err := s.End()
	s.mu.Lock()
	if err != nil {
		err = fmt.Errorf("%d rows of usage could not be written: %w", len(s.unwritten), err)
	}
	drained := s.active != nil && s.pending == 0 && s.last().size > 0
	s.mu.Unlock()
	err = errors.Join(err, s.sync(drained))
	s.trim()

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.active != nil {
		err = errors.Join(err, s.active.Close())
		s.active = nil
	}
	return errors.Join(err, s.folder.Close())
}
