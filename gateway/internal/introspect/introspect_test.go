package introspect_test

import (
	"math"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/introspect"
	"github.com/rungraph/rungraph/gateway/internal/operation"
)

var schema = gqlparser.MustLoadSchema(&ast.Source{Input: `
	"The \"shop\"." schema { query: Root }
	directive @cached(seconds: Int = 5) repeatable on QUERY | FIELD
	scalar Time @specifiedBy(url: "https://example.com/time")
	enum Size { SMALL, "Gone." HUGE @deprecated }
	input Page @oneOf { first: Int, last: Int @deprecated(reason: "Use first.") }
	interface Node { id: ID }
	interface Named implements Node { id: ID }
	type Item implements Named & Node { id: ID }
	union Hit = Item
	type Root { items(page: Page = {first: 2}, tags: [String] = ["a\n"]): [Item!]!, old: Int @deprecated(reason: "") }`})

func TestIntrospection(t *testing.T) {
	for _, c := range []struct{ query, variables, want string }{
		{`{ __schema { description q: queryType { name } mutationType { name } __typename } }`, ``,
			`{"description":"The \"shop\".","q":{"name":"Root"},"mutationType":null,"__typename":"__Schema"}`},
		{`{ __type(name: "Nope") { name } }`, ``, `null`},
		{`{ __type(name: "Time") { kind specifiedByURL fields { name } interfaces { name } isOneOf } }`, ``,
			`{"kind":"SCALAR","specifiedByURL":"https://example.com/time","fields":null,"interfaces":null,"isOneOf":null}`},
		{`{ __type(name: "Root") { fields { name args { name defaultValue } type { kind ofType { kind name ofType { kind ofType { name } } } } } } }`, ``,
			`{"fields":[{"name":"items","args":[{"name":"page","defaultValue":"{first: 2}"},{"name":"tags","defaultValue":"[\"a\\n\"]"}],` +
				`"type":{"kind":"NON_NULL","ofType":{"kind":"LIST","name":null,"ofType":{"kind":"NON_NULL","ofType":{"name":"Item"}}}}}]}`},
		{`{ __type(name: "Root") { fields(includeDeprecated: true) { isDeprecated deprecationReason } } }`, ``,
			`{"fields":[{"isDeprecated":false,"deprecationReason":null},{"isDeprecated":true,"deprecationReason":""}]}`},
		{`query($n: String!, $all: Boolean = true) { __type(name: $n) { enumValues(includeDeprecated: $all) { description deprecationReason } } }`, `{"n":"Size"}`,
			`{"enumValues":[{"description":null,"deprecationReason":null},{"description":"Gone.","deprecationReason":"No longer supported"}]}`},
		{`{ __type(name: "Page") { isOneOf inputFields { name __typename } } }`, ``, `{"isOneOf":true,"inputFields":[{"name":"first","__typename":"__InputValue"}]}`},
		{`{ __type(name: "Node") { possibleTypes { name interfaces { name } } } }`, ``, `{"possibleTypes":[{"name":"Item","interfaces":[{"name":"Named"},{"name":"Node"}]}]}`},
		{`{ __type(name: "Hit") { ...K kind @skip(if: true) possibleTypes { name } } } fragment K on __Type { possibleTypes { kind } }`, ``,
			`{"possibleTypes":[{"kind":"OBJECT","name":"Item"}]}`},
		{`{ __schema { directives { ... on __Directive { isRepeatable } } } }`, ``,
			`{"directives":[{"isRepeatable":true},{"isRepeatable":false},{"isRepeatable":false},{"isRepeatable":false},{"isRepeatable":false},{"isRepeatable":false},{"isRepeatable":false}]}`},
	} {
		document, invalid := gqlparser.LoadQueryWithRules(schema, c.query, nil)
		if invalid != nil {
			t.Fatal(invalid)
		}
		op := operation.New(schema, document.Operations[0])
		values, err := op.Coerce([]byte(c.variables))
		if err != nil {
			t.Fatal(err)
		}
		if got := introspect.New(schema).Append(nil, operation.Group{op.Introspection}, values, math.MaxInt); string(got) != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.query, got, c.want)
		}
	}
}
