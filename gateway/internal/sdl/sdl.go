// Package sdl validates schemas that other GraphQL servers already serve.
package sdl

import (
	"math"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"
)

// Validate builds the schema of doc and the built-in definitions, and folds doc's extensions into its types.
// The composer and the gateway both judge by it. Unlike gqlparser, and like Apollo's composer, it lets a field
// be deprecated where its interface's is not, and is lenient with defaults.
func Validate(doc *ast.SchemaDocument) (*ast.Schema, error) {
	deprecated := map[*ast.FieldDefinition]ast.DirectiveList{}
	var defaults []fallback
	hide := func(owner string, typ *ast.Type, value **ast.Value) {
		if *value != nil {
			defaults = append(defaults, fallback{owner, typ, *value, value})
			// gqlparser does not look into a variable.
			*value = &ast.Value{Kind: ast.Variable, Position: (*value).Position}
		}
	}
	for _, directive := range doc.Directives {
		for _, argument := range directive.Arguments {
			hide("@"+directive.Name+"("+argument.Name+":)", argument.Type, &argument.DefaultValue)
		}
	}
	for _, block := range slices.Concat(doc.Definitions, doc.Extensions) {
		for _, field := range block.Fields {
			if block.Kind != ast.InputObject && slices.ContainsFunc(field.Directives, isDeprecation) {
				deprecated[field] = field.Directives
				field.Directives = slices.DeleteFunc(slices.Clone(field.Directives), isDeprecation)
			}
			hide(block.Name+"."+field.Name, field.Type, &field.DefaultValue)
			for _, argument := range field.Arguments {
				hide(block.Name+"."+field.Name+"("+argument.Name+":)", argument.Type, &argument.DefaultValue)
			}
		}
	}
	whole := validator.PreludeDocument()
	whole.Merge(doc)
	schema, err := validator.ValidateSchemaDocument(whole)
	for field, directives := range deprecated {
		field.Directives = directives
	}
	for _, d := range defaults {
		if *d.place = d.value; err == nil && !fits(schema, d.value, d.typ) {
			err = gqlerror.ErrorPosf(d.value.Position, "%s has the default %s, which is not a value of type %s.", d.owner, d.value, d.typ)
		}
	}
	return schema, err
}

func isDeprecation(directive *ast.Directive) bool { return directive.Name == "deprecated" }

// fallback is a default value that is taken out of its place for a while.
type fallback struct {
	owner string
	typ   *ast.Type
	value *ast.Value
	place **ast.Value
}

// fits overlooks required fields that an object leaves out, and an enum value in quotes.
func fits(schema *ast.Schema, value *ast.Value, t *ast.Type) bool {
	unfit := func(t *ast.Type) func(*ast.ChildValue) bool {
		return func(child *ast.ChildValue) bool { return !fits(schema, child.Value, t) }
	}
	switch {
	case value.Kind == ast.NullValue:
		return !t.NonNull
	case t.Elem != nil && value.Kind == ast.ListValue:
		return !slices.ContainsFunc(value.Children, unfit(t.Elem))
	case t.Elem != nil:
		return fits(schema, value, t.Elem)
	}
	named, isText := schema.Types[t.NamedType], value.Kind == ast.StringValue || value.Kind == ast.BlockValue || value.Kind == ast.EnumValue
	isNumber := value.Kind == ast.IntValue || value.Kind == ast.FloatValue
	number, _ := strconv.ParseFloat(value.Raw, 64) // read only if it is one
	switch {
	case named.Kind == ast.InputObject:
		return value.Kind == ast.ObjectValue && !slices.ContainsFunc(value.Children, func(child *ast.ChildValue) bool {
			field := named.Fields.ForName(child.Name)
			return field == nil || unfit(field.Type)(child)
		})
	case named.Kind == ast.Enum:
		return isText && named.EnumValues.ForName(value.Raw) != nil
	case named.Name == "Int":
		return isNumber && number == float64(int32(number))
	case named.Name == "Float":
		return isNumber
	case named.Name == "Boolean":
		return value.Kind == ast.BooleanValue
	case named.Name == "String":
		return isText
	case named.Name == "ID":
		return isText || isNumber && number == math.Trunc(number)
	}
	return true
}
