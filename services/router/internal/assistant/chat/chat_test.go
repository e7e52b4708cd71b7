package chat_test

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/chat"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/ground"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/learn"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

var ana = &access.Principal{Name: "ana"}

// A replica answers each message with the one before it, after calling pause.
type replica struct {
	*chat.Service
	chat.Learner
	t     *testing.T
	db    *database.DB
	pause func(ground.Question) *llm.Error
}

func start(t *testing.T, storage config.Storage) *replica {
	r := &replica{t: t, db: databasetest.Open(t, storage, chat.Schema), pause: func(ground.Question) *llm.Error { return nil }}
	r.Service = chat.New(t.Context(), chat.Options{DB: r.db, Asker: r, Learner: r, Retention: func() time.Duration { return time.Hour }, Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
	t.Cleanup(func() { r.Close() })
	return r
}

func (*replica) Later(learn.Exchange) {}

func (r *replica) Ask(_ context.Context, q ground.Question) (*ground.Answer, *llm.Error) {
	if err := r.pause(q); err != nil {
		return nil, err
	}
	answer := &ground.Answer{Text: "first", Decision: &routerv1.Decision{LocalOnly: q.LocalOnly || q.Inherits != ""}}
	if m := q.Request.Messages; q.History > 0 {
		answer.Text = "after " + string(m[len(m)-3].Parts[0].Text.Bytes())
	}
	return answer, nil
}

func (r *replica) send(id, text string) (*ground.Answer, *llm.Error) {
	return r.Send(r.t.Context(), chat.Message{Caller: ana, ConversationID: id, Text: text})
}

func (r *replica) say(id, text string) *ground.Answer {
	answer, err := r.send(id, text)
	if err != nil {
		r.t.Error(err)
		return &ground.Answer{}
	}
	return answer
}

func (r *replica) get(id string, before int32) (*routerv1.Conversation, error) {
	return r.GetConversation(access.With(r.t.Context(), ana), &routerv1.GetConversationRequest{Id: id, BeforeTurn: before})
}

func (r *replica) storedTurns() (n int) {
	if err := r.db.Read(r.t.Context(), func(tx *sql.Tx) error { return tx.QueryRow(`SELECT COUNT(*) FROM turns`).Scan(&n) }); err != nil {
		r.t.Fatal(err)
	}
	return n
}

func TestReplicasAnswerAConversationOneMessageAtATime(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		replicas := []*replica{start(t, storage), start(t, storage)}
		const messages = 110
		var senders sync.WaitGroup
		for i := range messages {
			senders.Go(func() { replicas[i%2].say("c", fmt.Sprint(i)) })
		}
		senders.Wait()
		latest, err := replicas[0].get("c", 0)
		if err != nil {
			t.Fatal(err)
		}
		earlier, _ := replicas[1].get("c", latest.GetTurns()[0].GetNumber())
		turns, want := slices.Concat(earlier.GetTurns(), latest.GetTurns()), "first"
		if len(turns) != messages || len(latest.GetTurns()) != 100 {
			t.Fatalf("%d turns, %d of them in the first page", len(turns), len(latest.GetTurns()))
		}
		for i, turn := range turns {
			if turn.GetReply() != want || int(turn.GetNumber()) != i+1 {
				t.Fatalf("turn %d is %v, want the reply %q", i+1, turn, want)
			}
			want = "after " + turn.GetMessage()
		}
	})
}

func TestTheMarkOutlivesAFailedMessage(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		failing, other := start(t, storage), start(t, storage)
		failing.pause = func(q ground.Question) *llm.Error {
			if q.Stream != nil {
				_ = q.Stream(&ground.Answer{LocalOnly: true}, "half")
			}
			return llm.Errorf(llm.CodeUnavailable, "broke off")
		}
		for _, m := range []chat.Message{
			{ConversationID: "asked", LocalOnly: true},
			{ConversationID: "streamed", Stream: func(*ground.Answer, string) error { return nil }},
		} {
			m.Caller, m.Text = ana, "lost"
			if _, err := failing.Send(t.Context(), m); err == nil {
				t.Fatal("no error")
			}
			if answer := other.say(m.ConversationID, "again"); answer.Text != "first" || !answer.Decision.GetLocalOnly() {
				t.Errorf("%s: %+v", m.ConversationID, answer)
			}
		}
	})
}

