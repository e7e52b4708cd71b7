package notify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

// longestPost stays within the 40,000 characters that Slack keeps, however much is escaped.
const longestPost = 8000

// Unescaped, "<!channel>" in a quote would ping people, and "<url|label>" disguise a link.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// Webhooks returns the channel that notify.webhook_url names, if any.
func Webhooks(cfg config.Notify) []*Channel {
	target, err := url.Parse(cfg.WebhookURL)
	if err != nil || cfg.WebhookURL == "" {
		return nil
	}
	w := webhook{cfg.WebhookURL, NewClient()}
	return []*Channel{{
		ID: "webhook", Kind: "webhook", Host: target.Host, Notices: true, AllowLocalOnly: cfg.AllowLocalOnly, Longest: longestPost, Send: w.send,
	}}
}

type webhook struct {
	url    string
	client *http.Client
}

func (w webhook) send(ctx context.Context, text string, _ *Reply) error {
	// A preview would have the chat service fetch any link that an alert or a model wrote.
	body, err := json.Marshal(struct {
		Text        string `json:"text"`
		UnfurlLinks bool   `json:"unfurl_links"`
		UnfurlMedia bool   `json:"unfurl_media"`
	}{Text: slackEscaper.Replace(text)})
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return &Refusal{Reason: "it is not a URL", Final: true}
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := w.client.Do(req)
	if err != nil {
		return cmp.Or(WithoutURL(err), err)
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, 4<<10) // so that the connection can be used again
	if resp.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	passing := resp.StatusCode >= http.StatusInternalServerError ||
		resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode == http.StatusRequestTimeout
	return &Refusal{Reason: fmt.Sprintf("it answered %d", resp.StatusCode), Final: !passing, RetryAfter: provider.RetryAfter(resp.Header, time.Now())}
}
