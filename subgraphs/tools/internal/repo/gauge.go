package repo

import (
	"context"
	"strings"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

// Gauges count what is under way in all tenants.
func (r Repo) Gauges() []service.Gauge {
	return []service.Gauge{
		{Name: "rungraph.invocations.unfinished", Description: "Unfinished tool calls, by state.", Label: "state", Read: r.unfinishedCalls},
		{Name: "rungraph.sandboxes.open", Description: "Open sandbox leases, by whether their credentials work.", Label: "credentials", Read: r.openSandboxes},
	}
}

func (r Repo) unfinishedCalls(ctx context.Context) (map[string]int, error) {
	totals, err := store.From[domain.ToolInvocation](r.db.AcrossTenants()).Where(store.IsNull("EndedAt")).Totals(ctx, []string{"State"})
	byState := map[domain.InvocationState]int{}
	for _, total := range totals {
		byState[total.Row.State] += total.Count
	}
	counts := map[string]int{}
	for _, member := range domain.Running.Members() {
		if state := domain.InvocationState(member); !state.Final() {
			counts[strings.ToLower(member)] = byState[state]
		}
	}
	return counts, err
}

func (r Repo) openSandboxes(ctx context.Context) (_ map[string]int, err error) {
	open, now := store.From[domain.SandboxLease](r.db.AcrossTenants()).Where(store.IsNull("ReleasedAt")), r.db.Now()
	counts := map[string]int{}
	if counts["valid"], err = open.Where(store.Gt("CredentialExpiry", now)).Count(ctx); err == nil {
		counts["expired"], err = open.Where(store.Le("CredentialExpiry", now)).Count(ctx)
	}
	return counts, err
}
