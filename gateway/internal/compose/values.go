package compose

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// canonical prints a value so that 1 equals 1.0, and the order of an object's fields does not matter.
func canonical(value *ast.Value) string {
	if value == nil {
		return "none"
	}
	parts := each(value.Children, func(child *ast.ChildValue) string { return child.Name + ":" + canonical(child.Value) })
	switch value.Kind {
	case ast.ObjectValue:
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	case ast.ListValue:
		return "[" + strings.Join(parts, ",") + "]"
	case ast.FloatValue:
		if number, err := strconv.ParseFloat(value.Raw, 64); err == nil {
			return strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	return value.String()
}

func stringValue(text string) *ast.Value { return &ast.Value{Kind: ast.StringValue, Raw: text} }

func enumValue(name string) *ast.Value { return &ast.Value{Kind: ast.EnumValue, Raw: name} }

func boolValue(truth bool) *ast.Value {
	return &ast.Value{Kind: ast.BooleanValue, Raw: strconv.FormatBool(truth)}
}

func listValue(values []*ast.Value) *ast.Value {
	return &ast.Value{Kind: ast.ListValue, Children: each(values, func(v *ast.Value) *ast.ChildValue { return &ast.ChildValue{Value: v} })}
}

// use is a directive being built.
type use struct{ *ast.Directive }

func newUse(name string) use { return use{&ast.Directive{Name: name}} }

func (u use) with(name string, value *ast.Value) use {
	u.Arguments = append(u.Arguments, &ast.Argument{Name: name, Value: value})
	return u
}
