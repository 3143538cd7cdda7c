package store

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"github.com/rungraph/rungraph/internal/ddl"
)

// Query selects rows of one table. Its methods return changed copies.
type Query[T Row] struct {
	scope Scope
	where []Cond
	order []string
	limit int
}

// From starts a query on the rows that a scope or a transaction can see.
func From[T Row](r Reader) Query[T] { return Query[T]{scope: r.scope(), limit: -1} }

// Where adds conditions, all of which must hold.
func (q Query[T]) Where(conds ...Cond) Query[T] {
	q.where = slices.Concat(q.where, conds)
	return q
}

// OrderBy sorts by columns, each with a leading "-" for descending order. The primary key breaks
// ties, in the direction of the last column. Dialects differ on where nulls go and on the order of GUIDs.
func (q Query[T]) OrderBy(keys ...string) Query[T] {
	q.order = keys
	return q
}

// Limit keeps the first n rows; 0 keeps none.
func (q Query[T]) Limit(n int) Query[T] {
	q.limit = max(n, 0)
	return q
}

// Fingerprint is equal for queries that select the same rows in the same order.
func (q Query[T]) Fingerprint() string {
	c := q.clauses(q.scope.db.binding)
	return fmt.Sprint(c.table.Name, " ", c.where(q.where), q.order, q.limit)
}

func (q Query[T]) clauses(b *binding) clauses {
	return clauses{binding: b, table: tableOf[T](b), scope: q.scope}
}

// sortKeys is the query's order, made total by the primary key.
func (q Query[T]) sortKeys(t *table) []string {
	keys, direction := slices.Clone(q.order), ""
	if len(keys) > 0 && strings.HasPrefix(keys[len(keys)-1], "-") {
		direction = "-"
	}
	for _, column := range t.key {
		if !slices.Contains(keys, column.Name) && !slices.Contains(keys, "-"+column.Name) {
			keys = append(keys, direction+column.Name)
		}
	}
	if len(keys) == 0 {
		return []string{ddl.TenantColumn}
	}
	return keys
}

// selection builds a SELECT of the expressions, with the query's conditions and limit.
func (q Query[T]) selection(c clauses, expressions string) *bun.SelectQuery {
	query := c.builder.NewSelect().Model((*T)(nil)).
		ColumnExpr("?", bun.Safe(expressions)).
		Where("?", bun.Safe(c.where(q.where)))
	if q.limit > 0 { // SQL Server takes a limit only with an order
		keys := q.sortKeys(c.table)
		if c.name == ddl.SQLite { // which sorts every row, rather than follow an index, by a time that is null
			keys = slices.DeleteFunc(keys, q.isNull)
		}
		query = query.OrderExpr("?", bun.Safe(c.orderBy(keys))).Limit(int64(q.limit))
	}
	return query
}

// isNull reports whether the query selects only rows in which a sort key is null.
func (q Query[T]) isNull(key string) bool {
	return slices.ContainsFunc(flatten(q.where), func(cond Cond) bool {
		return cond.op == opNull && cond.column == strings.TrimPrefix(key, "-")
	})
}

// All returns the rows, in no particular order unless the query has one or a limit.
func (q Query[T]) All(ctx context.Context) ([]*T, error) {
	if q.limit == 0 {
		return nil, nil
	}
	read, err := readRows[T](ctx, q.scope, func(b *binding) (string, error) {
		c := q.clauses(b)
		query := q.selection(c, columnList(c.selected()))
		if q.limit < 0 && len(q.order) > 0 {
			query = query.OrderExpr("?", bun.Safe(c.orderBy(q.sortKeys(c.table))))
		}
		return b.render(query)
	}, false, q.clauses(q.scope.db.binding).selected())
	if len(read) == 0 {
		return nil, err
	}
	rows := make([]*T, len(read))
	for i, r := range read {
		rows[i] = r.row
	}
	return rows, nil
}

// First returns the first row, or nil if there is none.
func (q Query[T]) First(ctx context.Context) (*T, error) { return first(q.Limit(1).All(ctx)) }

func first[T any](rows []*T, err error) (*T, error) {
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return rows[0], nil
}

