package budget

import (
	"context"
	"errors"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// Observe publishes each budget's limit and use, read when metrics are collected.
func (r Reporter) Observe(meter metric.Meter) (metric.Registration, error) {
	limit, limitErr := meter.Float64ObservableGauge("signalbox.budget.limit",
		metric.WithDescription("The size of a budget, in its unit."))
	spent, spentErr := meter.Float64ObservableGauge("signalbox.budget.spent",
		metric.WithDescription("What a budget has paid for in the current period, in its unit."))
	if err := errors.Join(limitErr, spentErr); err != nil {
		return nil, err
	}
	return meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		list, err := r.All(ctx)
		if err != nil {
			return err
		}
		for _, b := range list {
			labels := metric.WithAttributes(label("scope", b.Scope.String()), attribute.String("name", b.Name),
				label("period", b.Period.String()), label("unit", b.Unit.String()))
			o.ObserveFloat64(limit, b.Limit, labels)
			o.ObserveFloat64(spent, b.Spent, labels)
		}
		return nil
	}, limit, spent)
}

// label shortens a value such as BUDGET_UNIT_USD to usd.
func label(key, enum string) attribute.KeyValue {
	return attribute.String(key, strings.ToLower(enum[strings.LastIndexByte(enum, '_')+1:]))
}
