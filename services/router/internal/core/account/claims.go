package account

import (
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

// claims are what one round asks of the budgets.
type claims struct {
	list   []*tokensv1.Claim
	meters []*meter // one for each claim
	// all means that any lease left out is given up.
	all bool
}

// drawUpClaims covers the meters that have changed, and at each heartbeat all of
// them. The lock is held.
func (s *shipper) drawUpClaims() claims {
	now := time.Now()
	doubt := s.renewed.IsZero()
	c := claims{all: doubt || len(s.meters) > 0 && (s.closing || now.Sub(s.renewed) >= heartbeat)}
	if c.all {
		s.renewed = now
	}
	for id, m := range s.meters {
		switch {
		case c.all && !doubt && m.calls == 0 && !m.changed && now.Sub(m.used) >= idleLease:
			delete(s.meters, id)
		case c.all || m.changed:
			c.list, c.meters = append(c.list, m.claim(s.closing)), append(c.meters, m)
		}
	}
	return c
}

// accept takes the grants of a request that was sent at a given time, and returns its notices.
func (s *shipper) accept(reply *tokensv1.SyncResponse, meters []*meter, sent time.Time) []Notice {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stalled = false
	for i, m := range meters {
		m.grant(reply.Grants[i], sent.Add(reply.LeaseDuration.AsDuration()))
	}
	s.wakeWaiters()
	var notices []Notice
	for _, n := range reply.Notices {
		if i := int(n.Claim); i >= 0 && i < len(meters) {
			notices = append(notices, Notice{meters[i].describe(meters[i].spent), int(n.Percent)})
		}
	}
	return notices
}
