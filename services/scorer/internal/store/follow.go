package store

import (
	"context"
	"database/sql"

	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/scorer/internal/index"
)

// Follow brings an index from a revision up to date, with the vectors of one model,
// and returns the revision that it then has. After a failure it may be repeated.
func (s *Store) Follow(ctx context.Context, x *index.Index, since int64, model string) (int64, error) {
	var latest int64
	err := s.db.Read(ctx, func(tx *sql.Tx) error {
		if err := tx.QueryRowContext(ctx, `SELECT revision FROM knowledge_clock`).Scan(&latest); err != nil || latest == since {
			return err
		}
		if err := followDeletions(ctx, tx, x, since); err != nil {
			return err
		}
		if err := followDocuments(ctx, tx, x, since); err != nil {
			return err
		}
		return followVectors(ctx, tx, x, since, model)
	})
	if err != nil {
		return since, err
	}
	return latest, nil
}

func followDeletions(ctx context.Context, tx *sql.Tx, x *index.Index, since int64) error {
	return database.Each(ctx, tx, func(rows *sql.Rows) error {
		var id string
		err := rows.Scan(&id)
		x.Remove(id)
		return err
	}, `SELECT document_id FROM knowledge_deletions WHERE revision > $1`, since)
}

func followDocuments(ctx context.Context, tx *sql.Tx, x *index.Index, since int64) error {
	var doc index.Document
	return database.Each(ctx, tx, func(rows *sql.Rows) error {
		var p index.Passage
		var id, count int64
		if err := rows.Scan(&doc.ID, &doc.Title, &doc.Owner, &doc.Playbook, &count, &id, &p.Heading, &p.Text); err != nil {
			return err
		}
		if doc.Passages = append(doc.Passages, p); int64(len(doc.Passages)) == count {
			doc.FirstPassage = id - count + 1
			x.Put(doc)
			doc.Passages = doc.Passages[:0]
		}
		return nil
	}, `SELECT d.id, d.title, d.owner, d.playbook, d.passage_count, p.id, p.heading, p.body
		FROM knowledge_documents d JOIN knowledge_passages p ON p.document_id = d.id
		WHERE d.revision > $1 ORDER BY d.revision, p.id`, since)
}

func followVectors(ctx context.Context, tx *sql.Tx, x *index.Index, since int64, model string) error {
	return database.Each(ctx, tx, func(rows *sql.Rows) error {
		var documentID string
		var passageID int64
		var vector sql.RawBytes
		if err := rows.Scan(&documentID, &passageID, &vector); err != nil {
			return err
		}
		x.SetVector(documentID, passageID, recast[int8](vector))
		return nil
	}, `SELECT p.document_id, p.id, v.vector FROM knowledge_vectors v JOIN knowledge_passages p ON p.id = v.passage_id
		WHERE v.model = $1 AND v.revision > $2`, model, since)
}
