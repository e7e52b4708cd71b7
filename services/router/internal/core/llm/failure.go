package llm

import (
	"fmt"
	"time"
)

// Class is the one reading of why a call to a provider gave no answer.
type Class uint8

// The classes of failure.
const (
	// These are the provider's, and may pass.
	Unavailable Class = iota // unreachable, overloaded, a 5xx, a cut stream
	Malformed                // a reply that is garbage, empty, or a failed generation
	TimedOut

	// These are the provider's too, but need an operator.
	BadKey
	ModelNotFound

	// These are limits.
	RateLimited
	DailyQuota // spent until RetryAfter
	Billing    // no credit, or a spending cap

	// These are the caller's. Another target may take the last two.
	BadRequest
	ContextOverflow
	Unsupported

	// Refused is a safety block that came as an error and not as a finish reason.
	Refused
)

func (c Class) String() string {
	return [...]string{"unavailable", "malformed", "timeout", "auth", "model_not_found", "rate_limit",
		"daily_quota", "billing", "bad_request", "context_overflow", "unsupported", "refusal"}[c]
}

// ProvidersFault reports whether the failure counts against the model's breaker.
func (c Class) ProvidersFault() bool { return c <= ModelNotFound }

// AboutRequest reports whether the request itself was turned down, by a model that is well.
func (c Class) AboutRequest() bool { return c >= BadRequest }

// A Failure is a classified error of one provider call.
type Failure struct {
	Class Class
	// Status is the provider's HTTP status; zero if it gave none.
	Status int
	// Code and Message are the provider's own. They may quote the prompt or the key.
	Code, Message string
	// Fixed means that Message is a constant of Signalbox's, and so quotes nothing.
	Fixed bool
	// Param is the field that the provider objected to, if it named one.
	Param string
	// RetryAfter is the provider's hint; zero if it gave none.
	RetryAfter time.Duration
	// StaleThinking marks a BadRequest that is about thinking in the history. It is
	// no fault of the caller's: send the call again, once, with DropThinking set.
	StaleThinking bool
}

// Failf makes a failure that Signalbox itself words.
func Failf(class Class, format string, args ...any) *Failure {
	return &Failure{Class: class, Message: fmt.Sprintf(format, args...), Fixed: len(args) == 0}
}

func (f *Failure) Error() string { return f.Class.String() + ": " + f.Message }
