package store_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
)

func checkAttached(t *testing.T, address, service string) store.Report {
	t.Helper()
	report, err := dbtest.Open(t, service, store.Config{URL: address, Attach: true}).Check(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestCheckAdvisesIndexesUntilTheyExist(t *testing.T) {
	schemas, err := ddl.Schemas()
	if err != nil {
		t.Fatal(err)
	}
	for _, service := range slices.Sorted(maps.Keys(schemas)) {
		t.Run(service, func(t *testing.T) {
			theirs := dbtest.URL(t)
			dbtest.Specified(t, theirs, service)
			report := checkAttached(t, theirs, service)
			if len(report.Problems)+len(report.Notes) > 0 || strings.Contains(strings.Join(report.Indexes, ""), "UNIQUE") {
				t.Fatalf("the specified tables: %+v", report)
			}
			dbtest.Exec(t, theirs, report.Indexes...)
			if diff := cmp.Diff(store.Report{}, checkAttached(t, theirs, service)); diff != "" {
				t.Errorf("with the advised indexes: %s", diff)
			}

			ours := dbtest.URL(t)
			dbtest.Open(t, service, store.Config{URL: ours})
			if diff := cmp.Diff(store.Report{}, checkAttached(t, ours, service)); diff != "" {
				t.Errorf("migrated: %s", diff)
			}
		})
	}
}

func TestCheckReportsDifferences(t *testing.T) {
	address := dbtest.URL(t)
	dbtest.Specified(t, address, "capacity")
	dbtest.Exec(t, address,
		`DROP TABLE "CapacityLeases"`,
		`ALTER TABLE "WorkerPools" DROP COLUMN "NodeProfile"`,
		`ALTER TABLE "WorkerPools" DROP COLUMN "MinSize"`,
		`ALTER TABLE "WorkerPools" ADD "MinSize" varchar(8)`,
		`ALTER TABLE "Quotas" ADD "Owner" varchar(8)`,
	)
	varchar, integer := "varchar(8)", "int"
	if dbtest.Dialect() == ddl.Postgres {
		varchar, integer = "character varying(8)", "integer"
	}
	got := checkAttached(t, address, "capacity")
	got.Indexes = nil
	want := store.Report{
		Problems: []string{
			"the column WorkerPools.NodeProfile is missing",
			fmt.Sprintf("the column WorkerPools.MinSize is %s, not %s", varchar, integer),
			"the table CapacityLeases is missing",
		},
		Notes: []string{
			"the column WorkerPools.MinSize allows NULL, and is specified as NOT NULL",
			"the column Quotas.Owner is not specified, and is ignored",
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCheckKnowsAnIndexByItsColumns(t *testing.T) {
	address := dbtest.URL(t)
	dbtest.Specified(t, address, "capacity")
	drop := `DROP INDEX "IX_Leases_Pool_State"`
	if dbtest.Dialect() == ddl.SQLServer {
		drop += ` ON "CapacityLeases"`
	}
	advised := func() bool {
		return strings.Contains(strings.Join(checkAttached(t, address, "capacity").Indexes, ""), `"IX_Leases_Pool_State"`)
	}
	if dbtest.Exec(t, address, drop); !advised() {
		t.Error("a dropped index is not advised")
	}
	if dbtest.Exec(t, address, `CREATE INDEX "Theirs" ON "CapacityLeases" ("PoolId", "State", "Cpu")`); advised() {
		t.Error("an index is advised although a wider one exists")
	}
}

type (
	codedState    string
	codedBoundary string
	codedPool     struct {
		ID       string        `bun:"PoolId"`
		Tenant   string        `bun:"TenantId"`
		Boundary codedBoundary `bun:"SecurityBoundary"`
		State    codedState    `bun:"State"`
	}
)

func (codedState) Members() []string    { return []string{"ACTIVE", "DRAINING"} }
func (codedBoundary) Members() []string { return []string{"SHARED"} }
func (codedPool) TableName() string     { return "WorkerPools" }

func TestCodesInUse(t *testing.T) {
	address := dbtest.URL(t)
	dbtest.Specified(t, address, "capacity")
	dbtest.Exec(t, address, `INSERT INTO "WorkerPools" VALUES
		('a', 'acme', 1, 'Shared', 'eu', 'small', 0, 1, 1, 0, 2),
		('b', 'globex', 1, 'Shared', 'eu', 'small', 0, 1, 1, 0, 40),
		('c', 'globex', 1, 'Vault', 'eu', 'small', 0, 1, 1, 0, 40)`)
	rows := []store.Row{codedPool{}}

	enums, err := store.Enums(map[string][]store.Row{"capacity": rows})
	wantEnums := []store.Enum{
		{Name: "codedBoundary", Members: []string{"SHARED"}, Columns: []string{"WorkerPools.SecurityBoundary"}, Text: true},
		{Name: "codedState", Members: []string{"ACTIVE", "DRAINING"}, Columns: []string{"WorkerPools.State"}},
	}
	if diff := cmp.Diff(wantEnums, enums); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}

	uses, err := dbtest.Open(t, "capacity", store.Config{URL: address, Attach: true}).CodesInUse(t.Context(), rows)
	wantUses := []store.CodeUse{
		{Enum: "codedBoundary", Code: "Shared", Text: true, Member: "SHARED", Rows: 2},
		{Enum: "codedBoundary", Code: "Vault", Text: true, Rows: 1},
		{Enum: "codedState", Code: "2", Member: "DRAINING", Rows: 1},
		{Enum: "codedState", Code: "40", Rows: 2},
	}
	if diff := cmp.Diff(wantUses, uses); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}
