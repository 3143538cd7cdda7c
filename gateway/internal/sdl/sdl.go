// Package sdl validates schemas that other GraphQL servers already serve.
package sdl

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

// Validate builds the schema of doc and the built-in definitions, and folds doc's extensions into its types.
// Unlike gqlparser, and like graphql-js 16, it lets a field be deprecated where its interface's is not.
func Validate(doc *ast.SchemaDocument) (*ast.Schema, error) {
	hidden := map[*ast.FieldDefinition]ast.DirectiveList{}
	for _, block := range slices.Concat(doc.Definitions, doc.Extensions) {
		for _, field := range block.Fields {
			if block.Kind != ast.InputObject && slices.ContainsFunc(field.Directives, isDeprecation) {
				hidden[field] = field.Directives
				field.Directives = slices.DeleteFunc(slices.Clone(field.Directives), isDeprecation)
			}
		}
	}
	whole := validator.PreludeDocument()
	whole.Merge(doc)
	schema, err := validator.ValidateSchemaDocument(whole)
	for field, directives := range hidden {
		field.Directives = directives
	}
	return schema, err
}

func isDeprecation(directive *ast.Directive) bool { return directive.Name == "deprecated" }