func TestDeletingAConversationWhileItIsAnsweredLeavesNothing(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r := start(t, storage)
		r.say("c", "one")
		r.pause = func(ground.Question) *llm.Error {
			if _, err := r.DeleteConversation(access.With(t.Context(), ana), &routerv1.DeleteConversationRequest{Id: "c"}); err != nil {
				t.Error(err)
			}
			return nil
		}
		if _, err := r.send("c", "two"); err == nil || !strings.Contains(err.Message, "deleted") || r.storedTurns() != 0 {
			t.Errorf("%v, with %d turns stored", err, r.storedTurns())
		}
	})
}

func TestListsEveryConversationOnceAcrossPages(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r, ids := start(t, storage), []string{"a.b", "值班", "x'; --", "A", "a b"}
		for _, id := range ids {
			r.say(id, "a\x00title\n"+strings.Repeat("長", 200))
		}
		var listed []string
		for req := (&routerv1.ListConversationsRequest{PageSize: 2}); ; {
			page, err := r.ListConversations(access.With(t.Context(), ana), req)
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range page.GetConversations() {
				if listed = append(listed, c.GetId()); c.GetTitle() != "a title "+strings.Repeat("長", 72) {
					t.Errorf("the title is %q", c.GetTitle())
				}
			}
			if req.PageToken = page.GetNextPageToken(); req.GetPageToken() == "" {
				break
			}
		}
		if slices.Reverse(ids); !slices.Equal(listed, ids) {
			t.Errorf("listed %q, want %q", listed, ids)
		}
	})
}

func TestSlowAnswersKeepTheOrderOfArrival(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		storage := databasetest.SQLite(t)
		slow, other := start(t, storage), start(t, storage)
		slow.pause = func(ground.Question) *llm.Error { time.Sleep(time.Minute); return nil } // far longer than a lease
		var senders sync.WaitGroup
		for i := range 5 {
			senders.Go(func() { slow.say("c", fmt.Sprint(i)) })
			synctest.Wait()
		}
		impatient, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		for _, r := range []*replica{other, slow} {
			if _, err := r.Send(impatient, chat.Message{Caller: ana, ConversationID: "c", Text: "late"}); err == nil {
				t.Error("a message went before its turn")
			}
		}
		senders.Wait()
		c, _ := other.get("c", 0)
		var order string
		for _, turn := range c.GetTurns() {
			order += turn.GetMessage()
		}
		if order != "01234" {
			t.Errorf("the order is %q", order)
		}
	})
}

func TestADeadRoutersHoldRunsOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		storage := databasetest.SQLite(t)
		dead, other := start(t, storage), start(t, storage)
		dead.pause = func(ground.Question) *llm.Error {
			dead.db.Close()
			began := time.Now()
			if other.say("c", "two"); time.Since(began) > 7*time.Second {
				t.Errorf("waited %v", time.Since(began))
			}
			return nil
		}
		if _, err := dead.send("c", "one"); err == nil || other.storedTurns() != 1 {
			t.Errorf("%v, with %d turns stored", err, other.storedTurns())
		}
	})
}

func TestUnusedConversationsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, databasetest.SQLite(t))
		time.Sleep(time.Second) // so that expiry falls between two sweeps
		for _, id := range []string{"used", "unused", "reused"} {
			r.say(id, "one")
		}
		time.Sleep(time.Hour)
		r.say("used", "two")
		time.Sleep(time.Second)
		if _, err := r.get("unused", 0); status.Code(err) != codes.NotFound {
			t.Errorf("an expired conversation gives %v", err)
		}
		if text := r.say("reused", "two").Text; text != "first" {
			t.Errorf("an expired conversation's id gives %q", text)
		}
		time.Sleep(time.Minute)
		if n := r.storedTurns(); n != 3 {
			t.Errorf("%d turns are stored, want 3", n)
		}
	})
}
