package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"
	"google.golang.org/protobuf/types/known/durationpb"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/account"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

const (
	postTime = 10 * time.Second
	tries    = 6
)

// Unescaped, "<!channel>" in a quote would ping people, and "<url|label>" disguise a link.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

type webhook struct {
	config.Notify
	client *http.Client
}

func newWebhook(cfg config.Notify) *webhook {
	if cfg.WebhookURL == "" {
		return nil
	}
	// A redirect would take the text to a host that the ledger does not name.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &webhook{cfg, &http.Client{Timeout: postTime, CheckRedirect: stay}}
}

func (w *webhook) send(ctx context.Context, book *account.Book, m Message) error {
	quoted := m.Quote != "" && (!m.LocalOnly || w.AllowLocalOnly)
	text := m.Text
	if quoted {
		text += "\n" + m.Quote
	}
	body, err := json.Marshal(struct {
		Text string `json:"text"`
	}{slackEscaper.Replace(text)})
	if err != nil {
		return err
	}
	var number int32
	_, err = backoff.Retry(ctx, func() (struct{}, error) {
		number++
		row := &tokensv1.Attempt{RequestId: m.RequestID, Number: number, Key: m.Key, Provider: "webhook", Outcome: tokensv1.Outcome_OUTCOME_ANSWERED}
		if quoted {
			row.Facts = &tokensv1.Facts{LocalOnly: m.LocalOnly}
		}
		if quoted && m.LocalOnly {
			row.AllowCloud = []string{"allow_local_only"}
		}
		began := time.Now()
		err := w.post(ctx, body, row)
		if row.Latency = durationpb.New(time.Since(began)); err != nil {
			row.Outcome, row.Failure = tokensv1.Outcome_OUTCOME_FAILED, "unavailable"
		}
		book.Record(nil, row)
		return struct{}{}, err
	}, backoff.WithMaxTries(tries), backoff.WithMaxElapsedTime(2*time.Minute))
	return err
}

// post fills in the row's host. Its errors leave out the URL, which is the webhook's secret.
func (w *webhook) post(ctx context.Context, body []byte, row *tokensv1.Attempt) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, w.WebhookURL, bytes.NewReader(body))
	if err != nil {
		return backoff.Permanent(errors.New("it is not a URL"))
	}
	row.Host = req.URL.Host
	req.Header.Set("Content-Type", "application/json")
	resp, err := w.client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	} else if err != nil {
		return err
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, 4<<10) // so that the connection can be used again
	err = fmt.Errorf("it answered %d", resp.StatusCode)
	switch hint := provider.RetryAfter(resp.Header, time.Now()); {
	case resp.StatusCode < http.StatusMultipleChoices:
		return nil
	case resp.StatusCode < http.StatusInternalServerError && resp.StatusCode != http.StatusTooManyRequests:
		return backoff.Permanent(err)
	case hint > 0:
		return backoff.RetryAfter(hint, err)
	}
	return err
}
