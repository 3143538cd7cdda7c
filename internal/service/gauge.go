package service

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// Gauge is a metric that is read only when it is scraped.
type Gauge struct {
	Name, Description, Unit string
	// Label names what the keys of Read's result are. They must be few: never a tenant or an id.
	// With no label, the one key is "".
	Label string
	Read  func(ctx context.Context) (map[string]int, error)
}

// Observe reports the gauge until stop is called.
func (g Gauge) Observe(log *slog.Logger) (stop func()) {
	meter := otel.Meter("rungraph/service")
	gauge, err := meter.Int64ObservableGauge(g.Name, metric.WithDescription(g.Description), metric.WithUnit(g.Unit))
	var registration metric.Registration
	if err == nil {
		registration, err = meter.RegisterCallback(func(ctx context.Context, observer metric.Observer) error {
			values, err := g.Read(ctx)
			if err != nil {
				return err
			}
			for key, value := range values {
				var labels []attribute.KeyValue
				if g.Label != "" {
					labels = append(labels, attribute.String(g.Label, key))
				}
				observer.ObserveInt64(gauge, int64(value), metric.WithAttributes(labels...))
			}
			return nil
		}, gauge)
	}
	if err != nil {
		log.Error("a gauge cannot be set up", "gauge", g.Name, "error", err)
		return func() {}
	}
	return func() { _ = registration.Unregister() } // fails only for a callback that is not registered
}
