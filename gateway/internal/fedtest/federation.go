// Package fedtest runs any set of subgraph schemas over one synthetic data set, both as subgraphs
// and as a single unfederated server, so that tests can compare the gateway with the latter.
package fedtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/gateway/internal/execute"
)

const link = `extend schema @link(url: "https://specs.apollo.dev/federation/v2.12", import: ["@key", "@requires", "@provides",
  "@external", "@shareable", "@override", "@inaccessible", "@interfaceObject", "@authenticated", "@requiresScopes",
  "@policy", "@context", "@fromContext", "@cost", "@listSize", "@cacheTag"])
`

const machinery = `
scalar _Any
directive @key(fields: String!, resolvable: Boolean) repeatable on OBJECT | INTERFACE
directive @requires(fields: String!) on FIELD_DEFINITION
directive @provides(fields: String!) on FIELD_DEFINITION
directive @external on FIELD_DEFINITION
directive @shareable on OBJECT | FIELD_DEFINITION
directive @override(from: String!, label: String) on FIELD_DEFINITION
directive @inaccessible on OBJECT | FIELD_DEFINITION | ENUM_VALUE | ARGUMENT_DEFINITION
directive @interfaceObject on OBJECT
directive @authenticated on OBJECT | INTERFACE | FIELD_DEFINITION | SCALAR | ENUM
directive @requiresScopes(scopes: [[String!]!]!) on OBJECT | INTERFACE | FIELD_DEFINITION | SCALAR | ENUM
directive @policy(policies: [[String!]!]!) on OBJECT | INTERFACE | FIELD_DEFINITION | SCALAR | ENUM
directive @context(name: String!) repeatable on OBJECT | INTERFACE | UNION
directive @fromContext(field: String) on ARGUMENT_DEFINITION
directive @cost(weight: Int!) on ARGUMENT_DEFINITION | ENUM | FIELD_DEFINITION | INPUT_FIELD_DEFINITION | OBJECT | SCALAR
directive @listSize(assumedSize: Int, slicingArguments: [String!], sizedFields: [String!], requireOneSlicingArgument: Boolean) on FIELD_DEFINITION
directive @cacheTag(format: String!) repeatable on OBJECT | FIELD_DEFINITION
`

// Schema is a subgraph's SDL, without its @link.
type Schema struct{ Name, SDL string }

// Compose returns the supergraph of some schemas.
func Compose(schemas []Schema) (string, error) { return gateway.Compose(Subgraphs(schemas)) }

// Subgraphs returns schemas as a composer takes them.
func Subgraphs(schemas []Schema) []gateway.Subgraph {
	subgraphs := make([]gateway.Subgraph, len(schemas))
	for i, schema := range schemas {
		subgraphs[i] = gateway.Subgraph{Name: schema.Name, URL: "http://" + schema.Name + ".invalid", SDL: link + schema.SDL}
	}
	return subgraphs
}

// Federation is a set of subgraphs and their data.
type Federation struct {
	Supergraph string
	world      *world
	subgraphs  map[string]*subgraph

	mutex  sync.Mutex
	abuses []error
}

// New composes schemas. The seed decides the data, and with faults some fields fail.
func New(schemas []Schema, seed uint64, faults bool) (*Federation, error) {
	supergraph, err := Compose(schemas)
	if err != nil {
		return nil, err
	}
	whole, err := gqlparser.LoadSchema(&ast.Source{Name: "supergraph", Input: supergraph})
	if err != nil {
		return nil, err
	}
	f := &Federation{Supergraph: supergraph, world: newWorld(whole, seed, faults), subgraphs: map[string]*subgraph{}}
	for _, schema := range schemas {
		loaded, err := loadSubgraph(schema)
		if err != nil {
			return nil, err
		}
		f.world.study(loaded)
		f.subgraphs[schema.Name] = &subgraph{f, schema.Name, loaded}
	}
	return f, nil
}

func loadSubgraph(schema Schema) (*ast.Schema, error) {
	source := &ast.Source{Name: schema.Name, Input: schema.SDL}
	document, err := parser.ParseSchema(source)
	if err != nil {
		return nil, err
	}
	var entities []string
	for _, definition := range slices.Concat(document.Definitions, document.Extensions) {
		if definition.Kind == ast.Object && definition.Directives.ForName("key") != nil {
			entities = append(entities, definition.Name)
		}
	}
	added := machinery
	if len(entities) > 0 {
		added += "union _Entity = " + strings.Join(entities, " | ") + " extend type Query { _entities(representations: [_Any!]!): [_Entity]! }"
	}
	return gqlparser.LoadSchema(source, &ast.Source{Input: added})
}

