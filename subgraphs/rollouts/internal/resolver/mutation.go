package resolver

import (
	"context"

	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/gql"
)

func payload(r *domain.Rollout, err error) (*gql.RolloutPayload, error) {
	refusals, err := command.UserErrors(err)
	return &gql.RolloutPayload{Rollout: r, UserErrors: refusals}, err
}

func (m mutation) RolloutPlan(ctx context.Context, input domain.RolloutPlanInput) (*gql.RolloutPayload, error) {
	return payload(m.repo.Plan(ctx, &input))
}

func (m mutation) RolloutApprove(ctx context.Context, id string, _ *string) (*gql.RolloutPayload, error) {
	return payload(m.repo.Steer(ctx, id, domain.Approve))
}

func (m mutation) RolloutReject(ctx context.Context, id string, _ *string) (*gql.RolloutPayload, error) {
	return payload(m.repo.Steer(ctx, id, domain.Reject))
}

func (m mutation) RolloutStart(ctx context.Context, id string, _ *string) (*gql.RolloutPayload, error) {
	return payload(m.repo.Steer(ctx, id, domain.Start))
}

func (m mutation) RolloutPause(ctx context.Context, id string, _ *string) (*gql.RolloutPayload, error) {
	return payload(m.repo.Steer(ctx, id, domain.Pause))
}

func (m mutation) RolloutResume(ctx context.Context, id string, _ *string) (*gql.RolloutPayload, error) {
	return payload(m.repo.Steer(ctx, id, domain.Resume))
}

func (m mutation) RolloutAbort(ctx context.Context, id string, _ *string) (*gql.RolloutPayload, error) {
	return payload(m.repo.Steer(ctx, id, domain.Abort))
}

func (m mutation) RolloutRollBack(ctx context.Context, id string, _ *string) (*gql.RolloutPayload, error) {
	return payload(m.repo.Steer(ctx, id, domain.RollBack))
}

func (m mutation) RolloutUndo(ctx context.Context, id string, _, _ *string) (*gql.RolloutPayload, error) {
	return payload(m.repo.Undo(ctx, id))
}

func (m mutation) RolloutInstanceReport(ctx context.Context, id string, input domain.InstanceReportInput) (*gql.RolloutPayload, error) {
	return payload(m.repo.ReportInstance(ctx, id, &input))
}

func (m mutation) RolloutGuardReport(ctx context.Context, id string, input domain.GuardReportInput) (*gql.RolloutPayload, error) {
	return payload(m.repo.ReportGuard(ctx, id, &input))
}
