package capacity_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

// insertForeignRows writes as another application would. The clock of the tests is at 09:00Z.
func insertForeignRows(t *testing.T, url string) {
	lease := func(n int, kind string, state int, times string) string {
		return fmt.Sprintf(`INSERT INTO "CapacityLeases" VALUES ('%s', 'acme', 'shop', '%s', NULL, '%s', 'h', 'theirs', 2.00, 4.00, %d, %s)`,
			guid(n), guid(100+n), kind, state, times)
	}
	dbtest.Exec(t, url,
		`INSERT INTO "WorkerPools" VALUES ('theirs', 'acme', 77, 'Shared', 'eu', 'm5', 0, 4, 2, 0.4200, 1)`,
		`INSERT INTO "Quotas" VALUES ('`+guid(50)+`', 'acme', NULL, 3, -1, -1.00, -5.00, 100000, 'Plan')`,
		lease(1, "Run", 1, `NULL, NULL, NULL`),
		lease(2, "Run", 2, `'2026-03-02T14:15:00+05:45', '2026-03-02T09:30:00Z', NULL`),
		lease(3, "Robot", 2, `'2026-03-02T08:20:00Z', NULL, NULL`),
		lease(4, "Run", 2, `'2026-03-02T08:00:00Z', '2026-03-02T08:10:00Z', NULL`),
		lease(5, "Run", 3, `'2026-03-01T23:00:00Z', NULL, '2026-03-02T01:00:00Z'`),
		lease(6, "Run", 99, `'2026-03-01T12:00:00Z', '2026-03-01T13:00:00Z', NULL`))
}

const foreignLeases = `{ leases { nodes { state holderKind fencingToken queuePosition requestedAt wait { since } usage { cpuMinutes } } }
	workerPool(id: "theirs") { kind utilization nodeCpu desiredSize queueLength load { leases cpu cpuCapacity } }
	tenantQuota { concurrentRuns memoryGbPerAttempt usage { runs } } }`

func wantForeignLeases(r *response) {
	r.OK().Want("leases.nodes.*.state", `["PENDING", "GRANTED", "GRANTED", "EXPIRED", "RELEASED", "UNKNOWN"]`).
		Want("leases.nodes.*.usage.cpuMinutes", `["0", "60", "80", "20", "240", null]`).
		Want("leases.nodes.0", `{"state": "PENDING", "holderKind": "RUN", "fencingToken": null, "queuePosition": null, "requestedAt": null,
			"wait": null, "usage": {"cpuMinutes": "0"}}`).
		Want("leases.nodes.2.holderKind", `"UNKNOWN"`).
		Want("workerPool", `{"kind": "UNKNOWN", "utilization": "0.42", "nodeCpu": null, "desiredSize": null, "queueLength": 1,
			"load": {"leases": 2, "cpu": "4", "cpuCapacity": null}}`).
		Want("tenantQuota", `{"concurrentRuns": 3, "memoryGbPerAttempt": null, "usage": {"runs": 2}}`)
}

func TestAttachedToAnotherApplicationsRows(t *testing.T) {
	url := dbtest.URL(t)
	dbtest.Specified(t, url, "capacity")
	insertForeignRows(t, url)
	g := subgraphtest.Start(t, capacity.New(), subgraphtest.Options{URL: url, Attach: true})
	acme := adminOf(t, g, "acme")
	g.RunWork()

	wantForeignLeases(acme.Do(foreignLeases, nil))
	acme.Do(`{ leaseQueue { totalCount } tenantQuotaUsage { executionMinutesToday }
		leases(filter: {states: [EXPIRED, RELEASED]}) { nodes { storedState endReason history { totalCount } } }
		capacityReport(during: {from: "2026-03-01T00:00:00Z"}) { days { usage { leases executionMinutes } } } }`, nil).OK().Want("", `{
		"leaseQueue": null, "tenantQuotaUsage": {"executionMinutesToday": "170"},
		"leases": {"nodes": [
			{"storedState": "GRANTED", "endReason": "it was not renewed in time", "history": null},
			{"storedState": "RELEASED", "endReason": null, "history": null}]},
		"capacityReport": {"days": [{"usage": {"leases": 1, "executionMinutes": "60"}}, {"usage": {"leases": 3, "executionMinutes": "140"}}]}}`)
	acme.request(nil).Failed("READ_ONLY")

	stream := acme.Subscribe(leaseChanged, vars{"id": guid(1)})
	stream.Next().OK().Want("lease.state", `"PENDING"`)
	dbtest.Exec(t, url, `UPDATE "CapacityLeases" SET "State" = 2, "ExpiresAt" = '2026-03-02T09:05:00Z' WHERE "State" = 1`)
	stream.Next().OK().Want("lease.state", `"GRANTED"`)
	g.Clock.Advance(5 * time.Minute)
	stream.Next().OK().Want("lease.state", `"EXPIRED"`)
	acme.read(guid(4), `storedState`).Want("lease.storedState", `"GRANTED"`)
}

