// Package calendar divides time into the minutes, hours, days and months of one zone.
package calendar

import "time"

// A Unit is a length of period. The zero Unit has one period, without bounds or name.
type Unit int

// The units.
const (
	Hour Unit = iota + 1
	Day
	Month
	Minute
)

// A Period holds the instants from Start up to, but not including, End.
type Period struct {
	Unit       Unit
	Start, End time.Time
}

// Of returns the period that holds t, in t's zone.
func (u Unit) Of(t time.Time) Period {
	y, m, d := t.Date()
	switch zone := t.Location(); u {
	case Minute:
		start := t.Truncate(time.Minute)
		return Period{u, start, start.Add(time.Minute)}
	case Hour:
		// time.Date could not tell apart the two hours that share a name in autumn.
		start := t.Add(-time.Duration(t.Minute()*60+t.Second())*time.Second - time.Duration(t.Nanosecond()))
		return Period{u, start, start.Add(time.Hour)}
	case Day:
		return Period{u, midnight(y, m, d, zone), midnight(y, m, d+1, zone)}
	case Month:
		return Period{u, midnight(y, m, 1, zone), midnight(y, m+1, 1, zone)}
	}
	return Period{}
}

// midnight returns a day's first instant, also where summer time skips 00:00.
func midnight(y int, m time.Month, d int, zone *time.Location) time.Time {
	t := time.Date(y, m, d, 0, 0, 0, 0, zone)
	if t.Hour() > 12 {
		_, t = t.ZoneBounds()
	}
	return t
}

// String returns a name such as 2027-01-31T09:00:00+08:00, 2027-01-31 or 2027-01.
func (p Period) String() string {
	return p.Start.Format([]string{Minute: time.RFC3339, Hour: time.RFC3339, Day: time.DateOnly, Month: "2006-01"}[p.Unit])
}
