package tenants_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/e2e/tour"
)

// entities asks each subgraph itself for the owner's objects, by every key that its schema declares.
func (s *sweep) entities(t *testing.T) {
	r, keys := s.reader(t), 0
	for _, service := range rig.Services {
		direct := rig.Client{T: t, URL: s.shared.url(service) + "/graphql", Token: r.owner.Token}
		sdl, err := parser.ParseSchema(&ast.Source{Input: direct.Do("{ _service { sdl } }", nil).OK().Text("_service.sdl")})
		if err != nil {
			t.Fatal(err)
		}
		parts := slices.Concat(sdl.Definitions, sdl.Extensions)
		for _, entity := range parts {
			for _, key := range entity.Directives.ForNames("key") {
				if service == "notifications" && entity.Name == "Run" {
					continue // to which it adds nothing
				}
				keys++
				fields := key.Arguments.ForName("fields").Value.Raw
				what := fmt.Sprintf("the key %q of %s at %s", fields, entity.Name, service)
				selection, external := r.entitySelection(entity.Name, parts)
				query := "query($keys: [_Any!]!) { _entities(representations: $keys) { ... on " + entity.Name + " { " + selection + " } } }"
				variables := vars{"keys": r.representations(what, entity.Name, append(strings.Fields(fields), external...))}
				if own := direct.Do(query, variables).OK(); s.looksMissing(t, what, service, query, variables).String() == own.String() {
					t.Errorf("%s: %s finds no more than a tenant without rows: %.300s", what, owner, own)
				}
			}
		}
	}
	if t.Logf("%d keys", keys); keys == 0 {
		t.Error("no subgraph has a key")
	}
}

// entitySelection asks for all that a subgraph adds to an entity. It also returns the fields that it must be sent.
func (r *reader) entitySelection(name string, parts ast.DefinitionList) (selection string, external []string) {
	for _, part := range parts {
		if part.Name != name {
			continue
		}
		for _, field := range part.Fields {
			switch target := r.schema.Types[field.Type.Name()]; {
			case field.Directives.ForName("external") != nil:
				external = append(external, field.Name)
			case target.IsLeafType():
				selection += " " + field.Name
			case target.Fields.ForName("edges") != nil:
				selection += " " + field.Name + " { totalCount edges { cursor } }"
			case target.Fields.ForName("id") != nil: // its other leaves may be another subgraph's
				selection += " " + field.Name + " { id }"
			default:
				selection += " " + field.Name + " { " + tour.Leaves(r.schema, target) + " }"
			}
		}
	}
	return selection, external
}

func (r *reader) representations(what, name string, fields []string) (all []object) {
	for _, each := range r.objects(name) {
		representation := object{"__typename": name}
		for _, field := range fields {
			if representation[field] = each[field]; each[field] == nil {
				r.t.Fatalf("the sweep has no way to try %s: it has no value for %s", what, field)
			}
		}
		all = append(all, representation)
	}
	return all
}