func TestCommandsOnRowsThatItDidNotWrite(t *testing.T) {
	g, acme := start(t, "")
	insertForeignRows(t, g.URL)
	sweep(t, g)
	wantForeignLeases(acme.Do(foreignLeases, nil))
	acme.read(guid(4), `storedState`).Want("lease.storedState", `"EXPIRED"`)
	if statements := g.Statements(func() { sweep(t, g) }); len(statements) != 2 {
		t.Errorf("a second sweep found work: %q", statements)
	}

	acme.request(vars{"poolId": "theirs"}).Refused("WRONG_STATE", "input.poolId")
	acme.end("leaseRelease", guid(6)).Refused("WRONG_STATE", "id")
	acme.renew(guid(3), 60).OK().Want("m.lease.expiresAt", `"2026-03-02T09:01:00Z"`)
	acme.upsertPool(vars{"id": "theirs"}).OK().Want("m.pool.utilization", `"0.25"`)
	acme.lease("GRANTED", vars{"poolId": "theirs"})
	waiting := acme.lease("PENDING", vars{"poolId": "theirs"})
	acme.release(guid(2))
	acme.wantState("GRANTED", waiting)
	acme.end("leaseCancel", guid(1)).OK().Want("m.lease.state", `"CANCELLED"`)
}

func TestTheQueueSurvivesChangesBehindItsBack(t *testing.T) {
	g, acme := start(t, "")
	acme.setQuota(vars{"concurrentRuns": 0, "cpuPerAttempt": 2}).OK()
	cancelled, crowded, next := acme.lease("PENDING", nil), acme.lease("PENDING", vars{"attemptId": guid(7)}), acme.lease("PENDING", nil)
	dbtest.Exec(t, g.URL,
		`UPDATE "CapacityLeases" SET "State" = 7 WHERE "LeaseId" = '`+cancelled+`'`,
		`INSERT INTO "CapacityLeases" VALUES ('`+guid(1)+`', 'acme', 'shop', NULL, '`+guid(7)+`', 'Run', 'h', 'default', 2, 1, 2, NULL, NULL, NULL)`,
		`UPDATE "Quotas" SET "ConcurrentRuns" = 5`)
	g.Clock.Advance(time.Minute)
	sweep(t, g)
	acme.wantState("CANCELLED", cancelled)
	acme.wantState("PENDING", crowded)
	acme.wantState("GRANTED", next)
	acme.release(guid(1))
	acme.wantState("GRANTED", crowded)
}

type seededLease struct {
	State                            string
	RequestedAt                      time.Time
	GrantedAt, ExpiresAt, ReleasedAt *time.Time
	FencingToken                     int64 `json:",string"`
	History                          struct{ Nodes []struct{ ToState string } }
}

