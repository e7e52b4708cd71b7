// Package learn adds to the team's knowledge from conversations: the playbooks that a
// user gives or points to, and the notes that a local model takes in the background.
//
// All that comes from a local-only conversation is stored with that mark.
package learn

import (
	"context"
	"fmt"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/fetch"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

const (
	// addTime allows for a long text and a slow embedding model.
	addTime   = 30 * time.Second
	statsTime = 900 * time.Millisecond
	// titleRunes is the longest title that knowledge takes.
	titleRunes = 500
)

// A Store keeps documents for the caller in its context.
type Store interface {
	AddDocument(context.Context, *scorerv1.AddDocumentRequest) (*scorerv1.Document, error)
	GetKnowledgeStats(context.Context, *scorerv1.GetKnowledgeStatsRequest) (*scorerv1.GetKnowledgeStatsResponse, error)
}

// An Origin is the conversation that something is learned in.
type Origin struct {
	ConversationID string
	LocalOnly      bool
}

// A Learner is safe for concurrent use.
type Learner struct {
	pipeline *pipeline.Pipeline
	store    Store
	fetcher  *fetch.Fetcher

	queue   chan Exchange
	stop    context.CancelFunc
	stopped sync.WaitGroup
}

// New returns a learner, which follows the pipeline's policy.
func New(ctx context.Context, p *pipeline.Pipeline, store Store) *Learner {
	l := &Learner{pipeline: p, store: store, fetcher: fetch.New(), queue: make(chan Exchange, queueLength)}
	ctx, l.stop = context.WithCancel(ctx)
	l.stopped.Go(func() { l.work(ctx) })
	return l
}

// Close gives up the notes that have not been taken.
func (l *Learner) Close() error {
	l.stop()
	l.stopped.Wait()
	return nil
}

// Text stores a playbook.
func (l *Learner) Text(ctx context.Context, from Origin, text string) (*scorerv1.Document, *llm.Error) {
	return l.add(ctx, from, &scorerv1.AddDocumentRequest{Text: text})
}

// Page stores a web page as a playbook, in the place of an earlier copy.
func (l *Learner) Page(ctx context.Context, from Origin, url string) (*scorerv1.Document, *llm.Error) {
	page, err := l.fetcher.Get(ctx, url, l.pipeline.Current().Config.Chat.FetchAllowHosts)
	if err != nil {
		return nil, err
	}
	return l.add(ctx, from, &scorerv1.AddDocumentRequest{
		Title: fmt.Sprintf("%.*s", titleRunes, page.Title), Text: page.Text, Format: page.Format, Source: page.URL,
	})
}

// Stats counts what the caller can search, and what one conversation added.
func (l *Learner) Stats(ctx context.Context, conversationID string) (*scorerv1.GetKnowledgeStatsResponse, *llm.Error) {
	bounded, cancel := context.WithTimeout(ctx, statsTime)
	defer cancel()
	stats, err := l.store.GetKnowledgeStats(bounded, &scorerv1.GetKnowledgeStatsRequest{ConversationId: conversationID})
	return stats, l.explain(ctx, err)
}

func (l *Learner) add(ctx context.Context, from Origin, req *scorerv1.AddDocumentRequest) (*scorerv1.Document, *llm.Error) {
	req.ConversationId, req.LocalOnly = from.ConversationID, from.LocalOnly
	bounded, cancel := context.WithTimeout(ctx, addTime)
	defer cancel()
	doc, err := l.store.AddDocument(bounded, req)
	l.pipeline.RecordEmbeddings(ctx, access.From(ctx).Name, doc.GetModelUsage())
	return doc, l.explain(ctx, err)
}

func (l *Learner) explain(ctx context.Context, err error) *llm.Error {
	switch st := status.Convert(err); st.Code() {
	case codes.OK:
		return nil
	case codes.InvalidArgument:
		return llm.Errorf(llm.CodeInvalid, "%s", st.Message())
	case codes.PermissionDenied:
		return llm.Errorf(llm.CodeForbidden, "%s", st.Message())
	case codes.ResourceExhausted:
		return llm.Errorf(llm.CodeRateLimited, "%s", st.Message())
	}
	l.pipeline.PeerFailed(ctx, "knowledge", err)
	return llm.Errorf(llm.CodeUnavailable, "the scorer service, which keeps the playbooks, gives no answer; try again")
}
