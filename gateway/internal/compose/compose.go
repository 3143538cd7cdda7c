// Package compose merges Federation subgraph schemas into a supergraph.
//
// Each subgraph is loaded and checked alone, the subgraphs are merged, the merged graph is checked,
// and it is printed with join__ directives. Merging never fails: each check is a rule_*.go file.
package compose

import (
	"errors"
	"slices"
	"strings"
)

// Source is a subgraph as its owner wrote it.
type Source struct {
	Name, URL, SDL string
}

var subgraphRules = []func(*subgraph, *report){
	overrideLabels,
	costs,
	contexts,
	keyFields,
	externalSelections,
	externalUsed,
	interfaceFieldDirectives,
	interfaceKeys,
	noAccessOnInterfaces,
	composedDirectivesLinked,
}

var mergeRules = []func(*supergraph, *report){
	queryExists,
	extensionHasBase,
	interfaceObjects,
	overrides,
	fieldSharing,
	fieldTypes,
	externalMatches,
	inputValues,
	enumValues,
	interfacesImplemented,
	inaccessibleReferences,
	inaccessibleMembers,
	composedDirectivesAgree,
	requiresKeepsAccess,
}

// Supergraph returns the supergraph SDL of sources. A stage reports all of its problems, and the
// next runs only if there were none, so that one mistake does not come back as many.
func Supergraph(sources []Source) (string, error) {
	if len(sources) == 0 {
		return "", errors.New("composition needs at least one subgraph")
	}
	sources = slices.Clone(sources)
	slices.SortStableFunc(sources, func(a, b Source) int { return strings.Compare(a.Name, b.Name) })

	r := &report{}
	subgraphNames(sources, r)
	var subgraphs []*subgraph
	for _, source := range sources {
		if s := load(source, r); s != nil {
			for _, rule := range subgraphRules {
				rule(s, r)
			}
			subgraphs = append(subgraphs, s)
		}
	}
	if err := r.err(); err != nil {
		return "", err
	}

	g := gather(subgraphs)
	typeKinds(g, r)
	if err := r.err(); err != nil {
		return "", err
	}
	g.merge()
	for _, rule := range mergeRules {
		rule(g, r)
	}
	if err := r.err(); err != nil {
		return "", err
	}

	sdl := g.print()
	validSupergraph(sdl, r)
	satisfiable(g, r)
	if err := r.err(); err != nil {
		return "", err
	}
	return sdl, nil
}
