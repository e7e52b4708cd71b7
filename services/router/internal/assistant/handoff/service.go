package handoff

import (
	"cmp"
	"context"
	"database/sql"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/listing"
)

var errNoSuchReceipt = status.Error(codes.NotFound, "no handoff has this receipt; answers are kept for 30 days")

// ListHandoffs implements [routerv1.HandoffServiceServer].
func (d *Desk) ListHandoffs(ctx context.Context, req *routerv1.ListHandoffsRequest) (*routerv1.ListHandoffsResponse, error) {
	page, err := listing.Read(req)
	if err != nil {
		return nil, err
	}
	var found []*routerv1.Handoff
	err = d.db.Read(ctx, func(tx *sql.Tx) error {
		found, err = selectHandoffs(ctx, tx, `WHERE (created_at, receipt) < ($1, $2) AND $3 IN (0, state)
			ORDER BY created_at DESC, receipt DESC LIMIT $4`, page.Before, page.ID, int32(req.GetState()), page.Size+1)
		return err
	})
	resp := &routerv1.ListHandoffsResponse{}
	resp.Handoffs, resp.NextPageToken = listing.Cut(page, found, (*routerv1.Handoff).GetReceipt)
	return resp, listing.Status(ctx, err)
}

// GetHandoff implements [routerv1.HandoffServiceServer].
func (d *Desk) GetHandoff(ctx context.Context, req *routerv1.GetHandoffRequest) (*routerv1.GetHandoffResponse, error) {
	resp := &routerv1.GetHandoffResponse{}
	err := d.db.Read(ctx, func(tx *sql.Tx) (err error) {
		resp.Handoff, err = find(ctx, tx, req.GetReceipt())
		return err
	})
	return resp, listing.Status(ctx, err)
}

// ClaimHandoff implements [routerv1.HandoffServiceServer].
func (d *Desk) ClaimHandoff(ctx context.Context, req *routerv1.ClaimHandoffRequest) (*routerv1.ClaimHandoffResponse, error) {
	by := cmp.Or(req.GetBy(), access.From(ctx).Name)
	h, err := d.change(ctx, req.GetReceipt(), func(h *routerv1.Handoff) error {
		switch {
		case h.GetState() == routerv1.HandoffState_HANDOFF_STATE_RESOLVED:
			return status.Error(codes.Aborted, "the handoff is resolved already")
		case h.GetClaimedBy() != "" && h.GetClaimedBy() != by:
			return status.Errorf(codes.Aborted, "%q has claimed the handoff already", h.GetClaimedBy())
		}
		h.State, h.ClaimedBy = routerv1.HandoffState_HANDOFF_STATE_CLAIMED, by
		return nil
	})
	return &routerv1.ClaimHandoffResponse{Handoff: h}, err
}

// ResolveHandoff implements [routerv1.HandoffServiceServer].
func (d *Desk) ResolveHandoff(ctx context.Context, req *routerv1.ResolveHandoffRequest) (*routerv1.ResolveHandoffResponse, error) {
	h, err := d.change(ctx, req.GetReceipt(), func(h *routerv1.Handoff) error {
		if h.GetAnswer() != "" && h.GetAnswer() != req.GetAnswer() {
			return status.Error(codes.Aborted, "the handoff has another answer already")
		}
		h.State, h.Answer = routerv1.HandoffState_HANDOFF_STATE_RESOLVED, req.GetAnswer()
		h.ResolveTime = cmp.Or(h.GetResolveTime(), timestamppb.Now())
		return nil
	})
	return &routerv1.ResolveHandoffResponse{Handoff: h}, err
}

func (d *Desk) change(ctx context.Context, receipt string, edit func(*routerv1.Handoff) error) (h *routerv1.Handoff, err error) {
	err = d.db.Write(ctx, func(tx *sql.Tx) error {
		// Someone at another router may get there first. States only move on, so this ends.
		for done := false; !done; {
			if h, err = find(ctx, tx, receipt); err != nil {
				return err
			}
			was := h.GetState()
			if err := edit(h); err != nil {
				return err
			}
			if done, err = update(ctx, tx, h, was); err != nil {
				return err
			}
		}
		return d.countWaiting(ctx, tx)
	})
	return h, listing.Status(ctx, err)
}

// find does not let a caller tell another key's receipt from one that does not exist.
func find(ctx context.Context, tx *sql.Tx, receipt string) (*routerv1.Handoff, error) {
	if !listing.ValidID(receipt) {
		return nil, errNoSuchReceipt
	}
	found, err := selectHandoffs(ctx, tx, `WHERE receipt = $1`, receipt)
	if err != nil {
		return nil, err
	}
	if caller := access.From(ctx); len(found) == 0 || !caller.Admin && found[0].GetKey() != caller.Name {
		return nil, errNoSuchReceipt
	}
	return found[0], nil
}
