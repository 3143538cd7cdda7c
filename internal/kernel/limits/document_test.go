package limits_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/internal/kernel/limits"
)

var schema = gqlparser.MustLoadSchema(&ast.Source{Input: `scalar JSON type Query { a(n: Int, list: [Int], json: JSON): Int, b: Int, q: Query }`})

// numbered joins n copies of a format, in which # is the copy's number and + the next.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "+", fmt.Sprint(i+1)).Replace(format) + " ")
	}
	return text.String()
}

func nested(n int, opener, inner, closer string) string {
	return strings.Repeat(opener, n) + inner + strings.Repeat(closer, n)
}

func TestParse(t *testing.T) {
	for _, c := range []struct{ name, query, want string }{
		{"depth at the limit", "{" + nested(99, "q {", "a", "}") + "}", ""},
		{"depth", "{" + nested(100, "q {", "a", "}") + "}", "limits.depth"},
		{"depth through fragments", "{ ...F0 }" + numbered(100, "fragment F# on Query { q { ...F+ } }") + "fragment F100 on Query { a }", "limits.depth"},
		{"tokens", "{" + strings.Repeat("a ", 50_000) + "}", "limits.tokens"},
		{"comments", strings.Repeat("#\n", 50_000) + "{ a }", "limits.tokens"},
		{"nested values", "{ a(list: " + nested(500, "[", "1", "]") + ") }", "limits.nesting"},
		{"nested inline fragments", "{" + nested(500, "... {", "a", "}") + "}", "limits.nesting"},
		{"a chain of fragments", "{ ...F0 }" + numbered(600, "fragment F# on Query { ...F+ }"), "limits.nesting"},
		{"fields at the limit", "{" + strings.Repeat("a ", 20_000) + "}", ""},
		{"fields", "{" + strings.Repeat("a ", 20_001) + "}", "limits.fields"},
		{"fragments that double", "{ ...F0 }" + numbered(200, "fragment F# on Query { ...F+ ...F+ }") + "fragment F200 on Query { a }", "limits.fields"},
		{"fragments that double and end in nothing", "{ a }" + numbered(200, "fragment F# on Query { ...F+ ...F+ }"), "limits.tokens"},
		{"aliases at the limit", "{" + numbered(1000, "a#: a") + "}", ""},
		{"aliases through fragments", "{ q { ...F } ...F } fragment F on Query {" + numbered(501, "a#: a") + "}", "limits.aliases"},
		{"a large fragment in many operations", numbered(2000, "query Q# { ...F }") + "fragment F on Query { a(list: [" + strings.Repeat("1 ", 9000) + "]) }", "limits.tokens"},
		{"a long literal that fragments repeat", "{" + numbered(99, "a#: q { ...F }") + `} fragment F on Query { a(n: "` + strings.Repeat("x", 1<<20) + `") }`, "limits.tokens"},
		{"a cycle", "{ ...A } fragment A on Query { q { ...B } } fragment B on Query { ...A }", "GRAPHQL_VALIDATION_FAILED"},
		{"a cycle that nothing spreads", "{ a } fragment A on Query { ...A }", "GRAPHQL_VALIDATION_FAILED"},
		{"a long name", "{" + strings.Repeat("a", 2000) + "}", "GRAPHQL_PARSE_FAILED"},
		{"a bad token", `{ a(n: "`, "GRAPHQL_PARSE_FAILED"},
		{"bad syntax", `{ a }}`, "GRAPHQL_PARSE_FAILED"},
	} {
		got := ""
		if _, err := limits.Default().Parse(c.query); err != nil {
			if got = err.Extensions["code"].(string); got == "LIMIT_EXCEEDED" {
				got = err.Extensions["setting"].(string)
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// costly holds documents within the limits that make validation work hardest.
var costly = []struct {
	name, query string
	errors      int
}{
	{"one field repeated", "{" + strings.Repeat("a ", 20_000) + "}", 0},
	{"one selection repeated", "{" + strings.Repeat("q { a b } ", 6000) + "}", 0},
	{"many fragments side by side", "{" + numbered(4000, "...F#") + "}" + numbered(4000, "fragment F# on Query { a }"), 0},
	{"one conflict among repeats", "{" + strings.Repeat("a ", 19_000) + "a: b }", 14},
	{"conflicting arguments", "{" + numbered(8000, "a(n: #)") + "}", 100},
	{"a conflict among long arguments", "{" + strings.Repeat("a(list: ["+strings.Repeat("1 ", 40)+"]) ", 1000) + "a }", 100},
	{"a conflict among object arguments", "{" + strings.Repeat("a(json: {"+numbered(9, "f#: 1")+"}) ", 1400) + "a }", 100},
	{"unknown fields", "{" + numbered(20_000, "c#") + "}", 100},
	{"many variables", "query(" + numbered(5000, "$v#: Int") + ") { a(list: [" + numbered(5000, "$v#") + strings.Repeat("$v4999 ", 9000) + "]) }", 0},
	{"one fragment in many operations", numbered(400, "query Q# { ...F }") + "fragment F on Query {" + strings.Repeat("a ", 1200) + "}", 0},
}

func validate(t testing.TB, query string) int {
	document, err := limits.Default().Parse(query)
	if err != nil {
		t.Fatal(err)
	}
	return len(limits.Validate(schema, document))
}

func TestValidationStopsAtAHundredErrors(t *testing.T) {
	for _, c := range costly {
		if got := validate(t, c.query); got != c.errors {
			t.Errorf("%s: %d errors, want %d", c.name, got, c.errors)
		}
	}
}

func TestOnlyAFewErrorsGetSuggestions(t *testing.T) {
	for query, want := range map[string]string{
		"{ a(lost: 1) }": `Unknown argument "lost" on field "Query.a". Did you mean "list"?`,
		"{" + numbered(6, "a#: a(lost: 1)") + "}": `Unknown argument "lost" on field "Query.a".`,
	} {
		document, err := limits.Default().Parse(query)
		if err != nil {
			t.Fatal(err)
		}
		if got := limits.Validate(schema, document)[0].Message; got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

func BenchmarkCostlyDocuments(b *testing.B) {
	for _, c := range costly {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				validate(b, c.query)
			}
		})
	}
}
