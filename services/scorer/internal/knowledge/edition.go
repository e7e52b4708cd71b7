package knowledge

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/scorer/internal/index"
	"github.com/signalbox-router/signalbox/services/scorer/internal/store"
)

// An edition is an index, with the model whose vectors it holds. A call keeps to one,
// since two models' vectors cannot be compared.
type edition struct {
	index *index.Index
	// embedder is nil without an embedding model, and model is then empty.
	embedder *embedder
	model    string

	// following makes the index's one writer. The index has every change up to revision.
	following sync.Mutex
	revision  atomic.Int64

	end        context.CancelFunc
	background sync.WaitGroup
}

func newEdition(e *embedder) *edition {
	made := &edition{index: index.New(), embedder: e, end: func() {}}
	if e != nil {
		made.model = e.model.ID
	}
	return made
}

// Prepare indexes the base anew if the policy has another embedding model. The commit puts that in force.
func (b *Base) Prepare(cfg *config.Config) (commit func(), err error) {
	old, next, s := b.current.Load(), newEdition(newEmbedder(cfg, b.log)), b.store.Load()
	if s == nil || old.model == next.model && (old.model == "" || old.embedder.model.Same(next.embedder.model)) {
		return func() {}, nil
	}
	if err := b.follow(s, next); err != nil {
		return nil, fmt.Errorf("index the knowledge base for models.embedding: %w", err)
	}
	return func() {
		b.start(s, next)
		b.current.Store(next)
		old.stop()
		if old.embedder != nil && next.embedder != nil {
			next.embedder.report(old.embedder.takeUnreported())
		}
	}, nil
}

func (b *Base) start(s *store.Store, e *edition) {
	ctx, end := context.WithCancel(b.life)
	e.end = end
	e.background.Go(func() { b.keepFollowing(ctx, s, e) })
	if e.embedder != nil {
		e.background.Go(func() { e.embedder.backfill(ctx, s, e.revision.Load) })
	}
}

// stop ends the background work. Calls that are under way go on.
func (e *edition) stop() {
	e.end()
	e.background.Wait()
	if e.embedder != nil {
		e.embedder.ollama.CloseIdleConnections()
	}
}
