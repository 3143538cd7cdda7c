package e2e_test

import (
	"os"
	"reflect"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/e2e/tour"
)

// A list reads only the columns that its fields are tagged to need. A missing tag would give a field
// another value alone than beside all the others.
func TestEachFieldReadsTheSameAlone(t *testing.T) {
	sdl, err := os.ReadFile("../../graph/schema.graphql")
	if err != nil {
		t.Fatal(err)
	}
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: string(sdl)})
	r := rig.New(t)
	r.Run("seed", "--runs", "60")
	c := r.Start("serve").Admin("acme")
	for _, l := range tour.Links(schema) {
		if !l.IsList() || !l.IsRoot() {
			continue
		}
		var all string
		selections := map[string]string{}
		for _, field := range l.Target().Fields {
			selection := field.Name
			switch of := schema.Types[field.Type.Name()]; {
			case of.Fields.ForName("nodes") != nil:
				selection += "(first: 2) { edges { cursor } }"
			case !of.IsLeafType():
				selection += " { " + tour.Leaves(schema, of) + " }"
			}
			selections[field.Name], all = selection, all+" "+selection
		}
		// One query has one time for each service, so that what follows the clock agrees too.
		for name, selection := range selections {
			list := l.Field.Name + "(first: 150)"
			got := c.Do("{ all: "+list+" { nodes {"+all+" } } alone: "+list+" { ...Rest } alone: "+list+" { edges { node { "+selection+" } } } } "+
				"fragment Rest on "+l.Field.Type.Name()+" { pageInfo { hasNextPage } }", nil).OK()
			if want, alone := got.Get("all.nodes.*."+name), got.Get("alone.edges.*.node."+name); !reflect.DeepEqual(want, alone) {
				t.Errorf("%s.%s alone is\n%.300v\nand not\n%.300v", l.Target().Name, name, alone, want)
			}
		}
	}
}
