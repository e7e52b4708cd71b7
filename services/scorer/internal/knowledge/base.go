// Package knowledge is the service that keeps a team's playbooks and notes.
//
// The database is the truth, and the index in memory follows it: before every search,
// after every change, and once a second for the sake of [Base.Match]. Vectors are only
// an aid, so an embedding model that is changed, slow or gone fails no call.
package knowledge

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/scorer/internal/index"
	"github.com/signalbox-router/signalbox/services/scorer/internal/store"
)

const followInterval = time.Second

// A Base is the knowledge service. It is safe for concurrent use, and until it is
// opened it matches nothing and its methods fail with FailedPrecondition.
type Base struct {
	scorerv1.UnimplementedKnowledgeServiceServer

	log   *slog.Logger
	index *index.Index
	// embedder is nil without an embedding model, and model is then empty.
	embedder *embedder
	model    string
	store    atomic.Pointer[store.Store]

	// following makes the index's one writer. The index has every change up to revision.
	following sync.Mutex
	revision  atomic.Int64

	db         *database.DB
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup
}

// New returns a base that is not open yet.
func New(cfg *config.Config, log *slog.Logger) *Base {
	b := &Base{log: log, index: index.New(), embedder: newEmbedder(cfg, log)}
	if b.embedder != nil {
		b.model = b.embedder.model.ID
	}
	b.life, b.end = context.WithCancel(context.Background())
	return b
}

// Open indexes a database that has [store.Schema], and closes it in [Base.Close].
func (b *Base) Open(db *database.DB) error {
	s := store.New(db)
	if !b.store.CompareAndSwap(nil, s) {
		return errors.Join(errors.New("the knowledge base is open already"), db.Close())
	}
	b.db = db
	if err := b.follow(s); err != nil {
		return err
	}
	b.background.Go(func() { b.keepFollowing(s) })
	if b.embedder != nil {
		b.background.Go(func() { b.embedder.backfill(b.life, s, b.revision.Load) })
	}
	return nil
}

// Close stops the background work and closes the database.
func (b *Base) Close() error {
	b.end()
	b.background.Wait()
	if b.embedder != nil {
		b.embedder.ollama.Close()
	}
	if b.db == nil {
		return nil
	}
	return b.db.Close()
}

// Match returns the id of a playbook that a request closely matches, or nothing. It
// asks neither the database nor a model.
func (b *Base) Match(text string) string { return b.index.Match(text) }

// follow brings the index up to date. It takes no caller's context, so that one who
// hangs up does not undo the work for everyone.
func (b *Base) follow(s *store.Store) error {
	b.following.Lock()
	defer b.following.Unlock()
	revision, err := s.Follow(b.life, b.index, b.revision.Load(), b.model)
	b.revision.Store(revision)
	return err
}

func (b *Base) keepFollowing(s *store.Store) {
	for failing := false; pause(b.life, followInterval); {
		err := b.follow(s)
		if err != nil && !failing && b.life.Err() == nil {
			b.log.Warn("cannot read the knowledge base; playbooks are matched as they last were", "error", err)
		}
		failing = err != nil
	}
}

// pause waits, and reports whether the context has lasted.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
