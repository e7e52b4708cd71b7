package telegram

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/assistant/chat"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/lease"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

// mostTries ends a message whose answer is cut off every time.
const mostTries = 3

var ownCommands = []string{"/start", "/help", "/new", "/ask"}

// isCommand reports whether a word in lower case is one of the bot's commands, or of the chat's.
func isCommand(word string) bool { return slices.Contains(ownCommands, word) || chat.IsCommand(word) }

const help = `Ask me about your systems, and I answer from the team's playbooks. In a group, use /ask or reply to me.
/ask QUESTION
/new starts another conversation
/learn TEXT keeps a playbook
/fetch_url URL keeps a page as one
/learning_stats counts them
What you write here passes through Telegram, so keep logs and secrets out of it.`

func commandIn(text string) string {
	return strings.ToLower(strings.TrimSpace(command.FindString(text)))
}

func (b *Bot) answerNext(ctx context.Context, held *lease.Lease) error {
	in, err := b.next(ctx, held.Name)
	if in == nil || err != nil {
		return err
	}
	m := b.answer(ctx, in)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	m.Page, m.Reply = "conversations/"+in.conversation(), &notify.Reply{Channel: channelID(in.chat), Thread: in.thread, To: in.id}
	return b.Outbox.Commit(ctx, func(ctx context.Context, tx *sql.Tx) (*notify.Message, error) {
		if err := held.Confirm(ctx, tx); err != nil {
			return nil, err
		}
		return &m, in.finish(ctx, tx)
	})
}

func (b *Bot) answer(ctx context.Context, in *incoming) notify.Message {
	text := strings.TrimSpace(in.text)
	word := commandIn(text)
	if word == "/ask" {
		text = strings.TrimSpace(text[len(word):])
	}
	switch {
	case word == "/new":
		in.began = in.id
		return notify.Message{Text: "This is a new conversation."}
	case word == "/start" || word == "/help" || text == "":
		return notify.Message{Text: help}
	case in.tries > mostTries:
		return notify.Message{Text: "This message could not be answered; the router's log says why."}
	}
	return b.ask(ctx, in.conversation(), text)
}

func (b *Bot) ask(ctx context.Context, conversation, text string) notify.Message {
	holder, err := b.Guard.Holder(ctx, string(b.Config.Key))
	if err != nil {
		return notify.Message{Text: fmt.Sprintf("I cannot chat without a valid Signalbox API key in the router's %s: %v", b.Config.KeyEnv, err)}
	}
	// Being in a chat makes nobody an admin.
	caller := *holder
	caller.Admin = false
	answer, failure := b.Chat.Send(ctx, chat.Message{Caller: &caller, ConversationID: conversation, Text: text})
	switch {
	case failure == nil:
	case !isCommand(commandIn(text)) && (failure.Code == llm.CodeInvalid || failure.Code == llm.CodeUnsupported):
		// These are a provider's words, which may quote a passage or an earlier message.
		return notify.Message{Text: "The model turned the message down.", Quote: failure.Message, LocalOnly: true, Key: caller.Name}
	default:
		return notify.Message{Text: failure.Message, Key: caller.Name}
	}
	m := notify.Message{Quote: answer.Text, LocalOnly: answer.LocalOnly, RequestID: answer.RequestID, Key: caller.Name}
	// A notice quotes nobody, so it says why there is no answer even when the rest must stay local.
	if !answer.Answered() {
		m.Text, m.Quote = answer.Text, ""
	}
	for _, source := range answer.Sources {
		mark := fmt.Sprintf("[%d]", source.GetNumber())
		if !answer.Answered() {
			m.Quote += fmt.Sprintf("\n%s %s\n%s\n", mark, source.GetTitle(), source.GetText())
		} else if strings.Contains(answer.Text, mark) {
			m.Quote += fmt.Sprintf("\n%s %s", mark, source.GetTitle())
		}
	}
	return m
}
