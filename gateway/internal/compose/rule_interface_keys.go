package compose

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/fieldset"
)

// interfaceKeys requires that an interface's key finds each of its implementations, and that an @interfaceObject has a key.
func interfaceKeys(s *subgraph, r *report) {
	for _, t := range s.types {
		if t.isInterfaceObject() && len(t.keys) == 0 {
			r.at("INTERFACE_OBJECT_USAGE_ERROR", t.declaration, "an @interfaceObject must be an entity. Add the interface's @key.")
		}
		if t.kind != ast.Interface || s.hasInvalidFieldSet {
			continue
		}
		for _, k := range t.keys {
			serves := func(own *key) bool {
				return fieldset.Format(own.selections) == fieldset.Format(k.selections) && (own.resolvable || !k.resolvable)
			}
			for _, name := range s.objectsOf(t.name) {
				if object := s.typeNamed[name]; !slices.ContainsFunc(object.keys, serves) {
					r.at("INTERFACE_KEY_NOT_ON_IMPLEMENTATION", object.declaration, "it lacks a key of its interface %s. Add a resolvable @key(fields: %q).", t.name, k.text)
				}
			}
		}
	}
}
