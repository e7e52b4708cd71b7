package spool

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/account/spool/spooltest"
)

var quiet = slog.New(slog.DiscardHandler)

func open(t *testing.T, dir string) *Spool {
	t.Helper()
	s, err := Open(dir, quiet)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A reader applies each position once, as the tokens service does.
type reader struct {
	rows    []string
	applied int64
}

func (r *reader) drain(t *testing.T, s *Spool) []string {
	t.Helper()
	end, err := s.End()
	must(t, err)
	must(t, s.Sync())
	for {
		b, err := s.Next(end)
		must(t, err)
		for i, row := range b.Rows {
			if b.Positions[i] > r.applied {
				r.rows, r.applied = append(r.rows, string(bytes.TrimRight(row, " "))), b.Positions[i]
			}
		}
		if s.Ack(b); b.End == end {
			return r.rows
		}
	}
}

func padded(text string) []byte { return []byte(text + strings.Repeat(" ", MaxRow-len(text))) }

func TestEveryRowArrivesOnceThroughCrashes(t *testing.T) {
	for seed := range uint64(4) {
		rnd := rand.New(rand.NewPCG(seed, 1))
		dir := t.TempDir()
		s := open(t, dir)
		id := s.ID()
		var r reader
		var want []string
		var tickets []Ticket
		var standIns []string
		restart := func(left string) {
			must(t, s.Close())
			dir, s = left, open(t, left)
			want, tickets, standIns = append(want, standIns...), nil, nil
		}
		for n := range 300 {
			name := fmt.Sprint(n)
			switch op := rnd.IntN(40); {
			case op == 0:
				restart(spooltest.Crash(t, dir))
			case op == 1:
				restart(dir)
			case op < 5:
				r.drain(t, s)
			case op < 18:
				ticket, err := s.Reserve([]byte("lost " + name))
				must(t, err)
				tickets, standIns = append(tickets, ticket), append(standIns, "lost "+name)
			case op < 30 && len(tickets) > 0:
				i := rnd.IntN(len(tickets))
				if op < 21 {
					s.Cancel(tickets[i])
				} else {
					s.Append([]byte(name), tickets[i])
					want = append(want, name)
				}
				tickets, standIns = slices.Delete(tickets, i, i+1), slices.Delete(standIns, i, i+1)
			default:
				s.Append(padded(name), 0)
				want = append(want, name)
			}
		}
		restart(spooltest.Crash(t, dir))
		if got := r.drain(t, s); !slices.Equal(got, want) || s.ID() != id {
			t.Fatalf("seed %d: got %q from %s, want %q from %s", seed, got, s.ID(), want, id)
		}
	}
}

func TestTornSettlementLeavesTheReservation(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	s.Append([]byte("before"), 0)
	ticket, err := s.Reserve([]byte("lost"))
	must(t, err)
	whole := s.last().size
	s.Append([]byte("done"), ticket)
	for size := whole; size <= s.last().size; size++ {
		left := spooltest.Crash(t, dir)
		must(t, os.Truncate(spooltest.Segments(left)[0], size))
		want := []string{"before", "lost"}
		if size == s.last().size {
			want[1] = "done"
		}
		if got := new(reader).drain(t, open(t, left)); !slices.Equal(got, want) {
			t.Fatalf("cut at %d: got %q, want %q", size, got, want)
		}
	}
}

func TestFullDiskStopsReservationsAndLosesNoRow(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	var r reader
	for range 40 {
		s.Append(padded(""), 0)
	}
	r.drain(t, s)
	r.rows = nil
	ticket, err := s.Reserve([]byte("lost"))
	must(t, err)

	mend := spooltest.FillDisk(t, dir, headerSize+2)
	s.Append([]byte("paid"), ticket)
	s.Append([]byte("free"), 0)
	if _, err := s.Reserve([]byte("refused")); err == nil {
		t.Error("a reservation was taken")
	}
	if pending, err := s.Status(); pending != 2 || err == nil {
		t.Errorf("Status() = %d, %v; want 2 and the cause", pending, err)
	}
	if _, err := s.End(); err == nil {
		t.Error("End hid the rows that are not on disk")
	}
	mend()

	if got := r.drain(t, s); !slices.Equal(got, []string{"paid", "free"}) {
		t.Errorf("got %q", got)
	}
	if _, err := s.Reserve([]byte("next")); err != nil {
		t.Errorf("with room again: %v", err)
	}
}

func TestFinishedSegmentsAreDeletedBehindTheOldestOpenCall(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	var r reader
	ticket, err := s.Reserve([]byte("lost"))
	must(t, err)
	for range 2 {
		for range segmentSize / MaxRow {
			s.Append(padded(""), 0)
		}
		r.drain(t, s)
	}
	if got := len(spooltest.Segments(dir)); got != 3 {
		t.Errorf("%d segments with a call open, want 3", got)
	}
	s.Cancel(ticket)
	r.drain(t, s)
	if got := len(spooltest.Segments(dir)); got != 1 {
		t.Errorf("%d segments afterwards, want 1", got)
	}
}

func TestFolderServesOneRouter(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	if _, err := Open(dir, quiet); !errors.Is(err, ErrInUse) {
		t.Errorf("got %v, want %v", err, ErrInUse)
	}
}

func FuzzScanFindsRecordsAroundDamage(f *testing.F) {
	whole := record{kindReservation, 7, []byte("row")}.appendTo(nil)
	f.Add([]byte("row"), whole[:len(whole)-1])
	f.Add([]byte{}, append(slices.Clone(magic), 0, 0, 0, 0, 0xff, 0xff))
	f.Add(whole, make([]byte, 64))
	f.Fuzz(func(t *testing.T, row, damage []byte) {
		want := record{kindRow, 1 << 40, row[:min(len(row), MaxRow)]}
		data := want.appendTo(append(want.appendTo(nil), damage...))
		var found, intact int
		end, damaged := scan(data, len(data), func(r record, _ int) {
			intact += headerSize + len(r.row)
			if r.kind == want.kind && r.ticket == want.ticket && bytes.Equal(r.row, want.row) {
				found++
			}
		})
		if found < 2 || end != len(data) || intact+damaged != len(data) {
			t.Fatalf("found %d of 2; of %d bytes, read %d, with %d intact and %d damaged", found, len(data), end, intact, damaged)
		}
	})
}
