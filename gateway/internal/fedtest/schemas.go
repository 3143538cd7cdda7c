package fedtest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// key is a field set, with the fields that it needs.
type key struct {
	set    string
	fields []field
}

var plainKeys = []key{
	{"id", []field{{name: "id", typ: "ID!"}}},
	{"sku", []field{{name: "sku", typ: "String!"}}},
	{"region code", []field{{name: "region", typ: "String!"}, {name: "code", typ: "Int!"}}},
	{"tag { code }", []field{{name: "tag", typ: "Tag!"}}},
}

// mark is the field of Marked. Every entity has it, whichever implement the interface.
var mark = field{name: "mark", typ: "Int"}

type field struct {
	name, arguments, typ string
	// call is the field with literal arguments, as a field set has it.
	call string
}

func (f field) named() string { return strings.Trim(f.typ, "[]!") }

// declaration is a type in one subgraph.
type declaration struct {
	keyword    string
	interfaces []string
	directives []string
	members    []string
	fields     map[string]string
}

// splitter invents a schema and, as it goes, the part of it that each subgraph declares.
type splitter struct {
	*rand.Rand
	// subgraphs holds each one's types by name. The last two see Asset as an interface object.
	subgraphs []map[string]*declaration
	ordinary  int
	entities  []string
	keys      []key
	// owners holds the subgraphs that resolve each entity, and someKey a key that one of them takes.
	owners  map[string][]int
	someKey map[string]int
	// members holds the possible types of Node, Asset and Result.
	members map[string][]string
	// inputs holds the nullable fields of each entity that a @requires or a @provides can name.
	inputs map[string][]field
	serial int
}

// RandomSchemas returns subgraphs that compose, and that between them use every feature that
// affects planning.
func RandomSchemas(r *rand.Rand) []Schema {
	s := &splitter{
		Rand: r, ordinary: 2 + r.IntN(3), keys: slices.Clone(plainKeys),
		owners: map[string][]int{}, someKey: map[string]int{}, members: map[string][]string{}, inputs: map[string][]field{},
	}
	for range s.ordinary + 2 {
		s.subgraphs = append(s.subgraphs, map[string]*declaration{})
	}
	for i := range 3 + r.IntN(3) {
		s.entities = append(s.entities, fmt.Sprint("E", i))
	}
	for _, abstract := range []string{"Node", "Asset", "Result"} {
		for _, i := range r.Perm(len(s.entities))[:2+r.IntN(2)] {
			s.members[abstract] = append(s.members[abstract], s.entities[i])
		}
	}
	for i, entity := range s.entities {
		if s.addKeys(entity); i == 0 {
			s.keys = append(s.keys, key{"parent { " + s.keys[s.someKey[entity]].set + " }", []field{{name: "parent", typ: entity + "!"}}})
		}
	}
	for _, entity := range s.entities {
		s.put(s.owners[entity][0], entity, mark, " @shareable")
	}
	s.addAsset()
	s.addNodeFields()
	for range 7 {
		for _, entity := range s.entities {
			s.addField(entity)
		}
	}
	s.addRoots()
	s.addContexts()
	return s.print()
}

func pick[T any](r *rand.Rand, items []T) T { return items[r.IntN(len(items))] }

func (s *splitter) oneIn(n int) bool { return s.IntN(n) == 0 }

// some returns one or, at times, more of some subgraphs.
func (s *splitter) some(subgraphs []int, oneIn int) []int {
	chosen := slices.Clone(subgraphs)
	s.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
	count := 1
	for count < len(chosen) && s.oneIn(oneIn) {
		count++
	}
	return chosen[:count]
}

func (s *splitter) declare(subgraph int, keyword, name string) (d *declaration, isNew bool) {
	if d = s.subgraphs[subgraph][name]; d != nil {
		return d, false
	}
	d = &declaration{keyword: keyword, fields: map[string]string{}}
	s.subgraphs[subgraph][name] = d
	return d, true
}

// put declares a field unless the subgraph has it already, and then the types that it mentions.
func (s *splitter) put(subgraph int, typename string, f field, directives string) {
	d := s.subgraphs[subgraph][typename]
	if d.fields[f.name] != "" {
		return
	}
	d.fields[f.name] = f.name + f.arguments + ": " + f.typ + directives
	s.mention(subgraph, f.named())
	if strings.Contains(f.arguments, "Filter") {
		s.mention(subgraph, "Filter")
	}
}

func (s *splitter) putKey(subgraph int, typename string, key int, suffix string) {
	d, _ := s.declare(subgraph, "type", typename)
	if directive := fmt.Sprintf("@key(fields: %q%s)", s.keys[key].set, suffix); !slices.Contains(d.directives, directive) {
		d.directives = append(d.directives, directive)
	}
	for _, f := range s.keys[key].fields {
		s.put(subgraph, typename, f, " @shareable")
		if parent := f.named(); s.owners[parent] != nil {
			for _, inner := range s.keys[s.someKey[parent]].fields {
				s.put(subgraph, parent, inner, " @shareable")
			}
		}
	}
}

