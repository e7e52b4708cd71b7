package scorer_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
)

const quokkaRunbook = "# Restart the quokka StatefulSet\n\nAsk the keeper first.\n\n## Afterwards\n\nCount the burrows."

func TestADocumentIsKeptAndFoundAcrossARestart(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r := openReplica(t, "{}", storage)
		doc := r.add(&draft{Text: quokkaRunbook, Source: "ops/quokka.md"})
		if doc.GetTitle() != "Restart the quokka StatefulSet" || doc.GetPassageCount() != 2 || !doc.GetPlaybook() ||
			doc.GetOwner() != "alice" || doc.GetFormat() != scorerv1.Format_FORMAT_MARKDOWN || doc.GetChange() != scorerv1.Change_CHANGE_CREATED {
			t.Errorf("added %v", doc)
		}
		if err := r.service.Close(); err != nil {
			t.Fatal(err)
		}

		r = openReplica(t, "{}", storage).as(bob)
		found := r.search("how many burrows?").GetPassages()
		if len(found) != 1 || found[0].GetText() != "Count the burrows." || found[0].GetHeading() != "Afterwards" || found[0].GetSource() != "ops/quokka.md" {
			t.Errorf("found %v", found)
		}
		if found := r.search("what is the weather like?").GetPassages(); len(found) != 0 {
			t.Errorf("an unrelated query found %v", found)
		}
		if got, err := r.GetDocument(r.ctx, &scorerv1.GetDocumentRequest{Id: doc.GetId()}); got.GetText() != quokkaRunbook {
			t.Errorf("got %v, %v", got, err)
		}
	})
}

func TestAPlaybookLowersTheScoreUntilItIsDeleted(t *testing.T) {
	r := openReplica(t, "{}", databasetest.SQLite(t))
	const request = "Restart the quokka StatefulSet"
	doc := r.add(&draft{Text: quokkaRunbook})
	for text, want := range map[string]int32{
		request: 3, "重啟 quokka StatefulSet": 3, "Restart the kafka StatefulSet": 4,
		strings.Repeat("It is as it was. ", 500) + request: 3,
	} {
		if got := score(t, r.service, text, nil); got.GetScore() != want {
			t.Errorf("%.40q scores %s, want %d", text, describe(got), want)
		}
	}
	if got := score(t, r.service, request, &scorerv1.Context{HasPlaybook: new(false)}); got.GetScore() != 4 {
		t.Errorf("the caller's word did not win: %s", describe(got))
	}
	if r.remove(doc) != codes.OK || r.playbookFor(request) != "" || r.finds(request, doc) || r.remove(doc) != codes.NotFound {
		t.Error("the playbook outlived its deletion")
	}
}

func TestASourceIsUpdatedRatherThanDuplicated(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r := openReplica(t, "{}", storage)
		first := r.add(&draft{Text: "wombats dig", Source: "a.md"})
		for i, step := range []struct {
			caller    *access.Principal
			req       *draft
			change    scorerv1.Change
			localOnly bool
		}{
			{alice, &draft{Text: "wombats dig"}, scorerv1.Change_CHANGE_NONE, false},
			{bob, &draft{Text: "wombats dig"}, scorerv1.Change_CHANGE_NONE, false},
			{alice, &draft{Text: "wombats dig", LocalOnly: true}, scorerv1.Change_CHANGE_UPDATED, true},
			{alice, &draft{Text: "numbats climb"}, scorerv1.Change_CHANGE_UPDATED, true},
			{root, &draft{Text: "bilbies hop"}, scorerv1.Change_CHANGE_UPDATED, true},
		} {
			step.req.Source = "a.md"
			doc := r.as(step.caller).add(step.req)
			if doc.GetId() != first.GetId() || doc.GetChange() != step.change || doc.GetLocalOnly() != step.localOnly || doc.GetOwner() != "alice" {
				t.Errorf("step %d gives %v", i, doc)
			}
		}
		if r.finds("wombats numbats", first) || !r.search("bilbies").GetPassages()[0].GetLocalOnly() {
			t.Error("search does not show the latest version, with its mark")
		}
		if other := r.as(bob).add(&draft{Text: "mine now", Source: "a.md"}); other.GetId() == first.GetId() || !r.finds("bilbies", first) {
			t.Error("another key overwrote the playbook")
		}
		if a, b := r.add(&draft{Text: "no source"}), r.add(&draft{Text: "no source"}); a.GetId() != b.GetId() {
			t.Error("the same text was stored twice")
		}
		if r.as(bob).remove(first) != codes.PermissionDenied || r.as(root).remove(first) != codes.OK {
			t.Error("only the owner or an admin should delete a playbook")
		}
	})
}

