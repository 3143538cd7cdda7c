package service

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// Gauge is a count that is read from the database at each scrape, and at no other time.
type Gauge struct {
	Name, Description string
	// Label tells the counts apart. Its values are a fixed set: never a tenant or an id.
	Label string
	// Read returns a count for each value of the label, zeros included.
	Read func(ctx context.Context) (map[string]int, error)
}

// Observe reports the gauge through the global meter until stop is called.
func (g Gauge) Observe(log *slog.Logger) (stop func()) {
	meter := otel.Meter("rungraph/service")
	gauge, err := meter.Int64ObservableGauge(g.Name, metric.WithDescription(g.Description))
	var registration metric.Registration
	if err == nil {
		registration, err = meter.RegisterCallback(func(ctx context.Context, observer metric.Observer) error {
			counts, err := g.Read(ctx)
			if err != nil {
				return err
			}
			for value, count := range counts {
				observer.ObserveInt64(gauge, int64(count), metric.WithAttributes(attribute.String(g.Label, value)))
			}
			return nil
		}, gauge)
	}
	if err != nil {
		log.Error("a gauge cannot be set up", "gauge", g.Name, "error", err)
		return func() {}
	}
	return func() { _ = registration.Unregister() } // the service is ending
}
