package ledger

import (
	"bytes"
	"cmp"
	"context"
	"hash/crc32"
	"slices"

	"google.golang.org/protobuf/proto"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

// A Mark is an attempt's place in a listing, wherever the attempt is stored.
type Mark struct {
	Time int64
	// Hash orders attempts that began together.
	Hash uint32
}

// compare puts the newest first.
func (m Mark) compare(other Mark) int {
	return cmp.Or(cmp.Compare(other.Time, m.Time), cmp.Compare(other.Hash, m.Hash))
}

// A Page asks for part of a listing.
type Page struct {
	// RequestID, if set, picks the attempts of one request.
	RequestID string
	// Failed picks the attempts that count as [Failed].
	Failed bool
	// After is where the page before ended; nil for the first.
	After *Mark
	Size  int
}

// List returns picked attempts that are within retention, newest first, and where
// the page ends if there are more.
func (l *Ledger) List(ctx context.Context, f Filter, page Page) (attempts []*tokensv1.Attempt, next *Mark, err error) {
	s := listing{Page: page}
	err = l.view(ctx, f, func(v *view) error {
		s.view, v.since = v, max(v.since, l.oldest())
		if page.After != nil && page.After.Time < v.until {
			v.until = page.After.Time + 1
		}
		if err := v.inbox(ctx, s.attempt); err != nil {
			return err
		}
		return s.under(ctx, node{})
	})
	if err != nil {
		return nil, nil, err
	}
	if s.trim(); len(s.found) > page.Size {
		s.found = s.found[:page.Size]
		next = &s.found[page.Size-1].Mark
	}
	attempts = make([]*tokensv1.Attempt, len(s.found))
	for i, f := range s.found {
		attempts[i] = new(tokensv1.Attempt)
		if proto.Unmarshal(f.attempt, attempts[i]) != nil {
			return nil, nil, errCorrupt
		}
	}
	return attempts, next, nil
}

// A listing keeps the newest attempts that it has seen: a page, and one more.
type listing struct {
	*view
	Page
	found []found
}

type found struct {
	Mark
	attempt []byte
}

func (s *listing) attempt(attempt []byte, e *Entry, _ *Series) {
	if s.RequestID != "" && string(e.requestID) != s.RequestID || s.Failed && e.Sums[Failed] == 0 {
		return
	}
	mark := Mark{e.time, crc32.ChecksumIEEE(attempt)}
	if s.After != nil && mark.compare(*s.After) <= 0 {
		return
	}
	if s.found = append(s.found, found{mark, bytes.Clone(attempt)}); len(s.found) > 2*(s.Size+1) {
		s.trim()
	}
}

// trim drops what cannot be on the page, and narrows the view to match.
func (s *listing) trim() {
	slices.SortFunc(s.found, func(a, b found) int { return a.compare(b.Mark) })
	if len(s.found) > s.Size {
		s.found = s.found[:s.Size+1]
		s.since = s.found[s.Size].Time
	}
}

func (s *listing) under(ctx context.Context, parent node) error {
	children, err := s.children(ctx, parent, s.RequestID != "")
	if err != nil {
		return err
	}
	for _, n := range children {
		worth, err := s.worthOpening(ctx, n)
		switch {
		case worth && n.isBlock:
			err = s.block(ctx, n, s.attempt)
			s.trim()
		case worth:
			err = s.under(ctx, n)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *listing) worthOpening(ctx context.Context, n node) (worth bool, err error) {
	switch {
	case !s.overlaps(n):
		return false, nil
	case s.RequestID != "":
		return !n.isBlock || bytes.Contains(n.requests, appendRequestHash(nil, []byte(s.RequestID))), nil
	case s.match == nil && !s.Failed:
		return true, nil
	}
	err = s.tally(ctx, n, func(_ *Series, sums *Sums) { worth = worth || !s.Failed || sums[Failed] > 0 })
	return worth && err == nil, err
}
