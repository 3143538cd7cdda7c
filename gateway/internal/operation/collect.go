package operation

import (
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
}

// Collect groups the fields that apply to one type. applies tests a fragment's type condition.
func (c *Collector) Collect(set ast.SelectionSet, applies func(on string) bool) []Group {
	var (
		groups []Group
		places = map[string]int{}
		spread = map[string]bool{}
		visit  func(ast.SelectionSet)
	)
	visit = func(set ast.SelectionSet) {
		for _, selection := range set {
			c.Steps++
			directives, on, below := parts(selection)
			if slices.ContainsFunc(directives, c.excludes) || on != "" && !applies(on) {
				continue
			}
			switch selection := selection.(type) {
			case *ast.Field:
				group := Group{selection}
				if place, ok := places[group.Key()]; ok {
					groups[place] = append(groups[place], selection)
				} else {
					places[group.Key()], groups = len(groups), append(groups, group)
				}
			case *ast.InlineFragment:
				visit(below)
			case *ast.FragmentSpread:
				if !spread[selection.Name] {
					spread[selection.Name] = true
					visit(below)
				}
			}
		}
	}
	visit(set)
	return groups
}

func (c *Collector) excludes(directive *ast.Directive) bool {
	condition := condition(directive)
	return condition != nil && c.Values.IsTrue(condition) == (directive.Name == "skip")
}
