// Package rate keeps the sliding windows of the limits on requests a minute.
//
// A call counts from the moment that it is granted, so a router that dies or
// freezes can leave room unused, but cannot overfill a window.
package rate

import (
	"context"
	"database/sql"
	"embed"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/database"
)

//go:embed migrations
var migrations embed.FS

// Schema is this package's tables.
var Schema = database.Schema{Name: "rate", Migrations: migrations}

const (
	span = time.Minute
	// spareTime is how long a router may keep the calls that it drew ahead of need.
	spareTime = time.Second
	// goneAfter is when a silent router no longer counts. They call every ten seconds.
	goneAfter = 30 * time.Second
)

// A Service is safe for concurrent use, also beside others on the same database.
type Service struct {
	tokensv1.UnimplementedRateServiceServer
	DB *database.DB
}

// Draw implements [tokensv1.RateServiceServer].
func (s *Service) Draw(ctx context.Context, req *tokensv1.DrawRequest) (*tokensv1.DrawResponse, error) {
	resp := new(tokensv1.DrawResponse)
	err := s.DB.Write(ctx, func(tx *sql.Tx) (err error) {
		now := time.Now()
		for id, used := range req.Used {
			if _, err := tx.ExecContext(ctx, `UPDATE rate_draws SET calls = $2 WHERE id = $1 AND calls > $2`, id, used); err != nil {
				return err
			}
		}
		switch {
		case req.Name == "":
			err = checkIn(ctx, tx, req.RouterId, now)
		case req.Want > 0:
			err = grant(ctx, tx, req, resp, now)
		}
		if err != nil {
			return err
		}
		return tx.QueryRowContext(ctx, `SELECT count(*) FROM rate_routers`).Scan(&resp.Routers)
	})
	if err != nil {
		return nil, status.Errorf(codes.Unavailable, "the rates cannot be written: %v", err)
	}
	return resp, nil
}

// checkIn also clears away what has expired.
func checkIn(ctx context.Context, tx *sql.Tx, routerID string, now time.Time) error {
	for _, table := range []string{"rate_draws", "rate_routers"} {
		if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE expires <= $1`, now.UnixNano()); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO rate_routers (id, expires) VALUES ($1, $2)
		ON CONFLICT (id) DO UPDATE SET expires = excluded.expires`, routerID, now.Add(goneAfter).UnixNano())
	return err
}

func grant(ctx context.Context, tx *sql.Tx, req *tokensv1.DrawRequest, resp *tokensv1.DrawResponse, now time.Time) error {
	var taken, soonest int64
	err := tx.QueryRowContext(ctx, `
		SELECT coalesce(sum(calls), 0), coalesce(min(expires), $3), coalesce(sum(calls) FILTER (WHERE id = $4), 0)
		FROM rate_draws WHERE name = $1 AND expires > $2 AND calls > 0`,
		req.Name, now.UnixNano(), now.Add(span).UnixNano(), req.DrawId).Scan(&taken, &soonest, &resp.Granted)
	if err != nil {
		return err
	}
	if repeat := resp.Granted > 0; !repeat && taken < req.Rpm {
		resp.Granted = min(req.Want+req.Spare, req.Rpm-taken)
		expires := now.Add(span)
		if resp.Granted > req.Want {
			expires = expires.Add(spareTime)
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO rate_draws (id, name, calls, expires) VALUES ($1, $2, $3, $4)`,
			req.DrawId, req.Name, resp.Granted, expires.UnixNano())
	}
	if resp.Granted < req.Want {
		resp.RetryAfter = durationpb.New(time.Unix(0, soonest).Sub(now))
	}
	return err
}
