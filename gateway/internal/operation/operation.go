// Package operation holds what the gateway does with a valid client operation before any
// subgraph matters: coercing its variables, collecting its fields and printing its values.
package operation

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// Operation is one validated operation of a document. It is immutable.
type Operation struct {
	*ast.OperationDefinition
	// Switches holds the indices of the variables that @skip and @include read.
	Switches []int
	// Strict holds the indices of the nullable variables that stand where null is not allowed,
	// which a default makes valid.
	Strict []int
	// Defers holds each @defer.
	Defers []*ast.Directive
	// Introspection is the first __schema or __type field, or nil.
	Introspection *ast.Field

	schema    *ast.Schema
	variables map[string]int
}

// New describes an operation that was validated against schema.
func New(schema *ast.Schema, definition *ast.OperationDefinition) *Operation {
	o := &Operation{OperationDefinition: definition, schema: schema, variables: map[string]int{}}
	for i, variable := range definition.VariableDefinitions {
		o.variables[variable.Variable] = i
	}
	o.survey(definition.SelectionSet, map[string]bool{})
	slices.Sort(o.Switches)
	slices.Sort(o.Strict)
	o.Switches, o.Strict = slices.Compact(o.Switches), slices.Compact(o.Strict)
	return o
}

// Variable returns the index of a variable in Values, and whether the operation declares it.
func (o *Operation) Variable(name string) (int, bool) {
	index, ok := o.variables[name]
	return index, ok
}

func (o *Operation) survey(set ast.SelectionSet, seen map[string]bool) {
	for _, selection := range set {
		directives, _, below := parts(selection)
		for _, directive := range directives {
			if directive.Name == "defer" {
				o.Defers = append(o.Defers, directive)
			}
			if condition := condition(directive); condition != nil && condition.Kind == ast.Variable {
				o.Switches = append(o.Switches, o.variables[condition.Raw])
			}
		}
		switch selection := selection.(type) {
		case *ast.Field:
			if o.Introspection == nil && IsIntrospection(selection.Name) {
				o.Introspection = selection
			}
			for _, argument := range selection.Arguments {
				o.Strict = o.appendStrict(o.Strict, argument.Value)
			}
		case *ast.FragmentSpread:
			if seen[selection.Name] {
				continue
			}
			seen[selection.Name] = true
		}
		o.survey(below, seen)
	}
}

func (o *Operation) appendStrict(indices []int, value *ast.Value) []int {
	if value.Kind == ast.Variable && value.ExpectedType != nil && value.ExpectedType.NonNull {
		if index := o.variables[value.Raw]; !o.VariableDefinitions[index].Type.NonNull {
			return append(indices, index)
		}
	}
	for _, child := range value.Children {
		indices = o.appendStrict(indices, child.Value)
	}
	return indices
}

// IsIntrospection reports whether a field name is one of the two that describe the schema.
func IsIntrospection(name string) bool { return name == "__schema" || name == "__type" }

// IsSwitch reports whether a directive is @skip or @include.
func IsSwitch(directive *ast.Directive) bool {
	return directive.Name == "skip" || directive.Name == "include"
}

func condition(directive *ast.Directive) *ast.Value {
	if argument := directive.Arguments.ForName("if"); argument != nil && IsSwitch(directive) {
		return argument.Value
	}
	return nil
}

func parts(selection ast.Selection) (directives ast.DirectiveList, on string, below ast.SelectionSet) {
	switch selection := selection.(type) {
	case *ast.Field:
		return selection.Directives, "", selection.SelectionSet
	case *ast.InlineFragment:
		return selection.Directives, selection.TypeCondition, selection.SelectionSet
	case *ast.FragmentSpread:
		return selection.Directives, selection.Definition.TypeCondition, selection.Definition.SelectionSet
	}
	return nil, "", nil
}
