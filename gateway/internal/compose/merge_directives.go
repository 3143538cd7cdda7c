package compose

import (
	"slices"
	"strings"
	"unicode"

	"github.com/vektah/gqlparser/v2/ast"
)

// executableDirective is one that clients may use, because every subgraph defines it.
type executableDirective struct {
	name       string
	places     []declaration
	arguments  []*member
	locations  []ast.DirectiveLocation
	repeatable bool
}

// composedDirective is one that a subgraph keeps in the supergraph with @composeDirective.
type composedDirective struct {
	declaration
	definition *ast.DirectiveDefinition
	link       *link
	specName   string
}

var executableLocations = []ast.DirectiveLocation{
	ast.LocationQuery, ast.LocationMutation, ast.LocationSubscription, ast.LocationField, ast.LocationVariableDefinition,
	ast.LocationFragmentDefinition, ast.LocationFragmentSpread, ast.LocationInlineFragment,
}

func (g *supergraph) mergeExecutableDirectives() {
	for _, first := range g.subgraphs[0].directives {
		merged := &executableDirective{name: first.Name, locations: executableLocations, repeatable: true}
		for _, s := range g.subgraphs {
			definition := s.directives.ForName(first.Name)
			// @stream, like @defer, would be the gateway's to carry out.
			if definition == nil || first.Name == "stream" || slices.Contains(s.composedNames(), "@"+first.Name) {
				merged.locations = nil
				break
			}
			place := s.place("@"+first.Name, definition.Position)
			place.description = definition.Description
			merged.places = append(merged.places, place)
			merged.locations = intersection(merged.locations, definition.Locations)
			merged.repeatable = merged.repeatable && definition.IsRepeatable
		}
		if len(merged.locations) == 0 {
			continue
		}
		merged.arguments = groupMembers(merged.places, func(d declaration) []declaration {
			return d.subgraph.declareArguments(d.coordinate, d.subgraph.directives.ForName(first.Name).Arguments)
		})
		g.mergeInputs(merged.arguments)
		g.executable = append(g.executable, merged)
	}
}

// composedNames returns the arguments of the subgraph's @composeDirective, as written.
func (s *subgraph) composedNames() []string {
	return each(s.schema.SchemaDirectives.ForNames(dirCompose), func(d *ast.Directive) string { return argument(d, "name") })
}

// gatherComposedDirectives puts the latest version of each directive first.
func (g *supergraph) gatherComposedDirectives() {
	for _, s := range g.subgraphs {
		for _, name := range s.composedNames() {
			c := &composedDirective{definition: s.directives.ForName(name[1:])}
			c.declaration = s.place(name, c.definition.Position)
			c.link, c.specName = s.linkOf(name[1:])
			g.composed = append(g.composed, c)
		}
	}
	slices.SortStableFunc(g.composed, func(a, b *composedDirective) int { return b.link.minor - a.link.minor })
}

// carried returns the directives that the supergraph has on an element, from all of its declarations.
func carried(places []declaration) ast.DirectiveList {
	var kept ast.DirectiveList
	for _, d := range places {
		for _, use := range d.directives {
			name, repeatable := shortName(use.Name), false
			switch use.Name {
			case "deprecated", "specifiedBy", "oneOf", dirInaccessible:
			case dirTag:
				repeatable = true
			default:
				if !slices.Contains(d.subgraph.composedNames(), "@"+use.Name) {
					continue
				}
				repeatable = use.Definition.IsRepeatable
			}
			earlier := kept.ForNames(name)
			if len(earlier) == 0 || repeatable && every(earlier, func(e *ast.Directive) bool { return signature(e) != signature(use) }) {
				kept = append(kept, &ast.Directive{Name: name, Arguments: use.Arguments})
			} else if len(earlier[0].Arguments) == 0 && !repeatable {
				earlier[0].Arguments = use.Arguments // a deprecation with a reason wins
			}
		}
	}
	return append(kept, costsOf(places)...)
}

// signature is equal for two uses of a directive with the same arguments.
func signature(use *ast.Directive) string {
	pairs := each(use.Arguments, func(arg *ast.Argument) string { return arg.Name + ":" + canonical(arg.Value) })
	slices.Sort(pairs)
	return strings.Join(pairs, ",")
}

// description picks the text that most subgraphs give, and the longest of those.
func description(places []declaration) string {
	best, votes := "", map[string]int{}
	for _, d := range places {
		if text := d.description; text != "" {
			votes[text]++
			if votes[text] > votes[best] || votes[text] == votes[best] && len(text) > len(best) {
				best = text
			}
		}
	}
	// Descriptions are printed as block strings, which cannot hold or escape a control character.
	return strings.Map(func(char rune) rune {
		if char < ' ' && !strings.ContainsRune("\t\n\r", char) {
			return unicode.ReplacementChar
		}
		return char
	}, best)
}
