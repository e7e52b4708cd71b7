package keyring_test

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/keyring"
)

type condition int

const (
	up condition = iota
	down
	frozen
)

// tokens holds a poll for its whole second even when a key is made meanwhile,
// which is the slowest that the real service can be.
type tokens struct {
	grpc.ClientConnInterface
	mu        sync.Mutex
	condition condition
	keys      []*tokensv1.HashedKey
	calls     int
}

func (s *tokens) Invoke(ctx context.Context, _ string, in, out any, _ ...grpc.CallOption) error {
	req, resp := in.(*tokensv1.SyncKeysRequest), out.(*tokensv1.SyncKeysResponse)
	s.mu.Lock()
	s.calls++
	condition, keys := s.condition, s.keys
	s.mu.Unlock()
	var hold time.Duration
	switch resp.Version = strconv.Itoa(len(keys)); {
	case condition == down:
		return errors.New("connection refused")
	case condition == frozen:
		hold = time.Hour
	case resp.Version != req.Version:
		resp.Keys = keys
	case req.Wait:
		hold = time.Second
	}
	select {
	case <-time.After(hold):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *tokens) become(c condition) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.condition = c
}

func (s *tokens) add(secret string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hash := access.HashOf(secret)
	s.keys = append(s.keys, &tokensv1.HashedKey{Hash: hash[:], Key: &tokensv1.ApiKey{Name: secret}})
}

func follow(t *testing.T, service *tokens) *keyring.Keyring {
	k := keyring.New(service, slog.New(slog.DiscardHandler))
	t.Cleanup(func() { k.Close() })
	synctest.Wait()
	return k
}

func knows(s *access.Snapshot, secret string) bool {
	if s == nil {
		return false
	}
	_, err := s.Authenticate(secret)
	return err == nil
}

func TestKeysAreUnknownUntilTheServiceAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := &tokens{condition: down}
		k := follow(t, service)
		if k.Snapshot() != nil || k.Latest(t.Context()) != nil {
			t.Fatal("there is a snapshot before any answer")
		}
		service.become(up)
		time.Sleep(time.Second)
		if s := k.Snapshot(); s == nil || !s.Empty() {
			t.Errorf("Snapshot() = %v, want an empty one", s)
		}
	})
}

func TestChangeArrivesWithinFiveSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := new(tokens)
		k := follow(t, service)
		time.Sleep(time.Hour)
		service.add("new")
		time.Sleep(5 * time.Second)
		if !knows(k.Snapshot(), "new") {
			t.Error("the change has not arrived")
		}
	})
}

func TestCopyStandsForFiveMinutesOfOutage(t *testing.T) {
	for name, outage := range map[string]condition{"down": down, "frozen": frozen} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				service := new(tokens)
				service.add("ci")
				k := follow(t, service)
				time.Sleep(time.Minute)
				service.become(outage)
				time.Sleep(5*time.Minute - 5*time.Second)
				if !knows(k.Snapshot(), "ci") || k.Latest(t.Context()) != nil {
					t.Error("want the copy to stand, without passing for the latest")
				}
				time.Sleep(5 * time.Second)
				if k.Snapshot() != nil {
					t.Error("the copy outlived five minutes")
				}
				service.become(up)
				time.Sleep(5 * time.Second)
				if !knows(k.Snapshot(), "ci") {
					t.Error("the copy did not come back with the service")
				}
			})
		})
	}
}

func TestLatestHasAKeyMadeDuringAPoll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := new(tokens)
		k := follow(t, service)
		for i := range 50 {
			time.Sleep(time.Duration(i) * 37 * time.Millisecond)
			secret := strconv.Itoa(i)
			service.add(secret)
			asked := time.Now()
			if !knows(k.Latest(t.Context()), secret) || time.Since(asked) > 50*time.Millisecond {
				t.Fatalf("key %d was not found at once (%v)", i, time.Since(asked))
			}
		}
	})
}

func TestManyWrongKeysShareFewCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := new(tokens)
		k := follow(t, service)
		var callers sync.WaitGroup
		for range 100 {
			callers.Go(func() {
				for range 20 {
					if k.Latest(t.Context()) == nil {
						t.Error("no snapshot")
					}
				}
			})
		}
		callers.Wait()
		k.Close()
		if service.calls > 100 {
			t.Errorf("2,000 lookups made %d calls", service.calls)
		}
	})
}
