// Package chat holds conversations, and has their messages answered.
//
// A conversation belongs to one key, and once local-only it stays so. Its messages are
// answered one at a time, each stored before its reply ends. The database is the
// authority on all of that, so routers that share one agree.
package chat

import (
	"context"
	"embed"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/ground"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/learn"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

//go:embed migrations
var migrations embed.FS

// Schema is the conversations' tables.
var Schema = database.Schema{Name: "chat", Migrations: migrations}

const (
	longestID      = 500
	longestMessage = 1 << 20
	// historyTurns is 20 messages.
	historyTurns = 10
)

const instructions = `You are the on-call assistant of an operations team. Answer in the user's language, briefly and exactly. ` +
	`You cannot run commands or see the team's systems, so never claim that you did. Say so when you do not know.`

// An Asker has a question answered.
type Asker interface {
	Ask(context.Context, ground.Question) (*ground.Answer, *llm.Error)
}

// A Learner adds to the team's knowledge, for the caller in the context.
type Learner interface {
	Text(ctx context.Context, from learn.Origin, text string) (*scorerv1.Document, *llm.Error)
	Page(ctx context.Context, from learn.Origin, url string) (*scorerv1.Document, *llm.Error)
	Stats(ctx context.Context, conversationID string) (*scorerv1.GetKnowledgeStatsResponse, *llm.Error)
	// Later does not block.
	Later(learn.Exchange)
}

// Options are a service's parts.
type Options struct {
	// DB has [Schema].
	DB      *database.DB
	Asker   Asker
	Learner Learner
	// Retention returns how long an unused conversation is kept.
	Retention func() time.Duration
	Log       *slog.Logger
}

// A Service is safe for concurrent use.
type Service struct {
	opts    Options
	lines   lines
	stop    context.CancelFunc
	stopped sync.WaitGroup
}

// New returns a service, which removes expired conversations until it is closed.
func New(ctx context.Context, opts Options) *Service {
	s := &Service{opts: opts}
	ctx, s.stop = context.WithCancel(ctx)
	s.stopped.Go(func() { s.sweep(ctx) })
	return s
}

// Close leaves the database open.
func (s *Service) Close() error {
	s.stop()
	s.stopped.Wait()
	return nil
}

// A Message is the next thing that a user says, or a command.
type Message struct {
	Caller *access.Principal
	// ConversationID is the caller's choice. Its first use creates the conversation.
	ConversationID string
	Text           string
	// Model is empty for a routed message.
	Model   string
	Context *scorerv1.Context
	// LocalOnly makes the conversation so, for good.
	LocalOnly bool
	// Stream is as in [ground.Question]. Notices and commands' replies are not streamed.
	Stream func(answer *ground.Answer, text string) error
}

// Send returns the reply to a message once both are stored. A command's reply has no
// decision. After an error, whose text is fit to show, the message is not kept.
func (s *Service) Send(ctx context.Context, m Message) (*ground.Answer, *llm.Error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	ctx = access.With(ctx, m.Caller)
	t, err := s.begin(ctx, &m)
	if err != nil {
		return nil, s.storeFailed(ctx, err)
	}
	defer t.end(ctx)

	var answer *ground.Answer
	var failure *llm.Error
	if run, argument := commandIn(m.Text); run != nil {
		answer, failure = s.obey(ctx, t, run, argument)
	} else {
		answer, failure = s.ask(ctx, t, &m)
	}
	if failure != nil {
		return nil, failure
	}
	t.localOnly = t.localOnly || answer.Decision.GetLocalOnly() || answer.LocalOnly && modelWrote(answer)
	if err := t.save(ctx, m.Text, answer); err != nil {
		return nil, s.storeFailed(ctx, err)
	}
	if modelWrote(answer) {
		s.opts.Learner.Later(learn.Exchange{Origin: t.origin(), Caller: m.Caller, Question: m.Text, Answer: answer.Text})
	}
	return answer, nil
}

func (m *Message) check() *llm.Error {
	switch {
	case !validID(m.ConversationID):
		return llm.Errorf(llm.CodeInvalid, "conversation_id: must have 1 to %d characters, and no control characters", longestID)
	case strings.TrimSpace(m.Text) == "":
		return llm.Errorf(llm.CodeInvalid, "message: is empty")
	case len(m.Text) > longestMessage:
		return llm.Errorf(llm.CodeTooLarge, "message: is longer than the limit of %d MiB", longestMessage>>20)
	}
	if !utf8.ValidString(m.Text) { // which is many times quicker to ask
		m.Text = strings.ToValidUTF8(m.Text, "\uFFFD")
	}
	return nil
}

func validID(id string) bool {
	return id != "" && utf8.ValidString(id) && utf8.RuneCountInString(id) <= longestID && !strings.ContainsFunc(id, unicode.IsControl)
}

func modelWrote(a *ground.Answer) bool {
	return a.Decision != nil && a.Answered() && strings.TrimSpace(a.Text) != ""
}

func (s *Service) ask(ctx context.Context, t *turn, m *Message) (*ground.Answer, *llm.Error) {
	messages := []llm.Message{ground.Message(llm.System, instructions)}
	for _, past := range t.history {
		messages = append(messages, ground.Message(llm.User, past.GetMessage()), ground.Message(llm.Assistant, past.GetReply()))
	}
	messages = append(messages, ground.Message(llm.User, m.Text))
	for i := range messages {
		messages[i].Index = i - 1
	}
	q := ground.Question{Query: m.Text, Call: pipeline.Call{
		ID: t.requestID, Caller: m.Caller, Context: m.Context, LocalOnly: m.LocalOnly, Memory: capacity.From(ctx),
		Request: &llm.Request{Model: m.Model, Messages: messages}, History: 2 * len(t.history),
	}}
	if t.localOnly && !m.LocalOnly {
		q.Inherits = "conversation"
	}
	if m.Stream != nil {
		q.Stream = func(answer *ground.Answer, text string) error {
			// The user has seen this much, even if the rest never comes.
			t.localOnly = t.localOnly || answer.LocalOnly
			return m.Stream(answer, text)
		}
	}
	return s.opts.Asker.Ask(ctx, q)
}

func (s *Service) storeFailed(ctx context.Context, err error) *llm.Error {
	return llm.Errorf(llm.CodeUnavailable, "the message is not kept: %s", s.explain(ctx, err))
}

// explain logs a failure of the database, whose own words are not for callers.
func (s *Service) explain(ctx context.Context, err error) string {
	switch {
	case errors.Is(err, errLost):
		return err.Error()
	case ctx.Err() != nil:
		return "the request was canceled, or its deadline passed"
	}
	s.opts.Log.Error("the conversation store failed", "error", err)
	return "the router's database cannot be used; its log says why"
}
