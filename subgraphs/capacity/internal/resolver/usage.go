package resolver

import (
	"context"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

func (lease) Usage(ctx context.Context, l *domain.CapacityLease) (*domain.CapacityUsage, error) {
	return l.UsedBy(load.Now(ctx)), nil
}

func (run) CapacityUsage(ctx context.Context, r *entity.Run) (*domain.CapacityUsage, error) {
	return usageOf(ctx, load.By("RunId", r.ID))
}

func (attempt) CapacityUsage(ctx context.Context, a *entity.Attempt) (*domain.CapacityUsage, error) {
	return usageOf(ctx, load.By("AttemptId", a.ID))
}

func usageOf(ctx context.Context, parent load.Parent) (*domain.CapacityUsage, error) {
	theirs, err := load.All(ctx, load.From[domain.CapacityLease](ctx), parent)
	var total domain.CapacityUsage
	for _, l := range theirs {
		if used := l.UsedBy(load.Now(ctx)); used != nil {
			total.Add(*used)
		}
	}
	return &total, err
}

func (r query) CapacityReport(ctx context.Context, during *rule.TimeRange) (*domain.CapacityReport, error) {
	return r.root.report(ctx, nil, during)
}

func (r project) CapacityReport(ctx context.Context, p *entity.Project, during *rule.TimeRange) (*domain.CapacityReport, error) {
	return r.root.report(ctx, &p.ID, during)
}

// summing returns the caller's rows for a read that keeps only sums, and so does not count against
// the size of the answer.
func (r root) summing(ctx context.Context) store.Scope {
	return load.Scope(ctx).Metered(nil)
}

func (r root) report(ctx context.Context, project *string, during *rule.TimeRange) (*domain.CapacityReport, error) {
	days, err := domain.ReportDays(during, load.Now(ctx))
	if err != nil || load.Scope(ctx).Reach().RunID != nil {
		return nil, err
	}
	ledger, err := once(ctx, "ledger", days, func(ctx context.Context, days domain.Days) (*domain.Ledger, error) {
		return repo.ReadLedger(ctx, r.summing(ctx), days, load.Now(ctx))
	})
	if err != nil {
		return nil, err
	}
	return ledger.Report(project), nil
}
