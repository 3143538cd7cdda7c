package work

import (
	"context"
	"strings"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/repo"
)

// Unfinished counts the unfinished rollouts of all tenants.
func Unfinished(db *store.DB) service.Gauge {
	read := func(ctx context.Context) (map[string]int, error) {
		totals, err := repo.InStates(db.AcrossTenants(), domain.Unfinished).Totals(ctx, []string{"State"})
		counts := map[string]int{}
		for _, state := range domain.Unfinished {
			counts[strings.ToLower(string(state))] = 0
		}
		for _, total := range totals {
			counts[strings.ToLower(string(total.Row.State))] += total.Count
		}
		return counts, err
	}
	return service.Gauge{Name: "rungraph.rollouts.unfinished", Description: "Unfinished rollouts, by state.", Label: "state", Read: read}
}
