package supergraph

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

const specifications = "https://specs.apollo.dev/"

// implemented lists the versions of each specification that the gateway enforces or executes.
var implemented = map[string][]string{
	"link":           {"v1.0"},
	"join":           {"v0.2", "v0.3", "v0.4", "v0.5"},
	"inaccessible":   {"v0.1", "v0.2"},
	"authenticated":  {"v0.1"},
	"requiresScopes": {"v0.1"},
	"policy":         {"v0.1"},
	"context":        {"v0.1"},
	"cost":           {"v0.1"},
	// Tags say what a cache may drop, and there is no cache.
	"cacheTag": {"v0.1"},
}

// link is one @link of the schema.
type link struct {
	url, name, prefix string
	// imports maps an element's name in the specification to its name here. Directives have their @.
	imports map[string]string
}

type links []link

// readLinks refuses a supergraph that cannot be served safely without a feature that we lack.
func readLinks(document *ast.SchemaDocument) (links, error) {
	var all links
	for _, schema := range slices.Concat(document.Schema, document.SchemaExtension) {
		if schema.Directives.ForName("core") != nil {
			return nil, errors.New("this is a Federation 1 supergraph: compose its subgraphs again with a Federation 2 composer")
		}
		for _, directive := range schema.Directives.ForNames("link") {
			linked, version := readLink(directive)
			purpose := text(directive, "for")
			if purpose == "" && (linked.name == "policy" || linked.name == "context") {
				purpose = "SECURITY"
			}
			known := strings.HasPrefix(linked.url, specifications) && slices.Contains(implemented[linked.name], version)
			if purpose != "" && !known {
				return nil, fmt.Errorf("the supergraph needs %s for %s, which this gateway does not implement", linked.url, purpose)
			}
			all = append(all, linked)
		}
	}
	if all.find("join") == nil {
		return nil, errors.New("this is not a supergraph: its schema does not @link the join specification")
	}
	return all, nil
}

func readLink(directive *ast.Directive) (linked link, version string) {
	linked = link{url: text(directive, "url"), imports: map[string]string{}}
	segments := strings.Split(strings.TrimRight(linked.url, "/"), "/")
	if last := len(segments) - 1; last > 0 {
		linked.name, version = segments[last-1], segments[last]
	}
	if linked.prefix = text(directive, "as"); linked.prefix == "" {
		linked.prefix = linked.name
	}
	for _, item := range items(argument(directive, "import")) {
		name, local := item.Raw, item.Raw
		if value := item.Children.ForName("name"); value != nil {
			name, local = value.Raw, value.Raw
		}
		if value := item.Children.ForName("as"); value != nil {
			local = value.Raw
		}
		linked.imports[name] = local
	}
	return linked, version
}

func (all links) find(name string) *link {
	for i := range all {
		if all[i].name == name && strings.HasPrefix(all[i].url, specifications) {
			return &all[i]
		}
	}
	return nil
}

// directive returns the local name of the directive that is named after its specification. One
// that is used without a link keeps its usual name, and so is still enforced.
func (all links) directive(name string) string { return all.element(name, name) }

// element returns the local name of any directive of a specification.
func (all links) element(spec, name string) string {
	linked := all.find(spec)
	if linked == nil {
		return name
	}
	if local, ok := linked.imports["@"+name]; ok {
		return strings.TrimPrefix(local, "@")
	}
	if name == spec {
		return linked.prefix
	}
	return linked.prefix + "__" + name
}

// join returns the local name of an element of the join specification.
func (all links) join(element string) string { return all.find("join").prefix + "__" + element }

// owns reports whether a type, or a directive written with its @, belongs to one of Apollo's
// specifications and so is no part of the API.
func (all links) owns(name string) bool {
	for _, linked := range all {
		if !strings.HasPrefix(linked.url, specifications) {
			continue
		}
		if name == "@"+linked.prefix || strings.HasPrefix(strings.TrimPrefix(name, "@"), linked.prefix+"__") {
			return true
		}
		for _, local := range linked.imports {
			if local == name {
				return true
			}
		}
	}
	return false
}

// argument returns nil for an argument that is absent or null.
func argument(directive *ast.Directive, name string) *ast.Value {
	if found := directive.Arguments.ForName(name); found != nil && found.Value.Kind != ast.NullValue {
		return found.Value
	}
	return nil
}

func text(directive *ast.Directive, name string) string {
	if value := argument(directive, name); value != nil {
		return value.Raw
	}
	return ""
}

// items reads a value as a list. As everywhere in GraphQL, a single value is a list of one.
func items(value *ast.Value) []*ast.Value {
	if value == nil {
		return nil
	}
	if value.Kind != ast.ListValue {
		return []*ast.Value{value}
	}
	values := make([]*ast.Value, len(value.Children))
	for i, child := range value.Children {
		values[i] = child.Value
	}
	return values
}

func texts(list *ast.Value) (all []string) {
	for _, item := range items(list) {
		all = append(all, item.Raw)
	}
	return all
}
