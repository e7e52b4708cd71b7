// Package store keeps documents, their passages and their vectors in a database that
// several replicas may share.
//
// It decides who may read and change a document. Every change has a revision, so a
// replica's index can follow the database by asking what is new.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/database"
)

//go:embed migrations
var migrations embed.FS

// Schema is the store's tables.
var Schema = database.Schema{Name: "knowledge", Migrations: migrations}

// Why a document cannot be had or changed.
var (
	ErrNotFound = errors.New("there is no such document")
	ErrNotOwner = errors.New("the playbook is another key's; only that key or an admin can delete it")
)

// A Store is safe for concurrent use.
type Store struct{ db *database.DB }

// New returns the store in a database that has [Schema].
func New(db *database.DB) *Store { return &Store{db} }

// advance takes the next n revisions and returns the first. It comes first in a
// transaction, because it is what keeps other writers out.
func advance(ctx context.Context, tx *sql.Tx, n int) (first int64, err error) {
	err = tx.QueryRowContext(ctx, `UPDATE knowledge_clock SET revision = revision + $1 RETURNING revision`, n).Scan(&first)
	return first - int64(n) + 1, err
}

// documentColumns are what [scanDocument] reads.
const documentColumns = `id, owner, conversation_id, playbook, model_derived, local_only, title, source, format,
	passage_count, created_at, updated_at`

type scanner interface{ Scan(...any) error }

// scanDocument reads a document as a caller may see it, and then any further columns.
func scanDocument(row scanner, caller *access.Principal, further ...any) (*scorerv1.Document, error) {
	d := new(scorerv1.Document)
	var created, updated int64
	err := row.Scan(append([]any{
		&d.Id, &d.Owner, &d.ConversationId, &d.Playbook, &d.ModelDerived, &d.LocalOnly, &d.Title, &d.Source, &d.Format,
		&d.PassageCount, &created, &updated,
	}, further...)...)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNotFound
	}
	if d.Owner != caller.Name {
		d.ConversationId = ""
	}
	d.CreateTime, d.UpdateTime = timestamppb.New(time.UnixMicro(created)), timestamppb.New(time.UnixMicro(updated))
	return d, err
}

// readable selects the document $1, if the key $2, an admin's if $3, may read it.
const readable = ` FROM knowledge_documents WHERE id = $1 AND (playbook OR owner = $2 OR $3)`

func find(ctx context.Context, tx *sql.Tx, caller *access.Principal, id string) (*scorerv1.Document, error) {
	return scanDocument(tx.QueryRowContext(ctx, `SELECT `+documentColumns+readable, id, caller.Name, caller.Admin), caller)
}
