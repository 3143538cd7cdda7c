package databases_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/compute"
)

// bounded lists the tables that hold settings, or only what is under way. All others grow with the history.
var bounded = []string{
	"WorkerPools", "Quotas", "CapacityNodeShapes", "CapacityCounters", "CapacityWaits", "CapacityLanes",
	"ComputePools", "PoolModelCache", "ToolDescriptors", "ToolDefinitions", "WebhookEndpoints", "RolloutProductRetirements",
	"ToolRateWindows", "RepositoryNames", "RolloutProductGates", "RolloutEvidenceKeys", "RunProjects", "RunDays",
	"ToolRules", "NotificationChannels",
}

var boundedInEach = regexp.MustCompile(`(Locks|Feeds|Cursors|Jobs)$`)

func growingTables(t *testing.T) map[string]*ddl.Table {
	tables := map[string]*ddl.Table{}
	for _, schema := range schemas(t) {
		for _, table := range schema.Tables {
			if !slices.Contains(bounded, table.Name) && !boundedInEach.MatchString(table.Name) {
				tables[table.Name] = table
			}
		}
	}
	return tables
}

// planner says why a statement's cost would grow with the history, or returns "".
type planner func(statement string) (problem string)

func newPlanner(t *testing.T, db *sql.DB) planner {
	switch dbtest.Dialect() {
	case ddl.SQLite:
		return sqlitePlanner{t, db, growingTables(t)}.judge
	case ddl.Postgres:
		return newPostgresPlanner(t, db).judge
	}
	return func(string) string { return "" } // SQL Server's plans are not read
}

// excuses gives the reason why a statement with that text may have the plan that it has.
var excuses = map[string]string{
	` LIKE LOWER(`:                                                "a part of an id, and a name that no row has in that letter case, are sought in the whole list",
	`GROUP BY "EffectiveClass", "RunId"`:                          "a version's totals count all of its calls",
	`"Listed" = TRUE AND "RunId" =`:                               "the seeded changes fill so few pages that PostgreSQL takes any index; SQLite's plan shows that there is one by run",
	`FROM "CapacityDays" WHERE ("TenantId" = 'acme' AND "Day" >=`: "a report reads a row for each day and project that it shows",
	`likelihood("State" IN (3, 4, 5, 8), 0.5) AND "ProductId" =`:  "a product has at most one rollout in these states",
	`WorkerPool.leases(filter: {poolId:`:                          "SQLite sorts a pool's leases if the filter names the pool again",
}

func excused(statement sentStatement) bool {
	for part := range excuses {
		if strings.Contains(statement.step+statement.text, part) {
			return true
		}
	}
	return false
}

func checkPlans(t *testing.T, url string, statements []sentStatement) {
	db := dbtest.Connect(t, url)
	defer func() { _ = db.Close() }()
	judge := newPlanner(t, db)
	for _, statement := range statements {
		if problem := judge(statement.text); problem != "" && !excused(statement) {
			t.Errorf("%s: %s\n%s", statement.step, problem, abridged(statement.text))
		}
	}
}

var (
	ticks       = regexp.MustCompile(`\(unixepoch\(substr\(("\w+").*? AS INTEGER\)\)`)
	columnLists = regexp.MustCompile(`("\w+", ){4,}`)
)

func abridged(statement string) string {
	return fmt.Sprintf("%.900s", columnLists.ReplaceAllString(ticks.ReplaceAllString(statement, "$1"), "…, "))
}

func TestScansAreRecognised(t *testing.T) {
	if dbtest.Dialect() == ddl.SQLServer {
		t.Skip("SQL Server's plans are not read")
	}
	url := dbtest.URL(t)
	dbs := map[string]*store.DB{}
	for _, name := range rig.Services {
		dbs[name] = dbtest.Open(t, name, store.Config{URL: url})
	}
	if err := compute.New().Seed(t.Context(), dbs["compute"], story.Tenants(900, time.Now())[0]); err != nil {
		t.Fatal(err)
	}
	db := dbtest.Connect(t, url)
	defer func() { _ = db.Close() }()
	judge := newPlanner(t, db)
	const from = `SELECT "CandidatesJson" FROM "PlacementDecisions" WHERE `
	for where, scans := range map[string]bool{
		`"RequirementsJson" = ''`:                                                   true,
		`"TenantId" = 'acme' AND "RequirementsJson" = ''`:                           true,
		`"TenantId" = 'acme' ORDER BY "RequirementsJson" LIMIT 5`:                   true,
		`"TenantId" = 'acme' AND "Outcome" = 1 ORDER BY "RequirementsJson" LIMIT 5`: true,
		`"TenantId" = 'acme' AND "DeploymentId" = 'absent'`:                         false,
	} {
		if problem := judge(from + where); (problem != "") != scans {
			t.Errorf("%s: got %q", where, problem)
		}
	}
}

// sqlitePlanner reads which index terms a plan uses. SQLite has no statistics, so its plans are the
// same at every size.
type sqlitePlanner struct {
	t       *testing.T
	db      *sql.DB
	growing map[string]*ddl.Table
}

type sqliteStep struct {
	id, parent int
	detail     string
}

