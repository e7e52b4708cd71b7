package lease

import (
	"context"
	"log/slog"
	"time"

	"github.com/signalbox-router/signalbox/internal/background"
)

// poll is how soon a router notices the work that another has left in the database.
const poll = time.Second

// Loop calls look every second, and when the bell rings, until the context ends. Of a
// run of failures it logs the first, with the complaint.
func Loop(ctx context.Context, bell background.Bell, log *slog.Logger, complaint string, look func(context.Context) error) {
	background.Repeat(ctx, poll, bell, look, func(err error) { log.Error(complaint, "error", err) })
}
