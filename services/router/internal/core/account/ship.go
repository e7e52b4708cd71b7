package account

import (
	"context"
	"fmt"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

const (
	// A round costs two fsyncs, so after a burst of them rows are left to gather.
	roundBurst = 50
	roundGap   = 250 * time.Millisecond
	// heartbeat is how often leases are renewed, and idleLease how long an unused one is kept.
	heartbeat = 2 * time.Second
	idleLease = 30 * time.Second
	// After a failure, the next round waits retryGap, or hurriedRetryGap if a call needs it.
	retryGap        = 500 * time.Millisecond
	hurriedRetryGap = 25 * time.Millisecond
	exchangeTimeout = 5 * time.Second
)

// A round ships every row written before it began, and then renews leases.
type round struct {
	done chan struct{}
	err  error // set before done is closed
}

func newRound() *round { return &round{done: make(chan struct{})} }

func (r *round) finish(err error) {
	r.err = err
	close(r.done)
}

func (r *round) finished() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// A shipper is the one goroutine that talks to the tokens service.
type shipper struct {
	*Book
	turn, answered int64
	// renewed is when every lease was last claimed; zero if that is in doubt.
	renewed time.Time
	failing bool
}

func newShipper(b *Book) *shipper {
	return &shipper{Book: b, turn: b.spool.Epoch(), answered: b.spool.Epoch()}
}

func (s *shipper) run(ctx context.Context) {
	var due time.Time // of the next round, had there been no burst
	for ctx.Err() == nil {
		if s.ship(ctx) != nil {
			pause(ctx, hurriedRetryGap, nil, nil)
			pause(ctx, retryGap, s.urgent, nil)
			continue
		}
		if earliest := time.Now().Add(-roundBurst * roundGap); due.Before(earliest) {
			due = earliest
		}
		if !due.After(time.Now()) {
			due = due.Add(roundGap)
		}
		if !pause(ctx, time.Until(due), s.urgent, nil) {
			pause(ctx, heartbeat, s.urgent, s.wake)
		}
	}
}

// pause reports whether it was cut short by either signal.
func pause(ctx context.Context, d time.Duration, one, other <-chan struct{}) bool {
	select {
	case <-one:
	case <-other:
	case <-ctx.Done():
	case <-time.After(d):
		return false
	}
	return true
}

// ship runs one round.
func (s *shipper) ship(ctx context.Context) error {
	s.mu.Lock()
	r := s.next
	s.next = newRound()
	// The claims must leave out exactly the charges that lie before end.
	end, diskErr := s.spool.End()
	var c claims
	if diskErr == nil {
		c = s.drawUpClaims()
	}
	s.mu.Unlock()

	// Syncing first means that no power cut can take a row that the ledger has, and
	// leave its reservation to become a second one. The spool reports a failure.
	_ = s.spool.Sync()
	err := s.send(ctx, end, c)
	s.report(ctx, err)
	if err == nil && diskErr != nil {
		err = fmt.Errorf("%w: %w", ErrDisk, diskErr)
	}
	if err != nil {
		s.renewed = time.Time{}
	}
	r.finish(err)
	return err
}

func (s *shipper) report(ctx context.Context, err error) {
	switch {
	case err != nil && !s.failing && ctx.Err() == nil:
		s.log.Warn("usage cannot be sent to the tokens service; it is spooled, and paid calls stop when their lease ends", "error", err)
	case err == nil && s.failing:
		s.log.Info("usage is reaching the tokens service again")
	}
	s.failing = err != nil
}

// send ships the spool up to end, with the claims in the last request.
func (s *shipper) send(ctx context.Context, end int64, c claims) error {
	for {
		batch, err := s.spool.Next(end)
		if err != nil {
			return err
		}
		req := &tokensv1.SyncRequest{Attempts: batch.Rows, Positions: batch.Positions}
		last := batch.End == end
		if last {
			req.Claims, req.ReleaseOthers = c.list, c.all
		}
		if len(req.Attempts) > 0 || len(req.Claims) > 0 || req.ReleaseOthers {
			if err := s.exchange(ctx, req, c); err != nil {
				return err
			}
		}
		s.spool.Ack(batch)
		if last {
			return nil
		}
	}
}

func (s *shipper) exchange(ctx context.Context, req *tokensv1.SyncRequest, c claims) error {
	ctx, cancel := context.WithTimeout(ctx, exchangeTimeout)
	defer cancel()
	s.turn++
	req.SpoolId, req.Turn, req.AnsweredTurn = s.spool.ID(), s.turn, s.answered
	sent := time.Now()
	reply, err := s.peer.Sync(ctx, req)
	if err != nil {
		return err
	}
	if len(reply.Grants) != len(req.Claims) {
		return fmt.Errorf("%d claims were answered with %d grants", len(req.Claims), len(reply.Grants))
	}
	// Notices come only with claims, so a reply without them confirms none.
	if len(req.Claims) > 0 {
		s.answered = s.turn
	}
	for _, notice := range s.accept(reply, c.meters[:len(reply.Grants)], sent) {
		s.log.Warn("a budget has reached a mark", "budget", notice.Budget.String(), "percent", notice.Percent)
		if s.notify != nil {
			s.notify(notice)
		}
	}
	return nil
}
