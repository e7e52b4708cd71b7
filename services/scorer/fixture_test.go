package scorer_test

import (
	"context"
	"slices"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/scorer"
)

var (
	root  = &access.Principal{Name: "root", Admin: true}
	alice = &access.Principal{Name: "alice"}
	bob   = &access.Principal{Name: "鮑伯"}
)

// A replica is a scorer with its knowledge open, as one caller sees it.
type replica struct {
	scorerv1.KnowledgeServiceServer
	t       testing.TB
	service *scorer.Service
	ctx     context.Context
}

func openReplica(t testing.TB, policy string, storage config.Storage) replica {
	t.Helper()
	s := newService(t, policy)
	if err := s.OpenKnowledge(t.Context(), storage); err != nil {
		t.Fatal(err)
	}
	return replica{KnowledgeServiceServer: s.Knowledge(), t: t, service: s}.as(alice)
}

func (r replica) as(caller *access.Principal) replica {
	r.ctx = access.With(r.t.Context(), caller)
	return r
}

type draft = scorerv1.AddDocumentRequest

func (r replica) add(req *draft) *scorerv1.Document {
	r.t.Helper()
	doc, err := r.AddDocument(r.ctx, req)
	if err != nil {
		r.t.Fatal(err)
	}
	return doc
}

func (r replica) search(query string) *scorerv1.SearchKnowledgeResponse {
	r.t.Helper()
	resp, err := r.SearchKnowledge(r.ctx, &scorerv1.SearchKnowledgeRequest{Query: query})
	if err != nil {
		r.t.Fatal(err)
	}
	return resp
}

func (r replica) finds(query string, doc *scorerv1.Document) bool {
	r.t.Helper()
	return slices.ContainsFunc(r.search(query).GetPassages(), func(p *scorerv1.Passage) bool { return p.GetDocumentId() == doc.GetId() })
}

func (r replica) list(req *scorerv1.ListDocumentsRequest) (titles []string, next string) {
	r.t.Helper()
	resp, err := r.ListDocuments(r.ctx, req)
	if err != nil {
		r.t.Fatal(err)
	}
	for _, doc := range resp.GetDocuments() {
		titles = append(titles, doc.GetTitle())
	}
	return titles, resp.GetNextPageToken()
}

func (r replica) stats(conversation string) *scorerv1.GetKnowledgeStatsResponse {
	r.t.Helper()
	resp, err := r.GetKnowledgeStats(r.ctx, &scorerv1.GetKnowledgeStatsRequest{ConversationId: conversation})
	if err != nil {
		r.t.Fatal(err)
	}
	return resp
}

func (r replica) remove(doc *scorerv1.Document) codes.Code {
	_, err := r.DeleteDocument(r.ctx, &scorerv1.DeleteDocumentRequest{Id: doc.GetId()})
	return status.Code(err)
}

func (r replica) promote(doc *scorerv1.Document) codes.Code {
	_, err := r.PromoteDocument(r.ctx, &scorerv1.PromoteDocumentRequest{Id: doc.GetId()})
	return status.Code(err)
}

// playbookFor returns the address of the playbook that Score finds for a text, or nothing.
func (r replica) playbookFor(text string) string {
	r.t.Helper()
	for _, f := range score(r.t, r.service, text, nil).GetFactors() {
		if evidence := f.GetEvidence(); f.GetName() == "has_playbook" && evidence[len(evidence)-1][0] == '/' {
			return evidence[len(evidence)-1]
		}
	}
	return ""
}

func address(doc *scorerv1.Document) string { return "/v1/knowledge/" + doc.GetId() }
