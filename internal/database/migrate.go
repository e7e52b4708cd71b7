package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// ErrNewerSchema means that a later version of the program has written the database.
var ErrNewerSchema = errors.New("it was written by a newer Signalbox; run that version, or restore a backup")

// A Schema is the tables of one package, versioned apart from the others'.
type Schema struct {
	// Name is a lower-case word. The version is kept in the table NAME_version.
	Name string
	// Migrations holds goose files, such as migrations/001_tables.sql.
	Migrations fs.FS
}

func migrate(ctx context.Context, db *sql.DB, schemas []Schema) error {
	// Check them all first, so that a refused file is not left half upgraded.
	providers := make([]*goose.Provider, len(schemas))
	for i, schema := range schemas {
		var err error
		if providers[i], err = schema.check(ctx, db); err != nil {
			return fmt.Errorf("schema %s: %w", schema.Name, err)
		}
	}
	for i, provider := range providers {
		if _, err := provider.Up(ctx); err != nil {
			return fmt.Errorf("migrate schema %s: %w", schemas[i].Name, err)
		}
	}
	return nil
}

func (s Schema) check(ctx context.Context, db *sql.DB) (*goose.Provider, error) {
	files, err := fs.Sub(s.Migrations, "migrations")
	if err != nil {
		return nil, err
	}
	table := s.Name + "_version"
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files,
		goose.WithTableName(table), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return nil, err
	}
	// Asking goose for the version would create the table.
	var exists bool
	err = db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = $1)`, table).Scan(&exists)
	if err != nil || !exists {
		return provider, err
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		err = fmt.Errorf("is at version %d, and this program knows %d: %w", current, known, ErrNewerSchema)
	}
	return provider, err
}