var (
	sqliteAccess = regexp.MustCompile(`^(SCAN|SEARCH) (\w+)(?: USING .*?\((.*)\))?`)
	// wholeList is an arm that all of the tenant's rows fit, or none, or all but the few that it excludes.
	wholeList = regexp.MustCompile(`WHERE \(likelihood\("TenantId" = '\w+', 0.5\)(( AND "\w+" IS NOT NULL)?\)| AND 1 = 0\)| AND NOT .*?\)) ORDER BY [^()]+ LIMIT`)
	// fewRows names the text columns by which, as by a GUID, only a few rows are found.
	fewRows = []string{"rowid", "Subject", "Commit", "MergedCommit", "BranchKey", "Branch", "PullRequestRef", "ExternalRunRef", "FactId", "Digest", "PullKey", "PullHead", "StrayKey", "Digits", "LastDigits", "Maker"}
)

func (p sqlitePlanner) judge(statement string) string {
	steps := p.explain(statement)
	lists := len(wholeList.FindAllString(ticks.ReplaceAllString(statement, "$1"), -1))
	for _, step := range steps {
		access := sqliteAccess.FindStringSubmatch(step.detail)
		if access == nil {
			continue
		}
		table := p.growing[tableNamed(statement, access[2])]
		if table == nil {
			continue
		}
		terms := strings.Split(access[3], " AND ")
		sorted := slices.ContainsFunc(steps, func(other sqliteStep) bool {
			return other.parent == step.parent && strings.HasPrefix(other.detail, "USE TEMP B-TREE FOR ORDER BY")
		})
		switch {
		case strings.Contains(step.detail, "_Unnumbered"): // which holds only the last moment's entries
		case access[1] == "SCAN" || strings.Contains(step.detail, "AUTOMATIC"):
			return "it scans: " + step.detail
		case sorted && strings.Contains(statement, " LIMIT ") && !slices.ContainsFunc(terms, func(term string) bool { return narrows(table, term) }):
			return "it sorts a history for a page: " + step.detail
		case access[3] == "TenantId=?":
			if lists--; lists < 0 {
				return "it reads all of a tenant's rows: " + step.detail
			}
		}
	}
	return ""
}

func narrows(table *ddl.Table, term string) bool {
	name := strings.TrimRight(term, "=<>?")
	column := table.Column(name)
	return slices.Contains(fewRows, name) || (column != nil && column.Type == ddl.GUID && strings.HasSuffix(term, "=?"))
}

// tableNamed follows an alias to its table.
func tableNamed(statement, name string) string {
	if before, _, aliased := strings.Cut(statement, `" AS "`+name+`" WHERE`); aliased {
		return before[strings.LastIndexByte(before, '"')+1:]
	}
	return name
}

func (p sqlitePlanner) explain(statement string) (steps []sqliteStep) {
	rows, err := p.db.Query("EXPLAIN QUERY PLAN " + statement)
	if err != nil {
		p.t.Fatalf("%s: %v", statement, err)
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var step sqliteStep
		if err := rows.Scan(&step.id, &step.parent, new(int), &step.detail); err != nil {
			p.t.Fatal(err)
		}
		steps = append(steps, step)
	}
	return steps
}

// postgresPlanner runs a plan and counts the rows that it visits. PostgreSQL rightly passes over an
// index for a value that most rows have, so the plan's terms alone would not tell.
type postgresPlanner struct {
	t  *testing.T
	db *sql.DB
	// limits holds, for each growing table, how many rows are too many to visit at once.
	limits map[string]float64
}

func newPostgresPlanner(t *testing.T, db *sql.DB) postgresPlanner {
	p := postgresPlanner{t, db, map[string]float64{}}
	db.SetMaxOpenConns(1)
	// At the size of a test, reading a whole table is often cheapest, which says nothing of larger ones.
	settings := "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off"
	if _, err := db.Exec(settings); err != nil {
		t.Fatal(err)
	}
	for name := range growingTables(t) {
		var rows float64
		if _, err := db.Exec(`VACUUM ANALYZE "` + name + `"`); err != nil {
			t.Fatal(err)
		}
		if err := db.QueryRow(`SELECT COUNT(*) FROM "` + name + `" WHERE "TenantId" = 'acme'`).Scan(&rows); err != nil {
			t.Fatal(err)
		}
		p.limits[name] = max(100, rows*0.4)
	}
	return p
}

type postgresNode struct {
	Type    string         `json:"Node Type"`
	Table   string         `json:"Relation Name"`
	Index   string         `json:"Index Name"`
	Rows    float64        `json:"Actual Rows"`
	Removed float64        `json:"Rows Removed by Filter"`
	Inputs  []postgresNode `json:"Plans"`
}

func (p postgresPlanner) judge(statement string) string {
	if write := writeStatement.FindStringSubmatch(statement); write != nil { // finds its rows as a query does
		statement = "SELECT * FROM " + write[1] + write[2]
	}
	var text []byte
	var plans []struct{ Plan postgresNode }
	err := p.db.QueryRow("EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) " + statement).Scan(&text)
	if err == nil {
		err = json.Unmarshal(text, &plans)
	}
	if err != nil {
		p.t.Fatalf("%s: %v", statement, err)
	}
	return p.visit(plans[0].Plan)
}

var writeStatement = regexp.MustCompile(`(?s)^(?:UPDATE|DELETE FROM) ("\w+").*?( WHERE \("TenantId" = .*)`)

func (p postgresPlanner) visit(node postgresNode) string {
	if limit, grows := p.limits[node.Table]; grows && (node.Type == "Seq Scan" || node.Rows+node.Removed > limit) {
		return fmt.Sprintf("%s of %s %s visits %.0f rows", node.Type, node.Table, node.Index, node.Rows+node.Removed)
	}
	for _, input := range node.Inputs {
		if problem := p.visit(input); problem != "" {
			return problem
		}
	}
	return ""
}
