package knowledge

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/services/scorer/internal/index"
	"github.com/signalbox-router/signalbox/services/scorer/internal/store"
)

const (
	maxQuery        = 8 << 10
	defaultPassages = 5
	defaultPageSize = 100
)

var errNotOpen = status.Error(codes.FailedPrecondition, "this scorer keeps no knowledge; start it with --data or --database")

// serve runs a method on the open store, and turns its failure into a status.
func serve[Reply any](ctx context.Context, b *Base, method func(*store.Store, *access.Principal) (*Reply, error)) (*Reply, error) {
	s := b.store.Load()
	if s == nil {
		return nil, errNotOpen
	}
	reply, err := method(s, access.From(ctx))
	_, isStatus := status.FromError(err)
	switch {
	case err == nil:
		return reply, nil
	case isStatus:
		return nil, err
	case errors.Is(err, store.ErrNotFound):
		return nil, status.Error(codes.NotFound, err.Error())
	case errors.Is(err, store.ErrNotOwner):
		return nil, status.Error(codes.PermissionDenied, err.Error())
	case ctx.Err() != nil:
		return nil, status.FromContextError(ctx.Err()).Err()
	}
	b.log.Error("the knowledge base's database failed", "error", err)
	return nil, status.Error(codes.Unavailable, "the knowledge base's database failed; the scorer's log has the cause")
}

// AddDocument implements [scorerv1.KnowledgeServiceServer].
func (b *Base) AddDocument(ctx context.Context, req *scorerv1.AddDocumentRequest) (*scorerv1.Document, error) {
	return serve(ctx, b, func(s *store.Store, caller *access.Principal) (*scorerv1.Document, error) {
		draft, err := draftOf(req, caller)
		if err != nil {
			return nil, err
		}
		doc, err := s.Put(ctx, caller, draft)
		if err != nil {
			return nil, err
		}
		e := b.current.Load()
		doc.ModelUsage = e.embedder.embedDocument(ctx, s, doc.GetId())
		return doc, b.follow(s, e)
	})
}

// SearchKnowledge implements [scorerv1.KnowledgeServiceServer].
func (b *Base) SearchKnowledge(ctx context.Context, req *scorerv1.SearchKnowledgeRequest) (*scorerv1.SearchKnowledgeResponse, error) {
	return serve(ctx, b, func(s *store.Store, caller *access.Principal) (*scorerv1.SearchKnowledgeResponse, error) {
		text := strings.TrimSpace(req.GetQuery())
		if text == "" {
			return nil, status.Error(codes.InvalidArgument, "query is empty; send a question or some words")
		}
		e := b.current.Load()
		if err := b.follow(s, e); err != nil {
			return nil, err
		}
		q := index.Query{
			Text: strings.ToValidUTF8(text[:min(len(text), maxQuery)], ""),
			Key:  caller.Name, Limit: cmp.Or(max(int(req.GetLimit()), 0), defaultPassages),
		}
		resp := new(scorerv1.SearchKnowledgeResponse)
		q.Vector, resp.ModelUsage = e.embedder.embedQuery(ctx, q.Text)
		resp.Hybrid = q.Vector != nil
		var err error
		resp.Passages, err = s.Passages(ctx, caller, e.index.Search(q))
		return resp, err
	})
}

// ListDocuments implements [scorerv1.KnowledgeServiceServer].
func (b *Base) ListDocuments(ctx context.Context, req *scorerv1.ListDocumentsRequest) (*scorerv1.ListDocumentsResponse, error) {
	return serve(ctx, b, func(s *store.Store, caller *access.Principal) (*scorerv1.ListDocumentsResponse, error) {
		page := store.Page{
			Before: math.MaxInt64, Size: cmp.Or(max(int(req.GetPageSize()), 0), defaultPageSize),
			ConversationID: req.GetConversationId(), SourcePrefix: req.GetSourcePrefix(), ForReview: req.GetForReview(),
		}
		if token := req.GetPageToken(); token != "" {
			var err error
			if page.Before, err = strconv.ParseInt(token, 10, 64); err != nil {
				return nil, status.Error(codes.InvalidArgument, "page_token is not the next_page_token of an earlier reply")
			}
		}
		docs, next, err := s.List(ctx, caller, page)
		resp := &scorerv1.ListDocumentsResponse{Documents: docs}
		if next != 0 {
			resp.NextPageToken = strconv.FormatInt(next, 10)
		}
		return resp, err
	})
}

// GetDocument implements [scorerv1.KnowledgeServiceServer].
func (b *Base) GetDocument(ctx context.Context, req *scorerv1.GetDocumentRequest) (*scorerv1.Document, error) {
	return serve(ctx, b, func(s *store.Store, caller *access.Principal) (*scorerv1.Document, error) {
		return s.Get(ctx, caller, req.GetId())
	})
}

// DeleteDocument implements [scorerv1.KnowledgeServiceServer].
func (b *Base) DeleteDocument(ctx context.Context, req *scorerv1.DeleteDocumentRequest) (*scorerv1.DeleteDocumentResponse, error) {
	return serve(ctx, b, func(s *store.Store, caller *access.Principal) (*scorerv1.DeleteDocumentResponse, error) {
		if err := s.Delete(ctx, caller, req.GetId()); err != nil {
			return nil, err
		}
		return &scorerv1.DeleteDocumentResponse{}, b.follow(s, b.current.Load())
	})
}

// PromoteDocument implements [scorerv1.KnowledgeServiceServer].
func (b *Base) PromoteDocument(ctx context.Context, req *scorerv1.PromoteDocumentRequest) (*scorerv1.Document, error) {
	return serve(ctx, b, func(s *store.Store, caller *access.Principal) (*scorerv1.Document, error) {
		doc, err := s.Promote(ctx, caller, req.GetId())
		if err != nil {
			return nil, err
		}
		return doc, b.follow(s, b.current.Load())
	})
}

// GetKnowledgeStats implements [scorerv1.KnowledgeServiceServer].
func (b *Base) GetKnowledgeStats(ctx context.Context, req *scorerv1.GetKnowledgeStatsRequest) (*scorerv1.GetKnowledgeStatsResponse, error) {
	return serve(ctx, b, func(s *store.Store, caller *access.Principal) (_ *scorerv1.GetKnowledgeStatsResponse, err error) {
		model := b.current.Load().model
		resp := &scorerv1.GetKnowledgeStatsResponse{EmbeddingModel: model}
		if resp.Totals, err = s.Count(ctx, caller, "", model); err == nil && req.GetConversationId() != "" {
			resp.Conversation, err = s.Count(ctx, caller, req.GetConversationId(), model)
		}
		return resp, err
	})
}
