package alert

import (
	"context"
	"database/sql"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/listing"
)

var errNoSuchAlert = status.Error(codes.NotFound, "no alert has this id; alerts are kept for 30 days")

// ListAlerts implements [routerv1.AlertServiceServer].
func (s *Service) ListAlerts(ctx context.Context, req *routerv1.ListAlertsRequest) (*routerv1.ListAlertsResponse, error) {
	page, err := listing.Read(req)
	if err != nil {
		return nil, err
	}
	filter, args := ``, []any{page.Before, page.ID, int32(req.GetState()), page.Size + 1}
	if caller := access.From(ctx); !caller.Admin {
		filter, args = `AND key_name = $5`, append(args, caller.Name)
	}
	var alerts []*routerv1.Alert
	err = s.opts.DB.Read(ctx, func(tx *sql.Tx) error {
		return each(ctx, tx, func(r *record) {
			r.Instances = nil
			for _, source := range r.GetTriage().GetSources() {
				source.Text = ""
			}
			alerts = append(alerts, r.Alert)
		}, `WHERE (created_at, id) < ($1, $2) AND $3 IN (0, state) `+filter+` ORDER BY created_at DESC, id DESC LIMIT $4`, args...)
	})
	resp := &routerv1.ListAlertsResponse{}
	resp.Alerts, resp.NextPageToken = listing.Cut(page, alerts, (*routerv1.Alert).GetId)
	return resp, listing.Status(ctx, err)
}

// GetAlert implements [routerv1.AlertServiceServer]. A caller cannot tell another key's alert from none.
func (s *Service) GetAlert(ctx context.Context, req *routerv1.GetAlertRequest) (*routerv1.GetAlertResponse, error) {
	if !listing.ValidID(req.GetId()) {
		return nil, errNoSuchAlert
	}
	var r *record
	err := s.opts.DB.Read(ctx, func(tx *sql.Tx) (err error) {
		r, err = byID(ctx, tx, req.GetId())
		return err
	})
	if err != nil {
		return nil, listing.Status(ctx, err)
	}
	if caller := access.From(ctx); r == nil || !caller.Admin && r.GetKey() != caller.Name {
		return nil, errNoSuchAlert
	}
	return &routerv1.GetAlertResponse{Alert: r.Alert}, nil
}