func TestANoteIsItsKeysAloneUntilPromoted(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r := openReplica(t, "{}", storage)
		const request = "Restart the quokka StatefulSet"
		note := r.add(&draft{Text: quokkaRunbook, Source: "chat", ModelDerived: true, ConversationId: "c1"})
		other, admin := r.as(bob), r.as(root)
		_, err := other.GetDocument(other.ctx, &scorerv1.GetDocumentRequest{Id: note.GetId()})
		listed, _ := other.list(&scorerv1.ListDocumentsRequest{})
		if status.Code(err) != codes.NotFound || other.remove(note) != codes.NotFound || len(listed) > 0 ||
			other.finds(request, note) || admin.finds(request, note) || other.stats("c1").GetTotals().GetPassages() > 0 {
			t.Error("another key can tell that the note exists")
		}
		if !r.finds(request, note) || r.playbookFor(request) != "" {
			t.Error("its own key should find it, and it should be no playbook")
		}
		_, err = r.ListDocuments(r.ctx, &scorerv1.ListDocumentsRequest{ForReview: true})
		if status.Code(err) != codes.PermissionDenied || r.promote(note) != codes.PermissionDenied {
			t.Error("a caller can review or promote notes")
		}
		if waiting, _ := admin.list(&scorerv1.ListDocumentsRequest{ForReview: true}); len(waiting) != 1 {
			t.Errorf("for review: %q", waiting)
		}

		if admin.promote(note) != codes.OK || !other.finds(request, note) || r.playbookFor(request) != address(note) {
			t.Fatal("the promoted note is no playbook")
		}
		if got, _ := other.GetDocument(other.ctx, &scorerv1.GetDocumentRequest{Id: note.GetId()}); !got.GetModelDerived() || got.GetConversationId() != "" {
			t.Errorf("another key sees %v", got)
		}
		r.add(&draft{Text: quokkaRunbook + " Then delete them.", Source: "chat", ModelDerived: true})
		if other.finds(request, note) || r.playbookFor(request) != "" {
			t.Error("a changed note stayed a playbook with no review")
		}
	})
}

func TestListsAndCountsByConversationAndSource(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r := openReplica(t, "{}", storage)
		r.add(&draft{Title: "a", Text: "x", Source: "手冊/100%_a", ConversationId: "c1"})
		r.add(&draft{Title: "b", Text: "x", Source: "手冊/100xxb", ConversationId: "c1", ModelDerived: true})
		r.add(&draft{Title: "c", Text: "x"})
		if doc := r.as(&access.Principal{Name: "vault", LocalOnly: true}).add(&draft{Title: "d", Text: "x", ConversationId: "c1"}); !doc.GetLocalOnly() {
			t.Error("a local-only key's document has no mark")
		}

		page, next := r.list(&scorerv1.ListDocumentsRequest{PageSize: 2})
		rest, last := r.list(&scorerv1.ListDocumentsRequest{PageSize: 2, PageToken: next})
		ofConversation, _ := r.list(&scorerv1.ListDocumentsRequest{ConversationId: "c1"})
		ofSource, _ := r.list(&scorerv1.ListDocumentsRequest{SourcePrefix: "手冊/100%_"})
		if got := fmt.Sprint(page, rest, ofConversation, ofSource) + last; got != "[d c] [b a] [b a] [a]" {
			t.Errorf("listed %s", got)
		}
		stats := r.stats("c1")
		if all, own := stats.GetTotals(), stats.GetConversation(); all.GetPlaybooks() != 3 || all.GetNotes() != 1 || all.GetPassages() != 4 ||
			own.GetPlaybooks() != 1 || own.GetNotes() != 1 {
			t.Errorf("counted %v", stats)
		}
	})
}

