package compose

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

func blocks(doc *ast.SchemaDocument) ast.DefinitionList {
	return slices.Concat(doc.Definitions, doc.Extensions)
}

// walk visits every element of doc that can have a type or directives.
func (s *subgraph) walk(doc *ast.SchemaDocument, visit func(declaration)) {
	element := func(coordinate string, position *ast.Position, directives ast.DirectiveList, typ *ast.Type) {
		visit(declaration{subgraph: s, coordinate: coordinate, position: position, directives: directives, typ: typ})
	}
	arguments := func(owner string, list ast.ArgumentDefinitionList) {
		for _, arg := range s.declareArguments(owner, list) {
			visit(arg)
		}
	}
	for _, schema := range slices.Concat(doc.Schema, doc.SchemaExtension) {
		element("The schema", schema.Position, schema.Directives, nil)
	}
	for _, directive := range doc.Directives {
		arguments("@"+directive.Name, directive.Arguments)
	}
	for _, block := range blocks(doc) {
		element(block.Name, block.Position, block.Directives, nil)
		for _, value := range block.EnumValues {
			element(block.Name+"."+value.Name, value.Position, value.Directives, nil)
		}
		for _, field := range block.Fields {
			coordinate := block.Name + "." + field.Name
			element(coordinate, field.Position, field.Directives, field.Type)
			arguments(coordinate, field.Arguments)
		}
	}
}

func innermost(typ *ast.Type) *ast.Type {
	for typ.Elem != nil {
		typ = typ.Elem
	}
	return typ
}

// renameRoots gives the root types their standard names, under which they merge.
func (s *subgraph) renameRoots(doc *ast.SchemaDocument, r *report) {
	var entries ast.OperationTypeDefinitionList
	for _, schema := range slices.Concat(doc.Schema, doc.SchemaExtension) {
		entries = append(entries, schema.OperationTypes...)
	}
	renamed := map[string]string{}
	for _, root := range roots {
		at := slices.IndexFunc(entries, func(e *ast.OperationTypeDefinition) bool { return e.Operation == root.operation })
		if at >= 0 && entries[at].Type == root.name || at < 0 && (len(doc.Schema) == 0 || root.name == queryType) {
			continue
		}
		if other := blocks(doc).ForName(root.name); other != nil {
			r.at("ROOT_"+strings.ToUpper(root.name)+"_USED", s.place(root.name, other.Position),
				"the name is kept for the %s root, which this type is not. Rename it, or make it the root.", root.operation)
		} else if at >= 0 && blocks(doc).ForName(entries[at].Type) != nil {
			renamed[entries[at].Type], entries[at].Type = root.name, root.name
		}
	}
	if len(renamed) == 0 {
		return
	}
	rename := func(name *string) {
		if standard, ok := renamed[*name]; ok {
			*name = standard
		}
	}
	for _, block := range blocks(doc) {
		rename(&block.Name)
		for i := range block.Types {
			rename(&block.Types[i])
		}
		for _, field := range block.Fields {
			rename(&innermost(field.Type).NamedType)
		}
	}
}

// dropMachinery removes the definitions that GraphQL and Federation supply, which only some servers print.
func (s *subgraph) dropMachinery(doc *ast.SchemaDocument) {
	// Servers disagree on what the arguments' types are called, so those go unless something else uses them.
	argumentTypes := map[string]bool{}
	doc.Directives = filter(doc.Directives, func(d *ast.DirectiveDefinition) bool {
		if _, ok := s.federationName(d.Name); !ok && d.Name != "link" {
			return prelude().Directives.ForName(d.Name) == nil
		}
		for _, arg := range d.Arguments {
			argumentTypes[arg.Type.Name()] = true
		}
		return false
	})
	if s.federation != nil {
		for local := range s.federation.imports {
			argumentTypes[local] = true
		}
	}
	if len(argumentTypes) > 0 {
		s.walk(doc, func(d declaration) {
			if d.typ != nil {
				delete(argumentTypes, d.typ.Name())
			}
		})
	}

	isOwn := func(block *ast.Definition) bool { return !argumentTypes[block.Name] && !s.isMachinery(block.Name) }
	doc.Definitions, doc.Extensions = filter(doc.Definitions, isOwn), filter(doc.Extensions, isOwn)
	for _, block := range blocks(doc) {
		if block.Name == queryType {
			block.Fields = filter(block.Fields, func(f *ast.FieldDefinition) bool { return f.Name != "_entities" && f.Name != "_service" })
		}
	}
}

func (s *subgraph) isMachinery(typeName string) bool {
	namespace, _, hasNamespace := strings.Cut(typeName, "__")
	if hasNamespace && (namespace == "link" || namespace == "federation" || s.federation != nil && namespace == s.federation.namespace) {
		return true
	}
	return slices.Contains([]string{"_Any", "_Entity", "_Service", "_FieldSet"}, typeName) || prelude().Definitions.ForName(typeName) != nil
}

// renameDirectives gives each use of a Federation directive its name in federation.graphql.
func (s *subgraph) renameDirectives(doc *ast.SchemaDocument, r *report) {
	s.walk(doc, func(d declaration) {
		for _, directive := range d.directives {
			name, ok := s.federationName(directive.Name)
			if !ok {
				knownDirective(doc, d, directive.Name, r)
				continue
			}
			directive.Name = federationPrefix + name
			if s.federation == nil {
				quoteFieldSet(directive)
			}
			directiveUse(d, directive, r)
		}
	})
}
