// Package plan turns an operation into the fetches that answer it.
//
// A Planner holds a graph of the supergraph, built once (graph.go, reach.go). For each operation
// it lays out the response (shape.go), finds the cheapest route to each leaf (route.go), turns
// routes into steps (steps.go), merges steps into fetches (fetches.go) and prints their documents
// (document.go).
package plan

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/operation"
	"github.com/rungraph/rungraph/gateway/internal/supergraph"
)

// Plan is immutable, and serves any number of requests at once.
type Plan struct {
	Kind ast.Operation
	Name string
	Root *Shape
	// Fetches is ordered so that each comes after those that it waits for.
	Fetches []*Fetch
	// Deferred holds the fragments that are sent after the first part, each after its parent.
	Deferred []*operation.Deferred
	// Contextual means that some fetch depends on the ancestors of its objects.
	Contextual bool
	// Bytes estimates the memory that the plan holds.
	Bytes int
}

// Shape describes the objects at one position of the response. At run time each is a row of
// slots, which fetches fill and the variant of its type reads.
type Shape struct {
	Type     *supergraph.Type
	Slots    []*Slot
	Variants []*Variant
	// Typename is the slot of __typename. Only an abstract shape has one.
	Typename *Slot
	// Assumed is the variant of an object that came with no __typename, or nil.
	Assumed *Variant
	// Stage is that of the field that holds the objects.
	Stage *Stage

	parent   *Slot
	slots    map[string]*Slot
	variants map[string]*Variant
	// leaves holds the slots that a key or a requirement can share, by call and signature.
	leaves map[[2]string][]*Slot
}

// Slot returns the slot that subgraphs know by a name, or nil.
func (s *Shape) Slot(name []byte) *Slot { return s.slots[string(name)] }

// Variant returns the variant for a __typename, or nil.
func (s *Shape) Variant(typename []byte) *Variant { return s.variants[string(typename)] }

// Slot is one field, with its arguments, at one position.
type Slot struct {
	Index int
	// Name is the response key in subgraph documents. No other slot of the shape has it.
	Name string
	// Member is Name as a compact JSON object has it, in quotes and with the colon.
	Member string
	// Key is the client's response key. It is empty if only a key or a requirement needs the slot.
	Key      string
	Location gqlerror.Location
	// Lists counts the lists around the field's type.
	Lists int
	// Shape is nil for a leaf.
	Shape *Shape
	// Fetches holds those that select the slot.
	Fetches []*Fetch

	stage *Stage
	owner *Shape
	field string
	// call is the field with its arguments and directives, and variables what they mention.
	call      string
	variables []string
	// types holds those that select the slot. An interface does if all its implementations do.
	types []*supergraph.Type
}

// Variant is what to write for the objects of one type. An interface has a variant where a
// subgraph returns it as an interface object.
type Variant struct {
	Index   int
	Type    *supergraph.Type
	Outputs []Output
	// Refusal says why the client gets null instead of these objects.
	Refusal *gqlerror.Error
	// Vague marks an interface's variant that cannot be written until the implementation is known.
	Vague bool
	// Begun holds the deferred fragments that begin at these objects, and Later the stages of their
	// outputs, apart from the shape's own.
	Begun []*operation.Deferred
	Later []*Stage
}

// Output is one member of a JSON object. Its value comes from Slot, Introspection or Refusal;
// with none of them it is the name of the variant's type.
type Output struct {
	Key string
	// Prefix is Key as JSON, between a comma and a colon.
	Prefix   string
	Type     *ast.Type
	Leaf     Leaf
	Stage    *Stage
	Field    *supergraph.Field
	Location gqlerror.Location

	Slot          *Slot
	Introspection operation.Group
	Refusal       *gqlerror.Error
}

// Leaf tells which JSON values an output accepts.
type Leaf uint8

// The kinds of leaf.
const (
	Custom Leaf = iota
	String
	Int
	Float
	Boolean
	ID
	Enum
)

// maxFetches lets the ID of a fetch fit in 16 bits.
const maxFetches = 1 << 16

// Fetch is one request to a subgraph.
type Fetch struct {
	ID       int
	Subgraph *supergraph.Subgraph
	Kind     ast.Operation
	// After holds the fetches that must end first, and Before those that wait for this one.
	After, Before []*Fetch
	// Standby means that the fetch runs only if the one that it waits for has failed.
	Standby bool
	// Guards holds the non-null mutation fields before this fetch. It is not sent if one is null.
	Guards []Output
	// Stage is that of the fields that the fetch is made for.
	Stage *Stage
	// Context is nil unless the fetch selects a field with @fromContext.
	Context *Context

	Document     string
	DocumentJSON []byte
	Variables    []Variable
	// Batches has an entry for each _entities field of the document, or one for its root.
	Batches []*Batch
}

// IsRoot reports whether the fetch selects root fields rather than entities.
func (f *Fetch) IsRoot() bool { return f.Batches[0].Name == "" }

// Variable is a client's variable that a document uses.
type Variable struct {
	Name  string
	Index int
}

// Batch fills slots of the objects at one position.
type Batch struct {
	// Name is the response key of the _entities field, and Variable names its representations.
	Name, Variable string
	Shape          *Shape
	// Path leads from the root to Shape.
	Path []*Slot
	// Entries is indexed by variant. It holds nil for those that the batch leaves alone.
	Entries []*Entry

	members []*member
}

// Entry says how to represent the objects of one type, and what comes back for them.
type Entry struct {
	Typename string
	// Parts share one representation. They are at most MaxParts.
	Parts []Part
}

// MaxParts lets a set of parts fit in a word.
const MaxParts = 64

// Part is a set of slots that need the same inputs: a key, then what @requires adds to it.
type Part struct {
	Inputs []Output
	// Keys counts the inputs that belong to the key.
	Keys  int
	Slots []*Slot
}
