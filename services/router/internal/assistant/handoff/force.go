package handoff

import (
	"context"
	"database/sql"
	"fmt"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

// Forced implements [pipeline.Desk].
func (d *Desk) Forced() routerv1.Level { return routerv1.Level(d.forced.Load()) }

// Force sets the level for everyone, in the name of a key.
func (d *Desk) Force(ctx context.Context, level routerv1.Level, by string) error {
	d.switching.Lock()
	defer d.switching.Unlock()
	err := d.outbox.Commit(ctx, func(ctx context.Context, tx *sql.Tx) (*notify.Message, error) {
		if was, err := readForced(ctx, tx); err != nil || was == level {
			return nil, err
		}
		_, err := tx.ExecContext(ctx, `UPDATE forced_level SET level = $1`, int32(level))
		return &notify.Message{Text: fmt.Sprintf("Signalbox: the key %q has set every request to level %d.", by, pipeline.LevelNumber(level)), Urgent: true}, err
	})
	if err == nil {
		d.forced.Store(int32(level))
	}
	return err
}

func readForced(ctx context.Context, tx *sql.Tx) (level routerv1.Level, err error) {
	err = tx.QueryRowContext(ctx, `SELECT level FROM forced_level`).Scan(&level)
	return level, err
}
