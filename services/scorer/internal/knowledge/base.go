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
	"sync/atomic"
	"time"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/scorer/internal/store"
)

const followInterval = time.Second

// A Base is the knowledge service. It is safe for concurrent use, and until it is
// opened it matches nothing and its methods fail with FailedPrecondition.
type Base struct {
	scorerv1.UnimplementedKnowledgeServiceServer

	log     *slog.Logger
	current atomic.Pointer[edition]
	store   atomic.Pointer[store.Store]

	db   *database.DB
	life context.Context
	end  context.CancelFunc
}

// New returns a base that is not open yet.
func New(cfg *config.Config, log *slog.Logger) *Base {
	b := &Base{log: log}
	b.current.Store(newEdition(newEmbedder(cfg, log)))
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
	e := b.current.Load()
	if err := b.follow(s, e); err != nil {
		return err
	}
	b.start(s, e)
	return nil
}

// Close stops the background work and closes the database.
func (b *Base) Close() error {
	b.end()
	e := b.current.Load()
	if e.stop(); e.embedder != nil {
		e.embedder.ollama.Close()
	}
	if b.db == nil {
		return nil
	}
	return b.db.Close()
}

// Match returns the id of a playbook that a request closely matches, or nothing. It
// asks neither the database nor a model.
func (b *Base) Match(text string) string { return b.current.Load().index.Match(text) }

// follow brings the index up to date. It takes no caller's context, so that one who
// hangs up does not undo the work for everyone.
func (b *Base) follow(s *store.Store, e *edition) error {
	e.following.Lock()
	defer e.following.Unlock()
	revision, err := s.Follow(b.life, e.index, e.revision.Load(), e.model)
	e.revision.Store(revision)
	return err
}

func (b *Base) keepFollowing(ctx context.Context, s *store.Store, e *edition) {
	if !background.Pause(ctx, followInterval, nil) {
		return
	}
	background.Repeat(ctx, followInterval, nil, func(context.Context) error { return b.follow(s, e) }, func(err error) {
		b.log.Warn("cannot read the knowledge base; playbooks are matched as they last were", "error", err)
	})
}
