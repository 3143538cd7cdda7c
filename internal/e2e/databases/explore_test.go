package databases_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/services"
)

// newGateway composes the five services.
func newGateway(t *testing.T, options gateway.Options) (*gateway.Gateway, *ast.Schema) {
	t.Helper()
	var subgraphs []gateway.Subgraph
	for _, s := range services.All() {
		subgraphs = append(subgraphs, gateway.Subgraph{Name: s.Name, URL: "http://127.0.0.1:0/graphql", SDL: s.SDL()})
	}
	supergraph, err := gateway.Compose(subgraphs)
	if err != nil {
		t.Fatal(err)
	}
	g, err := gateway.New(supergraph, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = g.Shutdown(t.Context()) }) // no request is under way
	return g, gqlparser.MustLoadSchema(&ast.Source{Input: g.ClientSchema()})
}

// link is a field whose value is an object or a list of them, with a way to its parent from the root.
type link struct {
	schema *ast.Schema
	parent *ast.Definition
	field  *ast.FieldDefinition
	// path opens the parent's selection. Its lists take $first rows.
	path string
}

// links returns every link that a query can reach. A parent is found through lists where it can be,
// since an id that is made up leads to nothing.
func links(schema *ast.Schema) []link {
	var all []link
	paths := map[string]string{schema.Query.Name: ""}
	for parents, byID := []*ast.Definition{schema.Query}, []link(nil); len(parents)+len(byID) > 0; {
		reach := func(l link) {
			if _, known := paths[l.target().Name]; !known {
				paths[l.target().Name] = l.pathBeyond()
				parents = append(parents, l.target())
			}
		}
		if len(parents) == 0 {
			reach(byID[0])
			byID = byID[1:]
			continue
		}
		parent := parents[0]
		parents = parents[1:]
		for _, field := range parent.Fields {
			if strings.HasPrefix(field.Name, "__") || schema.Types[field.Type.Name()].IsLeafType() {
				continue
			}
			l := link{schema, parent, field, paths[parent.Name]}
			if all = append(all, l); len(l.required()) > 0 {
				byID = append(byID, l)
			} else {
				reach(l)
			}
		}
	}
	return all
}

func (l link) String() string { return l.parent.Name + "." + l.field.Name }

func (l link) isRoot() bool { return l.path == "" }

func (l link) isList() bool { return strings.HasSuffix(l.field.Type.Name(), "Connection") }

// target is the type of the link's objects.
func (l link) target() *ast.Definition {
	target := l.schema.Types[l.field.Type.Name()]
	if l.isList() {
		return l.schema.Types[target.Fields.ForName("nodes").Type.Name()]
	}
	return target
}

func (l link) pathBeyond() string {
	if l.isList() {
		return l.path + l.call("first: $first") + " { nodes { "
	}
	return l.path + l.call() + " { "
}

func (l link) required() (arguments []string) {
	for _, argument := range l.field.Arguments {
		if argument.Type.NonNull && argument.DefaultValue == nil {
			arguments = append(arguments, argument.Name+": "+l.samples(argument.Name, argument.Type)[0])
		}
	}
	return arguments
}

func (l link) call(arguments ...string) string {
	if arguments = append(l.required(), arguments...); len(arguments) == 0 {
		return l.field.Name
	}
	return l.field.Name + "(" + strings.Join(arguments, ", ") + ")"
}

// query asks the link for a selection, under up to that many parents from each list on the way.
func (l link) query(parents int, selection string, arguments ...string) string {
	query := "{ " + strings.ReplaceAll(l.path, "$first", fmt.Sprint(parents)) + l.call(arguments...) + " { " + selection
	return query + strings.Repeat(" }", strings.Count(query, "{")-strings.Count(query, "}"))
}

// everyField asks for every field of the link's objects that is not a link itself, but for a count.
func (l link) everyField(parents int) string {
	if !l.isList() {
		return l.query(parents, l.leaves(l.target()))
	}
	selection := fmt.Sprintf("nodes { %s } edges { cursor node { __typename } } pageInfo { %s }", l.leaves(l.target()), l.leaves(l.schema.Types["PageInfo"]))
	return l.query(parents, selection, fmt.Sprint("first: ", parents))
}

func (l link) leaves(of *ast.Definition) string {
	names := []string{"__typename"}
	for _, field := range of.Fields {
		if l.schema.Types[field.Type.Name()].IsLeafType() {
			names = append(names, field.Name)
		}
	}
	return strings.Join(names, " ")
}

// filters returns an argument for each sample value of each field of the link's filter.
func (l link) filters() (arguments []string) {
	filter := l.field.Arguments.ForName("filter")
	if filter == nil {
		return nil
	}
	for _, field := range l.schema.Types[filter.Type.Name()].Fields {
		for _, value := range l.samples(field.Name, field.Type) {
			arguments = append(arguments, fmt.Sprintf("filter: {%s: %s}", field.Name, value))
		}
	}
	return arguments
}

// absentID is a GUID and a name that no row has, which is the dearest value to look for.
const absentID = `"ffffffff-ffff-4fff-8fff-ffffffffffff"`

// namedSamples are for the arguments and types that absentID does not suit.
var namedSamples = map[string][]string{
	"commit":         {`"abcdef1"`},
	"pullRequest":    {`"acme/checkout#999999"`, `"https://github.com/acme/checkout/pull/999999"`},
	"version":        {`"9.9"`},
	"toolVersion":    {`"9.9", toolId: "absent"`},
	"Boolean":        {"true", "false"},
	"TimeRange":      {`{from: "1999-12-20T00:00:00Z", to: "1999-12-21T00:00:00Z"}`},
	"PlacementInput": {`{deploymentId: "chat", model: "coder-32b", vramGb: 8}`},
}

func (l link) samples(name string, of *ast.Type) []string {
	for _, key := range []string{name, of.Name()} {
		if values := namedSamples[key]; values != nil {
			return values
		}
	}
	var members, values []string
	for _, member := range l.schema.Types[of.Name()].EnumValues {
		if member.Name != "UNKNOWN" {
			members = append(members, member.Name)
		}
		if l.isRoot() || len(values) == 0 {
			values = append(values, member.Name)
		}
	}
	if values == nil {
		return []string{absentID}
	}
	if of.Elem != nil {
		values = append(values, fmt.Sprint(members))
	}
	return slices.Compact(values)
}

// collect returns the strings under a key, anywhere in a response's data, in their order.
func collect(data any, key string) (found []string) {
	switch data := data.(type) {
	case []any:
		for _, item := range data {
			found = append(found, collect(item, key)...)
		}
	case map[string]any:
		for name, value := range data {
			if text, ok := value.(string); ok && name == key {
				found = append(found, text)
			}
			found = append(found, collect(value, key)...)
		}
	}
	return found
}
