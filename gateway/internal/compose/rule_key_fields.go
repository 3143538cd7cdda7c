package compose

import "github.com/vektah/gqlparser/v2/ast"

// keyFields requires that a key has one shape, which an interface or union does not.
func keyFields(s *subgraph, r *report) {
	for _, t := range s.types {
		for _, k := range t.keys {
			eachField(k.selections, func(field *ast.Field) bool {
				if typ := s.schema.Types[field.Definition.Type.Name()]; typ.IsAbstractType() {
					r.at("KEY_FIELDS_SELECT_INVALID_TYPE", t.declaration,
						"@key selects %s, whose type %s is abstract. Use only scalars, enums and objects.", coordinateOf(field), typ.Name)
				}
				return true
			})
		}
	}
}
