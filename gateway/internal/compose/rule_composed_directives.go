package compose

import (
	"slices"
	"strings"
)

const compositionError = "DIRECTIVE_COMPOSITION_ERROR"

// composedDirectivesLinked requires that @composeDirective names a directive from a spec of the subgraph's own.
func composedDirectivesLinked(s *subgraph, r *report) {
	for _, directive := range s.schema.SchemaDirectives.ForNames(dirCompose) {
		place, written := s.place("@composeDirective", directive.Position), argument(directive, "name")
		name, hasAt := strings.CutPrefix(written, "@")
		l, _ := s.linkOf(name)
		switch {
		case !hasAt:
			r.at(compositionError, place, `%q is not a directive's name. Write "@%s".`, written, name)
		case l == s.federation || name == "link" || strings.HasPrefix(name, "join__") || isLinkedBySupergraph(name):
			r.at(compositionError, place, "the name %s belongs to Federation. Remove this @composeDirective, or import your directive under another name.", written)
		case s.directives.ForName(name) == nil:
			r.at(compositionError, place, "%s is not defined. Add its definition to the subgraph's schema.", written)
		case l == nil:
			r.at(compositionError, place, `%s comes from no spec. Add @link(url: "https://example.com/%s/v1.0", import: [%q]), with a URL of your own.`, written, name, written)
		}
	}
}

func isLinkedBySupergraph(name string) bool {
	return slices.ContainsFunc(optionalSpecs, func(spec optionalSpec) bool { return shortName(spec.directive) == name })
}

// composedDirectivesAgree requires that subgraphs mean the same thing by a composed directive, and call it the same.
func composedDirectivesAgree(g *supergraph, r *report) {
	for i, a := range g.composed {
		for _, b := range g.composed[i+1:] {
			places, sameSpec := []declaration{a.declaration, b.declaration}, a.link.identity == b.link.identity
			if sameSpec && a.link.major != b.link.major {
				r.across(compositionError, places, "%s and %s are incompatible. Link the same major version.", a.link.url, b.link.url)
			} else if (a.coordinate == b.coordinate) != (sameSpec && a.specName == b.specName) {
				r.across(compositionError, places, "%s is @%s of %s, and %s is @%s of %s. Give one directive one name in all subgraphs.",
					a.coordinate, a.specName, a.link.identity, b.coordinate, b.specName, b.link.identity)
			}
		}
	}
}
