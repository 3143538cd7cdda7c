package resolver

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

const defaultReadings = 100

func ofWave[T any](ctx context.Context, w *domain.RolloutWave, field func(*domain.Standing, *domain.RolloutWave) *T) (*T, error) {
	return fromStanding(ctx, w.RolloutID, w.Standing, func(s *domain.Standing) (*T, error) { return field(s, w), nil })
}

func (wave) BakeSeconds(ctx context.Context, w *domain.RolloutWave) (*int, error) {
	return ofWave(ctx, w, func(s *domain.Standing, w *domain.RolloutWave) *int { return new(s.BakeSeconds(w)) })
}

func (wave) BakeStartedAt(ctx context.Context, w *domain.RolloutWave) (*time.Time, error) {
	return ofWave(ctx, w, func(s *domain.Standing, w *domain.RolloutWave) *time.Time {
		return cmp.Or(s.WaveStatuses[w.Index], &domain.WaveStatus{}).BakeStartedAt
	})
}

func (wave) BakeEndsAt(ctx context.Context, w *domain.RolloutWave) (*time.Time, error) {
	return ofWave(ctx, w, (*domain.Standing).BakeEndsAt)
}

func (wave) BakeRemainingSeconds(ctx context.Context, w *domain.RolloutWave) (*int, error) {
	return ofWave(ctx, w, func(s *domain.Standing, w *domain.RolloutWave) *int {
		return s.BakeRemainingSeconds(w, load.Scope(ctx).Now())
	})
}

func (wave) InstanceCounts(ctx context.Context, w *domain.RolloutWave) (*domain.RolloutInstanceCounts, error) {
	return ofWave(ctx, w, (*domain.Standing).InstanceCounts)
}

func (wave) Instances(ctx context.Context, w *domain.RolloutWave) ([]*domain.RolloutInstance, error) {
	return fromStanding(ctx, w.RolloutID, w.Standing, func(s *domain.Standing) ([]*domain.RolloutInstance, error) {
		if s.Status == nil {
			return nil, nil
		}
		ctx := reads(ctx, s)
		reports, err := load.All(ctx, load.From[domain.RolloutInstance](ctx), load.By("RolloutId", w.RolloutID))
		return w.WithReports(reports), err
	})
}

func (guard) Verdict(ctx context.Context, g *domain.RolloutGuard) (*domain.RolloutGuardVerdict, error) {
	return fromStanding(ctx, g.Of.ID, g.Of.Standing, func(s *domain.Standing) (*domain.RolloutGuardVerdict, error) {
		return s.Verdict(g, load.Scope(ctx).Now()), nil
	})
}

func (r guard) LatestReading(ctx context.Context, g *domain.RolloutGuard) (*domain.RolloutGuardReading, error) {
	readings, err := r.Readings(ctx, g, new(1))
	if len(readings) == 0 {
		return nil, err
	}
	return readings[0], nil
}

func (guard) Readings(ctx context.Context, g *domain.RolloutGuard, last *int) ([]*domain.RolloutGuardReading, error) {
	count := *cmp.Or(last, new(defaultReadings))
	if count < 0 || count > load.MaxPageSize {
		return nil, graph.BadArgument("last", "must be between 0 and %d, not %d", load.MaxPageSize, count)
	}
	ctx = reads(ctx, g.Of.Standing)
	latest := load.From[domain.RolloutGuardReading](ctx).OrderBy("-Sequence").Limit(count)
	readings, err := load.All(ctx, latest, load.By("RolloutId", g.Of.ID).And("GuardName", g.Name))
	readings = slices.Clone(readings)
	slices.Reverse(readings)
	return readings, err
}
