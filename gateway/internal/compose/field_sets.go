package compose

import (
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// readFieldSets parses each @key, @requires and @provides, and marks the fields that they select.
func (s *subgraph) readFieldSets(r *report) {
	for _, t := range s.types {
		for _, k := range t.keys {
			k.selections = validFieldSet(t.declaration, dirKey, k.text, t.name, r)
			for _, f := range s.selected(k.selections) {
				f.used, f.shareable = true, true
				// Federation 1 had extensions mark their key fields @external, although they resolve them.
				f.external = f.external && !k.onExtension
			}
		}
	}
	for _, f := range s.fields() {
		f.requires = s.readFieldSet(f, dirRequires, f.parent.name, r)
		if f.provides = s.readFieldSet(f, dirProvides, f.typ.Name(), r); f.provides != nil {
			for _, target := range s.selected(f.provides.selections) {
				target.provided = target.external
			}
		}
		for _, name := range f.parent.interfaces {
			f.used = f.used || s.typeNamed[name].fieldNamed[f.name] != nil
		}
	}
}

func (s *subgraph) readFieldSet(f *localField, directive, on string, r *report) *fieldSet {
	use := f.directives.ForName(directive)
	if use == nil {
		return nil
	}
	if !s.schema.Types[on].IsCompositeType() {
		if s.federation != nil {
			r.at("PROVIDES_ON_NON_OBJECT_FIELD", f.declaration, "%s has no fields to provide. Remove @provides.", on)
		}
		return nil
	}
	set := &fieldSet{text: argument(use, "fields")}
	set.selections = validFieldSet(f.declaration, directive, set.text, on, r)
	for _, target := range s.selected(set.selections) {
		target.used = true
	}
	return set
}

// eachField visits the fields of a field set at every depth, and goes below those for which visit returns true.
func eachField(set ast.SelectionSet, visit func(*ast.Field) bool) {
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			if visit(selection) {
				eachField(selection.SelectionSet, visit)
			}
		case *ast.InlineFragment:
			eachField(selection.SelectionSet, visit)
		}
	}
}

// selected returns the fields that a valid field set reaches, at every depth.
func (s *subgraph) selected(set ast.SelectionSet) []*localField {
	var fields []*localField
	eachField(set, func(field *ast.Field) bool {
		fields = append(fields, s.targets(field)...)
		return true
	})
	return fields
}

// targets returns the field that a selection names and, on an interface, those that implement it.
func (s *subgraph) targets(field *ast.Field) []*localField {
	var fields []*localField
	parent := field.ObjectDefinition.Name
	for _, name := range union([]string{parent}, s.objectsOf(parent)...) {
		if t := s.typeNamed[name]; t != nil && t.fieldNamed[field.Name] != nil {
			fields = append(fields, t.fieldNamed[field.Name])
		}
	}
	return fields
}

func coordinateOf(field *ast.Field) string {
	return field.ObjectDefinition.Name + "." + field.Name
}

// codeFor makes an error code such as KEY_INVALID_FIELDS.
func codeFor(directive, fault string) string {
	return strings.ToUpper(shortName(directive)) + "_" + fault
}
