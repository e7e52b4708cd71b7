package keys

import (
	"context"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
)

// GetCaller implements [tokensv1.KeyServiceServer].
func (*Service) GetCaller(ctx context.Context, _ *tokensv1.GetCallerRequest) (*tokensv1.GetCallerResponse, error) {
	p := access.From(ctx)
	resp := &tokensv1.GetCallerResponse{Name: p.Name, Role: access.RoleCaller, Keyless: p.Name == access.KeylessName}
	if p.Admin {
		resp.Role = access.RoleAdmin
	}
	return resp, nil
}