// Connect has the form of the engine's option of that name.
func (f *Federation) Connect(name, _ string) (execute.Subgraph, error) { return f.subgraphs[name], nil }

// Reference answers an operation without federation, from the state before any mutation. It
// leaves that state behind too.
func (f *Federation) Reference(query string, variables []byte) ([]byte, error) {
	f.world.version.Store(0)
	defer f.world.version.Store(0)
	return respond(f.world.schema, unfederated{f.world}, query, variables)
}

// Abuses returns what subgraphs were asked, since the last call, that a gateway must never ask:
// an invalid document, an unknown key, a field that is not theirs, or one without its inputs.
func (f *Federation) Abuses() error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	err := errors.Join(f.abuses...)
	f.abuses = nil
	return err
}

// subgraph resolves only what its schema says that it can.
type subgraph struct {
	*Federation
	name   string
	schema *ast.Schema
}

func (s *subgraph) abused(format string, args ...any) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	err := fmt.Errorf("subgraph %s: %s", s.name, fmt.Sprintf(format, args...))
	s.abuses = append(s.abuses, err)
	return err
}

func (s *subgraph) Fetch(_ context.Context, call *execute.Call, dst []byte) ([]byte, error) {
	var quoted string
	if err := json.Unmarshal(call.QueryJSON, &quoted); err != nil || quoted != call.Query {
		return nil, s.abused("QueryJSON %s is not the query", call.QueryJSON)
	}
	response, err := respond(s.schema, s, call.Query, call.Variables)
	if err != nil {
		return nil, s.abused("%v in %s with %s", err, call.Query, call.Variables)
	}
	return append(dst, response...), nil
}

// Subscribe sends one event, the answer that Reference gives.
func (s *subgraph) Subscribe(ctx context.Context, call *execute.Call, emit func([]byte) error) error {
	event, err := s.Fetch(ctx, call, nil)
	if err != nil {
		return err
	}
	return emit(event)
}

// typeOf names the interface object that stands for a type which the subgraph does not declare.
func (s *subgraph) typeOf(o *object) string {
	if s.schema.Types[o.typename] == nil {
		for _, name := range s.world.schema.Types[o.typename].Interfaces {
			if view := s.schema.Types[name]; view != nil && view.Kind == ast.Object {
				return name
			}
		}
	}
	return o.typename
}

func (s *subgraph) resolve(o *object, name string, arguments map[string]any) (any, error) {
	if name == "_entities" {
		var entities []any
		for _, representation := range arguments["representations"].([]any) {
			entities = append(entities, s.entity(representation.(map[string]any)))
		}
		return entities, nil
	}
	declared := s.schema.Types[s.typeOf(o)].Fields.ForName(name)
	provided, isProvided := s.world.selected(o.provided, o.typename, name)
	if declared.Directives.ForName("external") != nil && !isProvided {
		return nil, s.abused("%s.%s is external", o.typename, name)
	}
	if requires := fieldSet(declared.Directives.ForName("requires")); requires != nil && !isProvided {
		// An input that fails leaves the gateway nothing to send, and the field fails with it.
		if _, err := s.world.project(o, requires); err == nil && !s.world.matches(o, requires, o.representation) {
			return nil, s.abused("%s.%s lacks its inputs in %v", o.typename, name, o.representation)
		}
	}
	value, err := s.world.resolve(o, name, arguments)
	eachObject(value, func(child *object) {
		child.provided = slices.Concat(provided, fieldSet(declared.Directives.ForName("provides")))
	})
	return value, err
}

func eachObject(value any, visit func(*object)) {
	switch value := value.(type) {
	case *object:
		visit(value)
	case []any:
		for _, item := range value {
			eachObject(item, visit)
		}
	}
}

func (s *subgraph) entity(representation map[string]any) any {
	typename, _ := representation["__typename"].(string)
	if declared := s.schema.Types[typename]; declared != nil {
		for _, key := range declared.Directives.ForNames("key") {
			if resolvable := key.Arguments.ForName("resolvable"); resolvable != nil && resolvable.Value.Raw == "false" {
				continue
			}
			for _, o := range s.world.objects(typename) {
				if s.world.matches(o, fieldSet(key), representation) {
					o.representation = representation
					return o
				}
			}
		}
	}
	return s.abused("no key finds %v", representation)
}
