// Package keys makes, lists and revokes API keys, and keeps routers told of them.
//
// Only a hash of each secret is stored. A change is in force in this process, and
// in every router that is keeping up, before the call that made it returns.
package keys

import (
	"context"
	"database/sql"
	"fmt"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
)

// A Service is the key store, and an [access.Source]. It is safe for concurrent
// use, and has nothing to close.
type Service struct {
	tokensv1.UnimplementedKeyServiceServer
	tokensv1.UnimplementedKeySyncServiceServer

	db       *database.DB
	policy   atomic.Pointer[config.Config]
	adminKey string
	routers  routers

	publishing sync.Mutex
	current    atomic.Pointer[state]
}

// New loads the keys from a database that has [Schema]. The admin key is
// SIGNALBOX_ADMIN_KEY, or empty.
func New(ctx context.Context, db *database.DB, cfg *config.Config, adminKey string) (*Service, error) {
	s := &Service{db: db, adminKey: adminKey}
	s.Use(cfg)
	if _, err := s.load(ctx); err != nil {
		return nil, fmt.Errorf("load the API keys: %w", err)
	}
	return s, nil
}

// Use sets the policy whose targets a new key may name.
func (s *Service) Use(cfg *config.Config) { s.policy.Store(cfg) }

// Refresh takes up the changes that other replicas have made.
func (s *Service) Refresh(ctx context.Context) error {
	_, err := s.load(ctx)
	return err
}

// Snapshot implements [access.Source]. It is never nil.
func (s *Service) Snapshot() *access.Snapshot { return s.current.Load().snapshot }

// Latest implements [access.Source].
func (s *Service) Latest(ctx context.Context) *access.Snapshot {
	st, err := s.load(ctx)
	if err != nil {
		return nil
	}
	return st.snapshot
}

// CreateKey implements [tokensv1.KeyServiceServer].
func (s *Service) CreateKey(ctx context.Context, req *tokensv1.CreateKeyRequest) (*tokensv1.ApiKey, error) {
	key, err := keyFrom(req, s.policy.Load())
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	secret := access.NewSecret()
	_, err = s.change(ctx, func(ctx context.Context, tx *sql.Tx) error {
		revision, err := readRevision(ctx, tx)
		if err != nil {
			return err
		}
		keyless := revision == 0 && s.adminKey == ""
		// Another key was made since this call was let in.
		if !keyless && access.From(ctx).Name == access.KeylessName {
			return access.ErrMissingKey
		}
		if key.Role, err = settleRole(key.GetRole(), keyless); err != nil {
			return status.Error(codes.InvalidArgument, err.Error())
		}
		return insert(ctx, tx, key, access.HashOf(secret))
	})
	if err != nil {
		return nil, err
	}
	key.Secret = &secret
	return key, nil
}

// ListKeys implements [tokensv1.KeyServiceServer].
func (s *Service) ListKeys(ctx context.Context, _ *tokensv1.ListKeysRequest) (*tokensv1.ListKeysResponse, error) {
	st, err := s.load(ctx)
	if err != nil {
		return nil, toStatus(err)
	}
	resp := new(tokensv1.ListKeysResponse)
	for _, h := range st.stored {
		resp.Keys = append(resp.Keys, proto.CloneOf(h.GetKey()))
	}
	return resp, nil
}

// RevokeKey implements [tokensv1.KeyServiceServer].
func (s *Service) RevokeKey(ctx context.Context, req *tokensv1.RevokeKeyRequest) (*tokensv1.ApiKey, error) {
	name := fold(req.GetName())
	if name == access.AdminName {
		return nil, status.Error(codes.FailedPrecondition, `"admin" is SIGNALBOX_ADMIN_KEY; change or unset that variable and restart`)
	}
	st, err := s.change(ctx, func(ctx context.Context, tx *sql.Tx) error { return revoke(ctx, tx, name) })
	if err != nil {
		return nil, err
	}
	for _, h := range st.stored {
		if fold(h.GetKey().GetName()) == name {
			return proto.CloneOf(h.GetKey()), nil
		}
	}
	return nil, status.Error(codes.NotFound, "no key has that name; list the keys to see their names")
}

// change commits an edit and puts it in force. The new state is read inside the
// transaction, so that nothing can fail between the commit and its effect.
func (s *Service) change(ctx context.Context, edit func(context.Context, *sql.Tx) error) (*state, error) {
	var next *state
	whole := context.WithoutCancel(ctx)
	err := s.db.Write(whole, func(tx *sql.Tx) (err error) {
		if err = edit(whole, tx); err == nil {
			next, err = readState(whole, tx, s.adminKey)
		}
		return err
	})
	if err != nil {
		return nil, toStatus(err)
	}
	s.publish(next)
	s.routers.await(ctx, func() string { return s.current.Load().version })
	return next, nil
}

// load returns the current state, after checking that no other process has
// changed the store.
func (s *Service) load(ctx context.Context) (*state, error) {
	err := s.db.Read(ctx, func(tx *sql.Tx) error {
		revision, err := readRevision(ctx, tx)
		if known := s.current.Load(); err != nil || known != nil && known.revision >= revision {
			return err
		}
		next, err := readState(ctx, tx, s.adminKey)
		if err == nil {
			s.publish(next)
		}
		return err
	})
	return s.current.Load(), err
}

// publish never goes back to an older state, which a slow reader may bring.
func (s *Service) publish(next *state) {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	if known := s.current.Load(); known == nil {
		s.current.Store(next)
	} else if next.revision > known.revision {
		s.current.Store(next)
		close(known.replaced)
	}
}

func toStatus(err error) error {
	if _, ok := status.FromError(err); ok {
		return err
	}
	return status.Errorf(codes.Unavailable, "the key store failed: %v", err)
}
