package access

import (
	"fmt"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

// The roles, as the API spells them.
const (
	RoleCaller = "caller"
	RoleAdmin  = "admin"
)

// SnapshotOf indexes keys as the tokens service hands them out. It keeps
// references into them.
func SnapshotOf(hashed []*tokensv1.HashedKey) (*Snapshot, error) {
	keys := make([]Key, len(hashed))
	for i, h := range hashed {
		k := h.GetKey()
		if len(h.GetHash()) != len(Hash{}) || k.GetName() == "" {
			return nil, fmt.Errorf("the record of the key %q is damaged", k.GetName())
		}
		keys[i] = Key{Hash: Hash(h.GetHash()), Principal: principalOf(k), Revoked: k.GetRevokeTime() != nil}
		if k.GetExpireTime() != nil {
			keys[i].Expires = k.GetExpireTime().AsTime()
		}
	}
	return NewSnapshot(keys), nil
}

func principalOf(k *tokensv1.ApiKey) *Principal {
	return &Principal{
		Name:       k.GetName(),
		Admin:      k.GetRole() == RoleAdmin,
		Priority:   int(k.GetPriority()),
		RPM:        int(k.GetRpm()),
		Targets:    k.GetTargets(),
		LocalOnly:  k.GetLocalOnly(),
		AllowCloud: k.GetAllowCloud(),
		Budget: Budget{
			DailyTokens: k.DailyTokens, MonthlyTokens: k.MonthlyTokens,
			DailyUSD: k.DailyUsd, MonthlyUSD: k.MonthlyUsd,
		},
	}
}
