package suite

import (
	"net/http"
	"net/url"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

// NewKey makes an API key from the body of POST /v1/keys, and returns its secret.
func (c *Client) NewKey(body string) string {
	c.t.Helper()
	return c.Post("/v1/keys", body).Want(http.StatusOK).Get("secret").String()
}

// Usage returns the totals of /v1/usage as they stand. The query may be empty.
func (c *Client) Usage(query string) *tokensv1.Totals {
	c.t.Helper()
	var usage tokensv1.GetUsageResponse
	c.Get("/v1/usage?" + query).Want(http.StatusOK).Into(&usage)
	return usage.GetTotals()
}

// AwaitUsage returns the totals once the ledger has at least so many attempts.
// It fills in the background, shortly after each reply.
func (c *Client) AwaitUsage(requests int) *tokensv1.Totals {
	c.t.Helper()
	var usage tokensv1.GetUsageResponse
	var reply *Reply
	arrived := eventually(func() bool {
		// A router may still be reconnecting to a tokens service that was restarted.
		if reply = c.Get("/v1/usage"); reply.Status == http.StatusServiceUnavailable {
			return false
		}
		reply.Want(http.StatusOK).Into(&usage)
		return usage.GetTotals().GetRequests() >= int64(requests)
	})
	if !arrived {
		c.t.Fatalf("gave up waiting for %d attempts in the ledger: %.2000s", requests, reply.Body)
	}
	return usage.GetTotals()
}

// AwaitAttempts returns the ledger's rows, newest first, once it has at least so many attempts.
func (c *Client) AwaitAttempts(requests int) []*tokensv1.Attempt {
	c.t.Helper()
	c.AwaitUsage(requests)
	var attempts []*tokensv1.Attempt
	var page tokensv1.ListAttemptsResponse
	for {
		c.Get("/v1/usage/attempts?page_size=1000&page_token=" + url.QueryEscape(page.GetNextPageToken())).Want(http.StatusOK).Into(&page)
		if attempts = append(attempts, page.GetAttempts()...); page.GetNextPageToken() == "" {
			return attempts
		}
	}
}
