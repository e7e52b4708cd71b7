package account

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"github.com/signalbox-router/signalbox/services/router/internal/core/account/spool"
)

func observe(s *spool.Spool) (metric.Registration, error) {
	meter := otel.Meter("signalbox/account")
	pending, pendingErr := meter.Int64ObservableGauge("signalbox.spool.pending",
		metric.WithDescription("Rows of usage that the tokens service has not acknowledged."))
	failing, failingErr := meter.Int64ObservableGauge("signalbox.spool.failing",
		metric.WithDescription("1 while usage cannot be written to disk, which stops paid calls."))
	if err := errors.Join(pendingErr, failingErr); err != nil {
		return nil, err
	}
	return meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		rows, err := s.Status()
		var failed int64
		if err != nil {
			failed = 1
		}
		o.ObserveInt64(pending, int64(rows))
		o.ObserveInt64(failing, failed)
		return nil
	}, pending, failing)
}
