package introspect

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/operation"
	"github.com/rungraph/rungraph/gateway/internal/scan"
)

func (w *writer) schemaObject(parent field) {
	w.object(parent, "__Schema", func(name string, f field) {
		switch name {
		case "description":
			w.text(w.schema.Description)
		case "types":
			list(w, f, w.types, w.typeObject)
		case "queryType":
			w.namedType(f, w.schema.Query)
		case "mutationType":
			w.namedType(f, w.schema.Mutation)
		case "subscriptionType":
			w.namedType(f, w.schema.Subscription)
		case "directives":
			list(w, f, w.directives, w.directiveObject)
		default:
			w.null()
		}
	})
}

func (w *writer) namedType(parent field, definition *ast.Definition) {
	if definition == nil {
		w.null()
		return
	}
	w.object(parent, "__Type", func(name string, f field) {
		hasFields := definition.Kind == ast.Object || definition.Kind == ast.Interface
		switch {
		case name == "kind":
			w.text(string(definition.Kind))
		case name == "name":
			w.text(definition.Name)
		case name == "description":
			w.text(definition.Description)
		case name == "specifiedByURL":
			w.text(argumentOf(definition.Directives.ForName("specifiedBy"), "url", ""))
		case name == "fields" && hasFields:
			list(w, f, w.current(f, fields(definition.Fields)), w.fieldObject)
		case name == "interfaces" && hasFields:
			list(w, f, references(definition.Interfaces), w.typeObject)
		case name == "possibleTypes" && definition.IsAbstractType():
			possible := slices.Clone(w.schema.GetPossibleTypes(definition))
			list(w, f, slices.DeleteFunc(possible, (*ast.Definition).IsAbstractType), w.namedType)
		case name == "enumValues" && definition.Kind == ast.Enum:
			list(w, f, w.current(f, enumValues(definition.EnumValues)), w.enumValueObject)
		case name == "inputFields" && definition.Kind == ast.InputObject:
			list(w, f, w.current(f, fields(definition.Fields)), w.inputValueObject)
		case name == "isOneOf" && definition.Kind == ast.InputObject:
			w.boolean(definition.Directives.ForName("oneOf") != nil)
		default:
			w.null()
		}
	})
}

func (w *writer) typeObject(parent field, t *ast.Type) {
	kind, inner := "LIST", t.Elem
	if t.NonNull {
		kind, inner = "NON_NULL", &ast.Type{NamedType: t.NamedType, Elem: t.Elem}
	}
	if inner == nil {
		w.namedType(parent, w.schema.Types[t.NamedType])
		return
	}
	w.object(parent, "__Type", func(name string, f field) {
		switch name {
		case "kind":
			w.text(kind)
		case "ofType":
			w.typeObject(f, inner)
		default:
			w.null()
		}
	})
}

// member is a field, an argument, an input field or an enum value. The first has room for all.
type member = *ast.FieldDefinition

func fields(all ast.FieldList) []member {
	return slices.DeleteFunc(slices.Clone(all), func(m member) bool { return strings.HasPrefix(m.Name, "__") })
}

func arguments(all ast.ArgumentDefinitionList) []member {
	members := make([]member, len(all))
	for i, a := range all {
		members[i] = &ast.FieldDefinition{Name: a.Name, Description: a.Description, Type: a.Type, DefaultValue: a.DefaultValue, Directives: a.Directives}
	}
	return members
}

func enumValues(all ast.EnumValueList) []member {
	members := make([]member, len(all))
	for i, v := range all {
		members[i] = &ast.FieldDefinition{Name: v.Name, Description: v.Description, Directives: v.Directives}
	}
	return members
}

// current drops deprecated members, unless the field asks for them.
func (w *writer) current(f field, members []member) []member {
	if wanted := (*f)[0].Arguments.ForName("includeDeprecated"); wanted != nil && w.collector.Values.IsTrue(wanted.Value) {
		return members
	}
	return slices.DeleteFunc(members, func(m member) bool { return m.Directives.ForName("deprecated") != nil })
}

func (w *writer) fieldObject(parent field, m member)      { w.memberObject(parent, "__Field", m) }
func (w *writer) inputValueObject(parent field, m member) { w.memberObject(parent, "__InputValue", m) }
func (w *writer) enumValueObject(parent field, m member)  { w.memberObject(parent, "__EnumValue", m) }

func (w *writer) memberObject(parent field, typename string, m member) {
	w.object(parent, typename, func(name string, f field) { w.memberField(name, f, m) })
}

func (w *writer) memberField(name string, f field, m member) {
	switch deprecation := m.Directives.ForName("deprecated"); {
	case name == "name":
		w.text(m.Name)
	case name == "description":
		w.text(m.Description)
	case name == "args":
		list(w, f, w.current(f, arguments(m.Arguments)), w.inputValueObject)
	case name == "type":
		w.typeObject(f, m.Type)
	case name == "defaultValue" && m.DefaultValue != nil:
		var literal operation.Printer
		literal.Value(m.DefaultValue)
		w.text(string(literal.Text))
	case name == "isDeprecated":
		w.boolean(deprecation != nil)
	case name == "deprecationReason" && deprecation != nil:
		w.out = scan.AppendString(w.out, argumentOf(deprecation, "reason", "No longer supported"))
	default:
		w.null()
	}
}

func (w *writer) directiveObject(parent field, d *ast.DirectiveDefinition) {
	common := &ast.FieldDefinition{Name: d.Name, Description: d.Description, Arguments: d.Arguments, Directives: d.Directives}
	w.object(parent, "__Directive", func(name string, f field) {
		switch name {
		case "isRepeatable":
			w.boolean(d.IsRepeatable)
		case "locations":
			list(w, f, d.Locations, func(_ field, location ast.DirectiveLocation) { w.text(string(location)) })
		default:
			w.memberField(name, f, common)
		}
	})
}

func argumentOf(directive *ast.Directive, name, fallback string) string {
	if directive != nil {
		if argument := directive.Arguments.ForName(name); argument != nil && argument.Value.Kind != ast.NullValue {
			return argument.Value.Raw
		}
	}
	return fallback
}
