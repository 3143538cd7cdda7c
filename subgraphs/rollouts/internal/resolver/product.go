package resolver

import (
	"context"
	"time"

	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/retention"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/repo"
)

func (query) RolloutProduct(_ context.Context, id string) (*domain.RolloutProduct, error) {
	return &domain.RolloutProduct{ID: id}, load.Name("id", id, domain.ProductIDLength)
}

func (product) Retirement(ctx context.Context, p *domain.RolloutProduct) (*domain.RolloutProductRetirement, error) {
	return load.One[domain.RolloutProductRetirement](ctx, p.ID)
}

func (product) ActiveRollout(ctx context.Context, p *domain.RolloutProduct) (*domain.Rollout, error) {
	return load.First(ctx, repo.InStates(load.Scope(ctx), domain.Active), load.By("ProductId", p.ID))
}

func (product) History(ctx context.Context, p *domain.RolloutProduct, first *int, after *string) (*historyPage, error) {
	return command.History(ctx, repo.ProductSubject(p.ID), first, after)
}

func (r product) AvailableActions(ctx context.Context, p *domain.RolloutProduct) ([]*command.Action, error) {
	retired, err := r.Retirement(ctx, p)
	if err != nil {
		return nil, err
	}
	some, err := load.First(ctx, repo.Latest(load.Scope(ctx)), load.By("ProductId", p.ID))
	if err != nil {
		return nil, err
	}
	unfinished, err := load.First(ctx, repo.InStates(load.Scope(ctx), domain.Unfinished), load.By("ProductId", p.ID))
	return command.Actions(ctx, p.Options(retired, some, unfinished)), err
}

func (retirement) KeptUntil(_ context.Context, r *domain.RolloutProductRetirement) (*time.Time, error) {
	return new(r.RetiredAt.AddDate(*retention.InForce.RetiredRolloutYears, 0, 0)), nil
}

func productPayload(p *domain.RolloutProduct, err error) (*gql.RolloutProductPayload, error) {
	refusals, err := command.UserErrors(err)
	return &gql.RolloutProductPayload{Product: p, UserErrors: refusals}, err
}

func (m mutation) ProductRetire(ctx context.Context, id string, _ *string) (*gql.RolloutProductPayload, error) {
	return productPayload(m.repo.Retire(ctx, id))
}

func (m mutation) ProductReinstate(ctx context.Context, id string, _ *string) (*gql.RolloutProductPayload, error) {
	return productPayload(m.repo.Reinstate(ctx, id))
}
