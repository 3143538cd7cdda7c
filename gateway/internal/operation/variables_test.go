package operation_test

import (
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/rungraph/rungraph/gateway/internal/operation"
)

var schema = gqlparser.MustLoadSchema(&ast.Source{Input: `
	type Query { a: Int }
	scalar JSON
	enum Size { SMALL }
	input Page { first: Int! = 10, after: String, size: Size!, next: [Page!] }
	input Either @oneOf { id: ID, name: String }`})

func coerce(t *testing.T, query, variables string) string {
	t.Helper()
	document, err := parser.ParseQuery(&ast.Source{Input: query})
	if err != nil {
		t.Fatal(err)
	}
	values, refused := operation.New(schema, document.Operations[0]).Coerce([]byte(variables))
	if refused != nil {
		return strings.TrimPrefix(refused.Message, `Variable "$v" got an invalid value`)
	}
	return string(values.JSON(0))
}

func TestValuesAreCoerced(t *testing.T) {
	for _, c := range []struct{ typ, value, want string }{
		{"Int", `-2147483648`, `-2147483648`},
		{"Int", `1.0e2`, `100`},
		{"Int", `null`, `null`},
		{"Int", `3000000000`, `: Int cannot represent 3000000000.`},
		{"Int", `1.5`, `: Int cannot represent 1.5.`},
		{"Int", `"12"`, `: Int cannot represent "12".`},
		{"Int! = 3", `null`, `: Int! cannot be null.`},
		{"Float", `0.10000000000000000001`, `0.10000000000000000001`},
		{"Float", `1e999`, `: Float cannot represent 1e999.`},
		{"Float", `"1"`, `: Float cannot represent "1".`},
		{"String", `"\u00e9"`, `"\u00e9"`},
		{"String", `12`, `: String cannot represent 12.`},
		{"String", `["a"]`, `: String cannot represent ["a"].`},
		{"Boolean", `false`, `false`},
		{"Boolean", `"true"`, `: Boolean cannot represent "true".`},
		{"Boolean", `"` + strings.Repeat("é", 99) + `"`, `: Boolean cannot represent "` + strings.Repeat("é", 29) + `….`},
		{"ID", `9007199254740993`, `"9007199254740993"`},
		{"ID", `1.5`, `: ID cannot represent 1.5.`},
		{"Size", `"SMALL"`, `"SMALL"`},
		{"Size", `"small"`, `: Size cannot represent "small".`},
		{"JSON", `{"n":9007199254740993}`, `{"n":9007199254740993}`},
		{"[Int]", ` [ 1 , null ] `, `[1,null]`},
		{"[[Int]]", `1`, `[[1]]`},
		{"[Int!]", `[1,null]`, ` at "v[1]": Int! cannot be null.`},
		{"Page", `{"size":"SMALL","after":null}`, `{"size":"SMALL","after":null}`},
		{"Page", `{"size":"SMALL","next":{"size":"SMALL"}}`, `{"size":"SMALL","next":[{"size":"SMALL"}]}`},
		{"Page", `{"size":"SMALL","next":[{"first":null}]}`, ` at "v.next[0].first": Int! cannot be null.`},
		{"Page", `{}`, `: field "size" of required type "Size!" was not provided.`},
		{"Page", `{"last":1}`, `: Page has no field "last".`},
		{"Page", `{"first":1,"first":2}`, `: field "first" is given twice.`},
		{"Page", `7`, `: Page must be an object, not 7.`},
		{"Page", strings.Repeat(`{"next":`, 2000), `cannot read the variables: they are nested more than 1000 deep`},
		{"Either", `{"id":1}`, `{"id":"1"}`},
		{"Either", `{"id":1,"name":"a"}`, `: Either takes exactly one field.`},
		{"Either", `{"id":null}`, ` at "v.id": the one field of Either cannot be null.`},
	} {
		if got := coerce(t, "query($v: "+c.typ+") { a }", `{"v":`+c.value+`}`); got != c.want {
			t.Errorf("%s given %.80s: got %s, want %s", c.typ, c.value, got, c.want)
		}
	}
}

func TestVariablesAsAWhole(t *testing.T) {
	for _, c := range []struct{ query, variables, want string }{
		{`query($v: Int) { a }`, ``, ``},
		{`query($v: Int) { a }`, `null`, ``},
		{`query($v: Int! = 3) { a }`, `{"other":true}`, ``},
		{`query($v: Int!) { a }`, `{}`, `Variable "$v" of required type "Int!" was not provided.`},
		{`query($v: Int) { a }`, `[]`, `cannot read the variables: they are not a JSON object`},
		{`query($v: Int) { a }`, `{"v":1`, `cannot read the variables: the JSON ends early`},
		{`query($v: Boolean = true) { a @skip(if: $v) }`, `{"v":null}`, `Variable "$v" must not be null, because @skip or @include reads it.`},
	} {
		if got := coerce(t, c.query, c.variables); got != c.want {
			t.Errorf("%s with %s: got %s, want %s", c.query, c.variables, got, c.want)
		}
	}
}
