package store

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// MaxKeys is the most keys or values that one statement takes. SQL Server allows 2,100 parameters.
const MaxKeys = 500

// Key is the values of up to three columns, by which a batch finds one parent's rows.
type Key [3]any

// batch is the parents of a statement that answers for several at once. Each result row begins with
// its parent's index, so rows find their parent however the database compares keys.
type batch struct {
	columns []string
	keys    []Key
}

// chunks splits a batch into statements, and gives each one's offset.
func (p batch) chunks(run func(offset int, chunk batch) error) error {
	for offset := 0; offset < len(p.keys); offset += MaxKeys {
		if err := run(offset, batch{p.columns, p.keys[offset:min(offset+MaxKeys, len(p.keys))]}); err != nil {
			return err
		}
	}
	return nil
}

// batchForm fixes the form of a binding's batches. By default it follows their size.
type batchForm int

const (
	formBySize batchForm = iota
	formLone
	formSeveral
)

// lone reports whether the statement holds one parent's values in its conditions, which gives the
// database the best plan. Otherwise they refer to a table of values.
func (p batch) lone(c clauses) bool {
	return len(p.columns) == 0 || c.form == formLone || (c.form == formBySize && len(p.keys) == 1)
}

// match returns the conditions that tie a row to its parent.
func (p batch) match(c clauses) []Cond {
	conds := make([]Cond, len(p.columns))
	for i, name := range p.columns {
		if p.lone(c) {
			conds[i] = compare(opIn, name, p.keys[0][i])
		} else {
			conds[i] = Cond{op: opParent, column: name, otherColumn: `"parent"."key` + strconv.Itoa(i) + `"`}
		}
	}
	return conds
}

// values returns the table of parents: what the statement must begin with, and the table for its FROM.
func (p batch) values(c clauses) (with, table string) {
	names := `"parent" ("n"`
	for i := range p.columns {
		names += `, "key` + strconv.Itoa(i) + `"`
	}
	names += ")"
	rows := make([]string, len(p.keys))
	for n, key := range p.keys {
		row := "(" + strconv.Itoa(n)
		for i, name := range p.columns {
			row += ", " + c.typed(c.table.column(name), plain(key[i]))
		}
		rows[n] = row + ")"
	}
	list := "(VALUES " + strings.Join(rows, ", ") + ")"
	if c.name == ddl.SQLite {
		return "WITH " + names + " AS " + list + " ", `"parent"`
	}
	return "", list + " AS " + names
}

// typed is a key in a table of values, where nothing else tells the server its type.
func (c clauses) typed(column *column, value any) string {
	text, ok := c.comparand(column, value)
	if !ok {
		text = "NULL"
	}
	if c.name == ddl.SQLite || (ok && column.Type == ddl.Text) || strings.HasPrefix(text, "CAST(") {
		return text
	}
	return "CAST(" + text + " AS " + column.TypeIn(c.name) + ")"
}

func (q selector) each(ctx context.Context, all batch) ([][]any, error) {
	found := make([][]any, len(all.keys))
	if q.limit == 0 {
		return found, nil
	}
	err := all.chunks(func(offset int, parents batch) error {
		read, err := readArms(ctx, []arm{{query: q}}, parents)
		for _, r := range read {
			found[offset+r.number] = append(found[offset+r.number], r.row)
		}
		return err
	})
	return found, err
}

// CountEach is Count for each key.
func (q selector) CountEach(ctx context.Context, columns []string, keys []Key) ([]int, error) {
	q.limit = -1
	counts := make([]int, len(keys))
	err := batch{columns, keys}.chunks(func(offset int, parents batch) error {
		read, err := q.read(ctx, func(b *binding) (string, error) {
			c := q.clauses(b)
			counting, err := b.render(q.and(parents.match(c)...).selection(c, "COUNT(*)"))
			if parents.lone(c) {
				return counting, err
			}
			with, table := parents.values(c)
			return with + `SELECT (` + counting + `) FROM ` + table + ` ORDER BY "n"`, err
		}, true, nil)
		for i, r := range read {
			counts[offset+i] = r.number
		}
		return err
	})
	return counts, err
}

