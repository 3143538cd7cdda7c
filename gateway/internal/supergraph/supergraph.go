// Package supergraph reads standard supergraph SDL, from any composer: which subgraph resolves
// what, who may read it, and the schema that clients see.
package supergraph

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// Supergraph is immutable once loaded. Every slice in it has the order of the SDL.
type Supergraph struct {
	Subgraphs []*Subgraph
	// Types holds every type by name, inaccessible ones too.
	Types map[string]*Type
	// Composites holds the objects, interfaces and unions.
	Composites []*Type
	Roots      map[ast.Operation]*Type
	// Rules holds each distinct access rule.
	Rules []*Rule
	// Percentages holds, ascending, the distinct shares of progressive overrides.
	Percentages []float64
	// Policies and Labels hold, sorted, the names that @policy and custom override labels use.
	Policies, Labels []string
	Costs            Costs

	Client    *ast.Schema
	ClientSDL string
}

// Subgraph is one service of the supergraph.
type Subgraph struct {
	Index     int
	Name, URL string
}

// Type is a named type.
type Type struct {
	Name         string
	Kind         ast.DefinitionKind
	Inaccessible bool
	Rules        []*Rule
	// Contexts names those that a value of this type sets for its descendants.
	Contexts []string

	Fields     []*Field
	fields     map[string]*Field
	Interfaces []*Type
	// Possible holds the object types that a value of this type can have.
	Possible []*Type
	// Values holds the values of an enum that clients may see.
	Values map[string]bool
	// Joins has an entry for each subgraph that declares the type.
	Joins []*Join
}

// Join is a type as one subgraph declares it.
type Join struct {
	Subgraph *Subgraph
	// Keys holds the keys by which the subgraph resolves the type.
	Keys []ast.SelectionSet
	// InterfaceObject means that the subgraph sees an interface as an object type.
	InterfaceObject bool
	// Possible holds the object types that the subgraph can return for this type.
	Possible []*Type

	keyFields map[string]bool
	extension bool
}

// Field is a field of an object or an interface.
type Field struct {
	Name      string
	Type      *ast.Type
	Named     *Type
	Arguments ast.ArgumentDefinitionList
	Rules     []*Rule
	// Sources has an entry for each subgraph that declares the field.
	Sources []*Source
	// Signature is equal for two fields whose types agree in the supergraph and in each subgraph.
	Signature string
}

// Source is a field as one subgraph declares it.
type Source struct {
	Subgraph *Subgraph
	Type     *ast.Type
	Named    *Type
	// External means that the subgraph returns the field only where it is provided.
	External bool
	// KeyOnly marks an overridden key field: it still identifies the entity, but clients read the
	// new owner's.
	KeyOnly            bool
	Requires, Provides ast.SelectionSet
	Contexts           []ContextArgument

	// label is that of a progressive override, of which this source is the new owner if it takesOver.
	label     string
	takesOver bool
}

// Field returns the field of that name, or nil.
func (t *Type) Field(name string) *Field { return t.fields[name] }

// IsAbstract reports whether t is an interface or a union.
func (t *Type) IsAbstract() bool { return t.Kind == ast.Interface || t.Kind == ast.Union }

// IsComposite reports whether t takes a selection set.
func (t *Type) IsComposite() bool { return t.Kind == ast.Object || t.IsAbstract() }

// In returns the type as a subgraph declares it, or nil.
func (t *Type) In(subgraph *Subgraph) *Join {
	for _, join := range t.Joins {
		if join.Subgraph == subgraph {
			return join
		}
	}
	return nil
}

// Covers reports whether every value of type other is also of type t.
func (t *Type) Covers(other *Type) bool {
	if t == other || slices.Contains(other.Interfaces, t) {
		return true
	}
	if t.Kind == ast.Interface && other.Kind == ast.Object {
		return false
	}
	for _, possible := range other.Possible {
		if !slices.Contains(t.Possible, possible) {
			return false
		}
	}
	return len(other.Possible) > 0
}

// In returns the field as a subgraph declares it, or nil.
func (f *Field) In(subgraph *Subgraph) *Source {
	for _, source := range f.Sources {
		if source.Subgraph == subgraph {
			return source
		}
	}
	return nil
}
