package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/services/scorer/internal/chunk"
)

// A Draft is a document that is to be stored.
type Draft struct {
	chunk.Document
	Text, Source, ConversationID string
	Format                       scorerv1.Format
	LocalOnly, ModelDerived      bool
}

func hash(format string, values ...any) string {
	h := sha256.New()
	fmt.Fprintf(h, format, values...)
	return hex.EncodeToString(h.Sum(nil))
}

// hashes returns what tells a draft from other documents, and from its own other versions.
func (d *Draft) hashes() (fingerprint, digest string) {
	digest = hash("%t %d %q %s", d.ModelDerived, d.Format, d.Title, d.Text)
	if d.Source == "" {
		return digest, digest
	}
	return hash("%t %s", d.ModelDerived, d.Source), digest
}

// Put stores a caller's draft, as a new document or in place of its earlier version.
func (s *Store) Put(ctx context.Context, caller *access.Principal, d *Draft) (doc *scorerv1.Document, err error) {
	fingerprint, digest := d.hashes()
	err = s.db.Write(ctx, func(tx *sql.Tx) error {
		revision, err := advance(ctx, tx, len(d.Passages))
		if err != nil {
			return err
		}
		// The caller's own comes first. Another key's playbook serves if it is the same
		// already, or if the caller is an admin.
		var oldDigest string
		old, err := scanDocument(tx.QueryRowContext(ctx, `SELECT `+documentColumns+`, digest FROM knowledge_documents
			WHERE fingerprint = $1 AND (owner = $2 OR playbook AND NOT model_derived AND ($3 OR digest = $4 AND (local_only OR NOT $5)))
			ORDER BY owner = $2 DESC, first_revision LIMIT 1`,
			fingerprint, caller.Name, caller.Admin, digest, d.LocalOnly), caller, &oldDigest)

		id, change, now := old.GetId(), scorerv1.Change_CHANGE_UPDATED, time.Now().UnixMicro()
		switch {
		case errors.Is(err, ErrNotFound):
			id, change = strings.ToLower(rand.Text()), scorerv1.Change_CHANGE_CREATED
			_, err = tx.ExecContext(ctx, `INSERT INTO knowledge_documents (`+documentColumns+`, fingerprint, digest, first_revision, revision, body)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $11, $12, $13, $14, $14, $15)`,
				id, caller.Name, d.ConversationID, !d.ModelDerived, d.ModelDerived, d.LocalOnly, d.Title, d.Source, int32(d.Format),
				len(d.Passages), now, fingerprint, digest, revision, d.Text)
		case err != nil:
		case oldDigest != digest: // a promoted note that changes must be promoted again
			_, err = tx.ExecContext(ctx, `UPDATE knowledge_documents SET playbook = NOT model_derived, local_only = local_only OR $2,
				conversation_id = CASE WHEN owner = $3 THEN $4 ELSE conversation_id END,
				title = $5, format = $6, passage_count = $7, updated_at = $8, digest = $9, revision = $10, body = $11 WHERE id = $1`,
				id, d.LocalOnly, caller.Name, d.ConversationID, d.Title, int32(d.Format), len(d.Passages), now, digest, revision, d.Text)
		case d.LocalOnly && !old.GetLocalOnly():
			_, err = tx.ExecContext(ctx, `UPDATE knowledge_documents SET local_only = TRUE, updated_at = $2 WHERE id = $1`, id, now)
		default:
			change = scorerv1.Change_CHANGE_NONE
		}
		if err == nil && oldDigest != digest {
			err = replacePassages(ctx, tx, id, revision, d.Passages)
		}
		if err != nil {
			return err
		}
		if doc, err = find(ctx, tx, caller, id); err == nil {
			doc.Change = change
		}
		return err
	})
	return doc, err
}

func replacePassages(ctx context.Context, tx *sql.Tx, id string, first int64, passages []chunk.Passage) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM knowledge_passages WHERE document_id = $1`, id); err != nil {
		return err
	}
	insert, err := tx.PrepareContext(ctx, `INSERT INTO knowledge_passages (id, document_id, heading, body) VALUES ($1, $2, $3, $4)`)
	if err != nil {
		return err
	}
	defer insert.Close()
	for i, p := range passages {
		if _, err := insert.ExecContext(ctx, first+int64(i), id, p.Heading, p.Text); err != nil {
			return err
		}
	}
	return nil
}

// change runs do on a document that the caller may read, with a new revision.
func (s *Store) change(ctx context.Context, caller *access.Principal, id string, do func(*sql.Tx, *scorerv1.Document, int64) error) error {
	return s.db.Write(ctx, func(tx *sql.Tx) error {
		revision, err := advance(ctx, tx, 1)
		if err != nil {
			return err
		}
		doc, err := find(ctx, tx, caller, id)
		if err != nil {
			return err
		}
		return do(tx, doc, revision)
	})
}

// Delete removes a document of the caller's, or any for an admin.
func (s *Store) Delete(ctx context.Context, caller *access.Principal, id string) error {
	return s.change(ctx, caller, id, func(tx *sql.Tx, doc *scorerv1.Document, revision int64) error {
		if doc.GetOwner() != caller.Name && !caller.Admin {
			return ErrNotOwner
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM knowledge_documents WHERE id = $1`, id); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO knowledge_deletions (revision, document_id) VALUES ($1, $2)`, revision, id)
		return err
	})
}

// Promote makes a note a playbook. The caller must be an admin.
func (s *Store) Promote(ctx context.Context, caller *access.Principal, id string) (promoted *scorerv1.Document, err error) {
	if !caller.Admin {
		return nil, access.ErrNotAdmin
	}
	err = s.change(ctx, caller, id, func(tx *sql.Tx, doc *scorerv1.Document, revision int64) error {
		if promoted = doc; doc.GetPlaybook() {
			return nil
		}
		promoted.Playbook = true
		if _, err := tx.ExecContext(ctx, `UPDATE knowledge_documents SET playbook = TRUE, revision = $2 WHERE id = $1`, id, revision); err != nil {
			return err
		}
		// Followers take the document in anew, and so need its vectors again.
		_, err := tx.ExecContext(ctx, `UPDATE knowledge_vectors SET revision = $2
			WHERE passage_id IN (SELECT id FROM knowledge_passages WHERE document_id = $1)`, id, revision)
		return err
	})
	return promoted, err
}
