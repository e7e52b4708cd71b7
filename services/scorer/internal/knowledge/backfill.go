package knowledge

import (
	"context"
	"errors"
	"time"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/internal/ollama"
	"github.com/signalbox-router/signalbox/services/scorer/internal/store"
)

const (
	// batchTime allows for loading the model on a slow machine.
	batchTime                   = 2 * time.Minute
	shortestPause, longestPause = time.Second, time.Minute
)

// backfill embeds, until ctx ends, the passages that lack a vector: those added while
// the model was away, or all of them after the model was changed.
func (e *embedder) backfill(ctx context.Context, s *store.Store, revision func() int64) {
	var after int64
	size, skipped, backoff := batchSize, false, shortestPause
	for wait := time.Duration(0); background.Pause(ctx, wait, nil); {
		seen := revision() // a later passage has a greater id
		var calls []*intentv1.ModelCall
		bounded, cancel := context.WithTimeout(ctx, batchTime)
		if e.cold.Swap(false) {
			_, _ = e.embed(bounded, []string{"ready"}, &calls) // it logs a failure
		}
		batch, err := e.embedNext(bounded, s, "", after, size, &calls)
		cancel()
		e.report(calls)

		switch _, refused := errors.AsType[*ollama.StatusError](err); {
		case err != nil:
			// One passage that the model refuses must not hold up the rest.
			if refused && len(batch) == 1 {
				after, skipped = batch[0].ID, true
			}
			size, wait, backoff = 1, backoff, min(2*backoff, longestPause)
		case len(batch) > 0:
			after, size, wait, backoff = batch[len(batch)-1].ID, min(2*size, batchSize), 0, shortestPause
		case skipped:
			after, skipped, wait = 0, false, backoff
		default:
			after, wait = max(after, seen), followInterval
		}
	}
}
