package compose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/fieldset"
)

const invalidSelection = "CONTEXT_INVALID_SELECTION"

var contextName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)

// contexts requires that each @fromContext is on a field that can be fetched by a key, and selects one value of
// its argument's type from every type that sets its context. It marks the fields that they read as used.
func contexts(s *subgraph, r *report) {
	for _, t := range s.types {
		for _, directive := range t.directives.ForNames(dirContext) {
			if name := argument(directive, "name"); !contextName.MatchString(name) {
				r.at("CONTEXT_NAME_INVALID", t.declaration, "%q is not a context's name. Use letters and digits, and begin with a letter.", name)
			}
		}
	}
	for _, f := range s.fields() {
		inherited := slices.ContainsFunc(f.parent.interfaces, func(name string) bool { return s.typeNamed[name].fieldNamed[f.name] != nil })
		for _, a := range f.contextual {
			setters := filter(s.types, func(t *localType) bool {
				return slices.Contains(contextsOf([]declaration{t.declaration}), s.qualified(a.context))
			})
			switch {
			case f.parent.kind != ast.Object || inherited:
				r.at("CONTEXT_NOT_SET", a.declaration, "@fromContext cannot be on a field of an interface. Give the implementation a field of its own.")
			case a.defaultValue != nil:
				r.at("CONTEXT_NOT_SET", a.declaration, "an argument with @fromContext cannot have a default. Remove it.")
			case a.context == "":
				r.at("NO_CONTEXT_IN_SELECTION", a.declaration, `its @fromContext names no context. Write it as "$name { field }".`)
			case len(setters) == 0:
				r.at("CONTEXT_NOT_SET", a.declaration, "no type of the subgraph sets the context %q. Add @context(name: %q) to one.", a.context, a.context)
			case !f.parent.isResolvable():
				r.at("CONTEXT_NO_RESOLVABLE_KEY", a.declaration, "@fromContext needs a resolvable @key on %s. Add one.", f.parent.name)
			default:
				for _, t := range setters {
					a.check(t, r)
				}
			}
		}
	}
}

func (a *contextArgument) check(setter *localType, r *report) {
	s := a.subgraph
	set, err := fieldset.Parse(a.selection)
	if err != nil {
		r.at(invalidSelection, a.declaration, `its @fromContext has an %v. Write it as "$%s { field }".`, err, a.context)
		return
	}
	if _, isField := set[0].(*ast.Field); isField {
		a.checkPath(setter, set, r)
		return
	}
	objects := s.objectsOf(setter.name)
	matched := false
	for _, selection := range set {
		fragment, ok := selection.(*ast.InlineFragment)
		if !ok || s.typeNamed[fragment.TypeCondition] == nil || len(fragment.Directives) > 0 {
			r.at(invalidSelection, a.declaration, "its @fromContext must select one field, or only fragments on types of the subgraph.")
			return
		}
		if on := s.typeNamed[fragment.TypeCondition]; len(intersection(objects, s.objectsOf(on.name))) > 0 {
			a.checkPath(on, fragment.SelectionSet, r)
			matched = true
		}
	}
	if !matched {
		r.at(invalidSelection, a.declaration, "no fragment of its @fromContext applies to %s, which sets the context. Add one.", setter.name)
	}
}

// checkPath follows a selection down to its leaf. Any step may be null, so the value's type is never non-null.
func (a *contextArgument) checkPath(on *localType, set ast.SelectionSet, r *report) {
	fail := func(format string, args ...any) { r.at(invalidSelection, a.declaration, format, args...) }
	lists, leaf := 0, "String"
	for ; len(set) > 0; on = a.subgraph.typeNamed[leaf] {
		field, ok := set[0].(*ast.Field)
		if !ok || len(set) > 1 || field.Alias != field.Name || len(field.Directives) > 0 {
			fail("its @fromContext must select one field at each level, with no alias or directive.")
			return
		}
		if set = field.SelectionSet; field.Name == "__typename" && len(set) == 0 {
			leaf = "String"
			break
		}
		if on == nil || on.fieldNamed[field.Name] == nil || on.isInterfaceObject() {
			fail("its @fromContext selects %s, which the subgraph cannot read there. Declare that field, on a type that is no @interfaceObject.", field.Name)
			return
		}
		field.ObjectDefinition = a.subgraph.schema.Types[on.name]
		for _, f := range a.subgraph.targets(field) {
			f.used, a.reads = true, append(a.reads, f)
		}
		t := on.fieldNamed[field.Name].typ
		for leaf = t.Name(); t.Elem != nil; t = t.Elem {
			lists++
		}
	}
	if want := strings.Repeat("[", lists) + leaf + strings.Repeat("]", lists); want != a.typeName() || !a.subgraph.schema.Types[leaf].IsLeafType() {
		fail("its type is %s, but its @fromContext selects %s. Make them the same, with nothing non-null.", a.typeName(), want)
	}
}
