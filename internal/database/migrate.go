package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// ErrNewerSchema means that a later version of the program has written the database.
var ErrNewerSchema = errors.New("it was written by a newer Signalbox; run that version, or restore a backup")

// A Schema is the tables of one package, versioned apart from the others'.
type Schema struct {
	// Name is a lower-case word. The version is kept in the table NAME_version.
	Name string
	// Migrations holds migrations/001_tables.sql and so on, numbered without a gap.
	Migrations fs.FS
}

// migrate is one write, so replicas that start together take turns, and a database
// that is refused, or a migration that fails, is left as it was.
func (db *DB) migrate(ctx context.Context, schemas []Schema) error {
	return db.Write(ctx, func(tx *sql.Tx) error {
		for _, schema := range schemas {
			if err := schema.migrate(ctx, tx, db.engine); err != nil {
				return fmt.Errorf("schema %s: %w", schema.Name, err)
			}
		}
		return nil
	})
}

func (s Schema) migrate(ctx context.Context, tx *sql.Tx, e engine) error {
	files, err := fs.Glob(s.Migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	table := s.Name + "_version"
	if _, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS `+table+` (version INTEGER PRIMARY KEY)`); err != nil {
		return err
	}
	var version int
	if err := tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(version), 0) FROM `+table).Scan(&version); err != nil {
		return err
	}
	if version > len(files) {
		return fmt.Errorf("is at version %d, and this program knows %d: %w", version, len(files), ErrNewerSchema)
	}
	for _, file := range files[version:] {
		version++
		if !strings.HasPrefix(file, fmt.Sprintf("migrations/%03d_", version)) {
			return fmt.Errorf("%s should have the number %03d", file, version)
		}
		script, err := fs.ReadFile(s.Migrations, file)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, e.adapt(string(script))); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO `+table+` VALUES ($1)`, version); err != nil {
			return err
		}
	}
	return nil
}
