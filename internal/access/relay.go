package access

import (
	"context"
	"strconv"
)

// The gRPC metadata in which a router names its caller to an inner program.
const (
	callerHeader          = "x-signalbox-caller-bin" // binary, because a name may be in any script
	callerAdminHeader     = "x-signalbox-caller-admin"
	callerLocalOnlyHeader = "x-signalbox-caller-local-only"
)

// Relay names the caller in each call's context, when given to
// grpc.WithPerRPCCredentials. Only an inner program that knows no keys believes
// it, and only as far as it believes that the call comes from a peer.
type Relay struct{}

// GetRequestMetadata implements credentials.PerRPCCredentials.
func (Relay) GetRequestMetadata(ctx context.Context, _ ...string) (map[string]string, error) {
	p := From(ctx)
	if p == anonymous {
		return nil, nil
	}
	return map[string]string{
		callerHeader:          p.Name,
		callerAdminHeader:     strconv.FormatBool(p.Admin),
		callerLocalOnlyHeader: strconv.FormatBool(p.LocalOnly),
	}, nil
}

// RequireTransportSecurity implements credentials.PerRPCCredentials.
func (Relay) RequireTransportSecurity() bool { return false }

// relayed returns the caller that a [Relay] named, without the limits of its key.
func relayed(ctx context.Context) *Principal {
	name := incoming(ctx, callerHeader)
	if name == "" {
		return anonymous
	}
	return &Principal{
		Name:      name,
		Admin:     incoming(ctx, callerAdminHeader) == "true",
		LocalOnly: incoming(ctx, callerLocalOnlyHeader) == "true",
	}
}
