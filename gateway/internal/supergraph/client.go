package supergraph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/rungraph/rungraph/gateway/internal/sdl"
)

var (
	// publicDirectives are the ones whose uses introspection shows.
	publicDirectives    = []string{"deprecated", "specifiedBy", "oneOf"}
	executableLocations = []ast.DirectiveLocation{
		ast.LocationQuery, ast.LocationMutation, ast.LocationSubscription, ast.LocationField,
		ast.LocationFragmentDefinition, ast.LocationFragmentSpread, ast.LocationInlineFragment,
		ast.LocationVariableDefinition,
	}
)

// deferDefinition is printed, since most tools do not count @defer as built in.
const deferDefinition = "directive @defer(if: Boolean = true, label: String) on FRAGMENT_SPREAD | INLINE_FRAGMENT\n"

// readClientSchema derives the API: the supergraph without its machinery and without what is
// @inaccessible.
func (l *loader) readClientSchema(document *ast.SchemaDocument) error {
	prelude := validator.PreludeDocument()
	api := &ast.SchemaDocument{Schema: l.clientRoots(document)}
	for _, directive := range document.Directives {
		executable := slices.ContainsFunc(directive.Locations, func(at ast.DirectiveLocation) bool {
			return slices.Contains(executableLocations, at)
		})
		if executable && directive.Name != "stream" && !l.links.owns("@"+directive.Name) && prelude.Directives.ForName(directive.Name) == nil {
			public := *directive
			public.Arguments = l.clientArguments(directive.Arguments)
			api.Directives = append(api.Directives, &public)
		}
	}
	for _, definition := range document.Definitions {
		if !l.hidesType(definition.Name) && prelude.Definitions.ForName(definition.Name) == nil {
			api.Definitions = append(api.Definitions, l.clientType(definition))
		}
	}

	var text strings.Builder
	formatter.NewFormatter(&text, formatter.WithIndent("  ")).FormatSchemaDocument(api)
	l.ClientSDL = text.String() + deferDefinition

	schema, err := sdl.Validate(api)
	if err != nil {
		return fmt.Errorf("the supergraph's client schema is not valid: %w", err)
	}
	l.Client = schema
	return nil
}

func (l *loader) clientRoots(document *ast.SchemaDocument) ast.SchemaDefinitionList {
	schema := &ast.SchemaDefinition{}
	if len(document.Schema) > 0 {
		schema.Description = document.Schema[0].Description
	}
	for _, kind := range []ast.Operation{ast.Query, ast.Mutation, ast.Subscription} {
		if root := l.Roots[kind]; root != nil && !root.Inaccessible {
			schema.OperationTypes = append(schema.OperationTypes, &ast.OperationTypeDefinition{Operation: kind, Type: root.Name})
		}
	}
	return ast.SchemaDefinitionList{schema}
}

func (l *loader) clientType(definition *ast.Definition) *ast.Definition {
	public := &ast.Definition{
		Kind: definition.Kind, Name: definition.Name, Description: definition.Description, Position: definition.Position,
		Directives: clientDirectives(definition.Directives),
		Interfaces: slices.DeleteFunc(slices.Clone(definition.Interfaces), l.hidesType),
		Types:      slices.DeleteFunc(slices.Clone(definition.Types), l.hidesType),
	}
	for _, field := range definition.Fields {
		if !l.inaccessible(field.Directives) {
			copied := *field
			copied.Directives, copied.Arguments = clientDirectives(field.Directives), l.clientArguments(field.Arguments)
			public.Fields = append(public.Fields, &copied)
		}
	}
	for _, value := range definition.EnumValues {
		if !l.inaccessible(value.Directives) {
			copied := *value
			copied.Directives = clientDirectives(value.Directives)
			public.EnumValues = append(public.EnumValues, &copied)
		}
	}
	return public
}

func (l *loader) clientArguments(arguments ast.ArgumentDefinitionList) (public ast.ArgumentDefinitionList) {
	for _, argument := range arguments {
		if !l.inaccessible(argument.Directives) {
			copied := *argument
			copied.Directives = clientDirectives(argument.Directives)
			public = append(public, &copied)
		}
	}
	return public
}

func clientDirectives(directives ast.DirectiveList) ast.DirectiveList {
	return slices.DeleteFunc(slices.Clone(directives), func(directive *ast.Directive) bool {
		return !slices.Contains(publicDirectives, directive.Name)
	})
}

func (l *loader) hidesType(name string) bool {
	return l.links.owns(name) || l.Types[name].Inaccessible
}

func (l *loader) inaccessible(directives ast.DirectiveList) bool {
	return directives.ForName(l.links.directive("inaccessible")) != nil
}
