package repo

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// UpsertPool creates a pool or replaces its settings.
func (r *Repo) UpsertPool(ctx context.Context, in *domain.WorkerPoolInput, expectedVersion *string) (*domain.WorkerPool, error) {
	if err := in.Check(); err != nil {
		return nil, err
	}
	subject := func(pool *domain.WorkerPool) command.Subject { return PoolSubject(pool.ID) }
	return decideOnce(ctx, r, needs{}, subject, func(ctx context.Context, s *session) (*domain.WorkerPool, error) {
		if s.Sites[in.ID] == nil {
			s.Sites[in.ID] = &domain.Site{}
		}
		site := s.Sites[in.ID]
		pool, shape, err := in.Apply(site.Pool)
		if err := cmp.Or(rule.Expect(expectedVersion, site.Pool.VersionWith(site.Shape), "pool"), err); err != nil {
			return nil, err
		}
		change := command.Change{Detail: pool.Describe(shape)}
		if site.Pool == nil {
			change.To = pool.State
		}
		if err := store.Save(ctx, s.tx, site.Shape, shape); err != nil {
			return nil, err
		}
		site.Shape = shape
		if err := s.writePool(ctx, site, pool, change); err != nil {
			return nil, err
		}
		return pool, s.denyLarger(ctx, store.Eq("PoolId", pool.ID), shape.Resources, "the pool's nodes became smaller than it")
	})
}

// ResizePool stores how many nodes a pool has. A report of the same size changes nothing.
func (r *Repo) ResizePool(ctx context.Context, id string, size int) (*domain.WorkerPool, error) {
	return r.changePool(ctx, id, func(ctx context.Context, s *session, site *domain.Site) error {
		resized, err := site.Pool.Resized(size)
		if err != nil || site.Pool.CurrentSize == size {
			return err
		}
		return s.writePool(ctx, site, resized, command.Change{Detail: fmt.Sprintf("from %d to %d nodes", site.Pool.CurrentSize, size)})
	})
}

// MovePool puts a pool into a state. A repeat changes nothing.
func (r *Repo) MovePool(ctx context.Context, id string, state domain.WorkerPoolState) (*domain.WorkerPool, error) {
	return r.changePool(ctx, id, func(ctx context.Context, s *session, site *domain.Site) error {
		if site.Pool.State == state {
			return nil
		}
		if err := site.Pool.CanBecome(state, site.Leases); err != nil {
			return err
		}
		moved := *site.Pool
		moved.State = state
		if err := s.writePool(ctx, site, &moved, command.Change{From: site.Pool.State, To: state}); err != nil || state != domain.Retired {
			return err
		}
		return s.dismiss(ctx, s.waits().Where(store.Eq("PoolId", id)), domain.Denied, StepDeny, "the pool was retired")
	})
}

func (r *Repo) changePool(ctx context.Context, id string, change func(context.Context, *session, *domain.Site) error) (*domain.WorkerPool, error) {
	return decide(ctx, r, needs{}, func(ctx context.Context, s *session) (*domain.WorkerPool, error) {
		site := s.Sites[id]
		if site == nil {
			return nil, rule.Missing("id", "worker pool", id)
		}
		err := change(ctx, s, site)
		return site.Pool, err
	})
}

func (s *session) writePool(ctx context.Context, site *domain.Site, pool *domain.WorkerPool, change command.Change) error {
	before := site.Pool
	site.Pool = pool
	s.tx.Record(PoolSubject(pool.ID), change)
	return store.Save(ctx, s.tx, before, pool)
}
