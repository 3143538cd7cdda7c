// Package introspect answers __schema and __type from the client schema.
package introspect

import (
	"maps"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/operation"
	"github.com/rungraph/rungraph/gateway/internal/scan"
)

// Schema is a schema, with its types and directives in a stable order.
type Schema struct {
	schema     *ast.Schema
	types      []*ast.Type
	directives []*ast.DirectiveDefinition
}

// New prepares a schema for introspection.
func New(schema *ast.Schema) *Schema {
	s := &Schema{schema: schema, types: references(slices.Sorted(maps.Keys(schema.Types)))}
	for _, name := range slices.Sorted(maps.Keys(schema.Directives)) {
		s.directives = append(s.directives, schema.Directives[name])
	}
	return s
}

// Append appends the value of a __schema or __type field to dst. It stops early, with the JSON
// unfinished, once dst is longer than most.
func (s *Schema) Append(dst []byte, field operation.Group, values operation.Values, most int) []byte {
	w := writer{Schema: s, out: dst, most: most, collector: operation.Collector{Values: values}, collected: map[*operation.Group][]operation.Group{}}
	if field[0].Name == "__schema" {
		w.schemaObject(&field)
	} else {
		w.namedType(&field, s.schema.Types[values.Scalar(field[0].Arguments.ForName("name").Value)])
	}
	return w.out
}

// field is a response key's occurrences. Its address identifies its place in the operation.
type field = *operation.Group

type writer struct {
	*Schema
	out       []byte
	most      int
	collector operation.Collector
	collected map[field][]operation.Group
}

// object writes the selection of parent, and leaves the value of each field to resolve.
func (w *writer) object(parent field, typename string, resolve func(name string, f field)) {
	groups, ok := w.collected[parent]
	if !ok {
		// Introspection has no abstract types, so every valid fragment applies.
		groups = w.collector.Collect(parent.Selections(), func(string) bool { return true })
		w.collected[parent] = groups
	}
	w.raw("{")
	for i := 0; i < len(groups) && len(w.out) <= w.most; i++ {
		if i > 0 {
			w.raw(",")
		}
		w.out = append(scan.AppendString(w.out, groups[i].Key()), ':')
		if name := groups[i][0].Name; name == "__typename" {
			w.text(typename)
		} else {
			resolve(name, &groups[i])
		}
	}
	w.raw("}")
}

func list[T any](w *writer, f field, items []T, write func(field, T)) {
	w.raw("[")
	for i := 0; i < len(items) && len(w.out) <= w.most; i++ {
		if i > 0 {
			w.raw(",")
		}
		write(f, items[i])
	}
	w.raw("]")
}

func (w *writer) raw(json string)   { w.out = append(w.out, json...) }
func (w *writer) null()             { w.raw("null") }
func (w *writer) boolean(flag bool) { w.out = strconv.AppendBool(w.out, flag) }

// text writes null for the empty string.
func (w *writer) text(text string) {
	if text == "" {
		w.null()
		return
	}
	w.out = scan.AppendString(w.out, text)
}

func references(names []string) []*ast.Type {
	types := make([]*ast.Type, len(names))
	for i, name := range names {
		types[i] = ast.NamedType(name, nil)
	}
	return types
}
