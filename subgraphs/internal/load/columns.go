package load

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// A row's field may have a tag such as `for:"retry retryAt"`, which lists every GraphQL field that needs it. A list
// leaves that column out unless one of them is asked for. TestEachFieldReadsTheSameAlone holds the tags.
type optionalColumn struct {
	name   string
	fields []string
}

var optionalColumns sync.Map // reflect.Type to []optionalColumn

func optionalIn(row reflect.Type) (optional []optionalColumn) {
	if known, ok := optionalColumns.Load(row); ok {
		return known.([]optionalColumn)
	}
	for _, field := range reflect.VisibleFields(row) {
		if fields, tagged := field.Tag.Lookup("for"); tagged {
			optional = append(optional, optionalColumn{field.Tag.Get("bun"), strings.Fields(fields)})
		}
	}
	optionalColumns.Store(row, optional)
	return optional
}

// unasked returns the columns that the connection which is being resolved does not need, also as a set of their places.
func unasked(ctx context.Context, row reflect.Type) (columns []string, set uint64) {
	optional := optionalIn(row)
	if len(optional) == 0 {
		return nil, 0
	}
	at := graphql.GetFieldContext(ctx)
	if at == nil || at.Field.Field == nil || at.Field.Definition.Type.Name() != row.Name()+"Connection" {
		return nil, 0
	}
	asked := make([]string, 0, 16)
	note := func(field *ast.Field) { asked = append(asked, field.Name) }
	eachField(at.Field.Selections, func(part *ast.Field) {
		switch part.Name {
		case "nodes":
			eachField(part.SelectionSet, note)
		case "edges":
			eachField(part.SelectionSet, func(node *ast.Field) { eachField(node.SelectionSet, note) })
		}
	})
	columns = make([]string, 0, len(optional))
	for i, column := range optional {
		if !slices.ContainsFunc(column.fields, func(field string) bool { return slices.Contains(asked, field) }) {
			columns, set = append(columns, column.name), set|1<<i
		}
	}
	return columns, set
}

func eachField(selections ast.SelectionSet, visit func(*ast.Field)) {
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.Field:
			visit(selection)
		case *ast.InlineFragment:
			eachField(selection.SelectionSet, visit)
		case *ast.FragmentSpread:
			eachField(selection.Definition.SelectionSet, visit)
		}
	}
}
