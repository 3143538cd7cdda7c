package compose

import (
	"errors"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/rungraph/rungraph/gateway/internal/sdl"
)

// load returns nil, having reported why, if source is not a valid schema.
func load(source Source, r *report) *subgraph {
	s := &subgraph{Source: source, typeNamed: map[string]*localType{}}
	if strings.TrimSpace(source.SDL) == "" {
		r.at("INVALID_GRAPHQL", s.place("The schema", nil), "it is empty. Supply the subgraph's SDL.")
		return nil
	}
	doc, err := parser.ParseSchema(&ast.Source{Name: source.Name, Input: source.SDL})
	if err != nil {
		s.reportInvalid(err, r)
		return nil
	}

	before := len(r.problems)
	s.readLinks(doc, r)
	if len(r.problems) > before {
		return nil
	}
	s.renameRoots(doc, r)
	s.dropMachinery(doc)
	s.renameDirectives(doc, r)
	knownTypes(s, doc, r)
	if len(r.problems) > before {
		return nil
	}

	s.index(doc)
	doc.Directives = slices.Concat(doc.Directives, federationDirectives())
	// Every subgraph has Query._service, so its Query is never empty.
	doc.Extensions = append(doc.Extensions, &ast.Definition{
		Kind: ast.Object, Name: queryType, Position: doc.Position,
		Fields: ast.FieldList{{Name: "_service", Type: ast.NamedType("String", nil), Position: doc.Position}},
	})
	if s.schema, err = sdl.Validate(doc); err != nil {
		s.reportInvalid(err, r)
		return nil
	}
	s.readFieldSets(r)
	if s.federation == nil {
		s.upgrade()
	}
	return s
}

func (s *subgraph) reportInvalid(err error, r *report) {
	place, message := s.place("The schema", nil), err.Error()
	if located, ok := errors.AsType[*gqlerror.Error](err); ok {
		message = located.Message
		if len(located.Locations) > 0 {
			place.position = &ast.Position{Line: located.Locations[0].Line}
		}
	}
	r.at("INVALID_GRAPHQL", place, "%s", strings.ReplaceAll(message, federationPrefix, "@"))
}

// index must run before validation folds extensions into their types, because
// @shareable on a type covers only the fields of the same block.
func (s *subgraph) index(doc *ast.SchemaDocument) {
	s.directives = doc.Directives
	for _, block := range doc.Definitions {
		s.addBlock(block, false)
	}
	for _, block := range doc.Extensions {
		s.addBlock(block, true)
	}
	s.addBlock(&ast.Definition{Kind: ast.Object, Name: queryType}, true)
	for _, f := range s.fields() {
		f.external = f.has(dirExternal) || f.parent.has(dirExternal)
	}
}

func (s *subgraph) addBlock(block *ast.Definition, isExtension bool) {
	t := s.typeNamed[block.Name]
	if t == nil {
		t = &localType{declaration: s.place(block.Name, block.Position), kind: block.Kind, fieldNamed: map[string]*localField{}}
		t.name, t.description = block.Name, block.Description
		s.types, s.typeNamed[t.name] = append(s.types, t), t
	}
	t.hasBase = t.hasBase || !isExtension
	t.directives = append(t.directives, block.Directives...)
	t.interfaces = append(t.interfaces, block.Interfaces...)
	t.unionOf = append(t.unionOf, block.Types...)
	for _, directive := range block.Directives.ForNames(dirKey) {
		t.keys = append(t.keys, &key{
			fieldSet:    fieldSet{text: argument(directive, "fields")},
			resolvable:  argument(directive, "resolvable") != "false",
			onExtension: isExtension || t.has(dirExtends),
		})
	}
	for _, value := range block.EnumValues {
		t.members = append(t.members, declaration{
			subgraph: s, name: value.Name, coordinate: t.name + "." + value.Name,
			description: value.Description, directives: value.Directives, position: value.Position,
		})
	}
	for _, field := range block.Fields {
		d := declaration{
			subgraph: s, name: field.Name, coordinate: t.name + "." + field.Name,
			description: field.Description, directives: field.Directives, position: field.Position,
			typ: field.Type, defaultValue: field.DefaultValue,
		}
		if t.kind == ast.InputObject {
			t.members = append(t.members, d)
			continue
		}
		f := &localField{
			declaration: d,
			parent:      t,
			arguments:   s.declareArguments(d.coordinate, field.Arguments),
			shareable:   d.has(dirShareable) || block.Directives.ForName(dirShareable) != nil,
		}
		f.takeContextArguments()
		t.fields, t.fieldNamed[f.name] = append(t.fields, f), f
	}
}

func (s *subgraph) declareArguments(owner string, arguments ast.ArgumentDefinitionList) []declaration {
	return each(arguments, func(arg *ast.ArgumentDefinition) declaration {
		return declaration{
			subgraph: s, name: arg.Name, coordinate: owner + "(" + arg.Name + ":)",
			description: arg.Description, directives: arg.Directives, position: arg.Position,
			typ: arg.Type, defaultValue: arg.DefaultValue,
		}
	})
}
