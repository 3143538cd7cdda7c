package databases_test

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/app/assembly"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/e2e/tour"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/store"
)

const foreignRollout = "00000000-0000-4000-8000-0000000000f1"

var foreignVariables = gqltest.Vars{
	"rollout": foreignRollout, "pool": "default", "project": "checkout",
	"toolId": "repo/delete_branch", "version": "1.0", "toolAtVersion": "repo/delete_branch@1.0", "release": "agent@2",
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// otherApplication writes the specified tables by plain SQL.
type otherApplication struct {
	t *testing.T
	// urls holds each service's database.
	urls map[string]string
}

// fill adds one run's rows, among them unparsable JSON, dangling links, an unknown code and a +05:45.
func fill(t *testing.T, r *rig.Rig) otherApplication {
	app := otherApplication{t, map[string]string{}}
	for _, section := range strings.Split(readFile(t, "../testdata/rows.sql"), "\n\n-- ")[1:] {
		service, sql, _ := strings.Cut(section, "\n")
		app.urls[service] = r.URL(service)
		dbtest.Exec(t, r.URL(service), ddl.Migration{SQL: sql}.Statements()...)
	}
	return app
}

// set gives each column of the specified tables the value of an expression, unless that is "".
func (a otherApplication) set(expression func(table string, column *ddl.Column) string) {
	for service, schema := range schemas(a.t) {
		var statements []string
		for _, table := range schema.Tables {
			for _, column := range table.Columns {
				if value := expression(table.Name, column); value != "" && table.Specified() {
					statements = append(statements, fmt.Sprintf(`UPDATE %q SET %q = %s`, table.Name, column.Name, value))
				}
			}
		}
		dbtest.Exec(a.t, a.urls[service], statements...)
	}
}

// recode adds 100 to every integer code and a prefix to every text code. It returns the mapping
// that makes sense of rows which held our codes before.
func (a otherApplication) recode() (mapping string) {
	rows := map[string][]store.Row{}
	for _, s := range assembly.All() {
		rows[s.Name] = s.Rows
	}
	enums, err := store.Enums(rows)
	if err != nil {
		a.t.Fatal(err)
	}
	coded := map[string]bool{}
	for _, enum := range enums {
		mapping += enum.Name + ":\n"
		for i, member := range enum.Members {
			code := fmt.Sprint(101 + i)
			if enum.Text {
				code = fmt.Sprintf("x%.15s", strings.ToLower(strings.ReplaceAll(member, "_", "")))
			}
			mapping += fmt.Sprintf("  %s: %s\n", code, member)
		}
		for _, column := range enum.Columns {
			coded[column] = true
		}
	}
	a.set(func(table string, column *ddl.Column) string {
		switch {
		case !coded[table+"."+column.Name]:
			return ""
		case column.Type == ddl.Text:
			return fmt.Sprintf(`CONCAT('x', LOWER(SUBSTRING(%q, 1, 15)))`, column.Name)
		}
		return fmt.Sprintf(`%q + 100`, column.Name)
	})
	return mapping
}

func bareTables(t *testing.T) (*rig.Rig, otherApplication) {
	r := rig.New(t)
	for _, service := range rig.Specified {
		dbtest.Specified(t, r.URL(service), service)
	}
	return r, fill(t, r)
}

// attach serves the bare tables in the other application's codes, on PostgreSQL through a role that can only SELECT.
func attach(t *testing.T) (rig.Client, otherApplication) {
	r, app := bareTables(t)
	mapping := r.File("enums.yaml", app.recode())
	if owner := r.DB; dbtest.Dialect() == ddl.Postgres {
		address, _ := url.Parse(owner) // dbtest has parsed it
		role, password, schema := "reader_"+strings.ToLower(rand.Text()), rand.Text(), address.Query().Get("search_path")
		dbtest.Exec(t, owner, "CREATE ROLE "+role+" LOGIN PASSWORD '"+password+"'",
			"GRANT USAGE ON SCHEMA "+schema+" TO "+role, "GRANT SELECT ON ALL TABLES IN SCHEMA "+schema+" TO "+role)
		t.Cleanup(func() { dbtest.Exec(t, owner, "DROP OWNED BY "+role, "DROP ROLE "+role) })
		address.User = url.UserPassword(role, password)
		r.DB = address.String()
	}
	if _, report, err := r.Try("check", "--enums", mapping); err != nil || !strings.Contains(report, "IX_Leases_Run_Newest") {
		t.Errorf("check: %v\n%s", err, report)
	}
	server := r.Start("serve", "--attach", "--enums", mapping)
	t.Cleanup(func() {
		if log := server.Log(); strings.Contains(log, "level=ERROR") {
			t.Error("the server logged an error")
		}
	})
	return server.Admin("acme"), app
}

func TestAnAttachedDatabaseAnswersAndIsFollowed(t *testing.T) {
	c, app := attach(t)
	for _, question := range rig.Queries {
		c.Do(rig.Question(question), foreignVariables).OK()
	}
	c.Do(rig.Question("Lineage"), foreignVariables).OK().Want("rollout", readFile(t, "../testdata/lineage.json"))
	c.Do(`{
		offset: lease(id: "00000000-0000-4000-8000-0000000000b1") { grantedAt }
		unmapped: lease(id: "00000000-0000-4000-8000-0000000000b4") { state holderKind pool { id } }
		placement(id: "00000000-0000-4000-8000-0000000000c2") { requirementsJson outcome chosenPoolId chosenPool { id } }
	}`, nil).OK().Want("", `{
		"offset": {"grantedAt": "2026-01-05T09:00:00Z"},
		"unmapped": {"state": "UNKNOWN", "holderKind": "RUN", "pool": {"id": "default"}},
		"placement": {"requirementsJson": "not JSON", "outcome": "PLACED_WARM", "chosenPoolId": "purged", "chosenPool": null}
	}`)
	for _, mutation := range []string{
		`workerPoolDrain(id: "default")`, `computePoolDrain(id: "default")`, `toolDeactivate(toolId: "repo/delete_branch", version: "1.0")`,
		`proposalClose(id: "00000000-0000-4000-8000-0000000000e1")`, `rolloutResume(id: "` + foreignRollout + `")`,
	} {
		if message := c.Do(`mutation { `+mutation+` { userErrors { code } } }`, nil).Failed("READ_ONLY"); !strings.Contains(message, "read-only") {
			t.Errorf("%s: %s", mutation, message)
		}
	}

	one := c.Subscribe(rig.Question("Watch"), foreignVariables)
	all := c.Subscribe(`subscription { rolloutProgress: rolloutChanged(includeUnfinished: true) { rollout { state } } }`, nil)
	const state = "rolloutProgress.rollout.state"
	one.Next().OK().Want(state, `"HALTED"`)
	all.Next().OK().Want(state, `"HALTED"`)
	dbtest.Exec(t, app.urls["rollouts"], `UPDATE "Rollouts" SET "State" = 103`)
	one.Next().OK().Want(state, `"RUNNING"`).Want("rolloutProgress.rollout.sourceRun.proposals.nodes.*.state", `["MERGED"]`)
	all.Next().OK().Want(state, `"RUNNING"`)
	dbtest.Exec(t, app.urls["rollouts"], `UPDATE "RolloutWaves" SET "State" = 102 WHERE "Index" = 1`)
	one.Next().OK().Want("rolloutProgress.rollout.waves.*.state", `["SUCCEEDED", "DEPLOYING"]`)

	dbtest.Exec(t, app.urls["capacity"], `UPDATE "CapacityLeases" SET "State" = 101 WHERE "HolderId" = 'worker-4'`)
	lease := c.Subscribe(`subscription { leaseChanged(id: "00000000-0000-4000-8000-0000000000b4") { state } }`, nil)
	lease.Next().OK().Want("leaseChanged.state", `"PENDING"`)
	dbtest.Exec(t, app.urls["capacity"], `UPDATE "CapacityLeases" SET "State" = 107 WHERE "HolderId" = 'worker-4'`)
	lease.Next().OK().Want("leaseChanged.state", `"CANCELLED"`)
}

func TestEveryFieldAnswersWhateverAnotherApplicationWrote(t *testing.T) {
	_, schema := newGateway(t, gateway.Options{})
	var selections []string
	for i, l := range tour.Links(schema) {
		selections = append(selections, fmt.Sprintf("q%d: %s", i, unwrapped(l.EveryField(20))))
		if l.IsList() {
			selections = append(selections, fmt.Sprintf("count%d: %s", i, unwrapped(l.Query(20, "totalCount"))))
		}
	}
	query := "{ " + strings.Join(selections, "\n") + " }"

	for name, start := range map[string]func(*testing.T) (rig.Client, otherApplication){
		"attached": attach,
		"as the owner": func(t *testing.T) (rig.Client, otherApplication) {
			r := rig.New(t)
			r.Run("migrate")
			app := fill(t, r)
			return r.Start("serve").Admin("acme"), app
		},
	} {
		t.Run(name, func(t *testing.T) {
			c, app := start(t)
			answers := func(rows string) {
				response := c.Do(query, nil)
				if len(response.Errors) > 0 || !strings.Contains(response.String(), foreignRollout) {
					t.Errorf("%s: %.2000v", rows, response.Errors)
				}
			}
			answers("as they are")
			for _, text := range []string{`{"cut`, `null`, `[null, {}]`, `[{}]`, `{"name": [7]}`} {
				app.set(func(_ string, column *ddl.Column) string {
					if strings.HasSuffix(column.Name, "Json") {
						return "'" + text + "'"
					}
					return ""
				})
				answers("with " + text + " as all JSON")
			}
			app.recode()
			answers("with no code mapped")
		})
	}
}

func unwrapped(query string) string { return query[1 : len(query)-1] }

func TestAnotherApplicationsDatabaseIsRefusedUnchanged(t *testing.T) {
	dbtest.Need(t, ddl.Postgres)
	r, _ := bareTables(t)
	before := dump(t, r.DB)
	for _, command := range [][]string{
		{"serve", "--listen", "127.0.0.1:0"}, {"subgraph", "tools", "--listen", "127.0.0.1:0"},
		{"migrate"}, {"migrate", "--dry-run"}, {"purge"}, {"seed", "--runs", "3"},
	} {
		if _, message, err := r.Try(command...); err == nil || !strings.Contains(message, "--attach") {
			t.Errorf("%v: error %v\n%s", command, err, message)
		}
	}
	if diff := cmp.Diff(before, dump(t, r.DB)); diff != "" {
		t.Error(diff)
	}
}
