package compose

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// interfaceObjects requires that a subgraph which finds entities by their interface knows
// either all of its implementations or, as an @interfaceObject, none.
func interfaceObjects(g *supergraph, r *report) {
	for _, t := range g.types {
		if t.kind != ast.Interface {
			continue
		}
		if every(t.locals, (*localType).isInterfaceObject) {
			r.across("INTERFACE_OBJECT_USAGE_ERROR", t.places, "it is an @interfaceObject everywhere. Define it in one subgraph as an interface with a @key.")
		}
		for _, local := range t.locals {
			s := local.subgraph
			for _, object := range g.objectsOf(t.name) {
				if local.isInterfaceObject() && s.typeNamed[object.name] != nil {
					r.at("INTERFACE_OBJECT_USAGE_ERROR", local.declaration,
						"it is an @interfaceObject, but the subgraph also defines its implementation %s. Remove that type, or make this an interface.", object.name)
				}
				if local.kind == ast.Interface && local.isResolvable() && !slices.Contains(s.objectsOf(t.name), object.name) {
					r.at("INTERFACE_KEY_MISSING_IMPLEMENTATION_TYPE", local.declaration,
						"it has a @key, so the subgraph must know every implementation. Define %s there, implementing %s.", object.name, t.name)
				}
			}
		}
	}
}
