package store

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

const (
	always = "1 = 1"
	never  = "1 = 0"
)

// clauses writes the SQL fragments for one table in one dialect and scope.
type clauses struct {
	*binding
	table *table
	scope Scope
	// alias is the table's name in the statement, if it is not its own.
	alias string
}

// where is the scope's tests of tenant and reach, and the conditions. Every statement's WHERE comes from here.
func (c clauses) where(conds []Cond) string {
	var terms []string
	if !c.scope.everyTenant {
		terms = append(terms, c.tenantTest())
	}
	if c.scope.reach.Narrow() {
		terms = append(terms, c.reachTest())
	}
	for _, cond := range flatten(conds) {
		terms = append(terms, c.cond(cond))
	}
	if len(terms) == 0 {
		return always
	}
	return strings.Join(terms, " AND ")
}

func (c clauses) tenantTest() string {
	test := `"TenantId" = ` + c.literal(c.scope.tenant)
	if c.name == ddl.SQLServer {
		// The first test uses the index. The second is exact: the dot makes trailing spaces count.
		return test + ` AND "TenantId"` + exactly + ` + '.' = ` + c.literal(c.scope.tenant+".")
	}
	return c.unselective(test)
}

// unselective tells SQLite, which has no statistics to go by, to prefer an index on another term.
func (c clauses) unselective(test string) string {
	if c.name == ddl.SQLite {
		return "likelihood(" + test + ", 0.5)"
	}
	return test
}

// selective is the opposite, for a test that a GUID column has a value. Behind the tenant in an
// index, SQLite would otherwise take it to narrow the rows less than a state does.
func (c clauses) selective(column *column, test string) string {
	if c.name == ddl.SQLite && column.Type == ddl.GUID {
		return "likelihood(" + test + ", 0.001)"
	}
	return test
}

func (c clauses) literal(value any) string {
	if id, isGUID := value.(uuid.UUID); isGUID && c.name != ddl.SQLServer { // as bun writes it, at a tenth of the cost
		return "'" + id.String() + "'"
	}
	return string(c.builder.QueryGen().Append(nil, value))
}

// operand is a column as it is compared and ordered.
func (c clauses) operand(column *column) string {
	if column.Type == ddl.Time && c.name == ddl.SQLite {
		return ddl.SQLiteTicks(quote(column.Name))
	}
	return quote(column.Name)
}

// comparand is a value as it is compared with the column's operand. It is not ok if the column
// could not hold such a value, which then matches no row.
func (c clauses) comparand(column *column, value any) (text string, ok bool) {
	if t, isTime := value.(time.Time); isTime && c.name == ddl.SQLite {
		// The plus takes away the cast's affinity, with which an index on an expression is not searched.
		return "+CAST('" + strconv.FormatInt(t.Unix()*1e7+int64(t.Nanosecond()/100), 10) + "' AS INTEGER)", true
	}
	if v := reflect.ValueOf(value); v.Kind() == reflect.String {
		if column.Type == ddl.GUID {
			id, err := uuid.Parse(v.String())
			if err != nil {
				return "", false
			}
			value = id
		} else if strings.ContainsRune(v.String(), 0) {
			return "", false
		}
	}
	if c.name == ddl.SQLServer && value != nil {
		return c.sqlServerComparand(column, value), true
	}
	return c.literal(c.storable(value)), value != nil
}

func (c clauses) cond(cond Cond) string {
	switch cond.op {
	case opTrue:
		return always
	case opAnd, opOr:
		return c.junction(cond)
	case opNot:
		return "NOT (" + c.cond(cond.parts[0]) + ")"
	case opIfNull:
		return c.cond(Or(And(IsNull(cond.column), cond.parts[0]), And(NotNull(cond.column), cond.parts[1])))
	case opLinked, opUnlinked, opChild:
		return c.link(cond)
	}
	column := c.table.column(cond.column)
	operand := c.operand(column)
	switch cond.op {
	case opIn:
		return c.in(column, cond.values)
	case opLike:
		return c.like(column, cond.values)
	case opNull:
		return c.unselective(operand + " IS NULL")
	case opNotNull:
		return operand + " IS NOT NULL"
	case opParent:
		return c.selective(column, operand+" = "+cond.otherColumn+c.collatedAs(column, ""))
	}
	value, ok := c.comparand(column, cond.values[0])
	switch {
	case !ok:
		return never
	case cond.op == opPrefix:
		return c.prefix(operand, cond.values[0].(string))
	}
	return operand + " " + string(cond.op) + " " + value
}

func (c clauses) junction(cond Cond) string {
	if len(cond.parts) == 0 {
		return map[operator]string{opAnd: always, opOr: never}[cond.op]
	}
	terms := make([]string, len(cond.parts))
	for i, part := range cond.parts {
		terms[i] = c.cond(part)
	}
	return "(" + strings.Join(terms, " "+string(cond.op)+" ") + ")"
}

