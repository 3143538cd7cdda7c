package databases_test

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/tsql"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestMain(m *testing.M) { rig.Main(m) }

// step is what the workload is doing.
type step struct {
	name    string
	mayScan bool
	// repeats is set for a link with a filter, whose statement joins the conditions of two others.
	// It must pass the rules as any other, but is left out of the golden files.
	repeats bool
}

func mustSeek(name string) step { return step{name: name} }
func mayScan(name string) step  { return step{name: name, mayScan: true} }

// sentStatement is a statement with its values, in the dialect under test.
type sentStatement struct{ step, text string }

type statementLog struct {
	mu   sync.Mutex
	step step
	// shapes holds each service's statements as SQL Server would get them.
	shapes map[string]map[string]bool
	// seeks holds the statements that may not scan, by their shape.
	seeks map[string]sentStatement
}

func newStatementLog() *statementLog {
	return &statementLog{shapes: map[string]map[string]bool{}, seeks: map[string]sentStatement{}}
}

func (l *statementLog) during(s step) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.step = s
}

func (l *statementLog) asSQLServer(service, statement string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.shapes[service] == nil {
		l.shapes[service] = map[string]bool{}
	}
	if !l.step.repeats {
		l.shapes[service][tsql.Shape(statement)] = true
	}
}

var guids = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}`)

func (l *statementLog) sent(statement string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.step.mayScan || strings.HasPrefix(statement, "INSERT") {
		return
	}
	// In the other dialects a shape keeps its names and codes, so rare and common ones are both tried.
	key := guids.ReplaceAllString(tsql.Shape(statement), "")
	if _, known := l.seeks[key]; !known {
		l.seeks[key] = sentStatement{l.step.name, statement}
	}
}

func (l *statementLog) sortedSeeks() []sentStatement {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.SortedFunc(maps.Values(l.seeks), func(a, b sentStatement) int { return strings.Compare(a.step+a.text, b.step+b.text) })
}

// Each store that dbtest opens has its statements parsed as T-SQL. This test also keeps them, and
// reads their plans.
func TestEveryStatement(t *testing.T) {
	url, runs := dbtest.URL(t), 150
	if dbtest.Dialect() == ddl.Postgres {
		runs = 1500 // enough for its planner to care
	}
	log := newStatementLog()
	runWorkload(t, url, runs, log)
	if dbtest.Dialect() != ddl.SQLite {
		return // other data and other GUID orders take other branches
	}
	for service, shapes := range log.shapes {
		compareGolden(t, filepath.Join("testdata", "sqlserver", service+".sql"), slices.Sorted(maps.Keys(shapes)))
	}
}

func compareGolden(t *testing.T, path string, got []string) {
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(got, ";\n")+";\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	kept, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Split(strings.TrimSuffix(string(kept), ";\n"), ";\n")
	for what, lists := range map[string][2][]string{"new": {got, want}, "no longer sent": {want, got}} {
		only := slices.DeleteFunc(slices.Clone(lists[0]), func(statement string) bool { return slices.Contains(lists[1], statement) })
		if len(only) > 0 {
			t.Errorf("%s: %d statements are %s; if that is meant, run with -update. The first is\n%s", path, len(only), what, only[0])
		}
	}
}
