package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a static binary in a bare image has no zone files
)

// A Duration is written as a number of seconds, or as "90s", "5m" or "30d".
type Duration time.Duration

// Std returns d as the standard library's type.
func (d Duration) Std() time.Duration { return time.Duration(d) }

// UnmarshalText reads either form.
func (d *Duration) UnmarshalText(text []byte) error {
	s := strings.ToLower(string(text))
	if _, err := strconv.ParseFloat(s, 64); err == nil {
		s += "s"
	}
	if days, ok := strings.CutSuffix(s, "d"); ok {
		if n, err := strconv.ParseFloat(days, 64); err == nil {
			s = strconv.FormatFloat(24*n, 'f', -1, 64) + "h"
		}
	}
	parsed, err := time.ParseDuration(s)
	if err != nil && wellFormedDuration.MatchString(s) {
		return ErrTooLong
	}
	if err != nil || parsed <= 0 {
		return errors.New(`write a positive number of seconds, or a duration such as "90s", "5m" or "30d"`)
	}
	*d = Duration(parsed)
	return nil
}

// ErrTooLong is the fault of a duration that Go cannot hold.
var ErrTooLong = errors.New("is longer than the limit of 292 years")

var wellFormedDuration = regexp.MustCompile(`^(\d+(\.\d+)?[hms])+$`)

// A Quota is a number of tokens, or "unlimited".
type Quota struct {
	Tokens  int64
	Limited bool
	written bool
}

// UnmarshalText reads either form.
func (q *Quota) UnmarshalText(text []byte) error {
	if strings.EqualFold(string(text), "unlimited") {
		*q = Quota{written: true}
		return nil
	}
	n, ok := parseWhole(string(text))
	if !ok {
		return errors.New(`write a whole number of tokens with no separators, or "unlimited"`)
	}
	*q = Quota{Tokens: n, Limited: true, written: true}
	return nil
}

func (q *Quota) orDefault(tokens int64) {
	if !q.written {
		*q = Quota{Tokens: tokens, Limited: true}
	}
}

// parseWhole reads a number that is whole and not negative, also as 2e6 or 15.0.
// It refuses 100.000, which in much of the world is a hundred thousand.
func parseWhole(s string) (int64, bool) {
	if strings.HasSuffix(s, ".000") {
		return 0, false
	}
	f, err := strconv.ParseFloat(s, 64)
	return int64(f), err == nil && f >= 0 && f <= 1<<62 && f == math.Trunc(f)
}

// A Timezone is written as its IANA name. The zero value is UTC.
type Timezone struct{ location *time.Location }

// Location returns the zone.
func (z Timezone) Location() *time.Location {
	if z.location == nil {
		return time.UTC
	}
	return z.location
}

// UnmarshalText looks the name up.
func (z *Timezone) UnmarshalText(text []byte) (err error) {
	if z.location, err = time.LoadLocation(string(text)); err != nil {
		return errors.New(`write a zone's name, such as "UTC" or "Asia/Taipei"`)
	}
	return nil
}

// MarshalText returns the zone's name.
func (z Timezone) MarshalText() ([]byte, error) { return []byte(z.Location().String()), nil }

// A Secret is a string that does not show when printed or logged.
type Secret string

// Format hides the value from every verb of fmt.
func (Secret) Format(f fmt.State, _ rune) { _, _ = f.Write([]byte("[redacted]")) }

// MarshalText hides the value from encoders and from slog.
func (Secret) MarshalText() ([]byte, error) { return []byte("[redacted]"), nil }
