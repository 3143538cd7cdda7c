package resolver

import (
	"context"
	"time"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/domain"
)

// days is nil in an attached database, and for a run's own token.
func days(ctx context.Context, parent load.Parent, during *rule.TimeRange) ([]*domain.Day, error) {
	if load.Scope(ctx).Reach().RunID != nil {
		return nil, nil
	}
	q := load.From[domain.Day](ctx)
	if during != nil && during.From != nil {
		q = q.Where(store.Ge("Day", domain.DayOf(*during.From)))
	}
	if during != nil && during.To != nil {
		q = q.Where(store.Le("Day", domain.DayOf(during.To.Add(-time.Nanosecond))))
	}
	return load.All(ctx, q, parent)
}

func scorecard(rows []*domain.Day, err error) (*domain.Scorecard, error) {
	if rows == nil {
		return nil, err
	}
	return domain.ScorecardOf(rows), nil
}

func (query) RunReport(ctx context.Context, during *rule.TimeRange) (*domain.RunReport, error) {
	rows, err := days(ctx, load.Root, during)
	if rows == nil {
		return nil, err
	}
	return &domain.RunReport{Rows: rows}, nil
}

func (project) Scorecard(ctx context.Context, p *entity.Project, during *rule.TimeRange) (*domain.Scorecard, error) {
	return scorecard(days(ctx, load.By("ProjectId", p.ID), during))
}

func (release) Scorecard(ctx context.Context, r *entity.AssetRelease, during *rule.TimeRange) (*domain.Scorecard, error) {
	return scorecard(days(ctx, load.By("AgentReleaseId", r.ID), during))
}
