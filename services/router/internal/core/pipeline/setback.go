package pipeline

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/account"
	"github.com/signalbox-router/signalbox/services/router/internal/core/admit"
	"github.com/signalbox-router/signalbox/services/router/internal/core/canned"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

// A setback is why one step gave no answer.
type setback struct {
	canned.Cause
	// word is the cause for a header, such as "breaker_open".
	word       string
	retryAfter time.Duration
	// failure is nil when the step was not admitted.
	failure *upstream.Failure
	// crowded means that more patience would have got a slot.
	crowded bool
}

func (s *step) setback(trouble canned.Trouble, word string, retryAfter time.Duration) *setback {
	return &setback{Cause: canned.Cause{Target: s.Name, Model: s.Model, Trouble: trouble}, word: word, retryAfter: retryAfter}
}

func (s *step) trouble(class llm.Class) canned.Trouble {
	switch class {
	case llm.TimedOut:
		return canned.TooSlow
	case llm.BadKey:
		return canned.KeyRejected
	case llm.ModelNotFound:
		if s.Model.Provider.Kind == config.KindOllama {
			return canned.NotInstalled
		}
		return canned.NoSuchModel
	case llm.RateLimited:
		return canned.RateLimited
	case llm.DailyQuota:
		return canned.QuotaSpent
	case llm.Billing:
		return canned.NoCredit
	case llm.ContextOverflow, llm.Unsupported:
		return canned.CannotTake
	}
	return canned.Failing
}

func (s *step) failed(f *upstream.Failure) *setback {
	b := s.setback(s.trouble(f.Class), f.Word(), f.RetryAfter)
	b.failure = f
	switch {
	case f.Unreachable:
		b.Trouble = canned.Unreachable
	case f.NoList:
		b.Trouble = canned.NoList
	}
	switch {
	case f.Status != 0:
		b.Detail = "HTTP " + strconv.Itoa(f.Status)
	case b.Trouble == canned.Failing || b.Trouble == canned.CannotTake:
		b.Detail = b.word
	}
	return b
}

// breakerOpen repeats the trouble that opened the breaker, which has the remedy.
func (s *step) breakerOpen(wait time.Duration) *setback {
	b := s.setback(canned.Failing, "breaker_open", wait)
	if last := s.endpoint.LastFault(); last != nil {
		b.Cause = s.failed(last).Cause
	}
	return b
}

// notAdmitted reads a refusal of the limiter's or the book's.
func (s *step) notAdmitted(err error) *setback {
	if busy, ok := errors.AsType[*admit.Busy](err); ok {
		b := s.setback(canned.RateLimited, "rate_limit", busy.RetryAfter)
		b.crowded = !busy.Full
		return b
	}
	budget, ok := errors.AsType[*account.BudgetError](err)
	switch {
	case !ok || errors.Is(err, account.ErrUnreachable):
		return s.setback(canned.CannotRecord, "cannot_record", 0)
	case errors.Is(err, account.ErrUnpriced):
		return s.setback(canned.Unpriced, "unpriced", 0)
	}
	b := s.setback(canned.BudgetSpent, "budget", time.Second)
	if b.Detail = budget.Error(); errors.Is(err, account.ErrSpent) {
		b.retryAfter = time.Until(budget.Resets)
	}
	return b
}

// note keeps each target's latest setback.
func (r *Run) note(b setback) {
	r.setbacks = append(slices.DeleteFunc(r.setbacks, func(old setback) bool { return old.Model == b.Model }), b)
	words := make([]string, len(r.setbacks))
	for i, b := range r.setbacks {
		words[i] = b.Target + ": " + b.word
	}
	r.result.Cause = strings.Join(words, "; ")
}