func TestSeedHasEveryStateAndKeepsTheRules(t *testing.T) {
	g := subgraphtest.Start(t, capacity.New(), subgraphtest.Options{})
	g.Seed(60)
	r := adminOf(t, g, "acme").Do(`{ workerPools { nodes { kind state } } capacityReport { total { leases } }
		leases(first: 1000) { nodes { state holderKind requestedAt grantedAt expiresAt releasedAt fencingToken history(first: 1) { nodes { toState } } } } }`, nil).OK()
	for path, members := range map[string][]string{
		"workerPools.nodes.*.kind": domain.AgentPool.Members(), "workerPools.nodes.*.state": domain.Active.Members(),
		"leases.nodes.*.state": domain.Pending.Members(), "leases.nodes.*.holderKind": domain.RunHolder.Members(),
	} {
		for _, member := range members {
			if !slices.Contains(r.Texts(path), member) {
				t.Errorf("no %s is %s", path, member)
			}
		}
	}
	var leases []seededLease
	r.Decode("leases.nodes", &leases)
	var later *seededLease
	for _, l := range leases {
		if domain.LeaseState(l.State).Final() != (l.ReleasedAt != nil) || l.History.Nodes[0].ToState != l.State {
			t.Errorf("a lease's state disagrees with its end or its history: %+v", l)
		}
		if l.GrantedAt == nil {
			continue
		}
		if l.GrantedAt.Before(l.RequestedAt) || cmp.Or(l.ReleasedAt, l.GrantedAt).After(*l.ExpiresAt) || (later != nil && l.FencingToken >= later.FencingToken) {
			t.Errorf("a lease's times or token are out of order: %+v before %+v", l, later)
		}
		later = &l
	}
	r.Want("capacityReport.total.leases", fmt.Sprint(len(r.Texts("leases.nodes.*.grantedAt"))))
}

func TestWhatIsSeededAsUnderWayStaysSoAndTakesCommands(t *testing.T) {
	const underWay = `{ held: leases(filter: {states: [GRANTED]}) { nodes { id fencingToken } } leaseQueue { nodes { blockers { limit } lease { id } } } }`
	for _, runs := range []int{6, 14, 150} {
		g := subgraphtest.Start(t, capacity.New(), subgraphtest.Options{})
		seeded := g.Seed(runs)[0]
		acme := adminOf(t, g, seeded.ID)
		before := acme.Do(underWay, nil).OK().Want("leaseQueue.nodes.0.blockers", `[{"limit": "CONCURRENT_RUNS"}]`)
		g.Clock.Advance(seeded.Horizon.Sub(g.Clock.Now()) - time.Second)
		sweep(t, g)
		if after := acme.Do(underWay, nil); after.String() != before.String() {
			t.Fatalf("%d runs: %s became %s", runs, before, after)
		}

		acme.release(before.Text("held.nodes.0.id"))
		admitted := number(acme.read(before.Text("leaseQueue.nodes.0.lease.id"), `fencingToken`), "lease.fencingToken")
		for run := range seeded.Runs() {
			if run.Phase != story.Queued && int64(admitted) <= run.Last().FencingToken {
				t.Errorf("%d runs: the token %d is not above the seeded %d", runs, admitted, run.Last().FencingToken)
			}
		}
	}
}

func TestPurgeRemovesExactlyWhatIsDue(t *testing.T) {
	g, acme := start(t, "")
	globex := adminOf(t, g, "globex")
	globex.upsertPool(nil).OK()
	globex.lease("DENIED", vars{"cpu": 9})
	acme.release(acme.lease("GRANTED", vars{"idempotencyKey": "k"}))
	g.Clock.Advance(24 * time.Hour)
	acme.release(acme.lease("GRANTED", nil))
	acme.lease("GRANTED", nil)
	acme.lease("PENDING", vars{"poolId": acme.upsertPool(vars{"id": "empty", "currentSize": 0}).OK().Text("m.pool.id")})
	g.Clock.Advance(90 * 24 * time.Hour)

	// The rows left are leases, their terms, history entries and days.
	for _, step := range []struct {
		dryRun bool
		purged int
		left   [4]int
	}{{true, 2, [4]int{5, 5, 10, 2}}, {false, 2, [4]int{3, 3, 7, 1}}, {false, 0, [4]int{3, 3, 7, 1}}} {
		purged, err := g.Service.Purge(t.Context(), g.DB, step.dryRun)
		left := [4]int{count[domain.CapacityLease](t, g), count[domain.LeaseTerms](t, g), count[command.HistoryEntry](t, g), count[domain.LedgerEntry](t, g)}
		if err != nil || purged[0].Rows != step.purged || left != step.left {
			t.Errorf("%+v: purged %v, left %v, error %v", step, purged, left, err)
		}
	}
	acme.lease("GRANTED", vars{"idempotencyKey": "k", "cpu": 2})
}

func count[T store.Row](t *testing.T, g *subgraphtest.Subgraph) int {
	rows, err := store.From[T](g.DB.AcrossTenants()).Count(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return rows
}
