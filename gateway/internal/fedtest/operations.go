package fedtest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

// aliases shadow the names of keys, and the names that a gateway might give its own fields.
var aliases = []string{"id", "sku", "code", "tag", "name", "a", "b", "_1_id", "_2_id", "_entities", "__x"}

// variables holds each variable's declaration, and the values that it may get. "" leaves it unset.
var variables = map[string]struct {
	declaration string
	values      []string
}{
	"yes":             {"Boolean!", []string{"true", "false"}},
	"maybe":           {"Boolean = true", []string{"", "true", "false"}},
	"representations": {"Int", []string{"", "null", "1", "2"}},
	"count":           {"Int = 7", []string{"", "null", "5"}},
	"filter":          {"Filter", []string{"", "null", `{"text":"a\"b"}`, `{"most":2,"text":null}`}},
}

// scope records what each response key means at one position, so that selections can overlap
// without conflicts.
type scope map[string]*binding

type binding struct {
	call, typ string
	below     scope
}

type fragment struct{ on, definition string }

type author struct {
	*rand.Rand
	schema    *ast.Schema
	fragments []fragment
	used      map[string]bool
	labels    int
}

// RandomOperation returns a valid operation on a schema of RandomSchemas, and its variables.
func RandomOperation(r *rand.Rand, schema *ast.Schema) (query string, values []byte) {
	for {
		a := &author{Rand: r, schema: schema, used: map[string]bool{}}
		query, values = a.operation()
		if _, invalid := gqlparser.LoadQueryWithRules(schema, query, nil); len(invalid) == 0 {
			return query, values
		}
	}
}

func (a *author) operation() (string, []byte) {
	var kind, body string
	switch a.IntN(10) {
	case 0, 1:
		kind, body = "mutation", a.selections(a.schema.Mutation, scope{}, 3)
	case 2:
		kind, body = "subscription", "{ "+a.field(pick(a.Rand, a.schema.Subscription.Fields), scope{}, 3, "")+" }"
	default:
		kind, body = "query", a.selections(a.schema.Query, scope{}, 2+a.IntN(3))
	}
	var declared, given []string
	for _, name := range slices.Sorted(maps.Keys(a.used)) {
		declared = append(declared, "$"+name+": "+variables[name].declaration)
		if value := pick(a.Rand, variables[name].values); value != "" {
			given = append(given, fmt.Sprintf("%q: %s", name, value))
		}
	}
	if len(declared) > 0 {
		kind += " Random(" + strings.Join(declared, ", ") + ")"
	}
	for _, f := range a.fragments {
		body += "\n" + f.definition
	}
	return kind + " " + body, []byte("{" + strings.Join(given, ", ") + "}")
}

func (a *author) selections(t *ast.Definition, in scope, depth int) string {
	fields := slices.DeleteFunc(slices.Clone(t.Fields), func(f *ast.FieldDefinition) bool {
		return strings.HasPrefix(f.Name, "__") || depth <= 0 && a.schema.Types[f.Type.Name()].IsCompositeType()
	})
	fields = append(fields, &ast.FieldDefinition{Name: "__typename", Type: ast.NonNullNamedType("String", nil)})
	var parts []string
	for range 1 + a.IntN(4) {
		if a.IntN(5) == 0 || t.IsAbstractType() && a.IntN(2) == 0 && depth >= 0 {
			parts = append(parts, a.fragment(t, in, depth-a.IntN(2)))
		} else {
			parts = append(parts, a.field(pick(a.Rand, fields), in, depth, a.directives()))
		}
	}
	return "{ " + strings.Join(parts, " ") + " }"
}

func (a *author) field(f *ast.FieldDefinition, in scope, depth int, directives string) string {
	key, call := f.Name, f.Name+a.arguments(f)
	if a.IntN(4) == 0 {
		key = pick(a.Rand, aliases)
	}
	for in[key] != nil && (in[key].call != call || in[key].typ != f.Type.String()) {
		key += "x"
	}
	if in[key] == nil {
		in[key] = &binding{call, f.Type.String(), scope{}}
	}
	text := call + directives
	if key != f.Name {
		text = key + ": " + text
	}
	if named := a.schema.Types[f.Type.Name()]; named.IsCompositeType() {
		text += " " + a.selections(named, in[key].below, depth-1)
	}
	return text
}

func (a *author) fragment(t *ast.Definition, in scope, depth int) string {
	on := pick(a.Rand, a.schema.PossibleTypes[t.Name])
	if wider := a.schema.Implements[on.Name]; len(wider) > 0 && a.IntN(3) == 0 {
		on = pick(a.Rand, wider)
	}
	switch a.IntN(5) {
	case 0:
		return "..." + a.directives() + a.deferral() + " " + a.selections(t, in, depth)
	case 1, 2:
		i := slices.IndexFunc(a.fragments, func(f fragment) bool { return f.on == on.Name })
		if i < 0 || a.IntN(2) == 0 {
			body := a.selections(on, in, depth)
			i = len(a.fragments)
			a.fragments = append(a.fragments, fragment{on.Name, fmt.Sprintf("fragment F%d on %s %s", i, on.Name, body)})
		}
		return fmt.Sprint("...F", i, a.directives(), a.deferral())
	}
	return "... on " + on.Name + a.directives() + a.deferral() + " " + a.selections(on, in, depth)
}

func (a *author) arguments(f *ast.FieldDefinition) string {
	if len(f.Arguments) == 0 {
		return ""
	}
	return a.using(pick(a.Rand, []string{
		"", "(first: 0)", "(first: 1)", "(first: null)", "(first: $count)", "(first: $representations)",
		"(filter: $filter)", `(filter: {text: "line\n\"é\"", most: $count})`,
	}))
}

func (a *author) directives() string {
	if a.IntN(6) > 0 {
		return ""
	}
	return a.using(pick(a.Rand, []string{
		" @skip(if: $yes)", " @include(if: $yes)", " @include(if: $maybe)", " @skip(if: true)", " @include(if: true)",
		" @skip(if: $yes) @include(if: $maybe)",
	}))
}

func (a *author) deferral() string {
	a.labels++
	return a.using(pick(a.Rand, []string{"", "", "", " @defer", " @defer", fmt.Sprintf(` @defer(label: "l%d")`, a.labels), " @defer(if: $maybe)"}))
}

func (a *author) using(text string) string {
	for name := range variables {
		if strings.Contains(text, "$"+name) {
			a.used[name] = true
		}
	}
	return text
}
