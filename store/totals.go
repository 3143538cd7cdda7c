package store

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// Count returns the number of rows. It ignores a limit.
func (q selector) Count(ctx context.Context) (int, error) {
	totals, err := q.totals(ctx, nil, nil)
	if err != nil {
		return 0, err
	}
	return totals[0].number, nil
}

// Tenants counts the rows of each tenant that has any. It is for a query on DB.AcrossTenants.
func (q selector) Tenants(ctx context.Context) (map[string]int, error) {
	totals, err := q.totals(ctx, []string{ddl.TenantColumn}, nil)
	counts := make(map[string]int, len(totals))
	for _, total := range totals {
		counts[q.table().tenant.value(reflect.ValueOf(total.row).Elem()).(string)] = total.number
	}
	return counts, err
}

// totals returns a row for each group, numbered with its count.
func (q selector) totals(ctx context.Context, groupBy, sums []string) ([]numbered, error) {
	q.limit = -1
	t := q.table()
	var columns []*column
	for _, name := range slices.Concat(groupBy, sums) {
		columns = append(columns, t.column(name))
	}
	read, err := q.read(ctx, func(b *binding) (string, error) {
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
			if c.name == ddl.SQLite && groupBy[0] != ddl.TenantColumn {
				order = c.orderBy(groupBy)
			}
			query = query.GroupExpr("?", bun.Safe(strings.Join(groups, ", "))).OrderExpr("?", bun.Safe(order))
		}
		return b.render(query)
	}, true, columns)
	if t.absent && len(groupBy) == 0 {
		read = []numbered{{row: reflect.New(q.rowType).Interface()}}
	}
	return read, err
}

// group is a column as rows are grouped by it. acme and ACME are two tenants.
func (c clauses) group(column *column) string {
	if c.name == ddl.SQLServer && column.Name == ddl.TenantColumn && column.Collation == "" {
		return quote(column.Name) + exactly
	}
	if c.name == ddl.SQLite && column.Name == ddl.TenantColumn { // which would else read a whole table in the order of its key
		return "+" + quote(column.Name)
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
