package account

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"google.golang.org/grpc"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

// A Peer is the tokens service: itself in one process, or else a [Remote].
type Peer interface {
	Sync(context.Context, *tokensv1.SyncRequest) (*tokensv1.SyncResponse, error)
}

// streamLife is short, so that a replica that is shutting down does not wait for the
// router, and one that has just started gets its share.
const streamLife = time.Second

// Remote returns a peer that talks over a gRPC stream, and opens another whenever it
// needs one. It holds nothing that has to be closed.
func Remote(conn grpc.ClientConnInterface) Peer {
	return &remote{client: tokensv1.NewLedgerServiceClient(conn)}
}

type remote struct {
	client tokensv1.LedgerServiceClient

	mu     sync.Mutex
	stream *stream // nil when none is open
}

type stream struct {
	tokensv1.LedgerService_SyncClient
	cancel context.CancelFunc
}

func (r *remote) Sync(ctx context.Context, req *tokensv1.SyncRequest) (*tokensv1.SyncResponse, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stream != nil {
		// It may have broken while idle. Sending a request twice is harmless.
		if reply, err := r.exchange(ctx, req); err == nil || ctx.Err() != nil {
			return reply, err
		}
	}
	if err := r.open(ctx); err != nil {
		return nil, err
	}
	return r.exchange(ctx, req)
}

func (r *remote) open(ctx context.Context) error {
	streamCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	client, err := r.client.Sync(streamCtx)
	if err != nil {
		cancel()
		return err
	}
	s := &stream{client, cancel}
	r.stream = s
	time.AfterFunc(streamLife, func() { r.retire(s) })
	return nil
}

func (r *remote) exchange(ctx context.Context, req *tokensv1.SyncRequest) (reply *tokensv1.SyncResponse, err error) {
	s := r.stream
	defer context.AfterFunc(ctx, s.cancel)()
	// When the server has ended the stream, only Recv says why.
	if err = s.Send(req); err == nil || errors.Is(err, io.EOF) {
		reply, err = s.Recv()
	}
	if err != nil {
		s.cancel()
		r.stream = nil
	}
	return reply, err
}

// retire ends a stream cleanly, between exchanges.
func (r *remote) retire(s *stream) {
	defer s.cancel()
	r.mu.Lock()
	current := r.stream == s
	if current {
		r.stream = nil
	}
	r.mu.Unlock()
	if current && s.CloseSend() == nil {
		defer time.AfterFunc(streamLife, s.cancel).Stop()
		_, _ = s.Recv()
	}
}
