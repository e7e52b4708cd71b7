package access

import "strings"

// An Audience is who may call a gRPC method.
type Audience int

// The audiences. The zero value is the one that an unlisted method gets.
const (
	Admins Audience = iota
	// Callers are the holders of any valid key.
	Callers
	// Peers are Signalbox's own services. No API key makes one.
	Peers
	// Anyone needs no credential at all.
	Anyone
)

// audiences is keyed by "/service/method", or by "/service/" for all of its methods.
var audiences = map[string]Audience{
	"/grpc.health.v1.Health/": Anyone,

	"/grpc.reflection.v1.ServerReflection/":          Callers,
	"/grpc.reflection.v1alpha.ServerReflection/":     Callers,
	"/signalbox.intent.v1.IntentService/":            Callers,
	"/signalbox.scorer.v1.ScorerService/":            Callers,
	"/signalbox.router.v1.AlertService/":             Callers,
	"/signalbox.router.v1.RouterService/":            Callers,
	"/signalbox.router.v1.ChatService/":              Callers,
	"/signalbox.router.v1.HandoffService/GetHandoff": Callers,
	"/signalbox.tokens.v1.KeyService/GetCaller":      Callers,
	"/signalbox.tokens.v1.UsageService/GetUsage":     Callers,
	"/signalbox.tokens.v1.UsageService/ExportUsage":  Callers,
	"/signalbox.tokens.v1.UsageService/ListAttempts": Callers,
	"/signalbox.tokens.v1.UsageService/ListBudgets":  Callers,

	"/signalbox.scorer.v1.KnowledgeService/":                Callers,
	"/signalbox.scorer.v1.KnowledgeService/PromoteDocument": Admins,

	"/signalbox.tokens.v1.HistoryService/": Peers,
	"/signalbox.tokens.v1.KeySyncService/": Peers,
	"/signalbox.tokens.v1.LedgerService/":  Peers,
	"/signalbox.tokens.v1.RateService/":    Peers,
}

// AudienceOf returns who may call a method, given as "/service/method".
func AudienceOf(method string) Audience {
	if a, listed := audiences[method]; listed {
		return a
	}
	return audiences[method[:strings.LastIndexByte(method, '/')+1]]
}

func (p *Principal) belongsTo(a Audience) error {
	switch {
	case a == Peers:
		return ErrPeersOnly
	case a == Admins && !p.Admin:
		return ErrNotAdmin
	}
	return nil
}
