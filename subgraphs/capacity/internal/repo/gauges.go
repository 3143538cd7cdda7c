package repo

import (
	"context"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Gauges returns what an operator watches, over all tenants.
func (r *Repo) Gauges() []service.Gauge {
	return []service.Gauge{
		{Name: "rungraph.leases.unfinished", Description: "Leases that wait or are held.", Label: "state", Read: r.countUnfinished},
		{Name: "rungraph.leases.longest_wait", Description: "How long the oldest waiting lease has waited.", Unit: "s", Read: r.longestWait},
	}
}

func (r *Repo) countUnfinished(ctx context.Context) (_ map[string]int, err error) {
	counts := map[string]int{}
	for _, state := range []domain.LeaseState{domain.Pending, domain.Granted} {
		leases := store.From[domain.CapacityLease](r.DB.AcrossTenants()).Where(InStates([]domain.LeaseState{state}, r.DB.Now()))
		if counts[rule.Words(state)], err = leases.Count(ctx); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

func (r *Repo) longestWait(ctx context.Context) (map[string]int, error) {
	if r.DB.Attached() { // whose tables do not tell when a lease was asked for
		return nil, nil
	}
	oldest, err := store.From[domain.LeaseWait](r.DB.AcrossTenants()).OrderBy("Since").First(ctx)
	if oldest == nil {
		return map[string]int{"": 0}, err
	}
	return map[string]int{"": int(r.DB.Now().Sub(oldest.Since).Seconds())}, nil
}