func (c clauses) in(column *column, values []any) string {
	if column.codes == nil {
		return c.oneOf(column, values)
	}
	var codes []any
	unknown := false
	for _, value := range values {
		member := reflect.ValueOf(value).String()
		unknown = unknown || member == graph.Unknown
		for _, code := range column.codes.codes[member] {
			if !slices.Contains(codes, code) {
				codes = append(codes, code)
			}
		}
	}
	if unknown {
		return "(" + c.oneOf(column, codes) + " OR NOT (" + c.oneOf(column, column.codes.all) + "))"
	}
	return c.unselective(c.oneOf(column, codes))
}

func (c clauses) oneOf(column *column, values []any) string {
	list := make([]string, 0, len(values))
	for _, value := range values {
		if text, ok := c.comparand(column, value); ok {
			list = append(list, text)
		}
	}
	switch len(list) {
	case 0:
		return never
	case 1:
		return c.selective(column, c.operand(column)+" = "+list[0])
	}
	return c.operand(column) + " IN (" + strings.Join(list, ", ") + ")"
}

func (c clauses) prefix(operand, prefix string) string {
	if c.name == ddl.SQLite { // whose LIKE ignores case, and so cannot use our indexes
		return fmt.Sprintf("(%s >= %s AND %[1]s < %[3]s)", operand, c.literal(prefix), c.literal(prefix+"\U0010FFFF"))
	}
	return operand + " LIKE " + c.literal(wildcards.Replace(prefix)+"%") + " ESCAPE '!'"
}

var wildcards = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_", "[", "![")

func (c clauses) like(column *column, parts []any) string {
	const longest = 4000 // SQL Server refuses a longer pattern
	escaped := make([]string, len(parts))
	for i, part := range parts {
		escaped[i] = wildcards.Replace(part.(string))
	}
	pattern, operand := strings.Join(escaped, "%"), quote(column.Name)
	if len(pattern) > longest || strings.ContainsRune(pattern, 0) {
		return never
	}
	if column.Type == ddl.GUID && c.name != ddl.SQLite {
		operand = "CAST(" + operand + " AS varchar(36))"
	}
	return "LOWER(" + operand + ") LIKE LOWER(" + c.literal(pattern) + ") ESCAPE '!'"
}

func (c clauses) link(cond Cond) string {
	inner := clauses{c.binding, c.binding.table(cond.other), c.scope, c.alias + "linked"}
	if inner.table.absent {
		return map[operator]string{opLinked: never, opChild: never, opUnlinked: always}[cond.op]
	}
	from := " FROM " + c.tableName(inner.table.Name) + " AS " + quote(inner.alias) + " WHERE " + inner.where(cond.parts)
	own, other := c.table.column(cond.column), inner.table.column(cond.otherColumn)
	if cond.op == opLinked && !c.scope.everyTenant { // SQLite starts from the subquery only in this form
		return quote(own.Name) + " IN (SELECT " + quote(other.Name) + c.collatedAs(own, other.Collation) + from + ")"
	}
	outer, linked := quote(cmp.Or(c.alias, c.table.Name))+".", " AND "+quote(inner.alias)+"."
	equal := func(other, own *column) string {
		return linked + quote(other.Name) + " = " + outer + quote(own.Name) + c.collatedAs(other, own.Collation)
	}
	exists := "EXISTS (SELECT 1" + from + equal(other, own)
	if c.scope.everyTenant {
		exists += equal(inner.table.tenant, c.table.tenant)
		if c.name == ddl.SQLServer && inner.table.tenant.Collation == "" {
			exists += linked + `"TenantId" = ` + outer + `"TenantId"` + exactly
		}
	}
	if cond.op == opChild && c.name == ddl.SQLite { // which would else make a join of it, and index the whole table for that
		exists += " LIMIT 1"
	}
	if cond.op == opUnlinked {
		return "NOT " + exists + ")"
	}
	return exists + ")"
}

// orderBy writes sort keys: column names, each with a leading "-" for descending order.
func (c clauses) orderBy(keys []string) string {
	terms := make([]string, len(keys))
	for i, key := range keys {
		name, descending := strings.CutPrefix(key, "-")
		terms[i] = c.operand(c.table.column(name))
		if descending {
			terms[i] += " DESC"
		}
	}
	return strings.Join(terms, ", ")
}

// selected lists the columns to read. A scope with a tenant has no need to read that one.
func (c clauses) selected() []*column {
	return slices.DeleteFunc(slices.Clone(c.table.columns), func(column *column) bool {
		return (column == c.table.tenant && !c.scope.everyTenant) || slices.Contains(c.scope.omitted, column.Name)
	})
}

func columnList(columns []*column) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return quote(strings.Join(names, `", "`))
}
