package fedtest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// keys are the kinds of key that entities get, with the fields that each needs.
var keys = []struct {
	set    string
	fields []field
}{
	{"id", []field{{name: "id", typ: "ID!"}}},
	{"sku", []field{{name: "sku", typ: "String!"}}},
	{"region code", []field{{name: "region", typ: "String!"}, {name: "code", typ: "Int!"}}},
	{"tag { code }", []field{{name: "tag", typ: "Tag!"}}},
}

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
		Rand: r, ordinary: 2 + r.IntN(3),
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
	for _, entity := range s.entities {
		s.addKeys(entity)
	}
	s.addAsset()
	s.addNodeFields()
	for range 7 {
		for _, entity := range s.entities {
			s.addField(entity)
		}
	}
	s.addRoots()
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
	if directive := fmt.Sprintf("@key(fields: %q%s)", keys[key].set, suffix); !slices.Contains(d.directives, directive) {
		d.directives = append(d.directives, directive)
	}
	for _, f := range keys[key].fields {
		s.put(subgraph, typename, f, " @shareable")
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
	case "Node":
		s.implement(subgraph, name, field{name: "title", typ: "String"})
	default:
		if s.owners[name] != nil {
			s.putKey(subgraph, name, s.someKey[name], ", resolvable: false")
		}
	}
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
	key := s.IntN(len(keys))
	owners := s.Perm(s.ordinary)[:1+s.IntN(s.ordinary)]
	if slices.Contains(s.members["Asset"], entity) || slices.Contains(s.members["Node"], entity) {
		owners = append(slices.DeleteFunc(owners, func(owner int) bool { return owner == 0 }), 0)
	}
	s.owners[entity], s.someKey[entity] = owners, key
	for _, owner := range owners {
		if s.putKey(owner, entity, key, ""); s.oneIn(2) {
			key = s.IntN(len(keys))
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
	s.implement(0, "Asset", keys[0].fields[0])
	s.implement(0, "Asset", name)
	s.subgraphs[0]["Asset"].directives = []string{`@key(fields: "id")`}
	s.putRoot(0, "Query", s.newField("Asset"), "")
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
	}
}

// addNodeFields gives Node fields that only the first subgraph knows of.
func (s *splitter) addNodeFields() {
	s.mention(0, "Node")
	s.implement(0, "Node", s.newField("Node"))
	s.implement(0, "Node", s.newField(s.leaf()))
}

func (s *splitter) leaf() string {
	return pick(s.Rand, []string{"String", "String", "Int", "Float", "Boolean", "Level"})
}

func (s *splitter) composite() string {
	return pick(s.Rand, append([]string{"Node", "Result", "Edge"}, s.entities...))
}

func (s *splitter) newField(named string) field {
	s.serial++
	f := field{name: fmt.Sprint("f", s.serial)}
	f.typ = fmt.Sprintf(pick(s.Rand, []string{"%s", "%s", "%s", "%s", "%s!", "[%s]", "[%s!]", "[%s!]!", "[[%s]]", "[[%s!]!]"}), named)
	if f.call = f.name; s.oneIn(4) {
		f.arguments, f.call = "(first: Int = 3, filter: Filter)", fmt.Sprintf("%s(first: %d)", f.name, s.IntN(2))
	}
	return f
}

func (s *splitter) addField(entity string) {
	owners := s.some(s.owners[entity], 4)
	f, directives := s.newField(s.leaf()), " @shareable"
	if s.oneIn(2) {
		f = s.newField(s.composite())
	}
	switch roll := s.IntN(10); {
	case roll < 3:
		if requires := s.external(owners[0], entity, true) + " " + s.external(owners[0], entity, true); requires != " " {
			owners, directives = owners[:1], fmt.Sprintf(" @requires(fields: %q)", requires)
		}
	case roll < 5 && s.owners[f.named()] != nil:
		s.mention(owners[0], f.named())
		if provides := s.external(owners[0], f.named(), false); provides != "" {
			s.put(owners[0], entity, f, fmt.Sprintf(" @shareable @provides(fields: %q)", provides))
		}
	case roll == 5 && len(owners) == 2:
		s.put(owners[0], entity, f, "")
		s.put(owners[1], entity, f, fmt.Sprintf(` @override(from: "s%d")`, owners[0]))
		return
	case roll == 6:
		s.addSplitValue(entity, s.some(s.owners[entity], 1))
	case roll == 7:
		directives += " @inaccessible"
	}
	for _, owner := range owners {
		s.put(owner, entity, f, directives)
	}
	if !strings.Contains(f.typ, "!") {
		if !strings.Contains(directives, "@shareable") {
			f.call = "!" + f.call
		}
		s.inputs[entity] = append(s.inputs[entity], f)
	}
}

// external declares a field of another subgraph's and returns it as a field set, or "" if it
// finds none. Only a @requires can name a field that is not shareable, or give arguments.
func (s *splitter) external(subgraph int, entity string, required bool) string {
	if len(s.inputs[entity]) == 0 {
		return ""
	}
	f := pick(s.Rand, s.inputs[entity])
	set, exclusive := strings.CutPrefix(f.call, "!")
	declared := s.subgraphs[subgraph][entity].fields[f.name]
	if declared != "" && !strings.Contains(declared, "@external") || !required && (exclusive || f.arguments != "") {
		return ""
	}
	switch named := f.named(); {
	case named == "Node":
		set += " { title }"
	case named == "Edge":
		set += " { next { weight } }"
	case named == "Result":
		set += fmt.Sprintf(" { ... on %s { __typename } }", s.members[named][0])
	case s.owners[named] != nil:
		s.mention(subgraph, named)
		below := "__typename"
		if s.oneIn(2) {
			below += " " + s.external(subgraph, named, required)
		}
		set += " { " + below + " }"
	}
	s.put(subgraph, entity, f, " @external")
	return set
}

// addSplitValue adds a field of a type with no key, of which each subgraph has some fields.
func (s *splitter) addSplitValue(parent string, subgraphs []int) {
	f := s.newField(fmt.Sprint("Part", s.serial))
	for _, subgraph := range subgraphs {
		s.declare(subgraph, "type", parent)
		s.declare(subgraph, "type", f.named())
		s.put(subgraph, f.named(), field{name: "common", typ: "Int"}, " @shareable")
		s.put(subgraph, f.named(), s.newField(s.leaf()), "")
		s.put(subgraph, f.named(), s.newField(s.composite()), "")
		s.put(subgraph, parent, f, " @shareable")
	}
}

func (s *splitter) putRoot(subgraph int, root string, f field, directives string) {
	s.declare(subgraph, "type", root)
	s.put(subgraph, root, f, directives)
}

func (s *splitter) addRoots() {
	all := s.Perm(s.ordinary)
	for _, subgraph := range all {
		s.putRoot(subgraph, "Query", s.newField(s.leaf()), "")
		s.putRoot(subgraph, "Mutation", s.newField(s.composite()), "")
		s.putRoot(subgraph, "Mutation", s.newField(s.leaf()), "")
		s.putRoot(subgraph, "Subscription", s.newField(s.composite()), "")
	}
	for range 8 {
		f := s.newField(s.composite())
		for _, subgraph := range s.some(all, 2) {
			s.putRoot(subgraph, "Query", f, " @shareable")
		}
	}
	s.addSplitValue("Query", s.some(all, 1))
	s.putRoot(all[0], "Mutation", s.newField("Query"), "")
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
