package usage

import (
	"context"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/calendar"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger"
)

type timed interface {
	GetSince() string
	GetUntil() string
}

type filtered interface {
	timed
	GetProvider() string
	GetModel() string
	GetKey() string
}

// filter picks what was asked for, among what the caller may see.
func (s *Service) filter(ctx context.Context, req filtered) (ledger.Filter, error) {
	f, err := s.span(req)
	if err != nil {
		return f, err
	}
	provider, model, key := strings.TrimSpace(req.GetProvider()), strings.TrimSpace(req.GetModel()), strings.TrimSpace(req.GetKey())
	caller := access.From(ctx)
	if !caller.Admin && !fits(key, caller.Name) {
		return f, status.Error(codes.PermissionDenied, "only an admin may see another key's usage")
	}
	if caller.Admin && provider == "" && model == "" && key == "" {
		return f, nil
	}
	f.Match = func(s *ledger.Series) bool {
		return (caller.Admin || s.Key == caller.Name) && fits(key, s.Key) && fits(provider, s.Provider) && fits(model, s.Model)
	}
	return f, nil
}

// narrow leaves out the series that keep does not want.
func narrow(f *ledger.Filter, keep func(*ledger.Series) bool) {
	match := f.Match
	f.Match = func(s *ledger.Series) bool { return keep(s) && (match == nil || match(s)) }
}

func fits(asked, value string) bool { return asked == "" || strings.EqualFold(asked, value) }

func (s *Service) span(req timed) (f ledger.Filter, err error) {
	since, err := s.parseTime("since", req.GetSince())
	if err != nil {
		return f, err
	}
	until, err := s.parseTime("until", req.GetUntil())
	if err != nil {
		return f, err
	}
	f.Since, f.Until = since.Start, until.End
	if !f.Until.IsZero() && f.Since.After(until.Start) && !f.Since.Before(f.Until) {
		return f, status.Error(codes.InvalidArgument, "since is later than until; swap them")
	}
	return f, nil
}

// parseTime reads a date as that day, and a time as a period with no length.
func (s *Service) parseTime(field, text string) (calendar.Period, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return calendar.Period{}, nil
	}
	// Noon exists on every day; midnight does not.
	if t, err := time.ParseInLocation(time.DateOnly+" 15", text+" 12", s.Zone); err == nil {
		return calendar.Day.Of(t), nil
	}
	// An offset's plus sign becomes a space in a URL that was typed by hand.
	if t, err := time.Parse(time.RFC3339, strings.ToUpper(strings.ReplaceAll(text, " ", "+"))); err == nil {
		return calendar.Period{Start: t, End: t}, nil
	}
	return calendar.Period{}, status.Errorf(codes.InvalidArgument,
		"%s: %q is not a time; write a date such as 2027-01-31, or a time such as 2027-01-31T09:00:00Z", field, text)
}
