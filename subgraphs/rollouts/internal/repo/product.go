package repo

import (
	"context"
	"strings"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

// ProductSubject names a product's history.
func ProductSubject(id string) command.Subject { return command.SubjectOf("product", id) }

// InStates selects the rollouts in any of the states.
func InStates(r store.Reader, states []domain.RolloutState) store.Query[domain.Rollout] {
	return store.From[domain.Rollout](r).Where(store.In("State", states...))
}

// LastCompleted selects the latest completed rollout with the same sort of target as this one.
func LastCompleted(r store.Reader, like *domain.Rollout) store.Query[domain.Rollout] {
	target := "TargetReleaseId"
	if like.TargetReleaseID == nil {
		target = "TargetAssetReleaseId"
	}
	return Latest(r).Where(store.Eq("State", domain.Completed), store.NotNull(target), store.NotNull("StartedAt"))
}

// lockRetirement serialises what depends on a product's other rollouts, and reads its retirement.
func lockRetirement(ctx context.Context, tx *command.Tx, id string) (*domain.RolloutProductRetirement, error) {
	// SQL Server takes ids that differ only in case for one.
	if err := tx.Lock(ctx, "product", strings.ToLower(id)); err != nil {
		return nil, err
	}
	return store.Get[domain.RolloutProductRetirement](ctx, tx, id)
}

func lockProduct(ctx context.Context, tx *command.Tx, of *domain.Rollout) (around domain.Surroundings, err error) {
	if around.Retirement, err = lockRetirement(ctx, tx, of.ProductID); err != nil {
		return around, err
	}
	// Active comes first: a rollout that completes between the two reads is then in one of them.
	same := store.Eq("ProductId", of.ProductID)
	if around.Active, err = InStates(tx, domain.Active).Where(same).First(ctx); err != nil {
		return around, err
	}
	around.LastCompleted, err = LastCompleted(tx, of).Where(same).First(ctx)
	return around, err
}

func (r Repo) changeProduct(ctx context.Context, id string, change func(*command.Tx, *domain.RolloutProduct, *domain.RolloutProductRetirement) error) (*domain.RolloutProduct, error) {
	if err := domain.CheckProductID(id); err != nil {
		return nil, err
	}
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.RolloutProduct, error) {
		retirement, err := lockRetirement(ctx, tx, id)
		if err != nil {
			return nil, err
		}
		product := &domain.RolloutProduct{ID: id}
		return product, change(tx, product, retirement)
	})
}

// Retire ends a product's life, unless it has ended.
func (r Repo) Retire(ctx context.Context, id string) (*domain.RolloutProduct, error) {
	return r.changeProduct(ctx, id, func(tx *command.Tx, product *domain.RolloutProduct, retirement *domain.RolloutProductRetirement) error {
		if retirement != nil {
			return nil
		}
		some, err := Latest(tx).Where(store.Eq("ProductId", id)).First(ctx)
		if err != nil {
			return err
		}
		unfinished, err := InStates(tx, domain.Unfinished).Where(store.Eq("ProductId", id)).First(ctx)
		if err != nil {
			return err
		}
		if err := product.RetireRefusal(some, unfinished); err != nil {
			return err
		}
		tx.Record(ProductSubject(id), command.Change{Detail: "retired"})
		return store.Insert(ctx, tx, product.Retire(causeOf(tx)))
	})
}

// Latest selects one rollout, in an order that an index of each list holds.
func Latest(r store.Reader) store.Query[domain.Rollout] {
	return store.From[domain.Rollout](r).OrderBy("-StartedAt").Limit(1)
}

// Reinstate takes back a product's retirement, if it has one.
func (r Repo) Reinstate(ctx context.Context, id string) (*domain.RolloutProduct, error) {
	return r.changeProduct(ctx, id, func(tx *command.Tx, product *domain.RolloutProduct, retirement *domain.RolloutProductRetirement) error {
		if retirement == nil {
			some, err := Latest(tx).Where(store.Eq("ProductId", id)).First(ctx)
			if err != nil {
				return err
			}
			return product.RetireRefusal(some, nil)
		}
		tx.Record(ProductSubject(id), command.Change{Detail: "reinstated"})
		return store.Delete(ctx, tx, retirement)
	})
}
