package notify

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"google.golang.org/protobuf/types/known/durationpb"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

const (
	sendTime     = 10 * time.Second
	firstPause   = 250 * time.Millisecond
	longestPause = time.Minute
	longestHint  = 15 * time.Minute
)

// A Channel is one place that takes messages: a webhook, or a chat.
type Channel struct {
	// ID is the same on every router. Kind and Host are for the ledger.
	ID, Kind, Host string
	// Notices is false for a channel that gets only replies.
	Notices        bool
	AllowLocalOnly bool
	// Longest is the most UTF-16 units in one part, before escaping.
	Longest int
	// Send escapes and sends one part. Its error is worth a retry, unless that is a
	// [Refusal] that says otherwise, and holds neither a secret nor the text.
	Send func(ctx context.Context, text string, reply *Reply) error
}

// A Refusal is a channel's own account of why it did not take a message.
type Refusal struct {
	Reason string
	// Final means that trying again cannot help.
	Final      bool
	RetryAfter time.Duration
}

func (r *Refusal) Error() string { return r.Reason }

// NewClient returns a client for a channel. It follows no redirect, which would take
// the text to a host that the ledger does not name.
func NewClient() *http.Client {
	return &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// WithoutURL strips the URL, which is a channel's secret, from the error of a request.
// It returns nil for any other error.
func WithoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return nil
}

// A parcel is a message on its way to one channel.
type parcel struct {
	Message
	tries, partsSent int
}

// sendPart makes one try at a parcel's next part, and records it. A parcel for a channel that is gone is done.
func (n *Notifier) sendPart(ctx context.Context, l *lane, p *parcel) (done bool, err error) {
	c := l.channel.Load()
	if c == nil {
		return true, nil
	}
	parts := p.parts(c, n.PublicURL())
	if p.partsSent >= len(parts) {
		return true, nil
	}
	p.tries++
	row := &tokensv1.Attempt{
		RequestId: p.RequestID, Number: int32(p.tries), Key: p.Key, Provider: c.Kind, Host: c.Host, Outcome: tokensv1.Outcome_OUTCOME_ANSWERED,
	}
	if p.quotes(c) {
		if row.Facts = (&tokensv1.Facts{LocalOnly: p.LocalOnly}); p.LocalOnly {
			row.AllowCloud = []string{"allow_local_only"}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, sendTime)
	defer cancel()
	began := time.Now()
	err = c.Send(ctx, parts[p.partsSent], p.Reply)
	if row.Latency = durationpb.New(time.Since(began)); err != nil {
		row.Outcome, row.Failure = tokensv1.Outcome_OUTCOME_FAILED, "unavailable"
		n.failures.Add(ctx, 1, metric.WithAttributes(attribute.String("channel", c.Kind)))
	} else {
		p.partsSent++
	}
	n.Ledger.Record(nil, row)
	return p.partsSent == len(parts), err
}

// pauseAfter says how long to wait after the latest of so many failures, and whether to try again at all.
func pauseAfter(err error, failures int) (pause time.Duration, again bool) {
	pause = min(firstPause<<min(failures-1, 16), longestPause)
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return max(pause, min(refusal.RetryAfter, longestHint)), !refusal.Final
	}
	return pause, true
}
