package resolver

import (
	"cmp"
	"context"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/concern"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
)

func (query) LeaseQueue(ctx context.Context, filter *domain.LeaseQueueFilter, first *int, after *string) (*graph.Connection[*domain.LeaseWait], error) {
	filter = cmp.Or(filter, &domain.LeaseQueueFilter{})
	return load.Page[domain.LeaseWait](ctx, store.Order{}, load.Root, first, after,
		store.IfSet(store.Eq, "PoolId", filter.PoolID),
		store.IfSet(store.Eq, "ProjectId", filter.ProjectID),
		load.During("Since", filter.During))
}

func (pool) Queue(ctx context.Context, p *domain.WorkerPool, first *int, after *string) (*graph.Connection[*domain.LeaseWait], error) {
	return load.Page[domain.LeaseWait](ctx, store.Order{}, load.By("PoolId", p.ID), first, after)
}

func (lease) Wait(ctx context.Context, l *domain.CapacityLease) (*domain.LeaseWait, error) {
	if l.State != domain.Pending {
		return nil, nil
	}
	stored, err := load.First(ctx, load.From[domain.LeaseWait](ctx), load.By("LeaseId", l.ID))
	if stored == nil {
		return nil, err
	}
	w := *stored
	w.JoinedAs = l.JoinedAs
	return &w, nil
}

func (r lease) QueuePosition(ctx context.Context, l *domain.CapacityLease) (*int, error) {
	if l.JoinedAs > 0 {
		return &l.JoinedAs, nil
	}
	w, err := r.Wait(ctx, l)
	if w == nil {
		return nil, err
	}
	return wait{}.Position(ctx, w)
}

func (wait) Lease(ctx context.Context, w *domain.LeaseWait) (*domain.CapacityLease, error) {
	return leaseByID(ctx, w.LeaseID)
}

func (wait) Position(ctx context.Context, w *domain.LeaseWait) (*int, error) {
	if w.JoinedAs > 0 {
		return &w.JoinedAs, nil
	}
	position, err := load.Batch(ctx, "queue position", repo.Place{PoolID: w.PoolID, Ticket: w.Ticket},
		func(ctx context.Context, places []repo.Place) ([]int, error) {
			return repo.Positions(ctx, wholeTenant(ctx), places)
		})
	return &position, err
}

func (wait) WaitedSeconds(ctx context.Context, w *domain.LeaseWait) (int, error) {
	return max(int(load.Now(ctx).Sub(w.Since).Seconds()), 0), nil
}

func (r wait) Blockers(ctx context.Context, w *domain.LeaseWait) ([]*domain.LeaseBlocker, error) {
	now, err := r.root.present(ctx)
	if err != nil {
		return nil, err
	}
	blockers := now.Blockers(w.Claim)
	if len(blockers) > 0 {
		return blockers, nil
	}
	older, err := once(ctx, "precedence", w.PoolID, func(ctx context.Context, id string) (*domain.Precedence, error) {
		return repo.ReadPrecedence(ctx, wholeTenant(ctx), now.Snapshot, id)
	})
	if err != nil {
		return nil, err
	}
	if blockers = older.Blockers(w); !load.Scope(ctx).Reach().Narrow() {
		for _, blocker := range blockers {
			blocker.Message = cmp.Or(blocker.Naming, blocker.Message)
		}
	}
	return blockers, nil
}

func (r wait) LongAt(_ context.Context, w *domain.LeaseWait) (*time.Time, error) {
	return new(w.Since.Add(r.root.repo.Policy.LeaseWait)), nil
}

func (q query) CapacityAttention(ctx context.Context, first *int) ([]*concern.Concern, error) {
	var list concern.List
	concern.Add(ctx, &list, concern.Concern{Kind: "LEASE_WAITING", Title: "Long waits for a lease"}, func() (*graph.Connection[*domain.LeaseWait], error) {
		return load.Page[domain.LeaseWait](ctx, store.Order{}, load.Root, first, nil, store.Le("Since", load.Now(ctx).Add(-q.root.repo.Policy.LeaseWait)))
	}, func(w *domain.LeaseWait) (concern.Item, error) {
		item := concern.Item{SubjectID: w.LeaseID, Since: &w.Since, RunID: w.RunID}
		waiting, err := leaseByID(ctx, w.LeaseID)
		if waiting != nil {
			item.Name = waiting.HolderID
		}
		blockers, failure := wait{q.root}.Blockers(ctx, w)
		if len(blockers) > 0 {
			item.Detail = blockers[0].Message
		}
		return item, cmp.Or(err, failure)
	})
	return list.Result()
}
