// Package repo runs the compute service's commands, each as one transaction.
package repo

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Repo is the service's tables, with the policy that places models.
type Repo struct {
	DB     *store.DB
	Policy domain.Policy
}

// PoolSubject names a pool's history.
func PoolSubject(id string) command.Subject { return command.SubjectOf("pool", id) }

// lockFleet serialises all that a placement reads, apart from telemetry.
func lockFleet(ctx context.Context, tx *command.Tx) error { return tx.Lock(ctx, "fleet", "") }

// lockPool returns a pool, nil if there is none, and its cache.
func lockPool(ctx context.Context, tx *command.Tx, id string) (*domain.ComputePool, domain.Cache, error) {
	if err := lockFleet(ctx, tx); err != nil {
		return nil, nil, err
	}
	pool, err := store.LockRow[domain.ComputePool](ctx, tx, id)
	if pool == nil {
		return nil, nil, err
	}
	cache, err := store.From[domain.CachedModel](tx).Where(store.Eq("PoolId", id)).All(ctx)
	return pool, cache, err
}

func lockExistingPool(ctx context.Context, tx *command.Tx, id string) (*domain.ComputePool, domain.Cache, error) {
	pool, cache, err := lockPool(ctx, tx, id)
	if pool == nil && err == nil {
		err = rule.Missing("id", "compute pool", id)
	}
	return pool, cache, err
}

// UpsertPool creates or edits a pool.
func (r Repo) UpsertPool(ctx context.Context, in *domain.ComputePoolInput, expectedVersion *string) (*domain.ComputePool, error) {
	if err := in.Check(); err != nil {
		return nil, err
	}
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.ComputePool, error) {
		return command.Once(ctx, tx, command.ByKey[domain.ComputePool](ctx, tx), func() (*domain.ComputePool, command.Subject, error) {
			existing, cache, err := lockPool(ctx, tx, in.ID)
			if err != nil {
				return nil, "", err
			}
			pool, err := domain.Upsert(existing, in, expectedVersion)
			if err != nil {
				return nil, "", err
			}
			kept, evicted := cache.Within(pool.VRAMGB)
			if existing == nil {
				tx.Record(PoolSubject(pool.ID), command.Change{To: pool.State})
			} else if edits := existing.Edits(pool); edits != "" {
				tx.Record(PoolSubject(pool.ID), command.Change{Detail: withEvictions(edits, evicted)})
			}
			return pool, PoolSubject(pool.ID), save(ctx, tx, existing, pool, cache, kept)
		})
	})
}

// MovePool puts a pool into a state.
func (r Repo) MovePool(ctx context.Context, id string, state domain.ComputePoolState) (*domain.ComputePool, error) {
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.ComputePool, error) {
		pool, cache, err := lockExistingPool(ctx, tx, id)
		if err != nil || pool.State == state {
			return pool, err
		}
		moved, err := pool.MoveTo(state)
		if err != nil {
			return nil, err
		}
		kept := cache
		if !moved.Running() {
			kept = nil
		}
		tx.Record(PoolSubject(pool.ID), command.Change{From: pool.State, To: state})
		return moved, save(ctx, tx, pool, moved, cache, kept)
	})
}

// Report stores a pool's load. Reports come every few seconds, so one enters the history only if
// it gives a reason.
func (r Repo) Report(ctx context.Context, id string, in *domain.UtilizationReportInput) (*domain.ComputePool, error) {
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.ComputePool, error) {
		pool, err := store.LockRow[domain.ComputePool](ctx, tx, id)
		if pool == nil {
			return nil, cmp.Or(err, rule.Missing("id", "compute pool", id))
		}
		reported, err := pool.Report(in, tx.Now())
		if err != nil {
			return nil, err
		}
		if tx.Reason != nil {
			tx.Record(PoolSubject(pool.ID), command.Change{Detail: fmt.Sprintf("utilization %s, queue depth %d", in.Utilization, in.QueueDepth)})
		}
		return reported, store.Update(ctx, tx, pool, reported)
	})
}

// WarmModel loads a model ahead of need.
func (r Repo) WarmModel(ctx context.Context, id string, in *domain.ModelWarmInput) (*domain.ComputePool, error) {
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.ComputePool, error) {
		return command.Once(ctx, tx, command.ByKey[domain.ComputePool](ctx, tx), func() (*domain.ComputePool, command.Subject, error) {
			pool, cache, err := lockExistingPool(ctx, tx, id)
			if err == nil {
				err = in.Check(pool)
			}
			if err != nil {
				return nil, "", err
			}
			next, evicted := cache.Use(pool, in.Model, in.VRAMGB, tx.Now())
			tx.Record(PoolSubject(pool.ID), command.Change{Detail: withEvictions("warmed "+in.Model, evicted)})
			pool, err = serve(ctx, tx, pool, cache, next)
			return pool, PoolSubject(pool.ID), err
		})
	})
}

// EvictModel unloads a model.
func (r Repo) EvictModel(ctx context.Context, id, model string) (*domain.ComputePool, error) {
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.ComputePool, error) {
		pool, cache, err := lockExistingPool(ctx, tx, id)
		if err != nil || cache.Find(model) == nil {
			return pool, err
		}
		tx.Record(PoolSubject(pool.ID), command.Change{Detail: "evicted " + model})
		return pool, saveCache(ctx, tx, cache, cache.Without(model))
	})
}

// serve stores the cache of a pool that now serves a model, and wakes the pool if it was cold.
func serve(ctx context.Context, tx *command.Tx, pool *domain.ComputePool, before, after domain.Cache) (*domain.ComputePool, error) {
	awake := *pool
	if pool.State == domain.Cold {
		awake.State = domain.Ready
		tx.Record(PoolSubject(pool.ID), command.Change{From: pool.State, To: awake.State, Step: "wake"})
	}
	return &awake, save(ctx, tx, pool, &awake, before, after)
}

func save(ctx context.Context, tx *command.Tx, was, is *domain.ComputePool, before, after domain.Cache) error {
	if err := store.Save(ctx, tx, was, is); err != nil {
		return err
	}
	return saveCache(ctx, tx, before, after)
}

func saveCache(ctx context.Context, tx *command.Tx, before, after domain.Cache) error {
	for _, model := range before {
		if after.Find(model.Model) == nil {
			if err := store.Delete(ctx, tx, model); err != nil {
				return err
			}
		}
	}
	for _, model := range after {
		if was := before.Find(model.Model); was != model {
			if err := store.Save(ctx, tx, was, model); err != nil {
				return err
			}
		}
	}
	return nil
}

func withEvictions(detail string, evicted []string) string {
	if len(evicted) == 0 {
		return detail
	}
	return detail + "; evicted " + strings.Join(evicted, ", ")
}
