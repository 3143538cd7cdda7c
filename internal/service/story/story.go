// Package story is the plot of the seeded history: which runs there were, when, and how far each
// got. Every service writes its own rows from it, so they agree without reading each other's.
package story

import (
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
)

// Tenant is one tenant's part of the history.
type Tenant struct {
	ID string
	// Count is the number of runs.
	Count int
	// Span begins before the first run, when pools and tools are set up, and ends at the present.
	Span Span
	// Horizon is when what is under way would time out. It is days after the present, so that
	// seeded data keeps its unfinished states while someone looks at it.
	Horizon time.Time

	// step is the time between the starts of two runs.
	step time.Duration

	mu       sync.Mutex
	outcomes map[uuid.UUID][]Outcome
}

// What every tenant has.
var (
	// Projects each have one repository. The first holds the runs that are Working or Queued.
	Projects = []string{"checkout", "search", "billing", "mobile"}
	// AgentPools and SandboxPools are ids of active worker pools.
	AgentPools   = []string{"default", "agents-eu"}
	SandboxPools = []string{"sandbox-us", "sandbox-eu"}
	// AgentReleases are the agent's versions, oldest first. Each writes a stretch of the history.
	AgentReleases = []string{"coding-agent@2.3.0", "coding-agent@2.4.0", "coding-agent@2.5.1"}
	// products has two for each project, in the order of Projects.
	products = []string{"checkout-api", "search-api", "billing-api", "mobile-gateway", "checkout-web", "search-indexer", "billing-worker", "mobile-push"}
)

// Tenants shares runs between acme and globex, two to one. The history ends at until, and fits in
// the shortest retention period however many runs it has.
func Tenants(runs int, until time.Time) []*Tenant {
	const day = 24 * time.Hour
	until = until.UTC().Truncate(time.Second)
	tenants := []*Tenant{{ID: "acme", Count: runs - runs/3}, {ID: "globex", Count: runs / 3}}
	for _, t := range tenants {
		steps := time.Duration(t.Count + lifeSteps + 1)
		t.step = min(time.Hour, 80*day/steps).Truncate(time.Millisecond)
		t.Span = Span{until.Add(-steps * t.step), until}
		t.Horizon = until.Add(4 * day)
	}
	return tenants
}

// Dice returns dice for one purpose in this tenant.
func (t *Tenant) Dice(purpose string) Dice { return NewDice(t.ID, purpose) }

// Runs yields the runs in the order in which their first attempts begin.
func (t *Tenant) Runs() iter.Seq[*Run] {
	return func(yield func(*Run) bool) {
		// Runs that are under way began last, whatever their age.
		for _, phases := range [][]Phase{{Finished, Denied, Cancelled}, {Working}, {Queued}} {
			for age := t.Count - 1; age >= 0; age-- {
				if slices.Contains(phases, phaseAt(age)) && !yield(t.run(age)) {
					return
				}
			}
		}
	}
}

// Repository returns the repository of a project, as owner/name.
func (t *Tenant) Repository(project string) string { return fmt.Sprintf("%s/%s", t.ID, project) }
