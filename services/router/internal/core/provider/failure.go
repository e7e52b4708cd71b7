package provider

import (
	"bytes"
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

// ClassifyStatus gives the class that a status has when its body says no more.
func ClassifyStatus(status int) llm.Class {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return llm.BadKey
	case http.StatusPaymentRequired:
		return llm.Billing
	case http.StatusNotFound:
		return llm.ModelNotFound
	case http.StatusRequestEntityTooLarge:
		return llm.ContextOverflow
	case http.StatusTooManyRequests:
		return llm.RateLimited
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return llm.BadRequest
	}
	return llm.Unavailable
}

// Unexplained is the failure for a body that is not in the provider's format, such
// as a proxy's page. Its message is the start of that body.
func Unexplained(status int, body []byte) *llm.Failure {
	const longest = 500
	body = bytes.TrimSpace(body)
	excerpt := strings.ToValidUTF8(string(body[:min(len(body), longest)]), "")
	return &llm.Failure{Class: ClassifyStatus(status), Status: status, Message: cmp.Or(excerpt, http.StatusText(status))}
}

// RetryAfter reads a provider's hint from its headers; zero if there is none.
func RetryAfter(h http.Header, now time.Time) time.Duration {
	const longest = 24 * time.Hour
	var seconds float64
	if ms, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil {
		seconds = ms / 1000
	} else if s, err := strconv.ParseFloat(h.Get("Retry-After"), 64); err == nil {
		seconds = s
	} else if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		seconds = at.Sub(now).Seconds()
	}
	if seconds > 0 {
		return time.Duration(min(seconds, longest.Seconds()) * float64(time.Second))
	}
	return 0
}

// Garbled is the failure for a reply or event that could not be read.
func Garbled(err error) *llm.Failure {
	return llm.Failf(llm.Malformed, "the reply could not be read: %v", err)
}

// Cut is the failure for a stream that ends before its last event.
func Cut() *llm.Failure {
	return llm.Failf(llm.Unavailable, "the stream ended with no finish reason or closing event")
}