func TestReplicasAgreeUnderConcurrentChanges(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		replicas := []replica{openReplica(t, "{}", storage), openReplica(t, "{}", storage)}
		var writers sync.WaitGroup
		for w := range 4 {
			writers.Go(func() {
				r := replicas[w%2]
				for i := range 10 {
					doc, err := r.AddDocument(r.ctx, &draft{Text: fmt.Sprintf("wombat w%di%d", w, i), Source: fmt.Sprint(i % 4)})
					if err != nil {
						t.Error(err)
					} else if i == 5 {
						r.remove(doc)
					}
					r.playbookFor("wombat w1i1")
				}
			})
		}
		writers.Wait()
		stored, _ := replicas[0].list(&scorerv1.ListDocumentsRequest{})
		slices.Sort(stored)
		for _, r := range append(replicas, openReplica(t, "{}", storage)) {
			var found []string
			for _, p := range r.search("wombat").GetPassages() {
				found = append(found, p.GetText())
			}
			if slices.Sort(found); len(stored) != 4 || !slices.Equal(found, stored) {
				t.Errorf("found %q, and %q are stored", found, stored)
			}
		}
	})
}

func TestAnotherReplicasPlaybookMatchesWithinASecond(t *testing.T) {
	storage := databasetest.SQLite(t)
	synctest.Test(t, func(t *testing.T) {
		writer, reader := openReplica(t, "{}", storage), openReplica(t, "{}", storage)
		doc := writer.add(&draft{Text: quokkaRunbook})
		time.Sleep(time.Second)
		synctest.Wait()
		if got := reader.playbookFor("restart the quokka statefulset"); got != address(doc) {
			t.Errorf("matched %q", got)
		}
	})
}

func TestBadRequestsNameTheirFault(t *testing.T) {
	r := openReplica(t, "{}", databasetest.SQLite(t))
	add := func(req *draft) error { _, err := r.AddDocument(r.ctx, req); return err }
	_, blank := r.SearchKnowledge(r.ctx, &scorerv1.SearchKnowledgeRequest{Query: " \n"})
	_, token := r.ListDocuments(r.ctx, &scorerv1.ListDocumentsRequest{PageToken: "next"})
	for _, tt := range []struct {
		err  error
		want string
	}{
		{add(&draft{Title: "t", Text: " \n\t"}), "nothing to read"},
		{add(&draft{Text: "<html><script>x()</script></html>"}), "nothing to read"},
		{add(&draft{Text: "PK\x00\x03"}), "text is binary"},
		{add(&draft{Text: "x", Source: "\xff"}), "source is binary"},
		{add(&draft{Text: strings.Repeat("x", 8<<20+1)}), "8 MiB"},
		{add(&draft{Text: strings.Repeat("## a\nb\n", 20_001)}), "20001 passages"},
		{blank, "query is empty"},
		{token, "page_token"},
	} {
		if status.Code(tt.err) != codes.InvalidArgument || !strings.Contains(tt.err.Error(), tt.want) {
			t.Errorf("got %v, want InvalidArgument with %q", tt.err, tt.want)
		}
	}
	if _, err := newService(t, "{}").Knowledge().AddDocument(r.ctx, &draft{Text: "x"}); status.Code(err) != codes.FailedPrecondition {
		t.Errorf("with no database: %v", err)
	}
}
