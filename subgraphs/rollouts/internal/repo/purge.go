package repo

import (
	"context"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/retention"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

// Purge deletes the finished rollouts of products that were retired longer ago than their period,
// and with a product's last rollout its retirement.
func Purge(ctx context.Context, db *store.DB, dryRun bool) ([]service.Purged, error) {
	longRetired := store.Lt("RetiredAt", retention.YearsAgo(db, retention.InForce.RetiredRolloutYears))
	purged, err := retention.Sweep(ctx, db, dryRun, retention.Rule[domain.Rollout, uuid.UUID]{
		Kind:     "rollouts",
		Due:      store.And(store.In("State", domain.Final...), store.Linked[domain.RolloutProductRetirement]("ProductId", "ProductId", longRetired)),
		Key:      func(r *domain.Rollout) uuid.UUID { return r.ID },
		Children: deleteChildren,
	})
	if err == nil && !dryRun {
		_, err = retention.Sweep(ctx, db, false, retention.Rule[domain.RolloutProductRetirement, string]{
			Due: store.And(longRetired, store.Unlinked[domain.Rollout]("ProductId", "ProductId")),
			Key: func(r *domain.RolloutProductRetirement) string { return r.ProductID },
			Children: func(ctx context.Context, tx *store.Tx, ids []string) error {
				return command.ForgetEach(ctx, tx, ids, ProductSubject)
			},
		})
	}
	return []service.Purged{purged}, err
}

func deleteChildren(ctx context.Context, tx *store.Tx, ids []uuid.UUID) error {
	theirs := store.In("RolloutId", ids...)
	for _, rows := range []interface {
		Delete(context.Context) (int, error)
	}{
		store.From[domain.RolloutChange](tx).Where(theirs),
		store.From[domain.Maker](tx).Where(theirs),
		store.From[domain.Dossier](tx).Where(theirs),
		store.From[domain.Evidence](tx).Where(theirs),
		store.From[domain.RolloutGuardReading](tx).Where(theirs),
		store.From[domain.RolloutEvent](tx).Where(theirs),
		store.From[domain.RolloutInstance](tx).Where(theirs),
		store.From[domain.WaveStatus](tx).Where(theirs),
		store.From[domain.Status](tx).Where(theirs),
		store.From[domain.RolloutWave](tx).Where(theirs),
	} {
		if _, err := rows.Delete(ctx); err != nil {
			return err
		}
	}
	return command.ForgetEach(ctx, tx, ids, RolloutSubject)
}
