package gqltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// Generator writes random, valid selections of a schema, with aliases, fragments and @skip.
type Generator struct {
	Schema *ast.Schema
	Random *rand.Rand
	// Values has the literals to choose from, under "field.argument" or "argument". A field that
	// requires an argument with none is left out, as are those named in Without.
	Values  map[string][]string
	Without []string

	aliases int
}

// Selection returns a selection set of the type, with at most depth more below it.
func (g *Generator) Selection(of *ast.Definition, depth int) string {
	var parts []string
	for range 2 + g.Random.IntN(5) {
		switch kind := g.Random.IntN(12); {
		case kind == 0:
			parts = append(parts, "__typename")
		case depth > 0 && (kind == 1 || len(of.Fields) == 0):
			member := pick(g.Random, g.Schema.GetPossibleTypes(of))
			parts = append(parts, "... on "+member.Name+g.condition()+g.Selection(member, depth-1))
		case len(of.Fields) > 0:
			parts = append(parts, g.field(pick(g.Random, of.Fields), depth))
		}
	}
	if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) == 0 {
		return " { __typename }"
	}
	return " { " + strings.Join(parts, " ") + " }"
}

func (g *Generator) field(field *ast.FieldDefinition, depth int) string {
	target := g.Schema.Types[field.Type.Name()]
	if strings.HasPrefix(field.Name, "__") || slices.Contains(g.Without, field.Name) || (depth == 0 && !target.IsLeafType()) {
		return ""
	}
	var arguments []string
	for _, argument := range field.Arguments {
		values := g.Values[field.Name+"."+argument.Name]
		if values == nil {
			values = g.Values[argument.Name]
		}
		if values != nil {
			arguments = append(arguments, argument.Name+": "+pick(g.Random, values))
		} else if argument.Type.NonNull && argument.DefaultValue == nil {
			return ""
		}
	}
	text := field.Name
	if len(arguments) > 0 {
		text += "(" + strings.Join(arguments, ", ") + ")"
	}
	// Only fields with no arguments are sure to merge.
	if len(arguments) > 0 || g.Random.IntN(5) == 0 {
		g.aliases++
		text = fmt.Sprintf("a%d: %s", g.aliases, text)
	}
	if text += g.condition(); !target.IsLeafType() {
		text += g.Selection(target, depth-1)
	}
	return text
}

func (g *Generator) condition() string {
	if g.Random.IntN(12) > 0 {
		return ""
	}
	return pick(g.Random, []string{" @skip(if: true)", " @skip(if: false)", " @include(if: true)", " @include(if: false)"})
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