// Get returns the row with the primary key, which is given without the tenant, or nil.
func Get[T Row](ctx context.Context, r Reader, key ...any) (*T, error) {
	return first(byKey[T](r, key).All(ctx))
}

func byKey[T Row](r Reader, key []any) Query[T] {
	q := From[T](r)
	for i, name := range q.KeyColumns() {
		q = q.Where(Eq(name, key[i]))
	}
	return q
}

// KeyColumns returns the table's primary key without the tenant.
func (q Query[T]) KeyColumns() []string {
	key := tableOf[T](q.scope.db.binding).key
	names := make([]string, len(key))
	for i, column := range key {
		names[i] = column.Name
	}
	return names
}

// Count returns the number of rows. It ignores a limit.
func (q Query[T]) Count(ctx context.Context) (int, error) {
	total, err := first(q.Totals(ctx, nil))
	if total == nil {
		return 0, err
	}
	return total.Count, nil
}

// Tenants counts the rows of each tenant that has any. It is for a query on DB.AcrossTenants.
func (q Query[T]) Tenants(ctx context.Context) (map[string]int, error) {
	totals, err := q.Totals(ctx, []string{ddl.TenantColumn})
	counts := make(map[string]int, len(totals))
	for _, total := range totals {
		counts[tableOf[T](q.scope.db.binding).tenant.value(reflect.ValueOf(total.Row).Elem()).(string)] = total.Count
	}
	return counts, err
}

// Absent reports whether the table is one of our own, which an attached database lacks.
func (q Query[T]) Absent() bool { return tableOf[T](q.scope.db.binding).absent }

// Total sums up one group of rows.
type Total[T Row] struct {
	// Row holds the group's columns and the sums, each in its own field.
	Row   *T
	Count int
}

// Totals groups the rows by columns, in their order, and counts them and sums the named integer or
// decimal columns exactly. With no grouping there is one total. It ignores a limit.
func (q Query[T]) Totals(ctx context.Context, groupBy []string, sums ...string) ([]*Total[T], error) {
	q.limit = -1
	t := tableOf[T](q.scope.db.binding)
	var columns []*column
	for _, name := range slices.Concat(groupBy, sums) {
		columns = append(columns, t.column(name))
	}
	read, err := readRows[T](ctx, q.scope, func(b *binding) (string, error) {
		c := q.clauses(b)
		groups := make([]string, len(groupBy))
		for i, name := range groupBy {
			groups[i] = c.group(t.column(name))
		}
		expressions := append([]string{"COUNT(*)"}, groups...)
		for _, name := range sums {
			expressions = append(expressions, c.sum(t.column(name)))
		}
		query := q.selection(c, strings.Join(expressions, ", "))
		if len(groups) > 0 {
			order := strings.Join(groups, ", ")
			if c.name == ddl.SQLite {
				order = c.orderBy(groupBy)
			}
			query = query.GroupExpr("?", bun.Safe(strings.Join(groups, ", "))).OrderExpr("?", bun.Safe(order))
		}
		return b.render(query)
	}, true, columns)
	var totals []*Total[T]
	for _, r := range read {
		totals = append(totals, &Total[T]{r.row, r.number})
	}
	if t.absent && len(groupBy) == 0 {
		totals = []*Total[T]{{Row: new(T)}}
	}
	return totals, err
}

// group is a column as rows are grouped by it. acme and ACME are two tenants.
func (c clauses) group(column *column) string {
	if c.name == ddl.SQLServer && column.Name == ddl.TenantColumn && column.Collation == "" {
		return quote(column.Name) + exactly
	}
	return quote(column.Name)
}

func (c clauses) sum(column *column) string {
	switch {
	case column.Type == ddl.Decimal && c.name == ddl.SQLite: // which would add floats
		return fmt.Sprintf("COALESCE(SUM(CAST(round(%s * 1e%d) AS INTEGER)), 0) || 'e-%[2]d'", quote(column.Name), column.Scale)
	case column.Type == ddl.Decimal:
		return "COALESCE(SUM(" + quote(column.Name) + "), 0)"
	}
	return "CAST(COALESCE(SUM(CAST(" + quote(column.Name) + " AS bigint)), 0) AS bigint)"
}
