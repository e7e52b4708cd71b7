package gemini_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

func quota(id string) string {
	return `{"error":{"message":"You exceeded your current quota.","details":[{"retryDelay":"34.5s"},` +
		`{"violations":[{"quotaId":"GenerateRequestsPerMinute"},{"quotaId":"` + id + `"}]}]}}`
}

func says(status, message string) string {
	return `{"error":{"status":"` + status + `","message":"` + message + `"}}`
}

func TestClassify(t *testing.T) {
	for _, tt := range []struct {
		status int
		body   string
		class  llm.Class
		retry  time.Duration
		stale  bool
	}{
		{status: 429, body: quota("InputTokensPerModelPerMinute"), class: llm.RateLimited, retry: 34500 * time.Millisecond},
		{status: 429, body: `[` + says("RESOURCE_EXHAUSTED", "limit: 1000000, model: m") + `]`, class: llm.RateLimited},
		{status: 429, body: says("RESOURCE_EXHAUSTED", "limit: 0, model: m"), class: llm.Billing},
		{status: 429, body: says("RESOURCE_EXHAUSTED", "Your prepayment credits are depleted."), class: llm.Billing},
		{status: 402, body: says("RESOURCE_EXHAUSTED", ""), class: llm.Billing},
		{status: 400, body: `{"error":{"details":[{"reason":"API_KEY_INVALID"}]}}`, class: llm.BadKey},
		{status: 400, body: says("FAILED_PRECONDITION", "User location is not supported for the API use."), class: llm.BadKey},
		{status: 400, body: says("FAILED_PRECONDITION", "Please enable billing on your project."), class: llm.Billing},
		{status: 400, body: says("INVALID_ARGUMENT", "The input token count (9) exceeds the maximum number of tokens allowed (8)."), class: llm.ContextOverflow},
		{status: 400, body: says("INVALID_ARGUMENT", "Corrupted thought signature."), class: llm.BadRequest, stale: true},
		{status: 400, body: says("INVALID_ARGUMENT", "Function calling is not enabled for models/gemma"), class: llm.Unsupported},
		{status: 400, body: says("INVALID_ARGUMENT", "Request contains an invalid argument."), class: llm.BadRequest},
		{status: 403, body: says("PERMISSION_DENIED", "You do not have permission to access the File x"), class: llm.BadRequest},
		{status: 403, body: says("PERMISSION_DENIED", "Denied."), class: llm.BadKey},
		{status: 404, body: says("NOT_FOUND", ""), class: llm.ModelNotFound},
		{status: 502, body: "<html>", class: llm.Unavailable},
	} {
		if f := codec.Classify(tt.status, []byte(tt.body)); f.Class != tt.class || f.RetryAfter != tt.retry || f.StaleThinking != tt.stale || f.Status != tt.status {
			t.Errorf("%d %s: got %#v, want the class %v", tt.status, tt.body, f, tt.class)
		}
	}
}

func TestADailyQuotaLastsUntilMidnightPacific(t *testing.T) {
	for now, reset := range map[string]string{
		"2027-01-02T07:59:00Z": "2027-01-02T08:00:00Z",
		"2027-01-02T08:00:00Z": "2027-01-03T08:00:00Z",
		"2027-07-02T12:00:00Z": "2027-07-03T07:00:00Z",
		"2027-03-14T08:30:00Z": "2027-03-15T07:00:00Z", // a day of 23 hours
		"2027-11-07T07:30:00Z": "2027-11-08T08:00:00Z", // and of 25
	} {
		synctest.Test(t, func(t *testing.T) {
			start, _ := time.Parse(time.RFC3339, now)
			time.Sleep(time.Until(start))
			f := codec.Classify(429, []byte(quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier")))
			if got := start.Add(f.RetryAfter).Format(time.RFC3339); f.Class != llm.DailyQuota || got != reset {
				t.Errorf("at %s: %v until %s, want %s", now, f.Class, got, reset)
			}
		})
	}
}
