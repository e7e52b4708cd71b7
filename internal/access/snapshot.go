package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"strings"
	"time"
)

// secretPrefix lets people and secret scanners recognise a key.
const secretPrefix = "sbx_"

// NewSecret returns a key with at least 256 random bits.
func NewSecret() string { return secretPrefix + strings.ToLower(rand.Text()+rand.Text()) }

// A Hash is all that is kept of a secret.
type Hash = [sha256.Size]byte

// HashOf hashes a secret. Secrets are random, so neither a salt nor a slow hash
// would add anything.
func HashOf(secret string) Hash {
	var onStack [128]byte
	return sha256.Sum256(append(onStack[:0], secret...))
}

// A Key is what is needed to recognise one caller.
type Key struct {
	Hash      Hash
	Principal *Principal
	// Expires is zero for a key that never does.
	Expires time.Time
	Revoked bool
}

// A Snapshot holds every key that was ever made, as of one moment. It never changes.
type Snapshot struct {
	keys map[Hash]Key
}

// NewSnapshot indexes keys. Revoked ones belong in it: they keep keyless mode ended.
func NewSnapshot(keys []Key) *Snapshot {
	s := &Snapshot{keys: make(map[Hash]Key, len(keys))}
	for _, k := range keys {
		s.keys[k.Hash] = k
	}
	return s
}

// Empty reports whether no key was ever made.
func (s *Snapshot) Empty() bool { return len(s.keys) == 0 }

// Principals returns the holders of the keys that are not revoked, by name.
func (s *Snapshot) Principals() []*Principal {
	var holders []*Principal
	for _, k := range s.keys {
		if !k.Revoked {
			holders = append(holders, k.Principal)
		}
	}
	slices.SortFunc(holders, func(a, b *Principal) int { return strings.Compare(a.Name, b.Name) })
	return holders
}

// ByName returns a new map of the holders of all keys, the revoked ones too.
func (s *Snapshot) ByName() map[string]*Principal {
	holders := make(map[string]*Principal, len(s.keys))
	for _, k := range s.keys {
		holders[k.Principal.Name] = k.Principal
	}
	return holders
}

// Authenticate returns the holder of a secret.
func (s *Snapshot) Authenticate(secret string) (*Principal, error) {
	if secret == "" {
		return nil, ErrMissingKey
	}
	return s.holder(HashOf(secret))
}

func (s *Snapshot) holder(hash Hash) (*Principal, error) {
	k, found := s.keys[hash]
	switch {
	case !found:
		return nil, ErrInvalidKey
	case k.Revoked:
		return nil, ErrRevokedKey
	case !k.Expires.IsZero() && !time.Now().Before(k.Expires):
		return nil, ErrExpiredKey
	}
	return k.Principal, nil
}

// A Source supplies the keys: the store itself, or a router's copy of it.
type Source interface {
	// Snapshot returns the keys without blocking, or nil when they are unknown.
	Snapshot() *Snapshot
	// Latest returns a snapshot that has every key made before the call, or nil
	// when there is no quick way to be sure of that.
	Latest(context.Context) *Snapshot
}
