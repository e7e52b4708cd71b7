package store

import (
	"context"
	"database/sql"

	"github.com/signalbox-router/signalbox/internal/database"
)

// An Unembedded is a passage that has no vector from some model.
type Unembedded struct {
	ID int64
	// Text is what to embed: the passage under its title and headings.
	Text string
}

// Unembedded returns, in order, up to limit passages after an id that lack a vector
// from a model. They are of one document, unless its id is empty.
func (s *Store) Unembedded(ctx context.Context, model, documentID string, after int64, limit int) (found []Unembedded, err error) {
	ofDocument := `p.document_id = $1`
	if documentID == "" { // apart, so that the other can use its index
		ofDocument = `$1 = ''`
	}
	err = s.db.Read(ctx, func(tx *sql.Tx) error {
		return database.Each(ctx, tx, func(rows *sql.Rows) error {
			var id int64
			var title, heading, text string
			err := rows.Scan(&id, &title, &heading, &text)
			found = append(found, Unembedded{id, title + "\n" + heading + "\n" + text})
			return err
		}, `SELECT p.id, d.title, p.heading, p.body FROM knowledge_passages p JOIN knowledge_documents d ON d.id = p.document_id
			WHERE `+ofDocument+` AND p.id > $2 AND NOT EXISTS (SELECT 1 FROM knowledge_vectors v WHERE v.passage_id = p.id AND v.model = $3)
			ORDER BY p.id LIMIT $4`, documentID, after, model, limit)
	})
	return found, err
}

// PutVectors stores a vector for each passage, unless it has been removed meanwhile.
func (s *Store) PutVectors(ctx context.Context, model string, passages []Unembedded, vectors [][]int8) error {
	return s.db.Write(ctx, func(tx *sql.Tx) error {
		revision, err := advance(ctx, tx, 1)
		for i := 0; err == nil && i < len(passages); i++ {
			_, err = tx.ExecContext(ctx, `INSERT INTO knowledge_vectors (passage_id, model, revision, vector)
				SELECT id, $2, $3, $4 FROM knowledge_passages WHERE id = $1 ON CONFLICT DO NOTHING`,
				passages[i].ID, model, revision, recast[byte](vectors[i]))
		}
		return err
	})
}

func recast[To, From int8 | byte](values []From) []To {
	out := make([]To, len(values))
	for i, v := range values {
		out[i] = To(v)
	}
	return out
}
