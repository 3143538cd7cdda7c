package limits

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

const (
	// expansionFactor bounds the size of a document with its fragments expanded, as a multiple of
	// the token limit. Validation walks a fragment again for each definition that reaches it.
	expansionFactor = 10
	// maxNameBytes keeps a name from multiplying in suggestions, errors and subgraph documents.
	maxNameBytes = 1024
)

// Parse parses a query and applies the limits on its shape, in time linear in its length. It
// also refuses fragment cycles, so that its result is safe to expand. The error has a code.
func (l Limits) Parse(query string) (*ast.QueryDocument, *gqlerror.Error) {
	source := &ast.Source{Input: query}
	if err := l.scan(source); err != nil {
		return nil, err
	}
	document, err := parser.ParseQuery(source)
	if err != nil {
		return nil, withCode(gqlerror.WrapIfUnwrapped(err), wire.CodeParseFailed)
	}
	if err := l.measure(document); err != nil {
		return nil, err
	}
	return document, nil
}

// scan counts tokens and brackets before the parser allocates or recurses.
func (l Limits) scan(source *ast.Source) *gqlerror.Error {
	tokens := lexer.New(source)
	for count, nesting := 1, 0; ; count++ {
		token, err := tokens.ReadToken()
		if err != nil {
			return withCode(gqlerror.WrapIfUnwrapped(err), wire.CodeParseFailed)
		}
		switch token.Kind {
		case lexer.EOF:
			return nil
		case lexer.BraceL, lexer.BracketL:
			nesting++
		case lexer.BraceR, lexer.BracketR:
			nesting--
		case lexer.Name:
			if len(token.Value) > maxNameBytes {
				return withCode(gqlerror.ErrorPosf(&token.Pos, "a name may have at most %d characters", maxNameBytes), wire.CodeParseFailed)
			}
		}
		if count > l.Tokens {
			return Exceeded("the number of tokens", "tokens", l.Tokens)
		}
		if nesting > l.Nesting {
			return Exceeded("nesting", "nesting", l.Nesting)
		}
	}
}

func withCode(err *gqlerror.Error, code string) *gqlerror.Error {
	err.Extensions = map[string]any{"code": code}
	return err
}
