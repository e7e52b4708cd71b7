package account

import (
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

// spareShare is the part of what is left that a router leases ahead of need. It is
// all that a router can strand, beyond its calls in flight, by vanishing with its disk.
const spareShare = 32

// A meter is this router's view of one budget, guarded by the Book's lock.
//
// Safety rests on lease alone: the tokens service has set that much aside, and calls
// start only while held fits in it. The other figures may be a moment old, and only
// decide whether to ask for more, lower a cap, wait or refuse.
type meter struct {
	limit
	lease   int64
	expires time.Time
	// held is the part of the lease that calls in flight have reserved.
	held int64
	// spent is the whole budget's use, and unreported the part of it that this router
	// has charged since it drew up its last claim.
	spent, unreported int64
	// elsewhere is what other routers have leased.
	elsewhere int64

	calls   int   // holds and waiters, which keep the meter alive
	waiters int   // calls that have not been admitted yet
	wanted  int64 // what those of them that only lack a lease need
	largest int64 // the largest input admitted so far

	used      time.Time
	changed   bool // since the last claim
	exhausted bool
}

func (m *meter) left() int64      { return m.amount - m.spent }
func (m *meter) available() int64 { return m.left() - m.elsewhere - m.held }

func (m *meter) covers(amount int64, now time.Time) bool {
	return amount <= m.lease-m.held && now.Before(m.expires)
}

func (m *meter) settle(reserved, charged int64) {
	m.held -= reserved
	m.lease -= charged
	m.spent += charged
	m.unreported += charged
	m.calls--
	m.changed = true
}

// refuse notes that a call did not fit. Spending seldom ends at exactly 100%, so a
// budget also counts as exhausted when it turns away a call of an ordinary size.
func (m *meter) refuse(input int64) (news bool) {
	used := float64(m.spent) / float64(m.amount)
	if m.exhausted || used < 0.7 || used < 0.85 && input > m.largest {
		return false
	}
	m.exhausted, m.changed = true, true
	return true
}

// claim gives back the part of the lease that is not needed, or asks for more.
func (m *meter) claim(closing bool) *tokensv1.Claim {
	target := m.held
	if !closing {
		available := max(m.available(), 0)
		target += min(m.wanted, available) + available/spareShare
	}
	m.lease = max(min(m.lease, target), m.held)
	m.unreported, m.changed = 0, false
	return &tokensv1.Claim{
		Scope: m.scope, Name: m.name, Period: m.period, Unit: m.unit, Limit: m.amount,
		Keep: m.lease, Reserved: m.held, Want: target - m.lease, Exhausted: m.exhausted,
	}
}

func (m *meter) grant(g *tokensv1.Grant, expires time.Time) {
	m.lease += g.GetGranted()
	m.spent = g.GetSpent() + m.unreported
	m.elsewhere = g.GetLeasedElsewhere()
	m.expires = expires
}
