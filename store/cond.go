package store

import "reflect"

// Cond is a condition on a table's rows. The zero Cond holds for every row. Values are of the
// row's own Go types: an enum's member, a uuid.UUID, a time.Time. A pointer stands for its value.
type Cond struct {
	op     operator
	column string
	values []any
	parts  []Cond
	// other and otherColumn are the table and column that opLinked and opUnlinked look at.
	other       reflect.Type
	otherColumn string
}

type operator string

const (
	opTrue    operator = ""
	opIn      operator = "IN"
	opLt      operator = "<"
	opLe      operator = "<="
	opGt      operator = ">"
	opGe      operator = ">="
	opNull    operator = "IS NULL"
	opNotNull operator = "IS NOT NULL"
	opPrefix  operator = "prefix"
	opLike    operator = "like"
	// opIfNull is its first part where its column is null, and else its second.
	opIfNull   operator = "if null"
	opAnd      operator = "AND"
	opOr       operator = "OR"
	opNot      operator = "NOT"
	opLinked   operator = "linked"
	opUnlinked operator = "unlinked"
	// opChild is opLinked for one row by its key, and never what a statement starts from.
	opChild operator = "child"
	// opParent compares a column with one of the batch's keys, which otherColumn names.
	opParent operator = "parent"
)

func compare(op operator, column string, value any) Cond {
	return Cond{op: op, column: column, values: []any{plain(value)}}
}

// Eq holds where the column has the value. A nil value means IsNull.
func Eq(column string, value any) Cond {
	if plain(value) == nil {
		return IsNull(column)
	}
	return compare(opIn, column, value)
}

// Lt holds where the column is less than the value.
func Lt(column string, value any) Cond { return compare(opLt, column, value) }

// Le holds where the column is at most the value.
func Le(column string, value any) Cond { return compare(opLe, column, value) }

// Gt holds where the column is greater than the value.
func Gt(column string, value any) Cond { return compare(opGt, column, value) }

// Ge holds where the column is at least the value.
func Ge(column string, value any) Cond { return compare(opGe, column, value) }

// In holds where the column has one of the values, of which there may be up to MaxKeys. With none,
// it holds for no row. An enum's UNKNOWN stands for every code with no mapping.
func In[V any](column string, values ...V) Cond {
	cond := Cond{op: opIn, column: column, values: make([]any, len(values))}
	for i, value := range values {
		cond.values[i] = plain(value)
	}
	return cond
}

// IsNull holds where the column has no value.
func IsNull(column string) Cond { return Cond{op: opNull, column: column} }

// NotNull holds where the column has a value.
func NotNull(column string) Cond { return Cond{op: opNotNull, column: column} }

// HasPrefix holds where a text column begins with the prefix. It can use an index.
func HasPrefix(column, prefix string) Cond { return compare(opPrefix, column, prefix) }

// Like holds where a text or GUID column, in any letter case, is the parts with any text between them: Like(column, "", "x")
// for one that ends in x. It cannot use an index.
func Like(column string, parts ...string) Cond {
	cond := In(column, parts...)
	cond.op = opLike
	return cond
}

// IfNull is one condition where the column is null, and another where it is not. A list by that column can use its index.
func IfNull(column string, then, otherwise Cond) Cond {
	return Cond{op: opIfNull, column: column, parts: []Cond{then, otherwise}}
}

// And holds where all of the parts do.
func And(parts ...Cond) Cond { return Cond{op: opAnd, parts: parts} }

// Or holds where any of the parts does.
func Or(parts ...Cond) Cond { return Cond{op: opOr, parts: parts} }

// Not is SQL's NOT: a comparison with NULL holds neither way.
func Not(part Cond) Cond { return Cond{op: opNot, parts: []Cond{part}} }

// Linked holds where a row of U, of the same tenant, meets the conditions and has this row's
// column as its otherColumn.
func Linked[U Row](column, otherColumn string, where ...Cond) Cond {
	return Cond{op: opLinked, column: column, other: reflect.TypeFor[U](), otherColumn: otherColumn, parts: where}
}

// Having is Linked for a row of U that its key finds, where the conditions alone would match many.
func Having[U Row](column, otherColumn string, where ...Cond) Cond {
	cond := Linked[U](column, otherColumn, where...)
	cond.op = opChild
	return cond
}

// Unlinked holds where Linked does not.
func Unlinked[U Row](column, otherColumn string, where ...Cond) Cond {
	cond := Linked[U](column, otherColumn, where...)
	cond.op = opUnlinked
	return cond
}

// IfSet is for a filter's optional value: IfSet(Eq, "HolderId", filter.HolderID).
func IfSet[V any](compare func(string, any) Cond, column string, value *V) Cond {
	if value == nil {
		return Cond{}
	}
	return compare(column, *value)
}

// IfAny is for a filter's optional list: In, unless there are no values.
func IfAny[V any](column string, values []V) Cond {
	if len(values) == 0 {
		return Cond{}
	}
	return In(column, values...)
}

// flatten lists the conditions that must all hold, without the empty ones.
func flatten(conds []Cond) []Cond { return appendFlat(nil, conds) }

func appendFlat(flat, conds []Cond) []Cond {
	for i := range conds {
		switch conds[i].op {
		case opTrue:
		case opAnd:
			flat = appendFlat(flat, conds[i].parts)
		default:
			flat = append(flat, conds[i])
		}
	}
	return flat
}
