package store

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// Within returns a scope that sees only the tenant's rows that are in reach. The zero Reach sees them all again.
func (s Scope) Within(reach graph.Reach) Scope {
	s.reach, s.owning = reach, false
	return s
}

// Owning leaves out the rows in reach that may be read but not changed: those of no project.
func (s Scope) Owning() Scope {
	s.owning = true
	return s
}

// Reach returns what Within was given.
func (s Scope) Reach() graph.Reach { return s.reach }

// reachTest is the condition that a narrow scope adds to every statement.
func (c clauses) reachTest() string {
	reach, own := c.scope.reach, c.table.ownership
	run, project := cmp.Or(own.RunColumn, "RunId"), c.table.byName["ProjectId"]
	switch {
	case reach.RunID != nil && c.table.byName[run] != nil:
		return c.cond(Eq(run, reach.RunID))
	case reach.RunID == nil && project != nil:
		test := c.cond(In(project.Name, reach.Projects...))
		if c.name == ddl.SQLServer { // whose specified tables ignore letter case
			test = c.exactlyIn(test, project, reach.Projects)
		}
		if project.Nullable && !c.scope.owning {
			return "(" + test + " OR " + quote(project.Name) + " IS NULL)"
		}
		return c.unselective(test)
	case own.Parent != nil:
		parent := reflect.TypeOf(own.Parent)
		return c.link(Cond{op: opChild, column: own.Column, other: parent, otherColumn: c.binding.table(parent).keyNames[0]})
	case !c.scope.owning && (own.Shared || reach.RunID == nil):
		return always
	}
	return never
}

// exactlyIn narrows a test as tenantTest does.
func (c clauses) exactlyIn(test string, column *column, values []string) string {
	list := []string{"NULL"}
	for _, value := range values {
		list = append(list, c.literal(value+"."))
	}
	return "(" + test + " AND " + quote(column.Name) + exactly + " + '.' IN (" + strings.Join(list, ", ") + "))"
}
