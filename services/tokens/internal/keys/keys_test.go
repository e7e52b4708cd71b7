package keys_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/services/tokens/internal/keys"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger/ledgertest"
)

const adminKey = "not-a-real-admin-key"

func open(t *testing.T, storage config.Storage, adminKey string) *keys.Service {
	t.Helper()
	db := databasetest.Open(t, storage, keys.Schema)
	s, err := keys.New(t.Context(), db, ledgertest.Config(t, "{}"), adminKey)
	must(t, err)
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func as(t *testing.T, name string) context.Context {
	return access.With(t.Context(), &access.Principal{Name: name, Admin: true})
}

func create(t *testing.T, s *keys.Service, req *tokensv1.CreateKeyRequest) *tokensv1.ApiKey {
	t.Helper()
	key, err := s.CreateKey(as(t, access.AdminName), req)
	must(t, err)
	return key
}

func TestSecretIsShownOnceAndWorksAfterARestart(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		key := create(t, open(t, storage, adminKey), &tokensv1.CreateKeyRequest{
			Name: " 值班 bot ", Targets: []string{"Claude", "claude"}, AllowCloud: []string{"LOGS"}, Rpm: 5, DailyTokens: new(int64(0)),
		})
		s := open(t, storage, adminKey)
		p, err := s.Snapshot().Authenticate(key.GetSecret())
		must(t, err)
		if p.Name != "值班 bot" || p.Admin || p.RPM != 5 || !slices.Equal(p.Targets, []string{"claude"}) ||
			!slices.Equal(p.AllowCloud, []string{"logs"}) || p.Budget.DailyTokens == nil || p.Budget.MonthlyTokens != nil {
			t.Errorf("the holder is %+v", p)
		}
		if list, err := s.ListKeys(t.Context(), nil); err != nil || len(list.Keys) != 1 || list.Keys[0].Secret != nil {
			t.Errorf("listed %v, %v", list, err)
		}
		if storage.URL != "" {
			return
		}
		for _, file := range []string{filepath.Join(storage.Dir, "test.db"), filepath.Join(storage.Dir, "test.db-wal")} {
			if data, err := os.ReadFile(file); err != nil || bytes.Contains(data, []byte(key.GetSecret())) {
				t.Errorf("%s holds the secret, or cannot be read: %v", file, err)
			}
		}
	})
}

func TestBadSettingsNameTheirField(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		s := open(t, storage, adminKey)
		for want, req := range map[string]*tokensv1.CreateKeyRequest{
			"name: is required":        {},
			"name: write":              {Name: "=cmd()"},
			"up to 64":                 {Name: strings.Repeat("值", 65)},
			"ttl:":                     {Name: "ci", Ttl: durationpb.New(0)},
			"292 years":                {Name: "ci", Ttl: &durationpb.Duration{Seconds: 1e10}},
			"expire_time:":             {Name: "ci", ExpireTime: timestamppb.Now()},
			"is reserved":              {Name: "Keyless"},
			"role:":                    {Name: "ci", Role: "root"},
			"targets[1]":               {Name: "ci", Targets: []string{"claude", "cluade"}},
			"allow_cloud[0]":           {Name: "ci", AllowCloud: []string{"credentials"}},
			"sends nothing to a cloud": {Name: "ci", LocalOnly: true, AllowCloud: []string{"logs"}},
		} {
			_, err := s.CreateKey(as(t, access.AdminName), req)
			if status.Code(err) != codes.InvalidArgument || !strings.Contains(err.Error(), want) {
				t.Errorf("%v: got %v, want it to say %q", req, err, want)
			}
		}
	})
}

func TestFirstKeyIsAnAdminsAndEndsKeylessMode(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		s := open(t, storage, "")
		keyless := as(t, access.KeylessName)
		if _, err := s.CreateKey(keyless, &tokensv1.CreateKeyRequest{Name: "ci", Role: "caller"}); status.Code(err) != codes.InvalidArgument {
			t.Errorf("a caller's key came first: %v", err)
		}
		if key, err := s.CreateKey(keyless, &tokensv1.CreateKeyRequest{Name: "ops"}); err != nil || key.Role != access.RoleAdmin {
			t.Fatalf("the first key: %v, %v", key, err)
		}
		_, err := s.RevokeKey(t.Context(), &tokensv1.RevokeKeyRequest{Name: "ops"})
		must(t, err)
		if _, err := s.CreateKey(keyless, &tokensv1.CreateKeyRequest{Name: "late"}); !errors.Is(err, access.ErrMissingKey) || s.Snapshot().Empty() {
			t.Errorf("keyless mode came back: %v", err)
		}
	})
}

func TestKeysEndByExpiryOrRevocation(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		synctest.Test(t, func(t *testing.T) {
			s := open(t, storage, adminKey)
			key := create(t, s, &tokensv1.CreateKeyRequest{Name: "CI", Ttl: durationpb.New(time.Hour)})
			check := func(want error) {
				t.Helper()
				if _, err := s.Snapshot().Authenticate(key.GetSecret()); !errors.Is(err, want) {
					t.Errorf("got %v, want %v", err, want)
				}
			}
			time.Sleep(time.Hour - time.Nanosecond)
			check(nil)
			time.Sleep(time.Nanosecond)
			check(access.ErrExpiredKey)
			for name, want := range map[string]codes.Code{"ci": codes.OK, "Ci": codes.OK, "nobody": codes.NotFound, "admin": codes.FailedPrecondition} {
				if _, err := s.RevokeKey(t.Context(), &tokensv1.RevokeKeyRequest{Name: name}); status.Code(err) != want {
					t.Errorf("revoking %q: got %v, want %v", name, err, want)
				}
			}
			check(access.ErrRevokedKey)
			if _, err := s.CreateKey(as(t, access.AdminName), &tokensv1.CreateKeyRequest{Name: "ci"}); status.Code(err) != codes.AlreadyExists {
				t.Errorf("reusing the name: %v", err)
			}
		})
	})
}

func TestChangeWaitsForRoutersButNotForAStalledOne(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		synctest.Test(t, func(t *testing.T) {
			s := open(t, storage, adminKey)
			ctx, stall := context.WithCancel(t.Context())
			copies := make(chan int, 8)
			go func() {
				for req := (&tokensv1.SyncKeysRequest{RouterId: "a", Wait: true}); ctx.Err() == nil; {
					if resp, err := s.SyncKeys(ctx, req); err == nil && resp.Version != req.Version {
						time.Sleep(100 * time.Millisecond)
						copies <- len(resp.Keys)
						req.Version = resp.Version
					}
				}
			}()
			<-copies
			synctest.Wait()
			create(t, s, &tokensv1.CreateKeyRequest{Name: "one"})
			if len(copies) != 1 || <-copies != 2 {
				t.Error("the key was returned before the router had it")
			}
			stall()
			began := time.Now()
			create(t, s, &tokensv1.CreateKeyRequest{Name: "two"})
			if waited := time.Since(began); waited > 2*time.Second {
				t.Errorf("waited %v for a stalled router", waited)
			}
		})
	})
}

func TestLatestFindsAKeyMadeOnAnotherReplica(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		one, other := open(t, storage, adminKey), open(t, storage, adminKey)
		key := create(t, one, &tokensv1.CreateKeyRequest{Name: "ci"})
		if _, err := other.Latest(t.Context()).Authenticate(key.GetSecret()); err != nil {
			t.Error(err)
		}
	})
}
