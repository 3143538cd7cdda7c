package store

import (
	"context"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/uptrace/bun"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// selector is a Query without its type parameter. All the work is done here, since generic code is
// compiled again for each row type in each package that uses it. A row is a pointer to a struct.
type selector struct {
	scope   Scope
	rowType reflect.Type
	where   []Cond
	order   []string
	limit   int
}

func newSelector(r Reader, rowType reflect.Type) selector {
	return selector{scope: r.scope(), rowType: rowType, limit: -1}
}

func (q selector) and(conds ...Cond) selector {
	q.where = appendFlat(slices.Clip(q.where), conds)
	return q
}

func (q selector) byKey(key ...any) selector {
	for i, column := range q.table().key {
		q = q.and(Eq(column.Name, key[i]))
	}
	return q
}

func (q selector) table() *table { return q.scope.db.binding.table(q.rowType) }

// model is the nil row from which bun takes the table.
func (q selector) model() any { return reflect.Zero(reflect.PointerTo(q.rowType)).Interface() }

func (q selector) clauses(b *binding) clauses {
	return clauses{binding: b, table: b.table(q.rowType), scope: q.scope}
}

// Fingerprint is equal for one scope's queries that select the same rows in the same order. Its
// first word is the table's name.
func (q selector) Fingerprint() string {
	c := q.clauses(q.scope.db.binding)
	if len(q.where) == 0 && len(q.order) == 0 && q.limit < 0 {
		return c.table.fingerprint
	}
	parts := append([]string{c.table.fingerprint, strconv.Itoa(q.limit)}, q.order...)
	for _, cond := range q.where {
		parts = append(parts, c.cond(cond))
	}
	return strings.Join(parts, " ")
}

// KeyColumns returns the table's primary key without the tenant.
func (q selector) KeyColumns() []string { return slices.Clone(q.table().keyNames) }

// Absent reports whether the table is one of our own, which an attached database lacks.
func (q selector) Absent() bool { return q.table().absent }

// sortKeys is the query's order, made total by the primary key.
func (q selector) sortKeys(t *table) []string {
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
func (q selector) selection(c clauses, expressions string) *bun.SelectQuery {
	query := c.builder.NewSelect().Model(q.model()).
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
func (q selector) isNull(key string) bool {
	return slices.ContainsFunc(flatten(q.where), func(cond Cond) bool {
		return cond.op == opNull && cond.column == strings.TrimPrefix(key, "-")
	})
}

func (q selector) all(ctx context.Context) ([]any, error) {
	if q.limit == 0 {
		return nil, nil
	}
	read, err := q.read(ctx, func(b *binding) (string, error) {
		c := q.clauses(b)
		query := q.selection(c, columnList(c.selected()))
		if q.limit < 0 && len(q.order) > 0 {
			query = query.OrderExpr("?", bun.Safe(c.orderBy(q.sortKeys(c.table))))
		}
		return b.render(query)
	}, false, q.clauses(q.scope.db.binding).selected())
	rows := make([]any, len(read))
	for i, r := range read {
		rows[i] = r.row
	}
	return rows, err
}

// one returns the first of all, or nil.
func (q selector) one(ctx context.Context) (any, error) {
	rows, err := q.all(ctx)
	if len(rows) == 0 {
		return nil, err
	}
	return rows[0], nil
}
