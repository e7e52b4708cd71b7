package notify_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/lease"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify"
)

// A room is a channel's far end, and the ledger.
type room struct {
	mu     sync.Mutex
	refuse func(text string) error
	texts  []string
	rows   int
}

func (r *room) Record(*config.Model, *tokensv1.Attempt) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rows++
}

func (r *room) set(refuse func(string) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refuse = refuse
}

func (r *room) state() (texts string, rows int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.texts, "|"), r.rows
}

func (r *room) want(t *testing.T, want string) {
	t.Helper()
	if got, _ := r.state(); got != want {
		t.Errorf("the channel has %q, want %q", got, want)
	}
}

func (r *room) channel(id string, allowLocalOnly bool) *notify.Channel {
	return &notify.Channel{ID: id, Notices: true, AllowLocalOnly: allowLocalOnly, Longest: 40, Send: func(_ context.Context, text string, _ *notify.Reply) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.refuse != nil {
			if err := r.refuse(text); err != nil {
				return err
			}
		}
		r.texts = append(r.texts, text)
		return nil
	}}
}

func start(t *testing.T, storage config.Storage, router string, ledger notify.Ledger, channels ...*notify.Channel) *notify.Notifier {
	t.Helper()
	db := databasetest.Open(t, storage, lease.Schema, notify.Schema)
	leases, err := lease.Open(t.Context(), db, router)
	if err != nil {
		t.Fatal(err)
	}
	n := notify.New(notify.Options{DB: db, Log: slog.New(slog.DiscardHandler)})
	n.Use(channels)
	n.Start(notify.Delivery{Ledger: ledger, Leases: leases, PublicURL: func() string { return "" }})
	t.Cleanup(func() { n.Close() })
	return n
}

func commit(t *testing.T, n *notify.Notifier, messages ...notify.Message) {
	t.Helper()
	for _, m := range messages {
		if err := n.Commit(t.Context(), func(context.Context, *sql.Tx) (*notify.Message, error) { return &m, nil }); err != nil {
			t.Fatal(err)
		}
	}
}

var errDown = errors.New("down")

func down(string) error { return errDown }

func TestTwoRoutersDeliverEachMessageOnceAndInOrder(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		var r room
		routers := []*notify.Notifier{start(t, storage, "a", &r, r.channel("c", false)), start(t, storage, "b", &r, r.channel("c", false))}
		var want []string
		for i := range 30 {
			want = append(want, fmt.Sprint(i))
			commit(t, routers[i%2], notify.Message{Text: want[i]})
		}
		for until := time.Now().Add(time.Minute); time.Now().Before(until); time.Sleep(5 * time.Millisecond) {
			if _, rows := r.state(); rows >= len(want) {
				break
			}
		}
		r.want(t, strings.Join(want, "|"))
	})
}

func TestAStoredMessageOutlastsAnOutageAndARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		storage, r, other := databasetest.SQLite(t), &room{}, &room{}
		first, second := strings.Repeat("a", 40), "the second part"
		r.set(func(text string) error { return map[bool]error{true: errDown}[text != first] })
		n := start(t, storage, "a", r, r.channel("c", true), other.channel("other", false))
		commit(t, n, notify.Message{Text: first + second, Page: "1"}, notify.Message{Text: "private", Quote: "zanzibar", LocalOnly: true, Page: "1"})
		if err := n.Commit(t.Context(), func(context.Context, *sql.Tx) (*notify.Message, error) {
			return &notify.Message{Text: "undone"}, errDown
		}); !errors.Is(err, errDown) {
			t.Errorf("a write that failed: %v", err)
		}
		time.Sleep(5 * time.Minute)
		const withheld = "private\nThe rest must stay local."
		other.want(t, first+"|"+second+"|"+withheld)
		n.Close()

		// The permission has been taken back meanwhile.
		r.set(nil)
		start(t, storage, "a", r, r.channel("c", false))
		time.Sleep(2 * time.Minute)
		r.want(t, first+"|"+second+"|"+withheld)
	})
}

func TestAMessageThatFailsHoldsUpOnlyItsOwnPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r room
		r.set(func(text string) error {
			return map[string]error{"stuck": errDown, "refused": &notify.Refusal{Final: true}}[text]
		})
		n := start(t, databasetest.SQLite(t), "a", &r, r.channel("c", false))
		commit(t, n, notify.Message{Text: "stuck", Page: "1"}, notify.Message{Text: "behind", Page: "1"},
			notify.Message{Text: "refused", Page: "2"}, notify.Message{Text: "free", Page: "2"})
		time.Sleep(time.Minute)
		r.want(t, "free")
		if err := n.DB.Write(t.Context(), func(tx *sql.Tx) error {
			_, err := tx.ExecContext(t.Context(), `UPDATE outbox SET created_at = $1`, time.Now().Add(-24*time.Hour).UnixMicro())
			return err
		}); err != nil {
			t.Fatal(err)
		}
		time.Sleep(2 * time.Minute)
		r.want(t, "free|behind")
	})
}

func TestAChannelGetsItsRestAndThenUrgentMessagesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r room
		r.set(func(string) error { return &notify.Refusal{RetryAfter: 30 * time.Second} })
		storage := databasetest.SQLite(t)
		a, b := start(t, storage, "a", &r, r.channel("c", false)), start(t, storage, "b", &r, r.channel("c", false))
		commit(t, a, notify.Message{Text: "early", Page: "1"})
		synctest.Wait()
		r.set(nil)
		commit(t, b, notify.Message{Text: "urgent", Page: "2", Urgent: true})
		time.Sleep(29 * time.Second)
		r.want(t, "")
		time.Sleep(2 * time.Second)
		if texts, rows := r.state(); texts != "urgent|early" || rows != 3 {
			t.Errorf("the channel has %q after %d tries", texts, rows)
		}
	})
}

func TestANoticeNeedsNoDatabaseAndAFullQueueIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &room{refuse: down}
		c := r.channel("c", false)
		c.Longest = 200
		n := start(t, databasetest.SQLite(t), "a", r, c)
		n.DB.Close()
		n.Notify("first")
		synctest.Wait()
		for range 259 {
			n.Notify("more")
		}
		r.set(nil)
		time.Sleep(time.Second)
		if texts, _ := r.state(); !strings.HasPrefix(texts, "first|more (3 later notices") || strings.Count(texts, "more") != 256 {
			t.Errorf("the channel has %.80q", texts)
		}
	})
}

func TestTheWebhookSaysWhatIsWorthARetry(t *testing.T) {
	var status int
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/zanzibar" {
			t.Error("a redirect was followed")
		}
		w.Header().Set("Location", "/elsewhere")
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(status)
	}))
	send := notify.Webhooks(config.Notify{WebhookURL: server.URL + "/zanzibar"})[0].Send
	for _, status = range []int{307, 400, 408, 410, 429, 502} {
		refusal, ok := errors.AsType[*notify.Refusal](send(t.Context(), "text", nil))
		if !ok || refusal.Final == slices.Contains([]int{408, 429, 502}, status) || refusal.RetryAfter != 7*time.Second {
			t.Errorf("status %d: %#v", status, refusal)
		}
	}
	defer server.Close()
	ended, end := context.WithCancel(t.Context())
	end()
	if err := send(ended, "text", nil); err == nil || strings.Contains(err.Error(), "zanzibar") {
		t.Errorf("the error is %v", err)
	}
}
