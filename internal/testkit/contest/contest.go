// Package contest sends seeded commands that use priority, preemption and borrowing, and holds what follows to the rules.
package contest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

// The pools' CPU, and the quotas: the tenant's runs, and each project's runs and loans.
var (
	pools      = map[string]int{"a": 8, "b": 4}
	tenantRuns = 6
	quotas     = map[string][2]int{"shop": {2, 3}, "blog": {3, 1}, "wiki": {1, 0}}
)

// Send runs an operation. It returns nil if no answer came.
type Send func(query string) *gqltest.Response

// SetUp makes the pools and the quotas.
func SetUp(send Send) {
	for id, cpu := range pools {
		send(fmt.Sprintf(`mutation { workerPoolUpsert(input: {id: %q, kind: AGENT, securityBoundary: "t", region: "r", nodeProfile: "n",
			nodeCpu: %d, nodeMemoryGb: 99, minSize: 0, maxSize: 1, currentSize: 1}) { userErrors { message } } }`, id, cpu)).OK()
	}
	send(fmt.Sprintf(`mutation { quotaSet(input: {concurrentRuns: %d}) { userErrors { message } } }`, tenantRuns)).OK()
	for id, q := range quotas {
		send(fmt.Sprintf(`mutation { quotaSet(input: {projectId: %q, concurrentRuns: %d, borrowRuns: %d}) { userErrors { message } } }`, id, q[0], q[1])).OK()
	}
}

// Lease is one as it is read.
type Lease struct {
	ID, State, PoolID     string
	CPU                   int `json:"cpu,string"`
	Token                 int `json:"fencingToken,string"`
	Priority              int
	Preemptible, Borrowed bool
	Project, PreemptedBy  struct{ ID string }
	Wait                  *struct{ Blockers []struct{ Limit string } }
}

// Random returns a request.
func Random(dice *rand.Rand) Lease {
	l := Lease{PoolID: []string{"a", "a", "b"}[dice.IntN(3)], CPU: 1 + dice.IntN(4), Priority: dice.IntN(4) - 1, Preemptible: dice.IntN(4) > 0}
	l.Project.ID = []string{"shop", "shop", "blog", "wiki"}[dice.IntN(4)]
	return l
}

// Request returns the mutation that asks for a lease like this one.
func (l Lease) Request(ttlSeconds int) string {
	return fmt.Sprintf(`mutation { it: leaseRequest(input: {projectId: %q, poolId: %q, cpu: %d, memoryGb: 1, priority: %d, preemptible: %t,
		holderKind: RUN, holderId: "h", ttlSeconds: %d, maxWaitSeconds: 604800}) { lease { id } } }`, l.Project.ID, l.PoolID, l.CPU, l.Priority, l.Preemptible, ttlSeconds)
}

// Leases is all that are held or wait.
type Leases []Lease

// Read returns them, in one statement's view.
func Read(send Send) (leases Leases) {
	send(`{ leases(first: 1000, filter: {states: [GRANTED, PENDING]}) { nodes { id state poolId cpu fencingToken priority preemptible borrowed
		project { id } preemptedBy { id } wait { blockers { limit } } } } }`).OK().Decode("leases.nodes", &leases)
	return leases
}

// Where selects some.
func (all Leases) Where(wanted func(Lease) bool) Leases {
	return slices.DeleteFunc(slices.Clone(all), func(l Lease) bool { return !wanted(l) })
}

// Held selects those that are granted.
func (all Leases) Held() Leases { return all.Where(func(l Lease) bool { return l.State == "GRANTED" }) }

// Victims selects those that have been warned.
func (all Leases) Victims() Leases {
	return all.Where(func(l Lease) bool { return l.PreemptedBy.ID != "" })
}

func (all Leases) of(project string) Leases {
	return all.Where(func(l Lease) bool { return l.Project.ID == project })
}

func (all Leases) has(id string) bool {
	return slices.ContainsFunc(all, func(l Lease) bool { return l.ID == id })
}

func (all Leases) without(gone Leases) Leases {
	return all.Where(func(l Lease) bool { return !gone.has(l.ID) })
}

func (all Leases) cpu(pool string) (sum int) {
	for _, l := range all.Where(func(l Lease) bool { return l.PoolID == pool }) {
		sum += l.CPU
	}
	return sum
}

// fit reports whether a lease would be within the pool and the quotas, with no loan, beside these.
func (all Leases) fit(l Lease) bool {
	return all.cpu(l.PoolID)+l.CPU <= pools[l.PoolID] && len(all) < tenantRuns && len(all.of(l.Project.ID)) < quotas[l.Project.ID][0]
}

