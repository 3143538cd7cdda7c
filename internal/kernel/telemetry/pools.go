package telemetry

import (
	"context"
	"database/sql"
	"errors"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// ObservePool reports a database pool at each scrape, until the registration is undone.
func ObservePool(name string, stats func() sql.DBStats) (metric.Registration, error) {
	meter := otel.Meter("rungraph/store")
	open, openErr := meter.Int64ObservableGauge("rungraph.db.connections", metric.WithDescription("Open connections, by state."))
	limit, limitErr := meter.Int64ObservableGauge("rungraph.db.connections.max", metric.WithDescription("The most that the pool opens."))
	waits, waitsErr := meter.Int64ObservableCounter("rungraph.db.waits", metric.WithDescription("Waits for a free connection."))
	waited, waitedErr := meter.Float64ObservableCounter("rungraph.db.wait", metric.WithUnit("s"), metric.WithDescription("Time spent in those waits."))
	if err := errors.Join(openErr, limitErr, waitsErr, waitedErr); err != nil {
		return nil, err
	}
	pool := attribute.String("pool", name)
	return meter.RegisterCallback(func(_ context.Context, observer metric.Observer) error {
		now := stats()
		observer.ObserveInt64(open, int64(now.InUse), metric.WithAttributes(pool, attribute.String("state", "used")))
		observer.ObserveInt64(open, int64(now.Idle), metric.WithAttributes(pool, attribute.String("state", "idle")))
		observer.ObserveInt64(limit, int64(now.MaxOpenConnections), metric.WithAttributes(pool))
		observer.ObserveInt64(waits, now.WaitCount, metric.WithAttributes(pool))
		observer.ObserveFloat64(waited, now.WaitDuration.Seconds(), metric.WithAttributes(pool))
		return nil
	}, open, limit, waits, waited)
}
