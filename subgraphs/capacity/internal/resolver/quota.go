package resolver

import (
	"cmp"
	"context"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
)

func (query) Quota(ctx context.Context, id string) (*domain.Quota, error) {
	return load.ByGUID[domain.Quota](ctx, id)
}

func (query) Quotas(ctx context.Context, first *int, after *string) (*graph.Connection[*domain.Quota], error) {
	return load.Page[domain.Quota](ctx, store.Order{}, load.Root, first, after)
}

func (query) TenantQuota(ctx context.Context) (*domain.Quota, error) {
	return load.From[domain.Quota](ctx).Where(store.IsNull("ProjectId")).First(ctx)
}

func (project) Quota(ctx context.Context, p *entity.Project) (*domain.Quota, error) {
	return load.First(ctx, load.From[domain.Quota](ctx), load.By("ProjectId", p.ID))
}

func (r root) quotaUsage(ctx context.Context, project *string) (*domain.QuotaUsage, error) {
	if reach := load.Scope(ctx).Reach(); reach.Narrow() && (project == nil || !reach.Sees(nil, project)) {
		return nil, nil
	}
	snapshot, err := once(ctx, "quota usage", struct{}{}, func(ctx context.Context, _ struct{}) (*domain.Snapshot, error) {
		now, err := r.present(ctx)
		if err != nil || !r.repo.DB.Attached() {
			return now.Snapshot, err
		}
		holdings := *now.holdings
		holdings.Today, err = repo.FinishedUse(ctx, r.summing(ctx), domain.Today(holdings.Now), holdings.Now)
		return holdings.Snapshot(r.repo.Policy), err
	})
	if err != nil {
		return nil, err
	}
	return snapshot.Usage(project), nil
}

func (r query) TenantQuotaUsage(ctx context.Context) (*domain.QuotaUsage, error) {
	return r.root.quotaUsage(ctx, nil)
}

func (r project) QuotaUsage(ctx context.Context, p *entity.Project) (*domain.QuotaUsage, error) {
	return r.root.quotaUsage(ctx, &p.ID)
}

func (r quota) Usage(ctx context.Context, q *domain.Quota) (*domain.QuotaUsage, error) {
	return r.root.quotaUsage(ctx, q.ProjectID)
}

func (quota) Version(ctx context.Context, q *domain.Quota) (*string, error) {
	terms, err := termsOf(ctx, q)
	return new(q.VersionWith(*cmp.Or(terms, &domain.QuotaTerms{}))), err
}

func (quota) History(ctx context.Context, q *domain.Quota, first *int, after *string) (*graph.Connection[*command.HistoryEntry], error) {
	return command.History(ctx, repo.QuotaSubject(q.ID), first, after)
}

func (quota) AvailableActions(ctx context.Context, q *domain.Quota) ([]*command.Action, error) {
	return command.Actions(ctx, q.Options()), nil
}

func quotaPayload(q *domain.Quota, err error) (*gql.QuotaPayload, error) {
	refusals, err := command.UserErrors(err)
	return &gql.QuotaPayload{Quota: q, UserErrors: refusals}, err
}

func (m mutation) QuotaSet(ctx context.Context, input domain.QuotaInput, dryRun *bool, expectedVersion *string) (*gql.QuotaPayload, error) {
	if dryRun != nil && *dryRun {
		return quotaPayload(nil, input.Check())
	}
	return quotaPayload(m.repo.SetQuota(ctx, &input, expectedVersion))
}

func (m mutation) QuotaDelete(ctx context.Context, id string, _ *string) (*gql.QuotaPayload, error) {
	return quotaPayload(m.repo.DeleteQuota(ctx, id))
}