func (all Leases) mayPreempt(waiter, victim Lease) bool {
	// Another waiter's victims may be what brings this one within its own quota.
	within := len(all.Held().without(all.Victims()).of(waiter.Project.ID)) < quotas[waiter.Project.ID][0]
	return victim.Preemptible && (victim.Priority < waiter.Priority || (victim.Borrowed && within && victim.Project != waiter.Project))
}

// Check holds a settled state to the rules.
func (all Leases) Check(t testing.TB) {
	t.Helper()
	held, victims := all.Held(), all.Victims()
	fail := func(format string, args ...any) { t.Fatalf("%s, in\n%+v", fmt.Sprintf(format, args...), all) }
	for id, cpu := range pools {
		if held.cpu(id) > cpu || len(held) > tenantRuns {
			fail("the pool %s or the tenant's quota is passed", id)
		}
	}
	for id, q := range quotas {
		own := held.of(id)
		borrowed := own.Where(func(l Lease) bool { return l.Borrowed && l.Preemptible })
		if len(own) > q[0]+q[1] || len(borrowed) != max(0, len(own)-q[0]) {
			fail("%s holds %d, of which %d are borrowed", id, len(own), len(borrowed))
		}
	}
	takers := all.without(held).Where(func(w Lease) bool {
		return slices.ContainsFunc(victims, func(v Lease) bool { return v.PreemptedBy.ID == w.ID })
	})
	for _, victim := range victims {
		at := slices.IndexFunc(takers, func(w Lease) bool { return w.ID == victim.PreemptedBy.ID })
		if at < 0 || !all.mayPreempt(takers[at], victim) {
			fail("%s is warned for a lease that does not wait, or does not outrank it", victim.ID)
		}
	}
	after := held.without(victims)
	for _, taker := range takers {
		if !after.fit(taker) {
			fail("%s preempts in vain", taker.ID)
		}
		after = append(after, taker)
	}
	for _, waiter := range all.without(held) {
		if len(waiter.Wait.Blockers) == 0 && len(victims) == 0 {
			fail("%s waits for no reason", waiter.ID)
		}
		ahead := slices.ContainsFunc(all.without(held), func(w Lease) bool {
			return w.ID != waiter.ID && w.PoolID == waiter.PoolID && w.Priority >= waiter.Priority
		})
		if len(victims) == 0 && !ahead && !held.fit(waiter) && held.Where(func(v Lease) bool { return !all.mayPreempt(waiter, v) }).fit(waiter) {
			fail("%s could preempt, and does not", waiter.ID)
		}
	}
}

// CheckStep holds what one command did to the rules.
func (all Leases) CheckStep(t testing.TB, before Leases) {
	t.Helper()
	held, waiting := all.Held(), all.without(all.Held())
	fail := func(format string, args ...any) {
		t.Fatalf("%s, from\n%+v\nto\n%+v", fmt.Sprintf(format, args...), before, all)
	}
	for _, l := range held.without(before.Held()) {
		rest := held.Where(func(other Lease) bool { return other.Token < l.Token })
		for _, w := range waiting {
			within := len(rest.of(w.Project.ID)) < quotas[w.Project.ID][0]
			if w.PoolID == l.PoolID && within && len(rest.of(l.Project.ID)) >= quotas[l.Project.ID][0] {
				fail("%s borrows while %s waits within its own quota", l.ID, w.ID)
			}
			if w.PoolID == l.PoolID && within && w.Priority > l.Priority && len(before.Victims()) == 0 {
				fail("%s passes the more urgent %s", l.ID, w.ID)
			}
		}
		for _, victim := range before.Victims() {
			at := slices.IndexFunc(waiting, func(w Lease) bool { return w.ID == victim.PreemptedBy.ID })
			if at >= 0 && !before.has(l.ID) && waiting[at].PoolID == l.PoolID && waiting[at].Priority >= l.Priority {
				fail("%s takes the room that is kept for %s", l.ID, waiting[at].ID)
			}
		}
	}
	// Where one waiter has just chosen, no smaller set would have done.
	victims := all.Victims()
	if len(before.Victims()) > 0 || len(victims) == 0 || len(victims.Where(func(v Lease) bool { return v.PreemptedBy != victims[0].PreemptedBy })) > 0 {
		return
	}
	taker := waiting[slices.IndexFunc(waiting, func(w Lease) bool { return w.ID == victims[0].PreemptedBy.ID })]
	candidates := held.Where(func(v Lease) bool { return held.mayPreempt(taker, v) })
	for set := range 1 << len(candidates) {
		chosen := candidates.Where(func(v Lease) bool {
			return set>>slices.IndexFunc(candidates, func(c Lease) bool { return c.ID == v.ID })&1 == 1
		})
		if len(chosen) < len(victims) && held.without(chosen).fit(taker) && len(waiting) == 1 {
			fail("%d leases are warned where %d would do", len(victims), len(chosen))
		}
	}
}
