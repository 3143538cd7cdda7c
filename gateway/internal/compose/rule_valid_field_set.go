package compose

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"github.com/rungraph/rungraph/gateway/internal/fieldset"
)

// validFieldSet returns the selections of text on the type called on, bound to their definitions, or nil if they are invalid.
func validFieldSet(d declaration, directive, text, on string, r *report) ast.SelectionSet {
	name, code := shortName(directive), codeFor(directive, "INVALID_FIELDS")
	set, err := fieldset.Parse(text)
	if err != nil {
		r.at(code, d, "@%s has an %v. Write it as the selections of a query on %s.", name, err, on)
		d.subgraph.hasInvalidFieldSet = true
		return nil
	}
	doc := &ast.QueryDocument{Fragments: ast.FragmentDefinitionList{{Name: name, TypeCondition: on, SelectionSet: set, Position: d.position}}}
	faults := validator.ValidateWithRules(d.subgraph.schema, doc, rules.NewRules(
		rules.FieldsOnCorrectTypeRule, rules.ScalarLeafsRule, rules.KnownTypeNamesRule,
		rules.FragmentsOnCompositeTypesRule, rules.PossibleFragmentSpreadsRule, rules.OverlappingFieldsCanBeMergedRule,
		rules.KnownArgumentNamesRule, rules.ProvidedRequiredArgumentsRule, rules.ValuesOfCorrectTypeRule,
	))
	for _, fault := range faults {
		r.at(code, d, "@%s(fields: %q) must select what this subgraph defines. %s", name, text, fault.Message)
	}
	if len(faults) > 0 {
		d.subgraph.hasInvalidFieldSet = true
		return nil
	}
	if hasDirectives(set) {
		r.at(codeFor(directive, "DIRECTIVE_IN_FIELDS_ARG"), d, "@%s(fields: %q) holds a directive. Remove it.", name, text)
	}
	eachField(set, func(field *ast.Field) bool {
		if field.Alias != field.Name {
			r.at(code, d, "@%s(fields: %q) has the alias %s. Remove it.", name, text, field.Alias)
		}
		if directive != dirRequires && len(field.Definition.Arguments) > 0 {
			r.at(codeFor(directive, "FIELDS_HAS_ARGS"), d, "@%s selects %s, which has arguments. Select only fields without any.", name, coordinateOf(field))
		}
		return true
	})
	return set
}

func hasDirectives(set ast.SelectionSet) bool {
	return !every(set, func(selection ast.Selection) bool {
		if field, ok := selection.(*ast.Field); ok {
			return len(field.Directives) == 0 && !hasDirectives(field.SelectionSet)
		}
		fragment := selection.(*ast.InlineFragment)
		return len(fragment.Directives) == 0 && !hasDirectives(fragment.SelectionSet)
	})
}
