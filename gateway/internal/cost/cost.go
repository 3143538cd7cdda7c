// Package cost estimates the most that an operation can ask of the subgraphs, from @cost and @listSize.
package cost

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/operation"
	"github.com/rungraph/rungraph/gateway/internal/supergraph"
)

// mutationCost is what a mutation costs before its fields.
const mutationCost = 10

// Estimator prices the operations of one supergraph.
type Estimator struct {
	supergraph.Costs
	Schema *ast.Schema
	// ListSize is assumed of a list that has no other size.
	ListSize float64
}

type estimate struct {
	*Estimator
	values    operation.Values
	variables map[string]any
	fragments map[spread]float64
	err       *gqlerror.Error
}

// sizing is what a field's @listSize says of the lists just below it.
type sizing struct {
	of   *supergraph.ListSize
	size float64
}

type spread struct {
	name string
	sizing
}

// Estimate fails if a field lacks the one slicing argument that it requires.
func (e *Estimator) Estimate(op *operation.Operation, values operation.Values) (float64, *gqlerror.Error) {
	s := &estimate{Estimator: e, values: values, variables: map[string]any{}, fragments: map[spread]float64{}}
	for i, definition := range op.VariableDefinitions {
		var value any
		if given := values.JSON(i); given != nil && json.Unmarshal(given, &value) == nil {
			s.variables[definition.Variable] = value
		} else if definition.DefaultValue != nil {
			s.variables[definition.Variable], _ = s.value(definition.DefaultValue)
		}
	}
	total := s.selections(op.SelectionSet, sizing{})
	if op.Operation == ast.Mutation {
		total += mutationCost
	}
	return bounded(total), s.err
}

// bounded keeps a product of many lists a number.
func bounded(cost float64) float64 { return min(cost, math.MaxInt64) }

func (s *estimate) selections(set ast.SelectionSet, above sizing) (total float64) {
	collector := operation.Collector{Values: s.values}
	for _, selection := range set {
		if collector.Excludes(selection) {
			continue
		}
		switch selection := selection.(type) {
		case *ast.Field:
			total += s.field(selection, above)
		case *ast.InlineFragment:
			total += s.selections(selection.SelectionSet, above)
		case *ast.FragmentSpread:
			key := spread{selection.Name, above}
			if _, known := s.fragments[key]; !known {
				s.fragments[key] = s.selections(selection.Definition.SelectionSet, above)
			}
			total += s.fragments[key]
		}
	}
	return total
}

func (s *estimate) field(field *ast.Field, above sizing) float64 {
	if strings.HasPrefix(field.Name, "__") {
		return 0
	}
	coordinate := field.ObjectDefinition.Name + "." + field.Name
	arguments, given := 0.0, map[string]any{}
	for _, definition := range field.Definition.Arguments {
		var set bool
		if argument := field.Arguments.ForName(definition.Name); argument != nil {
			given[definition.Name], set = s.value(argument.Value)
		}
		if set {
			arguments += s.input(coordinate+"."+definition.Name, definition.Type, given[definition.Name])
		} else if definition.DefaultValue != nil {
			given[definition.Name], _ = s.value(definition.DefaultValue)
		}
	}
	own := sizing{s.ListSizes[coordinate], s.size(field, coordinate, given)}
	count := 1.0
	switch {
	case field.Definition.Type.Elem == nil:
	case above.of != nil && slices.Contains(above.of.Sized, field.Name):
		count = above.size
	case own.of != nil && own.of.Sized != nil:
		count = s.ListSize
	default:
		count = own.size
	}
	each := s.weight(coordinate, field.Definition.Type) + s.selections(field.SelectionSet, own)
	return max(0, bounded(count*each+arguments))
}

// size is the greatest slicing argument, or else the assumed size.
func (s *estimate) size(field *ast.Field, coordinate string, arguments map[string]any) float64 {
	declared := s.ListSizes[coordinate]
	if declared == nil {
		return s.ListSize
	}
	var slicers []float64
	for _, name := range declared.Slicing {
		if size, ok := arguments[name].(float64); ok {
			slicers = append(slicers, max(0, size))
		}
	}
	if len(slicers) != 1 && declared.RequireOneSlicer && declared.Slicing != nil && s.err == nil {
		s.err = gqlerror.ErrorPosf(field.Position, "%s needs exactly one of the arguments %s", coordinate, strings.Join(declared.Slicing, ", "))
	}
	switch {
	case slicers != nil:
		return slices.Max(slicers)
	case declared.Assumed != nil:
		return *declared.Assumed
	}
	return s.ListSize
}

// weight is that of an element, or else of its type. Without either, an object weighs 1 and a leaf nothing.
func (s *estimate) weight(coordinate string, t *ast.Type) float64 {
	for _, key := range []string{coordinate, t.Name()} {
		if weight, ok := s.Weights[key]; ok {
			return weight
		}
	}
	if s.Schema.Types[t.Name()].IsLeafType() {
		return 0
	}
	return 1
}

func (s *estimate) input(coordinate string, t *ast.Type, value any) (total float64) {
	if items, isList := value.([]any); isList && t.Elem != nil {
		for _, item := range items {
			total += s.input(coordinate, t.Elem, item)
		}
		return total
	}
	if value == nil {
		return 0
	}
	members, _ := value.(map[string]any)
	for _, field := range s.Schema.Types[t.Name()].Fields {
		total += s.input(t.Name()+"."+field.Name, field.Type, members[field.Name])
	}
	return total + s.weight(coordinate, t)
}

// value returns a literal as encoding/json would, and whether it is set.
func (s *estimate) value(literal *ast.Value) (_ any, set bool) {
	switch literal.Kind {
	case ast.Variable:
		value, set := s.variables[literal.Raw]
		return value, set
	case ast.NullValue:
		return nil, true
	case ast.IntValue:
		number, err := strconv.ParseFloat(literal.Raw, 64)
		return number, err == nil
	case ast.ListValue:
		items := make([]any, len(literal.Children))
		for i, child := range literal.Children {
			items[i], _ = s.value(child.Value)
		}
		return items, true
	case ast.ObjectValue:
		members := map[string]any{}
		for _, child := range literal.Children {
			members[child.Name], _ = s.value(child.Value)
		}
		return members, true
	}
	return literal.Raw, true
}
