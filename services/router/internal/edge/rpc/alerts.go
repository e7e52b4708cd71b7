package rpc

import (
	"context"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/alert"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/header"
)

// Alerts serves the AlertService. Listing and reading are the service's own methods.
type Alerts struct {
	routerv1.UnsafeAlertServiceServer
	*alert.Service
}

// ReceiveAlerts implements [routerv1.AlertServiceServer]. A sender whose body is fixed can ask for local-only in a header.
func (s *Alerts) ReceiveAlerts(ctx context.Context, in *routerv1.ReceiveAlertsRequest) (*routerv1.ReceiveAlertsResponse, error) {
	call := pipeline.Call{LocalOnly: in.GetLocalOnly()}
	if err := header.Read(&call, nil, incoming(ctx, header.LocalOnly)); err != nil {
		return nil, toStatus(ctx, err)
	}
	in.LocalOnly = call.LocalOnly
	return s.Service.ReceiveAlerts(ctx, in)
}
