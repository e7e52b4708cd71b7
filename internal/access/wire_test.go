package access_test

import (
	"reflect"
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
)

func hashed(secret string, key *tokensv1.ApiKey) *tokensv1.HashedKey {
	hash := access.HashOf(secret)
	return &tokensv1.HashedKey{Hash: hash[:], Key: key}
}

func TestSnapshotKeepsEverySetting(t *testing.T) {
	s, err := access.SnapshotOf([]*tokensv1.HashedKey{
		hashed("one", &tokensv1.ApiKey{
			Name: "ops", Role: access.RoleAdmin, Targets: []string{"ollama"}, LocalOnly: true, AllowCloud: []string{"logs"},
			Rpm: 5, Priority: -1, DailyTokens: new(int64(0)), MonthlyUsd: new(2.5),
		}),
		hashed("two", &tokensv1.ApiKey{Name: "gone", RevokeTime: timestamppb.Now()}),
		hashed("three", &tokensv1.ApiKey{Name: "old", ExpireTime: timestamppb.Now()}),
	})
	if err != nil {
		t.Fatal(err)
	}
	want := &access.Principal{
		Name: "ops", Admin: true, Targets: []string{"ollama"}, LocalOnly: true, AllowCloud: []string{"logs"},
		RPM: 5, Priority: -1, Budget: access.Budget{DailyTokens: new(int64(0)), MonthlyUSD: new(2.5)},
	}
	if got, err := s.Authenticate("one"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	for secret, want := range map[string]error{"two": access.ErrRevokedKey, "three": access.ErrExpiredKey, "": access.ErrMissingKey} {
		p, err := s.Authenticate(secret)
		check(t, p, err, "", want)
	}
	if got := s.Principals(); len(got) != 2 || got[0].Name != "old" || got[1].Name != "ops" {
		t.Errorf("Principals() = %+v, want old and ops", got)
	}
}

func TestSnapshotRefusesADamagedRecord(t *testing.T) {
	for _, record := range []*tokensv1.HashedKey{nil, hashed("one", nil), {Hash: []byte("short"), Key: &tokensv1.ApiKey{Name: "ci"}}} {
		if _, err := access.SnapshotOf([]*tokensv1.HashedKey{record}); err == nil {
			t.Errorf("accepted %v", record)
		}
	}
}
