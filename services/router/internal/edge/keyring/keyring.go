// Package keyring is the copy of the API keys in a router that runs apart from the
// tokens service. In one process the guard reads the key store itself.
//
// The copy follows the service by long polls, so checking a key makes no call.
// While the service is out of reach the copy stands for five minutes; after that,
// as before the first answer, the state of the keys is unknown.
package keyring

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/background"
)

const (
	// trustTime bounds how long a key outlives its revocation during an outage.
	trustTime = 5 * time.Minute
	// callTimeout is a second for the service to hold a poll, and two to spare.
	callTimeout = 3 * time.Second
	retryPause  = 100 * time.Millisecond
	// latestTimeout bounds the wait of a caller whose key is not in the copy.
	latestTimeout = time.Second
	// latestPause keeps a flood of wrong keys from becoming a flood of calls.
	latestPause = 10 * time.Millisecond
)

// A Keyring is an [access.Source]. It is safe for concurrent use.
type Keyring struct {
	service tokensv1.KeySyncServiceClient
	log     *slog.Logger
	id      string
	copy    atomic.Pointer[keyCopy]
	stop    context.CancelFunc
	stopped chan struct{}

	mu sync.Mutex
	// wanted, when not nil, asks that the next call answer at once.
	wanted *answer
	// interrupt ends the call under way, if that is a long poll.
	interrupt context.CancelFunc
}

type keyCopy struct {
	snapshot *access.Snapshot
	version  string
	// asked is when the call that last confirmed the copy was made.
	asked time.Time
}

// An answer is shared by all who wait for one call.
type answer struct {
	done     chan struct{}
	snapshot *access.Snapshot
}

// New starts following the tokens service, which need not be up yet.
func New(tokens grpc.ClientConnInterface, log *slog.Logger) *Keyring {
	ctx, stop := context.WithCancel(context.Background())
	k := &Keyring{
		service: tokensv1.NewKeySyncServiceClient(tokens), log: log, id: rand.Text(),
		stop: stop, stopped: make(chan struct{}), interrupt: func() {},
	}
	k.copy.Store(&keyCopy{})
	go k.follow(ctx)
	return k
}

// Close stops following the service.
func (k *Keyring) Close() error {
	k.stop()
	<-k.stopped
	return nil
}

// Snapshot implements [access.Source].
func (k *Keyring) Snapshot() *access.Snapshot {
	if c := k.copy.Load(); time.Since(c.asked) < trustTime {
		return c.snapshot
	}
	return nil
}

// Latest implements [access.Source]. It waits for a call that starts after it
// does, because one that is under way may have missed the newest key.
func (k *Keyring) Latest(ctx context.Context) *access.Snapshot {
	k.mu.Lock()
	if k.wanted == nil {
		k.wanted = &answer{done: make(chan struct{})}
		k.interrupt()
	}
	a := k.wanted
	k.mu.Unlock()
	select {
	case <-a.done:
		return a.snapshot
	case <-time.After(latestTimeout):
	case <-ctx.Done():
	}
	return nil
}

// follow makes every call, one at a time, so that answers cannot overtake each other.
func (k *Keyring) follow(ctx context.Context) {
	defer close(k.stopped)
	var failing bool
	for ctx.Err() == nil {
		pause, err := k.round(ctx)
		if err != nil && !failing {
			k.log.Warn("cannot get the API keys from the tokens service; any that are known work for a while", "for", trustTime, "error", err)
		} else if err == nil && failing {
			k.log.Info("reached the tokens service")
		}
		failing = err != nil
		background.Pause(ctx, pause, nil)
	}
}

// round makes one call, and says how long to pause before the next.
func (k *Keyring) round(ctx context.Context) (time.Duration, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	k.mu.Lock()
	wanted := k.wanted
	if k.wanted = nil; wanted == nil {
		k.interrupt = cancel
	}
	k.mu.Unlock()

	before := k.copy.Load()
	next, err := k.fetch(ctx, before, wanted == nil)
	if err == nil {
		k.copy.Store(next)
	}
	if wanted != nil {
		if err == nil {
			wanted.snapshot = next.snapshot
		}
		close(wanted.done)
	}
	switch {
	case ctx.Err() != nil:
		return 0, nil
	case err != nil:
		return retryPause, err
	case next.version == before.version:
		return latestPause, nil
	}
	return 0, nil // the service is waiting to hear that the change has arrived
}

func (k *Keyring) fetch(ctx context.Context, known *keyCopy, wait bool) (*keyCopy, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	next := &keyCopy{snapshot: known.snapshot, asked: time.Now()}
	// A copy that may have lapsed is renewed without delay.
	wait = wait && time.Since(known.asked) < callTimeout
	resp, err := k.service.SyncKeys(ctx, &tokensv1.SyncKeysRequest{RouterId: k.id, Version: known.version, Wait: wait})
	if err != nil {
		return nil, err
	}
	if next.version = resp.GetVersion(); next.version != known.version {
		next.snapshot, err = access.SnapshotOf(resp.GetKeys())
	}
	return next, err
}
