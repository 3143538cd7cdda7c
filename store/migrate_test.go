package store_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
)

func unmigrated(t *testing.T, url, service string) *store.DB {
	t.Helper()
	database, err := store.Open(store.Config{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = database.Close() })
	db, err := database.Service(service)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("want an error with %q, got %v", words, err)
	}
}

func TestReplicasOfEveryServiceMigrateOneDatabaseAtOnce(t *testing.T) {
	url := dbtest.URL(t)
	var dbs []*store.DB
	for service := range strings.FieldsSeq(strings.Repeat("capacity compute tools pipelines rollouts ", 2)) {
		dbs = append(dbs, unmigrated(t, url, service))
	}
	together(t, len(dbs), func(i int) error { return dbs[i].Migrate(t.Context(), store.Latest) })
	for _, db := range dbs {
		pending, err := db.Pending(t.Context(), store.Latest)
		if empty, _ := db.Empty(t.Context()); err != nil || len(pending) > 0 || !empty {
			t.Errorf("%s: pending %v, empty %v, error %v", db.Service(), pending, empty, err)
		}
	}
}

const foreignPool = `INSERT INTO "WorkerPools" VALUES ('default', 'globex', 1, 'b', 'r', 'n', 0, 1, 1, 0.5, 1)`

func TestRowsOfVersionOneSurviveEveryMigration(t *testing.T) {
	url := dbtest.URL(t)
	db := unmigrated(t, url, "capacity")
	if err := db.Migrate(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	// The specified keys let a lease name another tenant's pool, which the wider keys do not.
	dbtest.Exec(t, url, foreignPool)
	insert(t, db, "acme", newLease(nil))
	if err := db.Migrate(t.Context(), store.Latest); err != nil {
		t.Fatal(err)
	}
	pools, leases := all(t, store.From[workerPool](db.Tenant("globex"))), all(t, store.From[lease](db.Tenant("acme")))
	if len(pools) != 1 || pools[0].Utilization.String() != "0.5" || len(leases) != 1 {
		t.Errorf("left %+v and %+v", pools, leases)
	}
	wantRefusal(t, db.Migrate(t.Context(), 1), "only go forward")
}

func TestAFailedMigrationLeavesNothingHalfDone(t *testing.T) {
	url := dbtest.URL(t)
	db := unmigrated(t, url, "capacity")
	dbtest.Exec(t, url, `CREATE TABLE "CapacityLocks" ("x" int)`)
	wantRefusal(t, db.Migrate(t.Context(), store.Latest), "CapacityLocks")
	dbtest.Exec(t, url, `DROP TABLE "CapacityLocks"`)
	if err := db.Migrate(t.Context(), store.Latest); err != nil {
		t.Errorf("the second try: %v", err)
	}
}

func TestAnotherApplicationsDatabaseIsRefusedUntouched(t *testing.T) {
	url := dbtest.URL(t)
	dbtest.Specified(t, url, "capacity")
	file := func() []byte {
		content, _ := os.ReadFile(strings.TrimPrefix(url, "sqlite:")) // none on a server
		return content
	}
	before := file()
	for _, service := range []string{"capacity", "tools"} {
		wantRefusal(t, unmigrated(t, url, service).Migrate(t.Context(), store.Latest), "--attach")
	}
	if !bytes.Equal(before, file()) {
		t.Error("the file changed")
	}
	dbtest.Exec(t, url, `CREATE TABLE "RungraphMigrations" ("x" int)`, `CREATE TABLE "ToolDescriptors" ("x" int)`) // so neither was made
}

func TestANewerReleasesDatabaseIsRefused(t *testing.T) {
	url := dbtest.URL(t)
	db := dbtest.Open(t, "compute", store.Config{URL: url})
	dbtest.Exec(t, url, `INSERT INTO "RungraphMigrations" VALUES ('compute', 999)`)
	wantRefusal(t, db.Migrate(t.Context(), store.Latest), "newer release")
}

func TestPendingStatementsMigrateWhenRunByHand(t *testing.T) {
	url := dbtest.URL(t)
	db := unmigrated(t, url, "capacity")
	statements, err := db.Pending(t.Context(), store.Latest)
	if err != nil {
		t.Fatal(err)
	}
	dbtest.Exec(t, url, statements...)
	if left, err := db.Pending(t.Context(), store.Latest); err != nil || len(left) > 0 {
		t.Errorf("left %v; error %v", left, err)
	}
}
