package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/app/assembly"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

// theirDatabase has the specified tables and one compute pool, whose state has the code 70.
func theirDatabase(t *testing.T) string {
	address := dbtest.URL(t)
	for _, s := range assembly.All() {
		dbtest.Specified(t, address, s.Name)
	}
	dbtest.Exec(t, address, `INSERT INTO "ComputePools" ("PoolId", "TenantId", "Kind", "State", "Region", "SecurityBoundary", "GpuType",
		"GpuCount", "VramGb", "CpuCores", "RamGb", "PricePerHourUsd", "ColdStartSeconds", "EndpointRef")
		VALUES ('a100', 'acme', 1, 70, 'eu', 1, 'A100', 1, 80, 8, 64, 2.5, 30, '')`)
	return address
}

func TestCheckThenAttach(t *testing.T) {
	address, data := theirDatabase(t), t.TempDir()
	mapping, report, err := run(t, "check", "--db", address)
	if err != nil || !strings.Contains(report, "compute: the tables are as specified\n") || !strings.Contains(report, "CREATE INDEX") {
		t.Fatalf("%v\n%s", err, report)
	}
	filled := strings.Replace(mapping, "\n  70: # rows: 1\n", "\n  70: Ready\n", 1)

	for enums, want := range map[string]string{
		tempFile(t, "enums.yaml", filled):  readyPool,
		tempFile(t, "enums.yaml", mapping): strings.Replace(readyPool, "READY", "UNKNOWN", 1),
	} {
		s := start(t, "serve", "--data", data, "--db", address, "--attach", "--enums", enums)
		expectAnswer(t, s.url, token(t, data, "acme"), poolsQuery, want)
		s.stop()
	}

	dbtest.Exec(t, address, `ALTER TABLE "ComputePools" DROP COLUMN "RamGb"`)
	if _, report, err := run(t, "check", "--db", address); err == nil || !strings.Contains(report, "compute: problem: the column ComputePools.RamGb is missing\n") {
		t.Errorf("%v\n%s", err, report)
	}
}

func TestAnotherApplicationsDatabaseIsRefused(t *testing.T) {
	address, data := theirDatabase(t), t.TempDir()
	before, _, _ := run(t, "check", "--db", address)
	for _, command := range []string{"serve --listen 127.0.0.1:0", "migrate", "migrate --dry-run", "seed --runs 1", "purge"} {
		fail(t, "use --attach", append(strings.Fields(command), "--db", address, "--data", data)...)
	}
	db := dbtest.Connect(t, address)
	defer func() { _ = db.Close() }()
	if _, err := db.Exec(`SELECT 1 FROM "RungraphMigrations"`); err == nil {
		t.Error("a record of migrations was created")
	}
	if after, _, _ := run(t, "check", "--db", address); after != before {
		t.Errorf("the rows changed:\n%s", after)
	}
}

func TestThePrintedMigrationsAreAllThatIsNeeded(t *testing.T) {
	if dbtest.Dialect() == ddl.SQLServer {
		t.Skip("the script is for sqlcmd")
	}
	address := dbtest.URL(t)
	for _, to := range [][]string{{"--to", "1"}, nil} {
		dbtest.Exec(t, address, succeed(t, append([]string{"migrate", "--dry-run", "--db", address}, to...)...))
	}
	if got := succeed(t, "migrate", "--db", address); got != "nothing to migrate\n" {
		t.Errorf("after the script: %s", got)
	}
}

func TestADryRunCreatesNoFile(t *testing.T) {
	data := filepath.Join(t.TempDir(), "data")
	if script := succeed(t, "migrate", "--dry-run", "--data", data); !strings.Contains(script, `CREATE TABLE "ComputePools"`) {
		t.Errorf("script = %s", script)
	}
	if _, err := os.Stat(data); err == nil {
		t.Error("the data directory was created")
	}
}

func TestAServiceCanHaveItsOwnDatabase(t *testing.T) {
	shared, own := dbtest.URL(t), dbtest.URL(t)
	succeed(t, "migrate", "--db", shared, "--config", tempFile(t, "rungraph.yaml", "services:\n  compute:\n    db: "+own))
	for address, want := range map[string]bool{own: true, shared: false} {
		db := dbtest.Connect(t, address)
		if _, err := db.Exec(`SELECT 1 FROM "ComputePools"`); (err == nil) != want {
			t.Errorf("has compute's tables: want %t, got %v", want, err)
		}
		_ = db.Close()
	}
}

var expiredRows = regexp.MustCompile(`compute: would delete [1-9]`)

func seedLongAgo(t *testing.T) (flags []string) {
	flags = []string{"--db", dbtest.URL(t), "--data", t.TempDir()}
	succeed(t, append([]string{"seed", "--runs", "12", "--until", "2020-01-01"}, flags...)...)
	return flags
}

func TestSeedAndPurge(t *testing.T) {
	flags := seedLongAgo(t)
	fail(t, "already hold rows", append([]string{"seed", "--runs", "1"}, flags...)...)

	dryRun := append([]string{"purge", "--dry-run"}, flags...)
	planned := succeed(t, dryRun...)
	if done := succeed(t, append([]string{"purge"}, flags...)...); !expiredRows.MatchString(planned) || done != strings.ReplaceAll(planned, "would delete", "deleted") {
		t.Errorf("planned:\n%s\ndone:\n%s", planned, done)
	}
	if left := succeed(t, dryRun...); regexp.MustCompile(`would delete [1-9]`).MatchString(left) {
		t.Errorf("left:\n%s", left)
	}
}

func TestScheduledPurge(t *testing.T) {
	flags := seedLongAgo(t)
	s := start(t, append([]string{"subgraph", "compute", "--config", tempFile(t, "rungraph.yaml", "purge: {every: 1d}")}, flags...)...)
	eventually(t, "the purge", func() bool { return strings.Contains(s.log.String(), "msg=purged") })
	if left := succeed(t, append([]string{"purge", "--dry-run"}, flags...)...); expiredRows.MatchString(left) {
		t.Errorf("left:\n%s", left)
	}
}