// mention declares as much of a type as a subgraph needs to refer to it.
func (s *splitter) mention(subgraph int, name string) {
	if s.subgraphs[subgraph][name] != nil {
		return
	}
	fill := func(keyword, directives string, fields ...field) {
		s.declare(subgraph, keyword, name)
		for _, f := range fields {
			s.put(subgraph, name, f, directives)
		}
	}
	switch name {
	case "Tag":
		fill("type", " @shareable", field{name: "code", typ: "Int!"}, field{name: "note", typ: "String"})
	case "Edge":
		fill("type", " @shareable", field{name: "weight", typ: "Float!"}, field{name: "node", typ: "E0"}, field{name: "next", typ: "Edge"})
	case "Filter":
		fill("input", "", field{name: "text", typ: "String"}, field{name: "most", typ: "Int"})
	case "Level":
		fill("enum", "")
		s.subgraphs[subgraph][name].fields = map[string]string{"LOW": "LOW", "HIGH": "HIGH"}
	case "Result":
		fill("union", "")
		s.subgraphs[subgraph][name].members = s.members[name]
		for _, member := range s.members[name] {
			s.mention(subgraph, member)
		}
	case "Some":
		fill("union", "")
		s.subgraphs[subgraph][name].members = s.someEntities()
		for _, member := range s.subgraphs[subgraph][name].members {
			s.mention(subgraph, member)
		}
	case "Marked":
		s.members[name] = s.someEntities()
		s.implement(subgraph, name, mark)
	case "Node":
		s.implement(subgraph, name, field{name: "title", typ: "String"})
	default:
		if s.owners[name] != nil {
			s.putKey(subgraph, name, s.someKey[name], ", resolvable: false")
		}
	}
}

// someEntities returns the members of a type on which subgraphs differ. All have the first.
func (s *splitter) someEntities() []string {
	return slices.DeleteFunc(slices.Clone(s.entities), func(entity string) bool { return entity != s.entities[0] && s.oneIn(2) })
}

// implement gives an interface a field in one subgraph, and so each of its implementations.
func (s *splitter) implement(subgraph int, abstract string, f field) {
	s.declare(subgraph, "interface", abstract)
	s.put(subgraph, abstract, f, "")
	for _, member := range s.members[abstract] {
		s.mention(subgraph, member)
		if d := s.subgraphs[subgraph][member]; !slices.Contains(d.interfaces, abstract) {
			d.interfaces = append(d.interfaces, abstract)
		}
		s.put(subgraph, member, f, " @shareable")
	}
}

// addKeys chains an entity's subgraphs: each has a key of the one before, and perhaps another.
func (s *splitter) addKeys(entity string) {
	key := s.IntN(len(s.keys))
	owners := s.Perm(s.ordinary)[:1+s.IntN(s.ordinary)]
	if slices.Contains(s.members["Asset"], entity) || slices.Contains(s.members["Node"], entity) {
		owners = append(slices.DeleteFunc(owners, func(owner int) bool { return owner == 0 }), 0)
	}
	s.owners[entity], s.someKey[entity] = owners, key
	for _, owner := range owners {
		if s.putKey(owner, entity, key, ""); s.oneIn(2) {
			key = s.IntN(len(s.keys))
			s.putKey(owner, entity, key, "")
		}
	}
}

// addAsset makes an entity interface in the first subgraph, which the last two extend.
func (s *splitter) addAsset() {
	name := field{name: "name", typ: "String"}
	for _, member := range s.members["Asset"] {
		s.putKey(0, member, 0, "")
	}
	s.implement(0, "Asset", s.keys[0].fields[0])
	s.implement(0, "Asset", name)
	s.subgraphs[0]["Asset"].directives = []string{`@key(fields: "id")`}
	shared := s.newField("Asset")
	s.putRoot(0, "Query", shared, " @shareable")
	s.put(0, s.members["Node"][0], s.newField("Asset"), "")
	for subgraph := s.ordinary; subgraph < len(s.subgraphs); subgraph++ {
		s.putKey(subgraph, "Asset", 0, "")
		d := s.subgraphs[subgraph]["Asset"]
		d.directives = append(d.directives, "@interfaceObject")
		s.put(subgraph, "Asset", s.newField(s.leaf()), "")
		s.put(subgraph, "Asset", s.newField(pick(s.Rand, []string{"Asset", "Tag"})), "")
		if s.oneIn(2) {
			s.put(subgraph, "Asset", name, " @external")
			s.put(subgraph, "Asset", s.newField(s.leaf()), ` @requires(fields: "name")`)
		}
		s.putRoot(subgraph, "Query", s.newField("Asset"), "")
		if s.oneIn(2) {
			s.putRoot(subgraph, "Query", shared, " @shareable")
		}
	}
}

// addNodeFields gives Node fields that only the first subgraph knows of.
func (s *splitter) addNodeFields() {
	s.mention(0, "Node")
	s.implement(0, "Node", s.newField("Node"))
	s.implement(0, "Node", s.newField(s.leaf()))
	narrowed := s.members["Node"][0]
	s.put(0, narrowed, field{name: "twin", typ: narrowed}, "")
	s.implement(0, "Node", field{name: "twin", typ: "Node"})
}

func (s *splitter) print() (schemas []Schema) {
	for i, types := range s.subgraphs {
		var sdl strings.Builder
		for _, name := range slices.Sorted(maps.Keys(types)) {
			d := types[name]
			if d.keyword == "union" {
				fmt.Fprintf(&sdl, "union %s = %s\n", name, strings.Join(d.members, " | "))
				continue
			}
			if len(d.interfaces) > 0 {
				name += " implements " + strings.Join(d.interfaces, " & ")
			}
			fields := strings.Join(slices.Sorted(maps.Values(d.fields)), "\n  ")
			fmt.Fprintf(&sdl, "%s %s %s {\n  %s\n}\n", d.keyword, name, strings.Join(d.directives, " "), fields)
		}
		schemas = append(schemas, Schema{fmt.Sprint("s", i), sdl.String()})
	}
	return schemas
}
