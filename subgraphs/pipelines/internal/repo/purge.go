package repo

import (
	"context"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/retention"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// Purge deletes what is past its period. Pipeline runs go before the proposals that they hold back.
func Purge(ctx context.Context, db *store.DB, dryRun bool) ([]service.Purged, error) {
	deliveriesDue := retention.DaysAgo(db, retention.InForce.WebhookDeliveryDays)
	runDue := store.And(
		store.NotNull("CompletedAt"), store.Lt("CompletedAt", retention.YearsAgo(db, retention.InForce.PipelineRunYears)),
		store.Not(store.In("State", domain.Queued, domain.Running)),
	)
	proposalDue := store.And(
		store.In("State", domain.Merged, domain.Closed), store.Lt("UpdatedAt", retention.YearsAgo(db, retention.InForce.ProposalYears)),
	)
	// Unlinked looks at one proposal's pipeline runs, where Linked would list all that are kept.
	free := store.And(proposalDue, store.Unlinked[domain.PipelineRun]("ProposalId", "ProposalId", store.Not(runDue)))

	var report []service.Purged
	for _, sweep := range []func(context.Context, *store.DB, bool) (service.Purged, error){
		sweeper(retention.Rule[domain.PipelineRun, uuid.UUID]{
			Kind: "pipeline runs", Due: runDue, Key: runID,
			Children: children("PipelineRunId", RunSubject, deleteFrom[domain.PipelineResult], deleteFrom[domain.RunDetail]),
		}),
		sweeper(retention.Rule[domain.ChangeProposal, uuid.UUID]{
			Kind: "proposals", Due: store.And(proposalDue, store.Unlinked[domain.ChangeProposal]("RunId", "RunId", store.Not(free))), Key: proposalID,
			Children: children("ProposalId", ProposalSubject,
				unlinkRuns, deleteFrom[domain.ProposalCommit], deleteFrom[domain.ProposalDetail], deleteFrom[domain.StoredFact]),
		}),
		sweeper(retention.Rule[domain.WebhookDelivery, uuid.UUID]{
			Kind: "webhook deliveries", Due: store.Lt("ReceivedAt", deliveriesDue),
			Key:      func(d *domain.WebhookDelivery) uuid.UUID { return d.ID },
			Children: children("DeliveryId", DeliverySubject, deleteFrom[domain.WebhookPayload]),
		}),
		sweeper(retention.Rule[domain.StoredFact, string]{
			Kind: "unclaimed pushes and pull request reports", Due: store.And(store.IsNull("ProposalId"), store.Lt("ReceivedAt", deliveriesDue)),
			Key: func(f *domain.StoredFact) string { return f.ID },
		}),
		sweeper(retention.Rule[domain.WebhookEndpoint, uuid.UUID]{
			Kind: "deleted webhook endpoints", Due: store.Lt("DeletedAt", deliveriesDue),
			Key:      func(e *domain.WebhookEndpoint) uuid.UUID { return e.ID },
			Children: children("EndpointId", EndpointSubject),
		}),
	} {
		purged, err := sweep(ctx, db, dryRun)
		if report = append(report, purged); err != nil {
			return report, err
		}
	}
	return report, nil
}

func sweeper[T store.Row, K any](rule retention.Rule[T, K]) func(context.Context, *store.DB, bool) (service.Purged, error) {
	return func(ctx context.Context, db *store.DB, dryRun bool) (service.Purged, error) {
		return retention.Sweep(ctx, db, dryRun, rule)
	}
}

// children runs each step on the rows whose column names a parent, and then forgets the parents' history.
func children(column string, subject func(uuid.UUID) command.Subject, steps ...func(context.Context, *store.Tx, store.Cond) error) func(context.Context, *store.Tx, []uuid.UUID) error {
	return func(ctx context.Context, tx *store.Tx, ids []uuid.UUID) error {
		for _, step := range steps {
			if err := step(ctx, tx, store.In(column, ids...)); err != nil {
				return err
			}
		}
		return command.ForgetEach(ctx, tx, ids, subject)
	}
}

func deleteFrom[T store.Row](ctx context.Context, tx *store.Tx, where store.Cond) error {
	_, err := store.From[T](tx).Where(where).Delete(ctx)
	return err
}

// unlinkRuns frees a due run that was reported after the runs were swept. The next purge takes it.
func unlinkRuns(ctx context.Context, tx *store.Tx, where store.Cond) error {
	_, err := store.From[domain.PipelineRun](tx).Where(where).Update(ctx, store.Set("ProposalId", nil))
	return err
}
