package compose

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
)

//go:embed join.graphql
var joinSDL string

type optionalSpec struct{ directive, version, purpose string }

// optionalSpecs are linked only by a supergraph that uses them, since a gateway refuses a security feature that it lacks.
var optionalSpecs = []optionalSpec{
	{dirTag, "v0.3", ""},
	{dirInaccessible, "v0.2", "SECURITY"},
	{dirAuthenticated, "v0.1", "SECURITY"},
	{dirRequiresScopes, "v0.1", "SECURITY"},
	{dirPolicy, "v0.1", "SECURITY"},
	{dirContext, "v0.1", "SECURITY"},
}

// printer builds the supergraph's document.
type printer struct {
	join joiner
	doc  *ast.SchemaDocument
	used map[string]bool // the directives written so far
}

func (g *supergraph) print() string {
	p := &printer{join: newJoiner(g.subgraphs), doc: mustParse(joinSDL), used: map[string]bool{}}
	types := each(g.types, p.typeDefinition)
	for _, d := range g.executable {
		p.doc.Directives = append(p.doc.Directives, &ast.DirectiveDefinition{
			Name: d.name, Description: description(d.places), Arguments: p.arguments(d.arguments),
			Locations: d.locations, IsRepeatable: d.repeatable, Position: d.places[0].position,
		})
	}
	schema := p.schemaDefinition(g)
	p.doc.Definitions = append(p.doc.Definitions, p.join.graphEnum(g.subgraphs))

	parts := []*ast.SchemaDocument{{Schema: ast.SchemaDefinitionList{schema}}, {Directives: p.doc.Directives}}
	for _, definition := range slices.Concat(p.doc.Definitions, types) {
		parts = append(parts, &ast.SchemaDocument{Definitions: ast.DefinitionList{definition}})
	}
	return strings.Join(each(parts, func(part *ast.SchemaDocument) string {
		var text strings.Builder
		formatter.NewFormatter(&text, formatter.WithIndent("  ")).FormatSchemaDocument(part)
		return text.String()
	}), "\n")
}

// schemaDefinition runs last, to link and define the specs that the rest has used.
func (p *printer) schemaDefinition(g *supergraph) *ast.SchemaDefinition {
	places := each(g.subgraphs, func(s *subgraph) declaration {
		return declaration{subgraph: s, description: s.schema.Description, directives: s.schema.SchemaDirectives}
	})
	own := p.note(carried(places))
	schema := &ast.SchemaDefinition{
		Description: description(places),
		Directives:  ast.DirectiveList{linkTo(linkSpec+"/v1.0", ""), p.linkJoin(g)},
	}
	for _, spec := range optionalSpecs {
		if name := shortName(spec.directive); p.used[name] {
			schema.Directives = append(schema.Directives, linkTo(apolloSpecs+name+"/"+spec.version, spec.purpose))
			p.defineSpec(spec.directive)
		}
	}
	if p.used["cost"] || p.used["listSize"] {
		imports := listValue([]*ast.Value{stringValue("@cost"), stringValue("@listSize")})
		schema.Directives = append(schema.Directives, use{linkTo(apolloSpecs+"cost/v0.1", "")}.with("import", imports).Directive)
		p.defineSpec(dirCost)
		p.defineSpec(dirListSize)
	}
	if p.used["oneOf"] {
		// Apollo's tools do not count it as built in.
		p.doc.Directives = append(p.doc.Directives, mustParse("directive @oneOf on INPUT_OBJECT").Directives...)
	}
	schema.Directives = slices.Concat(schema.Directives, p.defineComposed(g.composed), own)
	for _, root := range roots {
		if g.typeNamed[root.name] != nil {
			schema.OperationTypes = append(schema.OperationTypes, &ast.OperationTypeDefinition{Operation: root.operation, Type: root.name})
		}
	}
	return schema
}

// linkJoin links the oldest version of the join spec that will do, which the most gateways accept.
func (p *printer) linkJoin(g *supergraph) *ast.Directive {
	if len(g.labels())+len(g.contextTypes) == 0 {
		return linkTo(apolloSpecs+"join/v0.3", "EXECUTION")
	}
	field := p.doc.Directives.ForName("join__field")
	field.Arguments = append(field.Arguments, &ast.ArgumentDefinition{Name: "overrideLabel", Type: ast.NamedType("String", nil)})
	p.doc.Merge(mustParse(`
		directive @join__directive(graphs: [join__Graph!], name: String!, args: join__DirectiveArguments) repeatable on SCHEMA | OBJECT | INTERFACE | FIELD_DEFINITION
		scalar join__DirectiveArguments`))
	if len(g.contextTypes) == 0 {
		return linkTo(apolloSpecs+"join/v0.4", "EXECUTION")
	}
	arguments := ast.ListType(ast.NonNullNamedType("join__ContextArgument", nil), nil)
	field.Arguments = append(field.Arguments, &ast.ArgumentDefinition{Name: "contextArguments", Type: arguments})
	p.doc.Merge(mustParse(`
		directive @context__fromContext(field: context__ContextFieldValue) on ARGUMENT_DEFINITION
		scalar context__ContextFieldValue
		scalar join__FieldValue
		input join__ContextArgument { name: String! type: String! context: String! selection: join__FieldValue! }`))
	return linkTo(apolloSpecs+"join/v0.5", "EXECUTION")
}

