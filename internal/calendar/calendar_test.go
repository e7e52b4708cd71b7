package calendar_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/signalbox-router/signalbox/internal/calendar"
)

func in(t *testing.T, zone, instant string) time.Time {
	t.Helper()
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	at, err := time.Parse(time.RFC3339, instant)
	if err != nil {
		t.Fatal(err)
	}
	return at.In(location)
}

func TestPeriodsAreNamedInTheirZone(t *testing.T) {
	for _, tt := range []struct {
		zone, instant string
		unit          calendar.Unit
		want          string
	}{
		{"Asia/Taipei", "2027-01-31T16:00:00Z", calendar.Month, "2027-02"},
		{"Asia/Taipei", "2027-01-31T15:59:59Z", calendar.Day, "2027-01-31"},
		{"Asia/Kathmandu", "2027-01-31T00:00:00Z", calendar.Hour, "2027-01-31T05:00:00+05:45"},
		{"America/New_York", "2026-11-01T05:30:00Z", calendar.Hour, "2026-11-01T01:00:00-04:00"},
		{"America/New_York", "2026-11-01T06:30:00Z", calendar.Hour, "2026-11-01T01:00:00-05:00"},
		{"America/Santiago", "2026-09-06T12:00:00Z", calendar.Day, "2026-09-06"},
		{"UTC", "2027-01-31T00:00:00Z", 0, ""},
	} {
		if got := tt.unit.Of(in(t, tt.zone, tt.instant)).String(); got != tt.want {
			t.Errorf("%s in %s is in %q, want %q", tt.instant, tt.zone, got, tt.want)
		}
	}
}

func TestEveryInstantIsInsideItsPeriod(t *testing.T) {
	// These skip midnight, repeat it, or move by half an hour.
	for _, zone := range []string{"America/Santiago", "America/Havana", "Asia/Beirut", "Atlantic/Azores", "Australia/Lord_Howe"} {
		for at := in(t, zone, "2026-01-01T00:00:00Z"); at.Year() < 2027; at = at.Add(29 * time.Minute) {
			for _, unit := range []calendar.Unit{calendar.Hour, calendar.Day, calendar.Month} {
				if p := unit.Of(at); at.Before(p.Start) || !at.Before(p.End) {
					t.Fatalf("%v in %s is outside %v to %v", at, zone, p.Start, p.End)
				}
			}
		}
	}
}
