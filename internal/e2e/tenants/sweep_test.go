package tenants_test

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

// The tenants that read. The owner and the neighbour have seeded histories, in which pools, projects,
// tools, products and releases have the same names. The namesake has no rows.
const (
	owner     = "acme"
	neighbour = "globex"
	namesake  = "ACME"
)

// sweep is two installations that differ only in that the owners of objects are in one of them. So
// in the other their ids are ids that nobody has, and a stranger must get the same answer from both.
type sweep struct {
	shared, alone *site
	schema        *ast.Schema
	// runs is the size of the seeded history, and so about that of the longest list.
	runs int
}

func TestSweep(t *testing.T) {
	t.Parallel()
	for _, mode := range rig.Soak([]string{federation}, []string{federation, serve}) {
		t.Run(mode, func(t *testing.T) {
			s := newSweep(t, mode)
			parts := map[string]func(*testing.T){
				"reads": s.reads, "mutations": s.mutations, "subscriptions": s.subscriptions, "webhooks": s.webhooks,
			}
			if mode == federation {
				parts["entities"] = s.entities
			}
			together(t, parts)
		})
	}
}

func newSweep(t *testing.T, mode string) *sweep {
	sdl, err := os.ReadFile("../../../graph/schema.graphql")
	if err != nil {
		t.Fatal(err)
	}
	s := &sweep{schema: gqlparser.MustLoadSchema(&ast.Source{Input: string(sdl)}), runs: rig.Soak(45, 120)}
	shared, alone, now := rig.New(t), rig.New(t), time.Now().UTC().Format(time.RFC3339)
	for _, r := range []*rig.Rig{shared, alone} {
		r.Run("seed", "--runs", fmt.Sprint(s.runs), "--until", now)
	}
	for _, service := range rig.Services {
		tablesOf(t, alone, service).remove(owner)
	}
	s.shared, s.alone = start(shared, mode), start(alone, mode)
	return s
}

// looksMissing has each stranger send a query about the owner's objects to one process of both
// installations. It returns the namesake's answer.
func (s *sweep) looksMissing(t *testing.T, what, process, query string, variables vars) (empty *gqltest.Response) {
	t.Helper()
	for _, stranger := range []string{neighbour, namesake} {
		ask := func(at *site) *gqltest.Response {
			return rig.Client{T: t, URL: at.url(process) + "/graphql", Token: at.Token(stranger, "admin-1", "admin")}.Do(query, variables)
		}
		before, got := ask(s.alone), ask(s.shared)
		if got.String() != before.String() && (len(got.Errors)+len(before.Errors) > 0 || !agrees(got.Data, before.Data, ask(s.alone).Data)) {
			t.Errorf("%s: %s can tell that %s is there\n%.600s\n%s", what, stranger, owner, query, firstDifference(got.String(), before.String()))
		}
		empty = got
	}
	return empty
}

// agrees compares an answer with those from before and after it. A scalar in which these two
// differ follows the clock, as the minutes of a held lease do.
func agrees(got, before, after any) bool {
	if reflect.DeepEqual(got, before) {
		return true
	}
	switch before := before.(type) {
	case map[string]any:
		got, _ := got.(map[string]any)
		after, _ := after.(map[string]any)
		for key := range before {
			if !agrees(got[key], before[key], after[key]) {
				return false
			}
		}
		return len(got) == len(before)
	case []any:
		got, _ := got.([]any)
		after, _ := after.([]any)
		same := len(got) == len(before) && len(after) == len(before)
		for i := 0; same && i < len(before); i++ {
			same = agrees(got[i], before[i], after[i])
		}
		return same
	}
	return before != nil && before != after
}

func firstDifference(got, want string) string {
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	at = max(0, at-100)
	return fmt.Sprintf("got   …%.300s\nalone …%.300s", got[at:], want[at:])
}

// argumentsOf lists a field's arguments, and the fields of its inputs, that are not inputs themselves.
func argumentsOf(schema *ast.Schema, field *ast.FieldDefinition) map[string]*ast.Type {
	all := map[string]*ast.Type{}
	var add func(path string, of *ast.Type)
	add = func(path string, of *ast.Type) {
		inner := schema.Types[of.Name()].Fields
		if len(inner) == 0 {
			all[path] = of
		}
		for _, f := range inner {
			add(path+"."+f.Name, f.Type)
		}
	}
	for _, argument := range field.Arguments {
		add(argument.Name, argument.Type)
	}
	return all
}

// tried holds the root fields that some operations have, as "field", and their arguments, as "field(input.id)".
type tried map[string]bool

func (seen tried) add(t *testing.T, schema *ast.Schema, operation string) {
	document, errs := gqlparser.LoadQueryWithRules(schema, operation, nil)
	if errs != nil {
		t.Fatalf("%s: %v", operation, errs)
	}
	field := document.Operations[0].SelectionSet[0].(*ast.Field)
	var add func(path string, value *ast.Value)
	add = func(path string, value *ast.Value) {
		seen[field.Name+"("+path+")"] = true
		for _, child := range value.Children { // a list's have no name
			add(strings.TrimSuffix(path+"."+child.Name, "."), child.Value)
		}
	}
	seen[field.Name] = true
	for _, argument := range field.Arguments {
		add(argument.Name, argument.Value)
	}
}

// lacks fails the test for each field of a root type that was not tried, and each argument that matters.
func (seen tried) lacks(t *testing.T, schema *ast.Schema, root *ast.Definition, where string, matters func(path string, of *ast.Type) bool) {
	for _, field := range root.Fields {
		if !seen[field.Name] {
			t.Errorf("%s.%s is not tried: add it to %s", root.Name, field.Name, where)
			continue
		}
		for path, of := range argumentsOf(schema, field) {
			if name := field.Name + "(" + path + ")"; !seen[name] && matters(path, of) {
				t.Errorf("%s.%s is not tried: add it to %s", root.Name, name, where)
			}
		}
	}
}
