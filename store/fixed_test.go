package store

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/tsql"
)

var update = flag.Bool("update", false, "rewrite the golden file")

// Migrating and `check` send these statements besides the migrations' own.
func TestTheFixedSQLServerStatements(t *testing.T) {
	db := &DB{service: "compute", binding: newBinding(ddl.SQLServer, "compute", nil, Config{})}
	migrating, reading := migrationDialects[ddl.SQLServer], catalogQueries[ddl.SQLServer]
	statements := []string{
		migrating.lock, appLockMode, migrating.tables, migrating.createRecord, db.recordQuery(), db.recordInsert(1),
		reading.columns, reading.indexes, keyQueries[ddl.SQLServer], createCodes(ddl.SQLServer),
	}
	for _, statement := range statements {
		if err := tsql.Check(statement); err != nil {
			t.Errorf("%s\n%v", statement, err)
		}
	}
	const path = "testdata/sqlserver.sql"
	got := strings.Join(statements, ";\n\n") + ";\n"
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); diff != "" || err != nil {
		t.Errorf("error %v; if the change is meant, run with -update (-want +got):\n%s", err, diff)
	}
}
