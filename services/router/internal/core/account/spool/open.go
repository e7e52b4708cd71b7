package spool

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// ErrInUse means that another router has the folder open.
var ErrInUse = errors.New("another router is using it; give each its own data folder")

// Open locks a folder, creating it if need be, and turns the reservations that
// its last user left unsettled into rows.
func Open(dir string, log *slog.Logger) (*Spool, error) {
	s := &Spool{log: log}
	if err := s.open(dir); err != nil {
		s.folder.Close()
		return nil, fmt.Errorf("open the usage spool %s: %w", dir, err)
	}
	return s, nil
}

func (s *Spool) open(dir string) (err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if s.folder, err = os.Open(dir); err != nil {
		return err
	}
	if err := syscall.Flock(int(s.folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrInUse
	} else if err != nil {
		return err
	}
	if err := s.list(); err != nil {
		return err
	}
	unsettled, err := s.replay()
	if err != nil {
		return err
	}
	s.epoch = s.nextBase()
	// A full disk has been logged, and must not keep local models from answering.
	_ = s.Sync()
	for _, ticket := range slices.Sorted(maps.Keys(unsettled)) {
		s.segmentOf(ticket).unsettled++
		s.Append(unsettled[ticket], ticket)
	}
	if len(unsettled) > 0 {
		s.log.Warn("calls that were in flight when the router stopped are charged in full, as estimates", "calls", len(unsettled))
	}
	return nil
}

// list finds the segments and the id. The id is a file's name, which cannot be torn.
func (s *Spool) list() error {
	entries, err := os.ReadDir(s.folder.Name())
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".id"); ok {
			s.id = id
		}
		g := new(segment)
		if _, err := fmt.Sscanf(entry.Name(), segmentName, &g.base); err != nil || filepath.Base(s.path(g)) != entry.Name() {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		g.size = info.Size()
		s.segments = append(s.segments, g)
	}
	if s.id != "" {
		return nil
	}
	s.id = rand.Text()
	return os.WriteFile(filepath.Join(s.folder.Name(), s.id+".id"), nil, 0o600)
}

// replay counts the rows on disk, and returns the reservations that none settles.
func (s *Spool) replay() (map[Ticket][]byte, error) {
	unsettled := make(map[Ticket][]byte)
	visit := func(r record, position int64) {
		switch r.kind {
		case kindReservation:
			if int64(r.ticket) == position-int64(headerSize+len(r.row)) {
				unsettled[r.ticket] = bytes.Clone(r.row)
			}
		case kindRow:
			s.pending++
			fallthrough
		case kindCancellation:
			delete(unsettled, r.ticket)
		}
	}
	for _, g := range s.segments {
		for from := g.base; from < g.end(); {
			next, damaged, err := s.read(g, from, visit)
			if err != nil {
				return nil, err
			}
			if from = next; damaged > 0 {
				s.log.Warn("skipped a torn or damaged part of the usage spool", "file", s.path(g), "bytes", damaged)
			}
		}
		// The last process may have died before its sync.
		if err := syncFile(s.path(g)); err != nil {
			s.log.Warn("a spool segment could not be synced", "error", err)
		}
	}
	return unsettled, nil
}

func syncFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
