package compose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// joiner writes the join__ directives, which say what each subgraph has. It maps subgraphs to their join__Graph values.
type joiner map[*subgraph]string

var notInName = regexp.MustCompile(`[^A-Z0-9_]`)

func newJoiner(subgraphs []*subgraph) joiner {
	j, taken := joiner{}, map[string]bool{}
	for _, s := range subgraphs {
		base := strings.TrimLeft(notInName.ReplaceAllString(strings.ToUpper(s.Name), "_"), "_")
		if base == "" || base[0] <= '9' {
			base = "GRAPH_" + base
		}
		name := base
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		j[s], taken[name] = name, true
	}
	return j
}

func (j joiner) use(directive string, s *subgraph) use {
	return newUse("join__"+directive).with("graph", enumValue(j[s]))
}

func (j joiner) graphEnum(subgraphs []*subgraph) *ast.Definition {
	return &ast.Definition{Kind: ast.Enum, Name: "join__Graph", EnumValues: each(subgraphs, func(s *subgraph) *ast.EnumValueDefinition {
		graph := newUse("join__graph").with("name", stringValue(s.Name)).with("url", stringValue(s.URL))
		return &ast.EnumValueDefinition{Name: j[s], Directives: ast.DirectiveList{graph.Directive}}
	})}
}

func (j joiner) onType(t *mergedType) ast.DirectiveList {
	var list ast.DirectiveList
	for _, local := range t.locals {
		s := local.subgraph
		if len(local.keys) == 0 {
			list = append(list, j.use("type", s).Directive)
		}
		for _, k := range local.keys {
			u := j.use("type", s).with("key", stringValue(k.text))
			if local.has(dirExtends) || k.onExtension && s.federation != nil {
				u.with("extension", boolValue(true))
			}
			if !k.resolvable {
				u.with("resolvable", boolValue(false))
			}
			if local.isInterfaceObject() {
				u.with("isInterfaceObject", boolValue(true))
			}
			list = append(list, u.Directive)
		}
		for _, name := range local.interfaces {
			list = append(list, j.use("implements", s).with("interface", stringValue(name)).Directive)
		}
		for _, name := range local.unionOf {
			list = append(list, j.use("unionMember", s).with("member", stringValue(name)).Directive)
		}
	}
	return list
}

// onField returns nothing for a field that every subgraph of its type resolves alike.
func (j joiner) onField(t *mergedType, f *mergedField) ast.DirectiveList {
	if len(f.locals) == 0 {
		// Without a graph, the directive says that only an @interfaceObject has the field.
		return ast.DirectiveList{newUse("join__field").Directive}
	}
	typesDiffer := !sameTypes(f.places)
	isSpecial := func(local *localField) bool {
		return !local.resolves() || local.requires != nil || local.provides != nil || local.contextual != nil
	}
	if !typesDiffer && len(f.locals) == len(t.locals) && !slices.ContainsFunc(f.locals, isSpecial) {
		return nil
	}
	var list ast.DirectiveList
	for _, local := range f.locals {
		if local.overridden && !local.used && local.label == "" {
			continue
		}
		u := j.use("field", local.subgraph)
		if local.requires != nil {
			u.with("requires", stringValue(local.requires.text))
		}
		if local.provides != nil {
			u.with("provides", stringValue(local.provides.text))
		}
		if typesDiffer || local.typeName() != f.typ.String() {
			u.with("type", stringValue(local.typeName()))
		}
		if local.external {
			u.with("external", boolValue(true))
		}
		if from := local.overrides(); from != "" {
			u.with("override", stringValue(from))
		}
		if local.overridden && local.used {
			u.with("usedOverridden", boolValue(true))
		}
		if local.label != "" {
			u.with("overrideLabel", stringValue(local.label))
		}
		if local.contextual != nil {
			u.with("contextArguments", listValue(each(local.contextual, (*contextArgument).value)))
		}
		list = append(list, u.Directive)
	}
	return list
}

func (j joiner) onInputField(m *member) ast.DirectiveList {
	if sameTypes(m.places) {
		return nil
	}
	return each(m.places, func(d declaration) *ast.Directive {
		return j.use("field", d.subgraph).with("type", stringValue(d.typeName())).Directive
	})
}

func (j joiner) onEnumValue(m *member) ast.DirectiveList {
	return each(m.places, func(d declaration) *ast.Directive { return j.use("enumValue", d.subgraph).Directive })
}