// arm is one index range of a list. Arms share an order, within which their segment comes first.
type arm struct {
	segment int
	query   selector
}

// readArms reads every arm for every parent, in order, with one statement whose cost follows the
// arms' limits and not the size of the table. A row's number is its parent's index.
func readArms(ctx context.Context, arms []arm, parents batch) ([]numbered, error) {
	q := arms[0].query
	own := q.clauses(q.scope.db.binding)
	// SQLite would copy each row into a sorter, and work its time's ticks out again.
	sortsHere := func(c clauses) bool { return c.name == ddl.SQLite && !parents.lone(c) }
	rows, err := q.read(ctx, func(b *binding) (string, error) {
		c := q.clauses(b)
		var with, table string
		if !parents.lone(c) {
			with, table = parents.values(c)
		}
		selects := make([]string, len(arms))
		for i, arm := range arms {
			arm.query = arm.query.and(parents.match(c)...)
			var err error
			if selects[i], err = arm.selection(c, table); err != nil {
				return "", err
			}
		}
		if sortsHere(c) {
			return with + strings.Join(selects, " UNION ALL "), nil
		}
		from := "(" + strings.Join(selects, " UNION ALL ") + `) AS "arms"`
		n := `"n"`
		switch {
		case table == "":
			n = `0 AS "n"`
		case c.name == ddl.Postgres:
			from = table + " CROSS JOIN LATERAL " + from
		case c.name == ddl.SQLServer:
			from = table + " CROSS APPLY " + from
		}
		text := fmt.Sprintf(`%sSELECT %s, %s FROM %s ORDER BY "segment", %s`,
			with, n, columnList(c.selected()), from, c.orderBy(q.sortKeys(c.table)))
		if table == "" && len(arms) > 1 && c.name != ddl.SQLServer { // the caller drops any rows past the limit
			text += " LIMIT " + strconv.Itoa(q.limit)
		}
		return text, nil
	}, true, own.selected())
	if err == nil && sortsHere(own) {
		slices.SortFunc(rows, own.table.inOrder(q.sortKeys(own.table)))
		for i := range rows {
			rows[i].number /= segments
		}
	}
	return rows, err
}

// inOrder compares rows by their numbers, and then as SQLite does by the sort keys.
func (t *table) inOrder(keys []string) func(a, b numbered) int {
	return func(a, b numbered) int {
		order := cmp.Compare(a.number, b.number)
		for i := 0; order == 0 && i < len(keys); i++ {
			name, descending := strings.CutPrefix(keys[i], "-")
			if order = t.column(name).compare(reflect.ValueOf(a.row).Elem(), reflect.ValueOf(b.row).Elem()); descending {
				order = -order
			}
		}
		return order
	}
}

func (a arm) selection(c clauses, parents string) (string, error) {
	columns := c.selected()
	if len(c.table.key) == 0 && !slices.Contains(columns, c.table.tenant) {
		columns = append(columns, c.table.tenant) // the only thing to sort by
	}
	expressions := strconv.Itoa(a.segment) + ` AS "segment", ` + columnList(columns)
	if parents == "" || c.name != ddl.SQLite {
		rows, err := c.render(a.query.selection(c, expressions))
		return "SELECT * FROM (" + rows + `) AS "arm"`, err
	}
	// SQLite has no lateral join. CROSS JOIN keeps the parents as the outer loop.
	join := fmt.Sprintf(`SELECT "n" * %d + %d, `, segments, a.segment) + columnList(c.selected()) + " FROM " + parents + " CROSS JOIN " + quote(c.table.Name) + ` AS "row" WHERE `
	if a.query.limit < 0 {
		c.alias = "row"
		return join + c.where(a.query.where), nil
	}
	ids, err := c.render(a.query.selection(c, "rowid"))
	return join + `"row".rowid IN (` + ids + ")", err
}
