package crashes_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/contest"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

// tally is a part of what capacity keeps in place of reading its leases.
type tally struct {
	Leases, Runs int
	CPU          int `json:",string"`
}

func TestKeptTotalsAndPrioritiesOutlastKills(t *testing.T) {
	r := rig.New(t)
	config := r.File("rungraph.yaml", "services: {capacity: {preemption_grace: 200ms}}")
	replicas := []*rig.Process{r.Start("subgraph", "capacity", "--config", config), r.Start("subgraph", "capacity", "--config", config)}
	clients := []rig.Client{replicas[0].Admin("acme"), replicas[1].Admin("acme")}
	send := func(query string) *gqltest.Response { return clients[0].Do(query, nil) }
	contest.SetUp(send)
	db := dbtest.Connect(t, r.URL("capacity"))
	defer func() { _ = db.Close() }()

	for round := range rig.Soak(5, 60) {
		var stop atomic.Bool
		var working sync.WaitGroup
		for worker := range 6 {
			working.Go(func() { contend(clients[worker%2], rand.New(rand.NewPCG(uint64(round), uint64(worker))), &stop) })
		}
		time.Sleep(time.Duration(100+round*37%200) * time.Millisecond)
		replicas[round%2].Kill()
		time.Sleep(50 * time.Millisecond)
		stop.Store(true)
		working.Wait()
		replicas[round%2].Restart()

		// Its leases last for a week, so it has settled once no warning is left to run out.
		rig.Eventually(t, "the preemptions are over", func() bool { return len(contest.Read(send).Victims()) == 0 })
		leases := contest.Read(send)
		leases.Check(t)
		var text string
		var kept, counted struct {
			Tenant          tally
			Projects, Pools map[string]tally
		}
		kept.Projects, kept.Pools, counted.Projects, counted.Pools = map[string]tally{}, map[string]tally{}, map[string]tally{}, map[string]tally{}
		if err := db.QueryRow(`SELECT "TotalsJson" FROM "CapacityCounters"`).Scan(&text); err != nil || json.Unmarshal([]byte(text), &kept) != nil {
			t.Fatal(text, err)
		}
		for _, l := range leases.Held() {
			plus := func(to tally, runs int) tally { return tally{to.Leases + 1, to.Runs + runs, to.CPU + l.CPU} }
			counted.Tenant, counted.Projects[l.Project.ID], counted.Pools[l.PoolID] = plus(counted.Tenant, 1), plus(counted.Projects[l.Project.ID], 1), plus(counted.Pools[l.PoolID], 0)
		}
		if diff := cmp.Diff(counted, kept); diff != "" {
			t.Fatalf("after round %d (-recount +kept):\n%s", round, diff)
		}
		for _, l := range leases[min(2, len(leases)):] {
			send(fmt.Sprintf(`mutation { leaseRelease(id: %q) { __typename } }`, l.ID))
		}
	}
}

// contend asks, renews and releases, and keeps up to two leases.
func contend(c rig.Client, dice *rand.Rand, stop *atomic.Bool) {
	var ids []string
	for !stop.Load() {
		query := contest.Random(dice).Request(604800)
		if len(ids) > 0 && dice.IntN(3) == 0 {
			query = fmt.Sprintf(`mutation { leaseRenew(id: %q, ttlSeconds: 600000) { __typename } }`, ids[0])
		} else if len(ids) > 1 {
			query, ids = fmt.Sprintf(`mutation { leaseRelease(id: %q) { __typename } }`, ids[0]), ids[1:]
		}
		var answer struct {
			Data struct {
				It struct{ Lease struct{ ID string } }
			}
		}
		_, body, err := c.Post(query, nil)
		if err != nil {
			return
		}
		if json.Unmarshal(body, &answer) == nil && answer.Data.It.Lease.ID != "" {
			ids = append(ids, answer.Data.It.Lease.ID)
		}
	}
}
