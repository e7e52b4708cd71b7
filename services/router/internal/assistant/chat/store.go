package chat

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/ground"
)

const (
	titleRunes = 80
	sweepPause = time.Minute
	// sweepBatch keeps each write short, since SQLite has one writer.
	sweepBatch = 200
)

// save stores the turn with the conversation's mark, in one transaction, and gives up the lease.
func (t *turn) save(ctx context.Context, text string, answer *ground.Answer) error {
	stored := &routerv1.Turn{
		Number: t.number, Message: text, Reply: answer.Text, Level: answer.Result.Level, RequestId: t.requestID, CreateTime: timestamppb.Now(),
	}
	if modelWrote(answer) {
		stored.Model = answer.Result.Target.Name
	}
	for _, source := range answer.Sources {
		source = proto.CloneOf(source)
		source.Text = "" // so that deleting a document deletes its text
		stored.Sources = append(stored.Sources, source)
	}
	message, err := proto.Marshal(stored)
	if err != nil {
		return err
	}
	err = t.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if err := t.update(ctx, tx, released+`, title = CASE turn_count WHEN 0 THEN $5 ELSE title END, turn_count = $6, updated_at = $7`,
			t.localOnly, titleOf(text), t.number, time.Now().UnixMicro()); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO turns (owner, conversation, number, answered, message) VALUES ($1, $2, $3, $4, $5)`,
			t.owner, t.id, t.number, modelWrote(answer), message)
		return err
	})
	t.saved = err == nil
	return err
}

func titleOf(text string) string {
	start := fmt.Sprintf("%.*s", titleRunes, strings.TrimSpace(text))
	return strings.Join(strings.FieldsFunc(start, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

var errEnough = errors.New("enough turns")

// latestTurns returns turns, the newest first, until it has so many or so many bytes.
// The condition's arguments begin at $4.
func latestTurns(ctx context.Context, tx *sql.Tx, n name, condition string, count, bytes int, args ...any) (turns []*routerv1.Turn, err error) {
	err = database.Each(ctx, tx, func(rows *sql.Rows) error {
		var message []byte
		if err := rows.Scan(&message); err != nil {
			return err
		}
		if bytes -= len(message); bytes < 0 && len(turns) > 0 {
			return errEnough
		}
		turns = append(turns, &routerv1.Turn{})
		return proto.Unmarshal(message, turns[len(turns)-1])
	}, `SELECT message FROM turns WHERE owner = $1 AND conversation = $2 `+condition+` ORDER BY number DESC LIMIT $3`,
		append([]any{n.owner, n.id, count}, args...)...)
	if errors.Is(err, errEnough) {
		return turns, nil
	}
	return turns, err
}

// selectConversations returns a key's conversations that have a turn and have not
// expired. The clauses' arguments begin at $3.
func (s *Service) selectConversations(ctx context.Context, tx *sql.Tx, owner, clauses string, args ...any) (all []*routerv1.Conversation, err error) {
	err = database.Each(ctx, tx, func(rows *sql.Rows) error {
		c := &routerv1.Conversation{}
		var created, updated int64
		err := rows.Scan(&c.Id, &c.Title, &c.LocalOnly, &c.TurnCount, &created, &updated)
		c.CreateTime, c.UpdateTime = timestamppb.New(time.UnixMicro(created)), timestamppb.New(time.UnixMicro(updated))
		c.ExpireTime = timestamppb.New(time.UnixMicro(updated).Add(s.opts.Retention()))
		all = append(all, c)
		return err
	}, `SELECT id, title, local_only, turn_count, created_at, updated_at FROM conversations
		WHERE owner = $1 AND updated_at >= $2 AND turn_count > 0 `+clauses, append([]any{owner, s.oldest()}, args...)...)
	return all, err
}

// oldest is the earliest use of a conversation that has not expired.
func (s *Service) oldest() int64 { return time.Now().Add(-s.opts.Retention()).UnixMicro() }

// sweep frees the room of expired conversations, which every query passes over already.
func (s *Service) sweep(ctx context.Context) {
	for pause := sweepPause; background.Pause(ctx, pause, nil); {
		var removed int64
		err := s.opts.DB.Write(ctx, func(tx *sql.Tx) (err error) {
			removed, err = database.Change(ctx, tx, `DELETE FROM conversations WHERE updated_at < $1 AND (owner, id) IN
				(SELECT owner, id FROM conversations WHERE updated_at < $1 LIMIT $2)`, s.oldest(), sweepBatch)
			return err
		})
		if err != nil && ctx.Err() == nil {
			s.opts.Log.Warn("expired conversations could not be removed", "error", err)
		}
		if pause = sweepPause; removed == sweepBatch {
			pause = 0
		}
	}
}
