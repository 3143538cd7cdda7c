// Package tour goes through the whole API for end-to-end tests: every link that the schema has, and
// a script of every mutation.
package tour

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// Link is a field whose value is an object or a list of them, with a way to its parent from the root.
type Link struct {
	schema *ast.Schema
	Parent *ast.Definition
	Field  *ast.FieldDefinition
	// path opens the parent's selection. Its lists take $first rows.
	path string
}

// betterPaths leads to a type, or to one of its links, where the shortest way finds too few of its objects.
var betterPaths = map[string]string{
	"RolloutProduct":   "rollouts(first: $first) { nodes { product { ",
	"RunGroup.project": "runReport { projects { ",
}

// Links returns every link that a query can reach. A parent is found through lists where it can be,
// since an id that is made up leads to nothing.
func Links(schema *ast.Schema) []Link {
	var all []Link
	paths := map[string]string{schema.Query.Name: ""}
	for parents, byID := []*ast.Definition{schema.Query}, []Link(nil); len(parents)+len(byID) > 0; {
		reach := func(l Link) {
			if _, known := paths[l.Target().Name]; !known {
				paths[l.Target().Name] = l.pathBeyond()
				parents = append(parents, l.Target())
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
			if strings.HasPrefix(field.Name, "__") || schema.Types[field.Type.Name()].IsLeafType() || IsFeed(field) {
				continue
			}
			l := Link{schema, parent, field, cmp.Or(betterPaths[parent.Name+"."+field.Name], betterPaths[parent.Name], paths[parent.Name])}
			if all = append(all, l); len(l.required()) > 0 {
				byID = append(byID, l)
			} else {
				reach(l)
			}
		}
	}
	return all
}

// IsFeed holds for a field that reads a feed. Those are no links, and have tests of their own.
func IsFeed(field *ast.FieldDefinition) bool { return strings.HasPrefix(field.Type.Name(), "Feed") }

func (l Link) String() string { return l.Parent.Name + "." + l.Field.Name }

// IsRoot reports whether the parent is Query.
func (l Link) IsRoot() bool { return l.path == "" }

// IsList reports whether the link is a connection.
func (l Link) IsList() bool { return strings.HasSuffix(l.Field.Type.Name(), "Connection") }

// Target is the type of the link's objects.
func (l Link) Target() *ast.Definition {
	target := l.schema.Types[l.Field.Type.Name()]
	if l.IsList() {
		return l.schema.Types[target.Fields.ForName("nodes").Type.Name()]
	}
	return target
}

func (l Link) pathBeyond() string {
	if l.IsList() {
		return l.path + l.call("first: $first") + " { nodes { "
	}
	return l.path + l.call() + " { "
}

func (l Link) required() (arguments []string) {
	for _, argument := range l.Field.Arguments {
		if argument.Type.NonNull && argument.DefaultValue == nil {
			arguments = append(arguments, argument.Name+": "+l.samples(argument.Name, argument.Type)[0])
		}
	}
	return arguments
}

func (l Link) call(arguments ...string) string {
	if arguments = append(l.required(), arguments...); len(arguments) == 0 {
		return l.Field.Name
	}
	return l.Field.Name + "(" + strings.Join(arguments, ", ") + ")"
}

// Query asks the link for a selection, under up to that many parents from each list on the way.
func (l Link) Query(parents int, selection string, arguments ...string) string {
	return l.InParents(parents, l.call(arguments...)+" { "+selection+" }")
}

// InParents asks the link's parents for a selection, taking up to that many from each list on the way.
func (l Link) InParents(parents int, selection string) string {
	path := "{ " + strings.ReplaceAll(l.path, "$first", fmt.Sprint(parents))
	return path + selection + strings.Repeat(" }", strings.Count(path, "{")-strings.Count(path, "}"))
}

// EveryField asks for every field of the link's objects that is not a link itself, but for a count.
func (l Link) EveryField(parents int) string {
	if !l.IsList() {
		return l.Query(parents, Leaves(l.schema, l.Target()))
	}
	selection := fmt.Sprintf("nodes { %s } edges { cursor node { __typename } } pageInfo { %s }", Leaves(l.schema, l.Target()), Leaves(l.schema, l.schema.Types["PageInfo"]))
	return l.Query(parents, selection, fmt.Sprint("first: ", parents))
}

// Leaves selects every field of a type that is not a link.
func Leaves(schema *ast.Schema, of *ast.Definition) string {
	names := []string{"__typename"}
	for _, field := range of.Fields {
		if schema.Types[field.Type.Name()].IsLeafType() {
			names = append(names, field.Name)
		}
	}
	return strings.Join(names, " ")
}

// Filters returns an argument for each sample value of each field of the link's filter.
func (l Link) Filters() (arguments []string) {
	filter := l.Field.Arguments.ForName("filter")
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
	"commits":        {`["4444444444444444444444444444444444444444"]`},
	"commit":         {`"abcdef1"`},
	"pullRequest":    {`"acme/checkout#999999"`, `"https://github.com/acme/checkout/pull/999999"`},
	"version":        {`"9.9"`},
	"toolVersion":    {`"9.9", toolId: "absent"`},
	"Boolean":        {"true", "false"},
	"TimeRange":      {`{from: "1999-12-20T00:00:00Z", to: "1999-12-21T00:00:00Z"}`},
	"PlacementInput": {`{deploymentId: "chat", model: "coder-32b", vramGb: 8}`},
}

func (l Link) samples(name string, of *ast.Type) []string {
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
		if l.IsRoot() || len(values) == 0 {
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

// Collect returns the strings under a key, anywhere in a response's data, in their order.
func Collect(data any, key string) (found []string) {
	switch data := data.(type) {
	case []any:
		for _, item := range data {
			found = append(found, Collect(item, key)...)
		}
	case map[string]any:
		for name, value := range data {
			if text, ok := value.(string); ok && name == key {
				found = append(found, text)
			}
			found = append(found, Collect(value, key)...)
		}
	}
	return found
}
