package operation

import (
	"cmp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// Group holds the occurrences of one response key, in the order of the document.
type Group []*ast.Field

// Key returns the name that the group has in the response.
func (g Group) Key() string {
	if g[0].Alias != "" {
		return g[0].Alias
	}
	return g[0].Name
}

// Selections returns what the occurrences select between them.
func (g Group) Selections() ast.SelectionSet {
	if len(g) == 1 {
		return g[0].SelectionSet
	}
	var all ast.SelectionSet
	for _, field := range g {
		all = append(all, field.SelectionSet...)
	}
	return all
}

// Collector is the specification's CollectFields. The zero value serves field sets, which have
// no variables.
type Collector struct {
	Values Values
	// Steps counts the selections visited, so that callers can bound their work.
	Steps int
	// Deferred holds the deferred fragments met so far.
	Deferred []*Deferred

	within map[ast.Selection]*Deferred
}

// Collect groups the fields that apply to one type. applies tests a fragment's type condition.
func (c *Collector) Collect(set ast.SelectionSet, applies func(on string) bool) []Group {
	groups, _ := c.CollectAt(nil, set, applies)
	return groups
}

// CollectAt heeds @defer too, unless at is nil, and returns the deferred fragments that begin here.
func (c *Collector) CollectAt(at *Position, set ast.SelectionSet, applies func(on string) bool) (groups []Group, begun []*Deferred) {
	var (
		places = map[string]int{}
		spread = map[deferral[string]]bool{}
		visit  func(ast.SelectionSet, *Deferred)
	)
	visit = func(set ast.SelectionSet, within *Deferred) {
		for _, selection := range set {
			c.Steps++
			directives, on, below := parts(selection)
			if slices.ContainsFunc(directives, c.excludes) || on != "" && !applies(on) {
				continue
			}
			inner := c.begin(at, directives, within)
			if inner != nil && !slices.Contains(begun, inner) {
				begun = append(begun, inner)
			}
			switch selection := selection.(type) {
			case *ast.Field:
				group := Group{c.occurrence(at, selection, within)}
				if place, ok := places[group.Key()]; ok {
					groups[place] = append(groups[place], group[0])
				} else {
					places[group.Key()], groups = len(groups), append(groups, group)
				}
			case *ast.InlineFragment:
				visit(below, cmp.Or(inner, c.within[selection], within))
			case *ast.FragmentSpread:
				if key := (deferral[string]{selection.Name, cmp.Or(inner, within)}); !spread[key] {
					spread[key] = true
					visit(below, key.within)
				}
			}
		}
	}
	visit(set, nil)
	return groups, begun
}

// Excludes reports whether @skip or @include leaves a selection out.
func (c *Collector) Excludes(selection ast.Selection) bool {
	directives, _, _ := parts(selection)
	return slices.ContainsFunc(directives, c.excludes)
}

func (c *Collector) excludes(directive *ast.Directive) bool {
	condition := condition(directive)
	return condition != nil && c.Values.IsTrue(condition) == (directive.Name == "skip")
}
