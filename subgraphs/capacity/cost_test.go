package capacity_test

import (
	"errors"
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

var finishedLeases = flag.Int("finished", 1_000_000, "the finished leases of the benchmark's large tenant")

// BenchmarkRequestAndRelease takes turns between a small tenant and a large one, each in a database
// of its own, so that a busy machine slows both alike. It reports the ratio of their costs.
func BenchmarkRequestAndRelease(b *testing.B) {
	small, large := newBusyTenant(b, 100, 10_000), newBusyTenant(b, 10_000, *finishedLeases)
	for _, name := range []string{"passing", "queued"} {
		b.Run(name, func(b *testing.B) {
			var spent [2]time.Duration
			for b.Loop() {
				for i, busy := range []*busyTenant{small, large} {
					began := time.Now()
					rounds[name](busy, adminOf(b, busy.g, "acme"))
					spent[i] += time.Since(began)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(spent[0].Seconds()*1000/float64(b.N), "small-ms/op")
			b.ReportMetric(spent[1].Seconds()*1000/float64(b.N), "large-ms/op")
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "large/small")
		})
	}
}

// rounds each send a request and a release, and leave the queue as long as it was.
var rounds = map[string]func(*busyTenant, tenant){
	// The request goes ahead of everything that waits.
	"passing": func(_ *busyTenant, acme tenant) {
		acme.release(acme.lease("GRANTED", vars{"projectId": "free", "runId": uuid.NewString(), "attemptId": uuid.NewString()}))
	},
	// The request joins the end of the queue, and the release admits the oldest that waits.
	"queued": func(busy *busyTenant, acme tenant) {
		joined := acme.lease("PENDING", vars{"projectId": "runs", "runId": uuid.NewString(), "attemptId": uuid.NewString()})
		acme.end("leaseRelease", busy.line[0]).OK().Want("m.lease.state", `"RELEASED"`)
		busy.line = append(busy.line[1:], joined)
	},
}

func TestALongerQueueCostsNoMoreStatements(t *testing.T) {
	small, large := newBusyTenant(t, 18, 10), newBusyTenant(t, 900, 300)
	for name, round := range rounds {
		var sent [2][]string
		for i, busy := range []*busyTenant{small, large} {
			round(busy, busy.tenant)
			sent[i] = busy.g.Statements(func() { round(busy, busy.tenant) })
		}
		if len(sent[0]) != len(sent[1]) {
			t.Errorf("%s: %d statements became %d:\n%s", name, len(sent[0]), len(sent[1]), strings.Join(sent[1], "\n"))
		}
	}
}

// wholeTable matches a step of SQLite's plan that reads all of a growing table, all of a tenant's
// part, or all of its leases in one state. The held ones, which every command reads, have another index.
var wholeTable = regexp.MustCompile(`SCAN Capacity(Leases|Waits|LeaseTerms|History)|Capacity(Leases|Waits|LeaseTerms|History) .*\(TenantId=\?\)|IX_Leases_State_Newest`)

func TestCommandsAndLinksSeekInAnIndex(t *testing.T) {
	dbtest.Need(t, ddl.SQLite)
	busy := newBusyTenant(t, 18, 10)
	statements := busy.g.Statements(func() {
		for _, round := range rounds {
			round(busy, busy.tenant)
		}
		busy.Do(`query($id: ID!) {
			run(id: $id) { capacityUsage { leases } leases { nodes { id } } }
			attempt(id: $id) { leases(filter: {states: [RELEASED]}) { nodes { id } } } project(id: "runs") { leases { nodes { id } } }
			leases(filter: {holderId: "agent-1", states: [RELEASED]}) { nodes { endReason requestedAt } } capacityReport { total { leases } }
			workerPools { nodes { queueLength desiredSize leases(filter: {states: [EXPIRED, PENDING]}) { nodes { queuePosition wait { blockers { limit } } } } } } }`,
			vars{"id": guid(1)}).OK()
	})
	for _, statement := range statements {
		for _, step := range dbtest.Plan(t, busy.g.URL, statement) {
			if wholeTable.MatchString(step) {
				t.Errorf("%s in\n%s", step, statement)
			}
		}
	}
}

func TestALaneThatHasNothingSmallEnoughIsSearchedOnce(t *testing.T) {
	g, acme := start(t, "")
	acme.lease("GRANTED", vars{"cpu": 8})
	acme.lease("GRANTED", vars{"cpu": 6})
	held := acme.lease("GRANTED", vars{"cpu": 2})
	acme.lease("PENDING", vars{"cpu": 8})
	acme.end("leaseCancel", acme.lease("PENDING", nil)).OK()
	acme.release(held)
	for _, statement := range g.Statements(func() { acme.resize("default", 2).OK() }) {
		if strings.Contains(statement, "CapacityWaits") {
			t.Errorf("the queue was read again: %s", statement)
		}
	}
}

func TestAWholeQueueCanEndAtOnce(t *testing.T) {
	busy := newBusyTenant(t, 2*store.MaxKeys+1, 1)
	busy.lease("PENDING", vars{"projectId": "runs"})
	busy.g.Clock.Advance(time.Hour)
	sweep(t, busy.g)
	busy.Do(`{ leaseQueue { totalCount } leases(filter: {states: [CANCELLED]}) { totalCount } }`, nil).
		Want("", `{"leaseQueue": {"totalCount": 0}, "leases": {"totalCount": 1002}}`)
	if lanes := count[domain.Lane](t, busy.g); lanes > 0 {
		t.Errorf("%d lanes are left", lanes)
	}
}

// busyTenant has a history, and a queue whose leases are held by six different limits.
type busyTenant struct {
	tenant
	g *subgraphtest.Subgraph
	// line is the lease that holds the one place of the project "runs", and then those that wait for it.
	line []string
}

func newBusyTenant(t testing.TB, waiting, finished int) *busyTenant {
	g, acme := start(t, "")
	acme.upsertPool(vars{"currentSize": 10}).OK()
	acme.upsertPool(vars{"id": "full", "currentSize": 1}).OK()
	acme.upsertPool(vars{"id": "drained"}).OK()
	acme.movePool("workerPoolDrain", "drained").OK()
	acme.setQuota(vars{"concurrentRuns": 50, "executionMinutesPerDay": 100_000}).OK()
	acme.setQuota(vars{"projectId": "runs", "concurrentRuns": 1}).OK()
	acme.setQuota(vars{"projectId": "sandboxes", "concurrentSandboxes": 0}).OK()
	acme.setQuota(vars{"projectId": "minutes", "executionMinutesPerDay": 5}).OK()
	acme.setQuota(vars{"projectId": "attempts", "cpuPerAttempt": 8}).OK()
	acme.lease("GRANTED", vars{"poolId": "full", "cpu": "7.5"})
	acme.lease("GRANTED", vars{"projectId": "attempts", "attemptId": guid(1), "runId": guid(1), "cpu": 8})
	busy := &busyTenant{acme, g, []string{acme.lease("GRANTED", vars{"projectId": "runs"})}}
	busy.addFinished(finished)
	if err := g.DB.Write(t.Context(), "acme", func(tx *store.Tx) error { return busy.addWaiting(tx, waiting) }); err != nil {
		t.Fatal(err)
	}
	if dbtest.Dialect() == ddl.Postgres { // as autovacuum would have by the time that the tables were so large
		dbtest.Exec(t, g.URL, `VACUUM ANALYZE "CapacityLeases", "CapacityLeaseTerms", "CapacityHistory", "CapacityWaits"`)
	}
	return busy
}

// addFinished has the database make up the rows, one a second up to the day before.
func (busy *busyTenant) addFinished(n int) {
	var id, at string
	switch dbtest.Dialect() {
	case ddl.SQLite:
		id, at = `printf('01000000-0000-7000-8000-%012d', i)`, `strftime('%Y-%m-%dT%H:%M:%S.0000000Z', i + 1771000000, 'unixepoch')`
	case ddl.Postgres:
		id, at = `CAST('01000000-0000-7000-8000-' || lpad(CAST(i AS text), 12, '0') AS uuid)`, `to_timestamp(i + 1771000000)`
	default:
		busy.t.Skip("the history is generated in the SQL of SQLite or PostgreSQL")
	}
	numbers := fmt.Sprintf(`WITH RECURSIVE numbers (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM numbers WHERE i < %d),
		made AS (SELECT i, %s AS id, %s AS at FROM numbers) `, n, id, at)
	dbtest.Exec(busy.t, busy.g.URL,
		numbers+`INSERT INTO "CapacityLeases" SELECT id, 'acme', CASE i % 2 WHEN 0 THEN 'runs' ELSE 'free' END, id, id, 'Run', 'agent-1', 'default', 1, 1, 3, at, at, at FROM made`,
		numbers+`INSERT INTO "CapacityLeaseTerms" ("TenantId", "LeaseId", "RequestedAt", "RequestedBy", "FencingToken") SELECT 'acme', id, at, 'agent-1', i FROM made`,
		numbers+`INSERT INTO "CapacityHistory" ("TenantId", "Subject", "EntryId", "At", "Actor", "Action", "FromState", "ToState")
			SELECT 'acme', 'lease/' || id, id, at, 'agent-1', 'leaseRelease', 'GRANTED', 'RELEASED' FROM made`)
}

// addWaiting queues leases of many sizes in one transaction, where requests would take one each.
func (busy *busyTenant) addWaiting(tx *store.Tx, n int) error {
	ctx, now := busy.t.Context(), tx.Now()
	holdings, err := repo.ReadHoldings(ctx, tx, now, now)
	if err != nil {
		return err
	}
	stored, err := store.Get[domain.Counters](ctx, tx)
	if err != nil {
		return err
	}
	snapshot, counters := holdings.Snapshot(domain.DefaultPolicy()), *stored
	crowded := uuid.MustParse(guid(1))
	kinds := []domain.CapacityLease{
		{ProjectID: "runs", PoolID: "default", HolderKind: domain.RunHolder},
		{ProjectID: "sandboxes", PoolID: "default", HolderKind: domain.SandboxHolder},
		{ProjectID: "minutes", PoolID: "default", HolderKind: domain.RunHolder},
		{ProjectID: "attempts", PoolID: "default", HolderKind: domain.RunHolder, RunID: &crowded, AttemptID: &crowded},
		{ProjectID: "free", PoolID: "full", HolderKind: domain.RunHolder},
		{ProjectID: "free", PoolID: "drained", HolderKind: domain.RunHolder},
	}
	var leases []*domain.CapacityLease
	var terms []*domain.LeaseTerms
	var waits []*domain.LeaseWait
	for i := range n {
		lease := kinds[i%len(kinds)]
		lease.ID, lease.HolderID, lease.State = uuid.Must(uuid.NewV7()), "agent-1", domain.Pending
		lease.Resources = domain.Resources{CPU: decimal.New(int64(100+i%700), -2), MemoryGb: decimal.NewFromInt(int64(1 + i%31))}
		if lease.RunID == nil {
			lease.RunID, lease.AttemptID = &lease.ID, &lease.ID
		}
		if lease.ProjectID == "runs" {
			busy.line = append(busy.line, lease.ID.String())
		}
		counters.LastTicket++
		wait := &domain.LeaseWait{Ticket: counters.LastTicket, LeaseID: lease.ID, Claim: lease.Claim(600 + i%600), Since: now, Deadline: now.Add(time.Hour)}
		snapshot.Join(wait, &counters)
		leases, waits = append(leases, &lease), append(waits, wait)
		terms = append(terms, &domain.LeaseTerms{LeaseID: lease.ID, RequestedAt: now, RequestedBy: "agent-1"})
	}
	return errors.Join(store.Insert(ctx, tx, leases...), store.Insert(ctx, tx, terms...), store.Insert(ctx, tx, waits...),
		store.Insert(ctx, tx, snapshot.Lanes...), store.Update(ctx, tx, stored, &counters))
}
