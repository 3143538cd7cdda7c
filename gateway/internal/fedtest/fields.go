package fedtest

import (
	"fmt"
	"strings"
)

func (s *splitter) leaf() string {
	return pick(s.Rand, []string{"String", "String", "Int", "Float", "Boolean", "Level"})
}

func (s *splitter) composite() string {
	return pick(s.Rand, append([]string{"Node", "Result", "Edge", "Some", "Marked"}, s.entities...))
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
	case roll == 8 && len(owners) > 1 && f.typ == "String":
		s.put(owners[0], entity, field{name: f.name, arguments: f.arguments, typ: "String!"}, directives)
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
	case named == "Node" || named == "Some" || named == "Marked":
		set += map[string]string{"Node": " { title }", "Some": " { __typename }", "Marked": " { mark }"}[named]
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
