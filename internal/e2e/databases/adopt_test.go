package databases_test

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/e2e/tour"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

// theirRows returns each row of the specified tables, as text.
func (a otherApplication) theirRows() (rows []string) {
	for service, schema := range schemas(a.t) {
		for _, table := range schema.Tables {
			if table.Specified() {
				rows = append(rows, dbtest.Rows(a.t, a.urls[service], fmt.Sprintf(`SELECT * FROM %q`, table.Name))...)
			}
		}
	}
	slices.Sort(rows)
	return rows
}

func (a otherApplication) everything() (all string) {
	for _, service := range rig.Specified {
		all += dbtest.Dump(a.t, a.urls[service])
	}
	return all
}

// adoptable maps the one code that recode leaves out, to a member that so has two, and leaves CANCELLED with none.
func adoptable(mapping string) string {
	return strings.NewReplacer("LeaseState:\n  101: PENDING\n", "LeaseState:\n  101: PENDING\n  199: PENDING (write)\n", "  107: CANCELLED\nPipeline", "Pipeline").Replace(mapping)
}

func TestAdoptedTablesKeepTheirRowsAndTheirCodes(t *testing.T) {
	t.Parallel()
	r, app := bareTables(t)
	mapping := app.recode()
	// They have followed check's advice, and have an index, a view and a key's name of their own.
	_, advice, _ := r.Try("check")
	for _, line := range regexp.MustCompile(`(?m)^  (CREATE INDEX .IX_Leases_.*);$`).FindAllStringSubmatch(advice, 2) {
		dbtest.Exec(t, app.urls["capacity"], line[1])
	}
	dbtest.Exec(t, app.urls["capacity"], `CREATE INDEX "Theirs" ON "CapacityLeases" ("Cpu")`, `CREATE VIEW "Report" AS SELECT "State", "HolderKind", "HolderId" FROM "CapacityLeases"`)
	if dbtest.Dialect() == ddl.Postgres {
		dbtest.Exec(t, r.DB, `ALTER TABLE "WorkerPools" RENAME CONSTRAINT "PK_WorkerPools" TO "pools_pkey"`)
	}
	rows, everything := app.theirRows(), app.everything()

	for file, want := range map[string]string{
		mapping: `the code "199" of LeaseState has no mapping (rows: 1)`,
		strings.Replace(adoptable(mapping), " (write)", "", 1): "PENDING of LeaseState has the codes 101, 199; mark the one to write",
	} {
		if _, message, err := r.Try("migrate", "--adopt", "--enums", r.File("enums.yaml", file)); err == nil || !strings.Contains(message, want) {
			t.Errorf("%v\n%s", err, message)
		}
	}
	adopt := []string{"migrate", "--adopt", "--enums", r.File("enums.yaml", adoptable(mapping))}
	if script := r.Run(append(adopt, "--dry-run")...); !strings.Contains(script, "RungraphCodes") || !strings.Contains(script, "-- capacity: waiting leases") {
		t.Error(script)
	}
	if app.everything() != everything {
		t.Fatal("a refusal or a dry run changed the database")
	}
	if report := r.Run(adopt...); !strings.Contains(report, "capacity: CANCELLED of LeaseState had no code, and gets 200\n") {
		t.Error(report)
	}

	server := r.Start("serve")
	server.Admin("acme").Do(rig.Question("Lineage"), foreignVariables).OK().Want("rollout", readFile(t, "../testdata/lineage.json"))
	var parts sync.WaitGroup
	for _, part := range tour.Script() {
		parts.Go(func() {
			t.Run(part.Service, func(t *testing.T) {
				player := tour.NewPlayer(t, liveStage{t, server})
				for _, line := range part.Lines {
					player.Play(line)
				}
			})
		})
	}
	parts.Wait()
	server.Admin("acme").Do(`{ run(id: "00000000-0000-4000-8000-0000000000a1") { state } }`, nil).OK().Want("run.state", `"OBSERVED"`)
	server.Stop()

	now := app.theirRows()
	for _, row := range rows {
		if !slices.Contains(now, row) {
			t.Errorf("changed: %s", row)
		}
	}
	_, notes, err := r.Try("check", "--enums", r.File("all.yaml", strings.Replace(adoptable(mapping), "LeaseState:\n", "LeaseState:\n  200: CANCELLED\n", 1)))
	if err != nil || strings.Contains(notes, "no mapping") || len(now) < 2*len(rows) {
		t.Errorf("of %d rows, some are not in their codes: %v\n%s", len(now), err, notes)
	}
	if got := dbtest.Rows(t, app.urls["capacity"], `SELECT DISTINCT "HolderKind" FROM "Report" WHERE "State" = 200`); !slices.Equal(got, []string{"xrun"}) {
		t.Errorf("their view shows %q", got)
	}
	if dbtest.Dialect() == ddl.SQLite {
		dbtest.Exec(t, app.urls["capacity"], `DROP INDEX "Theirs"`)
	}
}

