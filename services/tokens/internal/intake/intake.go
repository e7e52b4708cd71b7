// Package intake applies what routers send: each attempt exactly once, to the ledger
// and the budgets together, and then their claims on those budgets.
//
// How far each spool has been applied is stored in the same transaction as its
// attempts, so a router may send anything again, to any replica.
package intake

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"io"
	"log/slog"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/tokens/internal/budget"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger"
)

//go:embed migrations
var migrations embed.FS

// Schema is this package's table.
var Schema = database.Schema{Name: "intake", Migrations: migrations}

var (
	errOvertaken = status.Error(codes.Aborted,
		"a later turn of this spool has been applied; if this lasts, two routers have copies of one data folder")
	errPositions = status.Error(codes.InvalidArgument, "positions must ascend, with one for each attempt")
)

// A Service is safe for concurrent use. Its database also holds the ledger and budgets.
type Service struct {
	DB     *database.DB
	Ledger *ledger.Ledger
	Log    *slog.Logger
}

// Sync applies one request, and returns once that is on disk.
func (s *Service) Sync(ctx context.Context, req *tokensv1.SyncRequest) (resp *tokensv1.SyncResponse, err error) {
	if len(req.Positions) != len(req.Attempts) || !slices.IsSorted(req.Positions) {
		return nil, errPositions
	}
	began := time.Now()
	err = s.DB.Write(ctx, func(tx *sql.Tx) (err error) {
		if err = s.apply(ctx, tx, req); err == nil {
			resp, err = budget.Lease(ctx, tx, req)
		}
		return err
	})
	switch {
	case err == nil:
		traceRecorded(ctx, req.Attempts, began)
		return resp, nil
	case errors.Is(err, errOvertaken):
		return nil, err
	}
	return nil, status.Errorf(codes.Unavailable, "the ledger cannot be written: %v", err)
}

func (s *Service) apply(ctx context.Context, tx *sql.Tx, req *tokensv1.SyncRequest) error {
	var applied int64
	err := tx.QueryRowContext(ctx, `
		INSERT INTO spools (id, turn, place) VALUES ($1, $2, 0)
		ON CONFLICT (id) DO UPDATE SET turn = excluded.turn WHERE spools.turn <= excluded.turn
		RETURNING place`, req.SpoolId, req.Turn).Scan(&applied)
	if errors.Is(err, sql.ErrNoRows) {
		return errOvertaken
	} else if err != nil {
		return err
	}
	attempts, charges := make([][]byte, 0, len(req.Attempts)), make(budget.Charges)
	var e ledger.Entry
	for i, attempt := range req.Attempts {
		if req.Positions[i] <= applied {
			continue
		}
		applied = req.Positions[i]
		// Refusing it would hold up every row behind it, for good.
		if err := e.Read(attempt); err != nil {
			s.Log.Error("a row of usage was left out of the ledger", "spool", req.SpoolId, "position", applied, "error", err)
			continue
		}
		attempts = append(attempts, attempt)
		charges.Add(&e)
	}
	if len(attempts) == 0 {
		return nil
	}
	if _, err := tx.ExecContext(ctx, `UPDATE spools SET place = $2 WHERE id = $1`, req.SpoolId, applied); err != nil {
		return err
	}
	if err := s.Ledger.Append(ctx, tx, req.SpoolId, applied, attempts); err != nil {
		return err
	}
	return charges.Apply(ctx, tx)
}

// Register adds LedgerService to a gRPC server.
func (s *Service) Register(r grpc.ServiceRegistrar) {
	tokensv1.RegisterLedgerServiceServer(r, server{service: s})
}

type server struct {
	tokensv1.UnimplementedLedgerServiceServer
	service *Service
}

func (s server) Sync(stream tokensv1.LedgerService_SyncServer) error {
	for {
		req, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		resp, err := s.service.Sync(stream.Context(), req)
		if err != nil {
			return err
		}
		if err := stream.Send(resp); err != nil {
			return err
		}
	}
}
