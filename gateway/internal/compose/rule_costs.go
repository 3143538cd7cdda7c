package compose

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// costs requires that @cost is on something that is resolved, and that @listSize names what is there.
func costs(s *subgraph, r *report) {
	for _, f := range s.fields() {
		if f.has(dirCost) && f.parent.kind == ast.Interface {
			r.at("COST_APPLIED_TO_INTERFACE_FIELD", f.declaration, "@cost cannot weigh an interface's field. Put it on each implementation.")
		}
		if directive := f.directives.ForName(dirListSize); directive != nil {
			listSize(f, directive, r)
		}
	}
}

func listSize(f *localField, directive *ast.Directive, r *report) {
	sized := texts(directive, "sizedFields")
	if f.typ.Elem == nil && len(sized) == 0 {
		r.at("LIST_SIZE_APPLIED_TO_NON_LIST", f.declaration, "it is not a list. Remove @listSize, or name the lists below it in sizedFields.")
	}
	if strings.HasPrefix(argument(directive, "assumedSize"), "-") {
		r.at("LIST_SIZE_INVALID_ASSUMED_SIZE", f.declaration, "its assumedSize is negative. Give it 0 or more.")
	}
	for _, name := range texts(directive, "slicingArguments") {
		if !slices.ContainsFunc(f.arguments, func(a declaration) bool { return a.name == name && a.typ.NamedType == "Int" }) {
			r.at("LIST_SIZE_INVALID_SLICING_ARGUMENT", f.declaration, "it has no argument %q of type Int. Correct slicingArguments.", name)
		}
	}
	for _, name := range sized {
		if below := f.subgraph.schema.Types[f.typ.Name()].Fields.ForName(name); below == nil || below.Type.Elem == nil {
			r.at("LIST_SIZE_INVALID_SIZED_FIELD", f.declaration, "%s has no field %q that is a list. Correct sizedFields.", f.typ.Name(), name)
		}
	}
}
