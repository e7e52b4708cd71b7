// Package access decides who is calling, and whether they may.
//
// One [Guard] serves gRPC, REST and the vendor dialects, so the rules cannot
// differ between them. It fails closed: a method that is not listed is for
// admins only, a context without a caller is not an admin's, and nobody is let in
// while the state of the keys is unknown.
package access

import "context"

// The names that no stored key may take, because the ledger records them too.
const (
	// AdminName is the caller who holds SIGNALBOX_ADMIN_KEY.
	AdminName = "admin"
	// KeylessName is every caller in keyless mode.
	KeylessName = "keyless"
	// AnonymousName stands for a caller whom no key identified.
	AnonymousName = "anonymous"
)

// A Principal is a caller, with the limits of its key. It is shared between
// requests and must not be changed.
type Principal struct {
	// Name is never empty, and never passes from one key to another.
	Name  string
	Admin bool
	// Priority orders waiting requests, the highest first.
	Priority int
	// RPM is the most requests a minute; zero is no limit.
	RPM int
	// Targets are the only ones that the key may use; empty allows all. A
	// provider's name stands for each of its models.
	Targets   []string
	LocalOnly bool
	// AllowCloud holds any of "diagnose", "logs" and "attachments".
	AllowCloud []string
	Budget     Budget
}

// A Budget caps what one key may spend. Nil is no limit; zero allows nothing.
type Budget struct {
	DailyTokens, MonthlyTokens *int64
	DailyUSD, MonthlyUSD       *float64
}

var (
	admin     = &Principal{Name: AdminName, Admin: true}
	keyless   = &Principal{Name: KeylessName, Admin: true}
	anonymous = &Principal{Name: AnonymousName}
)

type principalKey struct{}

// With returns a context that carries the caller.
func With(ctx context.Context, p *Principal) context.Context {
	return context.WithValue(ctx, principalKey{}, p)
}

// From returns the caller, and never nil: without one it is [AnonymousName],
// who is not an admin.
func From(ctx context.Context) *Principal {
	if p, _ := ctx.Value(principalKey{}).(*Principal); p != nil {
		return p
	}
	return anonymous
}
