package supergraph

import (
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
)

// Costs holds what @cost and @listSize say, by coordinates such as T, T.field and T.field.argument.
type Costs struct {
	Weights   map[string]float64
	ListSizes map[string]*ListSize
}

// ListSize says how long a field's list, or the lists just below it, can be.
type ListSize struct {
	// Assumed is nil if the directive gives none.
	Assumed          *float64
	Slicing, Sized   []string
	RequireOneSlicer bool
}

func (l *loader) readCosts(document *ast.SchemaDocument) error {
	l.Costs = Costs{Weights: map[string]float64{}, ListSizes: map[string]*ListSize{}}
	for _, definition := range document.Definitions {
		// What is asked through an interface or a union costs as much as on its dearest member.
		owners := append([]string{definition.Name}, definition.Interfaces...)
		for _, owner := range owners {
			l.weigh(owner, definition.Directives)
			for _, field := range definition.Fields {
				l.weigh(owner+"."+field.Name, field.Directives)
				for _, argument := range field.Arguments {
					l.weigh(owner+"."+field.Name+"."+argument.Name, argument.Directives)
				}
			}
		}
		for _, member := range definition.Types {
			if declared := document.Definitions.ForName(member); declared != nil {
				l.weigh(definition.Name, declared.Directives)
			}
		}
		for _, field := range definition.Fields {
			if directive := field.Directives.ForName(l.links.element("cost", "listSize")); directive != nil {
				l.Costs.ListSizes[definition.Name+"."+field.Name] = &ListSize{
					Assumed: number(directive, "assumedSize"), RequireOneSlicer: text(directive, "requireOneSlicingArgument") != "false",
					Slicing: texts(argument(directive, "slicingArguments")), Sized: texts(argument(directive, "sizedFields")),
				}
			}
		}
	}
	return nil
}

func (l *loader) weigh(coordinate string, directives ast.DirectiveList) {
	for _, directive := range directives.ForNames(l.links.directive("cost")) {
		if weight := number(directive, "weight"); weight != nil {
			if known, ok := l.Costs.Weights[coordinate]; !ok || *weight > known {
				l.Costs.Weights[coordinate] = *weight
			}
		}
	}
}

func number(directive *ast.Directive, name string) *float64 {
	if value, err := strconv.ParseFloat(text(directive, name), 64); err == nil {
		return &value
	}
	return nil
}
