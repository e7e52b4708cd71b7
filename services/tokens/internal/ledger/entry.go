package ledger

import (
	"errors"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

var errDamaged = errors.New("an attempt is damaged")

// The tags of the Attempt fields that are read.
const (
	tagRequestID  = 1<<3 | delimited
	tagTime       = 3<<3 | delimited
	tagKey        = 4<<3 | delimited
	tagOperation  = 5<<3 | varint
	tagProvider   = 6<<3 | delimited
	tagModel      = 7<<3 | delimited
	tagHost       = 10<<3 | delimited
	tagLocal      = 11<<3 | varint
	tagFacts      = 12<<3 | delimited
	tagAllowCloud = 15<<3 | delimited
	tagOutcome    = 17<<3 | varint
	tagTokens     = 20<<3 | delimited
	tagEstimated  = 21<<3 | varint
	tagCharge     = 22<<3 | delimited
	tagTrace      = 23<<3 | delimited
)

// The tags of a privacy finding in the Facts, and of its mark that it was released.
const (
	tagFinding  = 7<<3 | delimited
	tagReleased = 5<<3 | varint
)

// An Entry is what budgets and tallies need of an attempt. It is read straight from
// the wire form, which it points into, because proto.Unmarshal would be most of the
// cost of a row. One Entry may be used for many attempts in turn.
type Entry struct {
	Provider, Key []byte
	// Day, Free and QuotaTokens are those of the attempt's charge.
	Day         []byte
	Free        bool
	QuotaTokens int64
	Sums        Sums
	TraceParent []byte

	time      int64
	requestID []byte
	series    []byte // a serialized [Series]
	sensitive bool
}

// Read fills in the entry from a serialized Attempt.
func (e *Entry) Read(attempt []byte) error {
	*e = Entry{series: e.series[:0]}
	e.Sums[Attempts] = 1
	var damaged, timed, notification, released bool
	for c := (cursor{rest: attempt, damaged: &damaged}); c.next(); {
		if e.readSeries(&c) {
			e.series = append(e.series, c.raw...)
		}
		switch c.tag {
		case tagRequestID:
			e.requestID = c.data
		case tagTime:
			e.time, timed = readTime(c.inner()), true
		case tagOperation:
			notification = tokensv1.Operation(c.number) == tokensv1.Operation_OPERATION_NOTIFICATION
		case tagAllowCloud:
			released = released || string(c.data) == "allow_local_only"
		case tagFacts:
			e.readFacts(c.inner())
		case tagOutcome:
			outcome := tokensv1.Outcome(c.number)
			e.Sums[Failed] = count(outcome == tokensv1.Outcome_OUTCOME_FAILED ||
				outcome == tokensv1.Outcome_OUTCOME_CANCELED || outcome == tokensv1.Outcome_OUTCOME_LOST)
		case tagTokens:
			e.readTokens(c.inner())
		case tagEstimated:
			e.Sums[Estimated] = count(c.number != 0)
		case tagCharge:
			e.readCharge(c.inner())
		case tagTrace:
			e.TraceParent = c.text()
		}
	}
	if notification && released {
		e.sensitive = false
	}
	e.Sums[SensitiveSent] = count(e.sensitive && e.Sums[Local] == 0)
	if damaged || !timed {
		return errDamaged
	}
	return nil
}

// readSeries reports whether the field is one by which attempts are tallied.
func (e *Entry) readSeries(c *cursor) bool {
	switch c.tag {
	case tagKey:
		e.Key = c.text()
	case tagProvider:
		e.Provider = c.text()
	case tagModel, tagHost, tagAllowCloud:
		c.text()
	case tagLocal:
		e.Sums[Local] = count(c.number != 0)
	default:
		return c.tag == tagOperation
	}
	return true
}

func readTime(c cursor) int64 {
	var seconds, fraction int64
	for c.next() {
		switch c.tag {
		case 1<<3 | varint:
			seconds = c.number
		case 2<<3 | varint:
			fraction = int64(int32(c.number))
		}
	}
	t := time.Unix(seconds, fraction)
	if !t.After(earliest) || !t.Before(latest) {
		*c.damaged = true
	}
	return t.UnixNano()
}

func (e *Entry) readFacts(c cursor) {
	const intent, score, localOnly = 1<<3 | varint, 2<<3 | varint, 3<<3 | varint
	for c.next() {
		switch c.tag {
		case intent:
			e.series = appendNested(e.series, tagFacts, c.raw)
		case score:
			if c.number >= 1 && c.number <= Complexities {
				e.Sums[Complexity1+Measure(c.number-1)] = 1
			}
		case localOnly:
			e.sensitive = e.sensitive || c.number != 0
		case tagFinding:
			e.sensitive = e.sensitive || !isReleased(c.inner())
		}
	}
}

func isReleased(finding cursor) (released bool) {
	for finding.next() {
		if finding.tag == tagReleased {
			released = finding.number != 0
		}
	}
	return released
}

func (e *Entry) readTokens(c cursor) {
	classes := [...]Measure{1: Input, Cached, CacheWrite, CacheWriteHour, Output, Reasoning}
	for c.next() {
		if number := c.tag >> 3; c.tag&7 == varint && number >= 1 && number < uint64(len(classes)) {
			e.Sums[classes[number]] = c.number
		}
	}
}

func (e *Entry) readCharge(c cursor) {
	const (
		cost, unpriced, quota = 1<<3 | varint, 2<<3 | varint, 3<<3 | varint
		day, free             = 4<<3 | delimited, 5<<3 | varint
		topModel, saving      = 6<<3 | delimited, 7<<3 | varint
	)
	for c.next() {
		switch c.tag {
		case cost:
			e.Sums[Cost] = c.number
		case unpriced:
			e.Sums[Unpriced] = count(c.number != 0)
		case quota:
			e.QuotaTokens = c.number
		case day:
			e.Day = c.text()
		case free:
			e.Free = c.number != 0
		case topModel:
			c.text()
			e.series = appendNested(e.series, tagCharge, c.raw)
		case saving:
			e.Sums[Saving] = c.number
		}
	}
}

func count(yes bool) int64 {
	if yes {
		return 1
	}
	return 0
}
