package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/signalbox-router/signalbox/tests/suite"
)

// A webhook takes notices, and is as strict as Slack's.
type webhook struct {
	URL  string
	down atomic.Bool
	// failNext turns one post away.
	failNext atomic.Bool
	mu       sync.Mutex
	texts    []string
}

func startWebhook(t *testing.T) *webhook {
	hook := &webhook{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		text := gjson.GetBytes(body, "text").String()
		switch {
		case hook.down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case hook.failNext.Swap(false):
			w.WriteHeader(http.StatusBadGateway)
		case !gjson.ValidBytes(body) || text == "":
			t.Errorf("the webhook was sent %s", body)
			http.Error(w, "no_text", http.StatusBadRequest)
		default:
			hook.mu.Lock()
			defer hook.mu.Unlock()
			hook.texts = append(hook.texts, text)
		}
	}))
	t.Cleanup(server.Close)
	hook.URL = server.URL
	return hook
}

func (h *webhook) with(part string) []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.texts), func(text string) bool { return !strings.Contains(text, part) })
}

func (h *webhook) await(t *testing.T, n int, part string) []string {
	t.Helper()
	suite.Eventually(t, fmt.Sprintf("%d posts with %q", n, part), func() bool { return len(h.with(part)) >= n })
	return h.with(part)
}
