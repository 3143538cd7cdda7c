package load

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Parent is the columns that tie rows to the object being resolved, with its values.
type Parent struct {
	columns []string
	key     store.Key
}

// Root is the Parent of a root field's list.
var Root Parent

// By is the Parent of the rows whose column has the value, which must be comparable and not a pointer.
func By(column string, value any) Parent { return Root.And(column, value) }

// And adds a column, up to three.
func (p Parent) And(column string, value any) Parent {
	p.key[len(p.columns)] = value
	p.columns = append(p.columns[:len(p.columns):len(p.columns)], column)
	return p
}

// name returns the name of the loader that reads a query's rows for many such parents.
func (p Parent) name(kind, fingerprint string) name {
	n := name{kind: kind, query: fingerprint}
	copy(n.columns[:], p.columns)
	return n
}

// All returns the parent's rows that the query selects. The list is empty if there are none, and
// nil if an attached database lacks the table.
func All[T store.Row](ctx context.Context, q store.Query[T], parent Parent) ([]*T, error) {
	if q.Absent() {
		return nil, nil
	}
	rows, err := batch(ctx, parent.name("rows", q.Fingerprint()), parent.key,
		func(ctx context.Context, keys []store.Key) ([][]*T, error) { return q.Each(ctx, parent.columns, keys) })
	if rows == nil && err == nil {
		rows = []*T{}
	}
	return rows, err
}

// First returns the first of All, or nil.
func First[T store.Row](ctx context.Context, q store.Query[T], parent Parent) (*T, error) {
	rows, err := All(ctx, q, parent)
	if len(rows) == 0 {
		return nil, err
	}
	return rows[0], nil
}

// Count returns the number of the parent's rows that the query selects.
func Count[T store.Row](ctx context.Context, q store.Query[T], parent Parent) (int, error) {
	return batch(ctx, parent.name("count", q.Fingerprint()), parent.key,
		func(ctx context.Context, keys []store.Key) ([]int, error) {
			return q.CountEach(ctx, parent.columns, keys)
		})
}

// One returns the row with the primary key, which is given without the tenant, or nil.
func One[T store.Row](ctx context.Context, key ...any) (*T, error) {
	q := From[T](ctx)
	parent := Parent{columns: q.KeyColumns()}
	copy(parent.key[:], key)
	return First(ctx, q, parent)
}

// Field returns a field of the row that One would return, or the zero value if there is none.
func Field[T store.Row, V any](ctx context.Context, field func(*T) V, key ...any) (value V, err error) {
	row, err := One[T](ctx, key...)
	if row != nil {
		value = field(row)
	}
	return value, err
}

// Link is One for a nullable foreign key.
func Link[T store.Row, K comparable](ctx context.Context, key *K) (*T, error) {
	if key == nil {
		return nil, nil
	}
	return One[T](ctx, *key)
}

// ByGUID is One for a root field's argument "id", or an entity's key.
func ByGUID[T store.Row](ctx context.Context, id string) (*T, error) {
	key, err := GUID("id", id)
	if err != nil {
		return nil, err
	}
	return One[T](ctx, key)
}

// ByName is One for a root field's argument "id", where the key is text of at most limit characters.
func ByName[T store.Row](ctx context.Context, id string, limit int) (*T, error) {
	if err := Name("id", id, limit); err != nil {
		return nil, err
	}
	return One[T](ctx, id)
}

// GUID returns the value of a query's argument, or an error that names the argument.
func GUID(argument, value string) (uuid.UUID, error) {
	id, ok := rule.ParseGUID(value)
	if !ok {
		return id, graph.BadArgument(argument, "must be a GUID, not %s", rule.Quote(value))
	}
	return id, nil
}

// Name refuses an argument that no column of that length could hold.
func Name(argument, value string, limit int) error {
	if value == "" || rule.Length(value) > limit || strings.ContainsRune(value, 0) {
		return graph.BadArgument(argument, "must have 1 to %d characters, and no NUL", limit)
	}
	return nil
}
