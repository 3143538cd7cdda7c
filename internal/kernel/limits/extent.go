package limits

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// extent is the size of a selection set with its fragments expanded.
type extent struct {
	fields, aliases int
	// depth counts levels of fields; nesting counts levels of fragments too.
	depth, nesting int
	// nodes counts selections, directives and values, and long values by their bytes.
	nodes int
}

// bytesPerNode is how much of a literal weighs the same as one more node.
const bytesPerNode = 64

func (e *extent) add(other extent) {
	e.fields += other.fields
	e.aliases += other.aliases
	e.nodes += other.nodes
	e.depth = max(e.depth, other.depth)
	e.nesting = max(e.nesting, other.nesting)
}

// ruler measures each fragment once, so that fragments which double cost nothing to refuse.
type ruler struct {
	limits    Limits
	fragments map[string]*ast.FragmentDefinition
	// measured holds nil for a fragment that is being measured.
	measured map[*ast.FragmentDefinition]*extent
}

func (l Limits) measure(document *ast.QueryDocument) *gqlerror.Error {
	r := ruler{l, map[string]*ast.FragmentDefinition{}, map[*ast.FragmentDefinition]*extent{}}
	for _, fragment := range document.Fragments {
		if r.fragments[fragment.Name] == nil {
			r.fragments[fragment.Name] = fragment
		}
	}
	var whole extent
	for _, operation := range document.Operations {
		size, err := r.selections(operation.SelectionSet)
		if err != nil {
			return err
		}
		whole.nodes += size.nodes
	}
	for _, fragment := range document.Fragments {
		size, err := r.fragment(fragment)
		if err != nil {
			return err
		}
		whole.nodes += size.nodes
	}
	return r.check(whole)
}

func (r *ruler) check(size extent) *gqlerror.Error {
	switch l := r.limits; {
	case size.depth > l.Depth:
		return Exceeded("query depth", "depth", l.Depth)
	case size.nesting > l.Nesting:
		return Exceeded("nesting with fragments expanded", "nesting", l.Nesting)
	case size.aliases > l.Aliases:
		return Exceeded("the number of aliases", "aliases", l.Aliases)
	case size.fields > l.Fields:
		return Exceeded("the number of fields with fragments expanded", "fields", l.Fields)
	case size.nodes/expansionFactor > l.Tokens:
		return Exceeded("a tenth of the document's size with fragments expanded", "tokens", l.Tokens)
	}
	return nil
}

func (r *ruler) fragment(fragment *ast.FragmentDefinition) (extent, *gqlerror.Error) {
	if size, seen := r.measured[fragment]; size != nil {
		return *size, nil
	} else if seen {
		cycle := gqlerror.ErrorPosf(fragment.Position, "Cannot spread fragment %q within itself.", fragment.Name)
		return extent{}, withCode(cycle, wire.CodeValidationFailed)
	}
	r.measured[fragment] = nil
	size, err := r.selections(fragment.SelectionSet)
	size.nodes += directiveNodes(fragment.Directives)
	r.measured[fragment] = &size
	return size, err
}

func (r *ruler) selections(set ast.SelectionSet) (extent, *gqlerror.Error) {
	var total extent
	for _, selection := range set {
		size, err := r.selection(selection)
		if err != nil {
			return total, err
		}
		size.nodes++
		size.nesting++
		total.add(size)
		if err := r.check(total); err != nil {
			return total, err
		}
	}
	return total, nil
}

func (r *ruler) selection(selection ast.Selection) (size extent, err *gqlerror.Error) {
	switch selection := selection.(type) {
	case *ast.Field:
		size, err = r.selections(selection.SelectionSet)
		size.fields++
		size.depth++
		if selection.Alias != selection.Name {
			size.aliases++
		}
		size.nodes += argumentNodes(selection.Arguments) + directiveNodes(selection.Directives)
	case *ast.InlineFragment:
		size, err = r.selections(selection.SelectionSet)
		size.nodes += directiveNodes(selection.Directives)
	case *ast.FragmentSpread:
		// An unknown fragment is for validation to report.
		if fragment := r.fragments[selection.Name]; fragment != nil {
			size, err = r.fragment(fragment)
		}
		size.nodes += directiveNodes(selection.Directives)
	}
	return size, err
}

func directiveNodes(directives ast.DirectiveList) int {
	nodes := len(directives)
	for _, directive := range directives {
		nodes += argumentNodes(directive.Arguments)
	}
	return nodes
}

func argumentNodes(arguments ast.ArgumentList) (nodes int) {
	for _, argument := range arguments {
		nodes += valueNodes(argument.Value)
	}
	return nodes
}

func valueNodes(value *ast.Value) int {
	nodes := 1 + len(value.Raw)/bytesPerNode
	for _, child := range value.Children {
		nodes += valueNodes(child.Value)
	}
	return nodes
}
