package resolver

import (
	"context"
	"errors"

	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/ended"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/gql"
)

func payload(run *domain.Record, err error) (*gql.RunPayload, error) {
	if err == nil {
		return &gql.RunPayload{Run: &entity.Run{ID: run.ID}}, nil
	}
	refusals, err := command.UserErrors(err)
	return &gql.RunPayload{UserErrors: refusals}, err
}

func (m mutation) RunStart(ctx context.Context, input domain.RunStartInput) (*gql.RunStartPayload, error) {
	run, err := m.repo.Start(ctx, &input)
	if err != nil {
		refusals, err := command.UserErrors(err)
		return &gql.RunStartPayload{UserErrors: refusals}, err
	}
	// The subject stays the starter's, so that they cannot approve their own run's calls.
	caller, started := command.Caller(ctx), &gql.RunStartPayload{Run: &entity.Run{ID: run.ID}}
	token, err := m.secret.Sign(auth.RunTokens, wire.Identity{
		Tenant: caller.Tenant, Subject: caller.Subject, Roles: []string{"agent"},
		Run: run.ID.String(), Projects: []string{*run.ProjectID}, Expires: run.StartedAt.Add(ended.TokenLife),
	})
	if errors.Is(err, auth.ErrNoSecret) {
		return started, nil
	}
	started.Token = &token
	return started, err
}

func (m mutation) RunHeartbeat(ctx context.Context, id string, ttlSeconds *int, _ *string) (*gql.RunPayload, error) {
	return payload(m.repo.Beat(ctx, id, ttlSeconds))
}

func (m mutation) RunFinish(ctx context.Context, id string, outcome domain.RunOutcome, _ *string) (*gql.RunPayload, error) {
	return payload(m.repo.Finish(ctx, id, outcome))
}

func (m mutation) RunStop(ctx context.Context, id string, _ *string) (*gql.RunPayload, error) {
	return payload(m.repo.Stop(ctx, id))
}

func (m mutation) RunUsageReport(ctx context.Context, id string, input domain.RunUsageInput) (*gql.RunPayload, error) {
	return payload(m.repo.ReportUsage(ctx, id, &input))
}

func (m mutation) RunBudgetSet(ctx context.Context, id string, budgetUsd *decimal.Decimal, _ *string) (*gql.RunPayload, error) {
	return payload(m.repo.SetBudget(ctx, id, budgetUsd))
}
