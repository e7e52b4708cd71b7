package store

import (
	"context"
	"database/sql"
	"errors"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/scorer/internal/index"
)

// Get returns a document with its text.
func (s *Store) Get(ctx context.Context, caller *access.Principal, id string) (doc *scorerv1.Document, err error) {
	err = s.db.Read(ctx, func(tx *sql.Tx) error {
		var text string
		row := tx.QueryRowContext(ctx, `SELECT `+documentColumns+`, body`+readable, id, caller.Name, caller.Admin)
		if doc, err = scanDocument(row, caller, &text); err == nil {
			doc.Text = text
		}
		return err
	})
	return doc, err
}

// A Page selects documents to list.
type Page struct {
	// Before is the position that the page before returned.
	Before                       int64
	Size                         int
	ConversationID, SourcePrefix string
	// ForReview selects every key's notes, and needs an admin.
	ForReview bool
}

// List returns documents, the latest added first, and where the next page begins.
// That is zero after the last page.
func (s *Store) List(ctx context.Context, caller *access.Principal, page Page) (docs []*scorerv1.Document, next int64, err error) {
	if page.ForReview && !caller.Admin {
		return nil, 0, access.ErrNotAdmin
	}
	err = s.db.Read(ctx, func(tx *sql.Tx) error {
		var position int64
		return database.Each(ctx, tx, func(rows *sql.Rows) error {
			if len(docs) == page.Size {
				next = position
				return nil
			}
			doc, err := scanDocument(rows, caller, &position)
			docs = append(docs, doc)
			return err
		}, `SELECT `+documentColumns+`, first_revision FROM knowledge_documents
			WHERE first_revision < $1 AND CASE WHEN $2 THEN NOT playbook ELSE playbook OR owner = $3 END
			AND ($4 = '' OR conversation_id = $4 AND owner = $3) AND substr(source, 1, length($5)) = $5
			ORDER BY first_revision DESC LIMIT $6`,
			page.Before, page.ForReview, caller.Name, page.ConversationID, page.SourcePrefix, page.Size+1)
	})
	return docs, next, err
}

// Passages returns the passages that a search found, in order. Their marks and who
// may read them come from the database, so an index that is behind can leak nothing.
func (s *Store) Passages(ctx context.Context, caller *access.Principal, hits []index.Hit) (passages []*scorerv1.Passage, err error) {
	if len(hits) == 0 {
		return nil, nil
	}
	err = s.db.Read(ctx, func(tx *sql.Tx) error {
		for _, hit := range hits {
			p := &scorerv1.Passage{Score: hit.Score}
			err := tx.QueryRowContext(ctx, `SELECT d.id, d.title, p.heading, p.body, d.source, d.local_only, d.model_derived, d.playbook
				FROM knowledge_passages p JOIN knowledge_documents d ON d.id = p.document_id
				WHERE p.id = $1 AND (d.playbook OR d.owner = $2)`, hit.Passage, caller.Name).
				Scan(&p.DocumentId, &p.Title, &p.Heading, &p.Text, &p.Source, &p.LocalOnly, &p.ModelDerived, &p.Playbook)
			if err == nil {
				passages = append(passages, p)
			} else if !errors.Is(err, sql.ErrNoRows) {
				return err
			}
		}
		return nil
	})
	return passages, err
}

// Count counts what a caller can search, or only what one of its conversations added.
func (s *Store) Count(ctx context.Context, caller *access.Principal, conversationID, model string) (*scorerv1.KnowledgeCounts, error) {
	const selected = `(d.playbook OR d.owner = $1) AND ($2 = '' OR d.conversation_id = $2 AND d.owner = $1)`
	c := new(scorerv1.KnowledgeCounts)
	return c, s.db.Read(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `SELECT count(*) FILTER (WHERE d.playbook), count(*) FILTER (WHERE NOT d.playbook),
			coalesce(sum(d.passage_count), 0),
			(SELECT count(*) FROM knowledge_vectors v JOIN knowledge_passages p ON p.id = v.passage_id
				JOIN knowledge_documents d ON d.id = p.document_id WHERE v.model = $3 AND `+selected+`)
			FROM knowledge_documents d WHERE `+selected, caller.Name, conversationID, model).
			Scan(&c.Playbooks, &c.Notes, &c.Passages, &c.EmbeddedPassages)
	})
}
