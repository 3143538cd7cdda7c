package repo

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/retention"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

// Purge deletes the calls that are past their period, with all that belongs to them.
func Purge(ctx context.Context, db *store.DB, dryRun bool) ([]service.Purged, error) {
	purged, err := retention.Sweep(ctx, db, dryRun, retention.Rule[domain.ToolInvocation, uuid.UUID]{
		Kind: "invocations",
		Due: store.And(
			store.Lt("EndedAt", retention.YearsAgo(db, retention.InForce.InvocationYears)),
			store.Or(store.IsNull("AuditRef"), store.Lt("EndedAt", retention.YearsAgo(db, retention.InForce.AuditedInvocationYears))),
			store.In("State", domain.FinalStates...)),
		Key:      func(call *domain.ToolInvocation) uuid.UUID { return call.ID },
		Children: deleteChildren,
	})
	if err == nil && !dryRun { // a window is counted again if it is needed
		err = retention.DeleteAll[rateWindow](ctx, db, store.Cond{})
	}
	return []service.Purged{purged}, err
}

func deleteChildren(ctx context.Context, tx *store.Tx, ids []uuid.UUID) error {
	theirs := store.In("InvocationId", ids...)
	sandboxes := store.From[domain.SandboxLease](tx).Where(theirs)
	leases, err := sandboxes.All(ctx)
	if err != nil {
		return err
	}
	subjects := make([]command.Subject, 0, len(ids)+len(leases))
	for _, id := range ids {
		subjects = append(subjects, InvocationSubject(id))
	}
	for _, lease := range leases {
		subjects = append(subjects, SandboxSubject(lease.ID))
	}
	for chunk := range slices.Chunk(subjects, store.MaxKeys) {
		if err := command.Forget(ctx, tx, chunk...); err != nil {
			return err
		}
	}
	for _, remove := range []func(context.Context) (int, error){
		sandboxes.Delete,
		store.From[domain.Details](tx).Where(theirs).Delete,
		store.From[domain.StoredArguments](tx).Where(theirs).Delete,
		store.From[domain.RunApproval](tx).Where(theirs).Delete,
		store.From[domain.ToolPolicyDecision](tx).Where(store.Linked[domain.ToolInvocation]("DecisionId", "PolicyDecisionId", theirs)).Delete,
	} {
		if _, err := remove(ctx); err != nil {
			return err
		}
	}
	return nil
}
