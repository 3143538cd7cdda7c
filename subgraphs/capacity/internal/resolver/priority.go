package resolver

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
)

func (lease) Priority(ctx context.Context, l *domain.CapacityLease) (*int, error) {
	return load.Field(ctx, func(t *domain.LeaseTerms) *int { return &t.Priority }, l.ID)
}

func (lease) Preemptible(ctx context.Context, l *domain.CapacityLease) (*bool, error) {
	return load.Field(ctx, func(t *domain.LeaseTerms) *bool { return &t.Preemptible }, l.ID)
}

func (lease) Borrowed(ctx context.Context, l *domain.CapacityLease) (*bool, error) {
	return load.Field(ctx, func(t *domain.LeaseTerms) *bool { return &t.Borrowed }, l.ID)
}

func (lease) PreemptAt(ctx context.Context, l *domain.CapacityLease) (*time.Time, error) {
	return load.Field(ctx, func(t *domain.LeaseTerms) *time.Time { return t.PreemptAt }, l.ID)
}

func (lease) PreemptedBy(ctx context.Context, l *domain.CapacityLease) (*domain.CapacityLease, error) {
	taker, err := load.Field(ctx, func(t *domain.LeaseTerms) *uuid.UUID { return t.PreemptedBy }, l.ID)
	if taker == nil {
		return nil, err
	}
	return leaseByID(ctx, *taker)
}

func (lease) Preempts(ctx context.Context, l *domain.CapacityLease) ([]*domain.CapacityLease, error) {
	victims, err := load.All(ctx, load.From[domain.LeaseTerms](ctx).OrderBy("LeaseId"), load.By("PreemptedBy", l.ID))
	if victims == nil {
		return nil, err
	} else if len(victims) == 0 {
		return []*domain.CapacityLease{}, nil
	}
	ids := make([]uuid.UUID, len(victims))
	for i, terms := range victims {
		ids[i] = terms.LeaseID
	}
	stored, err := load.All(ctx, load.From[domain.CapacityLease](ctx).Where(store.In("LeaseId", ids[:min(len(ids), store.MaxKeys)]...)), load.Root)
	leases := make([]*domain.CapacityLease, len(stored))
	for i, victim := range stored {
		leases[i] = victim.AsOf(load.Watched(ctx))
	}
	return leases, err
}

func (r wait) Preemption(ctx context.Context, w *domain.LeaseWait) (*string, error) {
	now, err := r.root.present(ctx)
	if err != nil {
		return nil, err
	}
	held, err := once(ctx, "tenures", struct{}{}, func(ctx context.Context, _ struct{}) ([]domain.Tenure, error) {
		return repo.ReadTenures(ctx, wholeTenant(ctx))
	})
	return new(now.Prospect(w, held)), err
}

// termsOf is nil in an attached database.
func termsOf(ctx context.Context, q *domain.Quota) (*domain.QuotaTerms, error) {
	counters, err := load.One[domain.Counters](ctx)
	if err != nil || load.Scope(ctx).Attached() {
		return nil, err
	}
	return new(counters.Contest().Terms[q.ID]), nil
}

func (quota) BorrowRuns(ctx context.Context, q *domain.Quota) (*int, error) {
	terms, err := termsOf(ctx, q)
	if terms == nil {
		return nil, err
	}
	return &terms.BorrowRuns, nil
}

func (quota) MaxPriority(ctx context.Context, q *domain.Quota) (*int, error) {
	terms, err := termsOf(ctx, q)
	if terms == nil {
		return nil, err
	}
	return terms.MaxPriority, nil
}