func linkTo(url, purpose string) *ast.Directive {
	u := newUse("link").with("url", stringValue(url))
	if purpose != "" {
		u.with("for", enumValue(purpose))
	}
	return u.Directive
}

func (p *printer) defineSpec(directive string) {
	definition := *federationDirectives().ForName(directive)
	definition.Name, definition.BeforeDescriptionComment, definition.AfterDescriptionComment = shortName(directive), nil, nil
	if scalar := map[string]string{dirRequiresScopes: "requiresScopes__Scope", dirPolicy: "policy__Policy"}[directive]; scalar != "" {
		lists := ast.NonNullListType(ast.NonNullListType(ast.NonNullNamedType(scalar, nil), nil), nil)
		definition.Arguments = ast.ArgumentDefinitionList{{Name: definition.Arguments[0].Name, Type: lists}}
		p.doc.Definitions = append(p.doc.Definitions, &ast.Definition{Kind: ast.Scalar, Name: scalar})
	}
	p.doc.Directives = append(p.doc.Directives, &definition)
}

// defineComposed defines each composed directive once, and returns one @link for each of their specs.
func (p *printer) defineComposed(composed []*composedDirective) ast.DirectiveList {
	var links ast.DirectiveList
	imports := map[string]*ast.Value{}
	for _, c := range composed {
		if p.doc.Directives.ForName(c.definition.Name) != nil {
			continue
		}
		definition := *c.definition
		arguments := c.subgraph.declareArguments(c.coordinate, definition.Arguments)
		definition.Arguments = p.arguments(each(arguments, func(d declaration) *member {
			return &member{name: d.name, places: []declaration{d}, kept: true, typ: d.typ, defaultValue: d.defaultValue}
		}))
		p.doc.Directives = append(p.doc.Directives, &definition)

		list := imports[c.link.identity]
		if list == nil {
			list = listValue(nil)
			imports[c.link.identity] = list
			links = append(links, use{linkTo(c.link.url, "")}.with("import", list).Directive)
		}
		item := stringValue("@" + c.specName)
		if c.specName != definition.Name {
			item = &ast.Value{Kind: ast.ObjectValue, Children: ast.ChildValueList{{Name: "name", Value: item}, {Name: "as", Value: stringValue(c.coordinate)}}}
		}
		list.Children = append(list.Children, &ast.ChildValue{Value: item})
	}
	return links
}

func (p *printer) typeDefinition(t *mergedType) *ast.Definition {
	places := t.places
	definition := &ast.Definition{
		Kind: t.kind, Name: t.name, Description: description(places), Interfaces: t.interfaces,
		Directives: p.note(p.join.onType(t), carried(places), accessOf(places).directives(), contextDirectives(places)),
	}
	if t.kind == ast.Union {
		definition.Types = t.subtypes
	}
	for _, f := range t.fields {
		definition.Fields = append(definition.Fields, &ast.FieldDefinition{
			Name: f.name, Description: description(f.places), Type: f.typ, Arguments: p.arguments(f.arguments),
			Directives: p.note(p.join.onField(t, f), carried(f.places), accessOf(f.guards()).directives()),
		})
	}
	for _, m := range filter(t.members, (*member).isKept) {
		if t.kind == ast.Enum {
			definition.EnumValues = append(definition.EnumValues, &ast.EnumValueDefinition{
				Name: m.name, Description: description(m.places), Directives: p.note(p.join.onEnumValue(m), carried(m.places)),
			})
			continue
		}
		definition.Fields = append(definition.Fields, &ast.FieldDefinition{
			Name: m.name, Description: description(m.places), Type: m.typ, DefaultValue: m.defaultValue,
			Directives: p.note(p.join.onInputField(m), carried(m.places)),
		})
	}
	return definition
}

func (p *printer) arguments(members []*member) ast.ArgumentDefinitionList {
	return each(filter(members, (*member).isKept), func(m *member) *ast.ArgumentDefinition {
		return &ast.ArgumentDefinition{
			Name: m.name, Description: description(m.places), Type: m.typ, DefaultValue: m.defaultValue,
			Directives: p.note(carried(m.places)),
		}
	})
}

// note joins lists of directives, and remembers that they are used.
func (p *printer) note(lists ...ast.DirectiveList) ast.DirectiveList {
	all := slices.Concat(lists...)
	for _, directive := range all {
		p.used[directive.Name] = true
	}
	return all
}
