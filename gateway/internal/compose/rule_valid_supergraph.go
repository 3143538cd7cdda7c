package compose

import (
	"errors"

	served "github.com/rungraph/rungraph/gateway/internal/supergraph"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/rungraph/rungraph/gateway/internal/sdl"
)

// validSupergraph reads the result back as a gateway will, to catch the rare conflicts that no other rule names.
func validSupergraph(text string, r *report) {
	doc, err := parser.ParseSchema(&ast.Source{Input: text})
	if err == nil {
		_, err = sdl.Validate(doc)
	}
	if err == nil {
		_, err = served.Load(text)
	}
	if err == nil {
		return
	}
	if located, ok := errors.AsType[*gqlerror.Error](err); ok {
		err = errors.New(located.Message) // its line is in a text that the reader never sees
	}
	r.add("INVALID_GRAPHQL", "The merged schema", nil, "%v Make the subgraphs that define this agree.", err)
}
