package e2e_test

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

var (
	//go:embed testdata/rows.sql
	foreignRows string
	//go:embed testdata/lineage.json
	foreignLineage string

	foreignVariables = vars{
		"rollout": "00000000-0000-4000-8000-0000000000f1", "pool": "default", "project": "checkout",
		"toolId": "repo/delete_branch", "version": "1.0", "toolAtVersion": "repo/delete_branch@1.0", "release": "agent@2",
	}
)

// fillByPlainSQL runs each service's section of rows.sql in that service's database.
func fillByPlainSQL(t *testing.T, r *rig.Rig) {
	for _, section := range strings.Split(foreignRows, "\n\n-- ")[1:] {
		service, sql, _ := strings.Cut(section, "\n")
		dbtest.Exec(t, r.URL(service), ddl.Migration{SQL: sql}.Statements()...)
	}
}

func TestLineageOfRowsThatPlainSQLWrote(t *testing.T) {
	for name, prepare := range map[string][]string{"before the later migrations": {"migrate", "--to", "1"}, "after them": {"migrate"}} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t)
			r.Run(prepare...)
			fillByPlainSQL(t, r)
			server := r.Start("serve")
			server.Admin("acme").Do(rig.Question("Lineage"), foreignVariables).OK().Want("rollout", foreignLineage)
			for _, question := range rig.Queries {
				server.Admin("acme").Do(rig.Question(question), foreignVariables).OK()
			}
			for _, stranger := range []string{"globex", "ACME"} {
				server.Admin(stranger).Do(rig.Question("Lineage"), foreignVariables).OK().Want("rollout", `null`)
			}
		})
	}
}
