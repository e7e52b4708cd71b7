package chat

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/ground"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/learn"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

// A command returns its reply.
type command func(ctx context.Context, l Learner, from learn.Origin, argument string) (string, *llm.Error)

// Telegram allows no hyphen in a command, so each has a second spelling.
var commands = map[string]command{
	"/learn": learnText, "/fetch-url": learnPage, "/fetch_url": learnPage, "/learning-stats": stats, "/learning_stats": stats,
}

// IsCommand reports whether a word, in lower case and with its slash, names a command.
func IsCommand(word string) bool { return commands[word] != nil }

// commandIn returns nil for any other message, which may well begin with a path.
func commandIn(text string) (run command, argument string) {
	word := strings.TrimSpace(text)
	if i := strings.IndexFunc(word, unicode.IsSpace); i >= 0 {
		word, argument = word[:i], strings.TrimSpace(word[i:])
	}
	return commands[strings.ToLower(word)], argument
}

func (s *Service) obey(ctx context.Context, t *turn, run command, argument string) (*ground.Answer, *llm.Error) {
	text, err := run(ctx, s.opts.Learner, t.origin(), argument)
	if err != nil {
		return nil, err
	}
	answer := &ground.Answer{RequestID: t.requestID, Text: text, LocalOnly: t.localOnly}
	answer.Result.Level, answer.Result.Reply.Finish = routerv1.Level_LEVEL_NORMAL, llm.FinishStop
	return answer, nil
}

func learnText(ctx context.Context, l Learner, from learn.Origin, text string) (string, *llm.Error) {
	if text == "" {
		return "", llm.Errorf(llm.CodeInvalid, "/learn needs the text to keep, as in: /learn To fail over, promote the replica first.")
	}
	doc, err := l.Text(ctx, from, text)
	return learned("the text", doc), err
}

func learnPage(ctx context.Context, l Learner, from learn.Origin, url string) (string, *llm.Error) {
	if len(strings.Fields(url)) != 1 {
		return "", llm.Errorf(llm.CodeInvalid, "/fetch-url needs one URL, as in: /fetch-url https://example.com/runbook")
	}
	doc, err := l.Page(ctx, from, url)
	return learned(fmt.Sprintf("%q", doc.GetTitle()), doc), err
}

func learned(what string, doc *scorerv1.Document) string {
	verb := "Learned"
	switch doc.GetChange() {
	case scorerv1.Change_CHANGE_UPDATED:
		verb = "Updated"
	case scorerv1.Change_CHANGE_NONE:
		verb = "Already knew"
	}
	text := fmt.Sprintf("%s %s: playbook %s, %s.", verb, what, doc.GetId(), counted(doc.GetPassageCount(), "passage"))
	if doc.GetLocalOnly() {
		text += " It is local-only, so no cloud model will be given it."
	}
	return text
}

func stats(ctx context.Context, l Learner, from learn.Origin, _ string) (string, *llm.Error) {
	all, err := l.Stats(ctx, from.ConversationID)
	text := fmt.Sprintf("Knowledge has %s.\nThis conversation added %s.", tally(all.GetTotals()), tally(all.GetConversation()))
	if model := all.GetEmbeddingModel(); model != "" {
		text += fmt.Sprintf("\n%s has embedded %s.", model, counted(all.GetTotals().GetEmbeddedPassages(), "passage"))
	}
	return text, err
}

func tally(c *scorerv1.KnowledgeCounts) string {
	return fmt.Sprintf("%s and %s, in %s", counted(c.GetPlaybooks(), "playbook"), counted(c.GetNotes(), "note"), counted(c.GetPassages(), "passage"))
}

func counted(n int32, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