func TestOpenRowsAfterAnAdoption(t *testing.T) {
	t.Parallel()
	r, app := bareTables(t)
	dbtest.Exec(t, app.urls["capacity"], `UPDATE "CapacityLeases" SET "State" = 2, "ReleasedAt" = NULL, "ExpiresAt" = '2999-01-01T00:00:00Z' WHERE "HolderId" = 'worker-1'`,
		`UPDATE "Quotas" SET "ExecutionMinutesPerDay" = -1`) // of which that lease has used more, the later in the day it is
	dbtest.Exec(t, app.urls["tools"], `UPDATE "ToolInvocations" SET "State" = 3, "EndedAt" = NULL WHERE "TenantId" = 'acme'`)
	dbtest.Exec(t, app.urls["rollouts"], `UPDATE "Rollouts" SET "State" = 3`, `UPDATE "RolloutWaves" SET "State" = 2, "BakeMinutes" = 0 WHERE "Index" = 1`,
		`INSERT INTO "Rollouts" VALUES ('00000000-0000-4000-8000-0000000000f2', 'acme', 'other', 2, NULL, 'a', NULL, '{}', '{}', NULL, 3, 0, 'bot', NULL, NULL)`)
	r.Run("migrate", "--adopt", "--enums", r.File("enums.yaml", adoptable(app.recode())))
	c, id := r.Start("serve").Admin("acme"), `id: "00000000-0000-4000-8000-0000000000`
	do := func(call, selection, want string) {
		t.Helper()
		c.Do(`mutation { m: `+call+` { userErrors { message } o: `+selection+` } }`, nil).OK().Want("m.userErrors", "[]").Want("m.o.state", want)
	}
	do(`workerPoolUpsert(input: {id: "default", kind: AGENT, securityBoundary: "tenant", region: "us-east", nodeProfile: "standard-8",
		nodeCpu: 8, nodeMemoryGb: 32, minSize: 1, maxSize: 10, currentSize: 4})`, "pool { state }", `"ACTIVE"`)
	c.Do(`{ workerPool(id: "default") { utilization } }`, nil).OK().Want("workerPool.utilization", `"0.0781"`)
	do(`leaseRequest(input: {projectId: "checkout", holderKind: RUN, holderId: "next", poolId: "default", cpu: 1, memoryGb: 1, ttlSeconds: 60})`, "lease { state }", `"PENDING"`)
	do(`leaseCancel(`+id+`b4")`, "lease { state }", `"CANCELLED"`)
	do(`leaseRelease(`+id+`b1")`, "lease { state }", `"RELEASED"`)
	c.Do(`{ leases(filter: {holderId: "next"}) { nodes { state } } }`, nil).OK().Want("leases.nodes.*.state", `["GRANTED"]`)
	do(`invocationComplete(`+id+`d2", input: {outcome: SUCCEEDED})`, "invocation { state }", `"SUCCEEDED"`)
	do(`rolloutInstanceReport(`+id+`f1", input: {instanceId: "b", healthy: true})`, "rollout { state }", `"COMPLETED"`)
	do(`rolloutAbort(`+id+`f2", reason: "left over")`, "rollout { state }", `"ABORTED"`)
}

func TestAnAdoptionThatWouldLoseOrBreakSomethingIsRefused(t *testing.T) {
	t.Parallel()
	r, app := bareTables(t)
	mapping, want := r.File("enums.yaml", adoptable(app.recode())), "would be lost when SQLite rebuilds"
	dbtest.Exec(t, app.urls["tools"], `ALTER TABLE "ToolDescriptors" ADD "Owner" int NOT NULL DEFAULT 1`)
	if dbtest.Dialect() != ddl.SQLite {
		dbtest.Exec(t, r.DB, `DELETE FROM "PoolModelCache"`, `ALTER TABLE "PoolModelCache" ADD "Owner" int NOT NULL`)
		want = "because:\n- compute: the column PoolModelCache.Owner is not specified, so rungraph would not fill it; give it a default, or let it be NULL\n"
	}
	before := app.everything()
	if _, message, err := r.Try("migrate", "--adopt", "--enums", mapping); err == nil || !strings.Contains(message, want) || strings.Count(message, "\n- ") != 1 || app.everything() != before {
		t.Errorf("%v\n%s", err, message)
	}
}

func TestAKilledAdoptionCanBeRunAgain(t *testing.T) {
	t.Parallel()
	r, app := bareTables(t)
	mapping := r.File("enums.yaml", adoptable(app.recode()))
	rows, kills := app.theirRows(), 0
	for delay := 10 * time.Millisecond; ; delay += delay / 5 {
		var log bytes.Buffer
		adoption := r.Script(r.Data, "exec rungraph migrate --adopt --enums "+mapping)
		adoption.Stderr = &log
		if err := adoption.Start(); err != nil {
			t.Fatal(err)
		}
		kill := time.AfterFunc(delay, func() { _ = adoption.Process.Kill() })
		err := adoption.Wait()
		if inTime := kill.Stop(); inTime && err != nil {
			t.Fatalf("after %d kills: %v\n%s", kills, err, &log)
		}
		if err == nil {
			break
		}
		kills++
	}
	if diff := cmp.Diff(rows, app.theirRows()); diff != "" || kills == 0 {
		t.Errorf("after %d kills: %s", kills, diff)
	}
	r.Start("serve").Admin("acme").Do(rig.Question("Lineage"), foreignVariables).OK().Want("rollout", readFile(t, "../testdata/lineage.json"))
}
