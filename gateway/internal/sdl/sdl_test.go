package sdl

import (
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

func validate(t *testing.T, text string) (*ast.Schema, error) {
	doc, err := parser.ParseSchema(&ast.Source{Input: text})
	if err != nil {
		t.Fatal(err)
	}
	return Validate(doc)
}

func TestAnImplementationAloneMayDeprecateAField(t *testing.T) {
	schema, err := validate(t, `interface Job { name: String } type Batch implements Job { name: String @deprecated }`)
	if err != nil {
		t.Fatal(err)
	}
	if schema.Types["Batch"].Fields.ForName("name").Directives.ForName("deprecated") == nil {
		t.Error("the deprecation is lost")
	}
}

func TestOtherRulesStillHold(t *testing.T) {
	if _, err := validate(t, `interface Job { name: String } type Batch implements Job { name: Int @deprecated }`); err == nil {
		t.Error("a field of the wrong type implements its interface")
	}
}
