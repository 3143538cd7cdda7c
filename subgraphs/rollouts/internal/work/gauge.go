package work

import (
	"context"
	"log/slog"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/repo"
)

// observe counts the unfinished rollouts at each scrape, until stop is called.
func observe(db *store.DB, log *slog.Logger) (stop func()) {
	meter := otel.Meter("rungraph/rollouts")
	gauge, err := meter.Int64ObservableGauge("rungraph.rollouts.unfinished", metric.WithDescription("Unfinished rollouts, by state."))
	var registration metric.Registration
	if err == nil {
		registration, err = meter.RegisterCallback(func(ctx context.Context, observer metric.Observer) error {
			totals, err := repo.InStates(db.AcrossTenants(), domain.Unfinished).Totals(ctx, []string{"State"})
			if err != nil {
				return err
			}
			counts := map[domain.RolloutState]int{}
			for _, total := range totals {
				counts[total.Row.State] += total.Count
			}
			for _, state := range domain.Unfinished {
				observer.ObserveInt64(gauge, int64(counts[state]), metric.WithAttributes(attribute.String("state", strings.ToLower(string(state)))))
			}
			return nil
		}, gauge)
	}
	if err != nil {
		log.Error("the gauge of rollouts cannot be set up", "error", err)
		return func() {}
	}
	return func() { _ = registration.Unregister() } // the process is ending
}
