package supergraph_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/gateway/internal/supergraph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// sdl renames what it links, as the specification allows.
const sdl = `
schema
  @link(url: "https://specs.apollo.dev/link/v1.0")
  @link(url: "https://specs.apollo.dev/join/v0.3", as: "j", for: EXECUTION)
  @link(url: "https://specs.apollo.dev/inaccessible/v0.2", as: "hidden", for: SECURITY)
  @link(url: "https://specs.apollo.dev/requiresScopes/v0.1", import: [{name: "@requiresScopes", as: "@scoped"}], for: SECURITY)
  @link(url: "https://specs.apollo.dev/tag/v0.3")
  @link(url: "https://example.com/cached/v1.0", import: ["@cached"])
  # more links
{ query: Query }
directive @link(url: String, as: String, for: link__Purpose, import: [link__Import]) repeatable on SCHEMA
directive @tag(name: String!) repeatable on FIELD_DEFINITION
directive @cached(seconds: Int) on FIELD
scalar link__Import
scalar requiresScopes__Scope
enum link__Purpose { SECURITY EXECUTION }
enum j__Graph { A @j__graph(name: "accounts", url: "http://accounts.invalid") }
type Query @j__type(graph: A) {
  "Who asks."
  me(debug: Boolean @hidden, style: Style = PLAIN): User @tag(name: "public") @scoped(scopes: "read")
  old: Int @deprecated(reason: "Gone.")
}
enum Style { PLAIN, RAW @hidden }
interface Audited @j__type(graph: A) @hidden { id: ID! }
type User implements Audited @j__type(graph: A, key: "id") { id: ID!, hash: String @hidden }
extend type User { name: String @j__field(graph: A) }
`

const clientSDL = `directive @cached(seconds: Int) on FIELD
type Query {
  """
  Who asks.
  """
  me(style: Style = PLAIN): User
  old: Int @deprecated(reason: "Gone.")
}
enum Style {
  PLAIN
}
type User {
  id: ID!
  name: String
}
directive @defer(if: Boolean = true, label: String) on FRAGMENT_SPREAD | INLINE_FRAGMENT
`

func TestTheClientSchemaHidesTheMachinery(t *testing.T) {
	super, err := supergraph.Load(sdl)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(clientSDL, strings.TrimPrefix(super.ClientSDL, "schema {\n  query: Query\n}\n")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := *super.Subgraphs[0]; got != (supergraph.Subgraph{Name: "accounts", URL: "http://accounts.invalid"}) {
		t.Errorf("the subgraph is %v", got)
	}
	rules := super.Types["Query"].Field("me").Rules
	if len(rules) != 1 || rules[0].Allows(supergraph.Caller{Identity: &wire.Identity{}}) || !rules[0].Allows(supergraph.Caller{Identity: &wire.Identity{Scopes: []string{"read"}}}) {
		t.Errorf("the renamed directive gave the rules %v", rules)
	}
}

func TestSupergraphsThatAreRefused(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"# more links", `@link(url: "https://specs.apollo.dev/policy/v0.9", for: SECURITY)`,
			"the supergraph needs https://specs.apollo.dev/policy/v0.9 for SECURITY, which this gateway does not implement"},
		{"# more links", `@link(url: "https://specs.apollo.dev/context/v0.9", for: SECURITY)`, "needs https://specs.apollo.dev/context/v0.9"},
		{"# more links", `@link(url: "https://specs.apollo.dev/connect/v0.1", for: EXECUTION)`, "needs https://specs.apollo.dev/connect/v0.1 for EXECUTION"},
		{"# more links", `@link(url: "https://specs.apollo.dev/policy/v0.9")`, "needs https://specs.apollo.dev/policy/v0.9 for SECURITY"},
		{"# more links", `@link(url: "https://example.com/authenticated/v0.1", for: SECURITY)`, "needs https://example.com/authenticated/v0.1"},
		{"# more links", `@core(feature: "https://specs.apollo.dev/core/v0.2")`, "this is a Federation 1 supergraph"},
		{"requiresScopes/v0.1", "requiresScopes/v2.0", "needs https://specs.apollo.dev/requiresScopes/v2.0"},
		{"join/v0.3", "join/v9.0", "needs https://specs.apollo.dev/join/v9.0"},
		{sdl, "type Query { a: Int }", "this is not a supergraph"},
		{"type Query", "type Query {", "supergraph:18:14: Expected Name"},
		{"enum j__Graph", "enum Graph", "lists no subgraphs"},
		{"query: Query", "query: Root", "has no query type"},
		{"@j__field(graph: A)", "@j__field(graph: B)", `type User of the supergraph: field name: @j__field names the unknown graph "B"`},
		{`key: "id"`, `key: "email"`, "type User of the supergraph: key in subgraph accounts: User has no field email"},
		{`key: "id"`, `key: "id {"`, `invalid field set "id {"`},
		{"@j__field(graph: A)", `@j__field(graph: A, requires: "... on Admin { id }")`, "@requires of name: type Admin is not declared"},
		{"name: String @j", "name: Name @j", "field name: type Name is not declared"},
		{"old: Int", "old: Audited", "client schema is not valid"},
	} {
		if _, err := supergraph.Load(strings.Replace(sdl, c.old, c.new, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: got %v, want %s", c.new, err, c.want)
		}
	}
}
