// Package fieldset parses the selections that @key, @requires and @provides hold in a string.
package fieldset

import (
	"errors"
	"fmt"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"
)

// Parse reads a selection set, with or without its outer braces. The result holds only
// *ast.Field and *ast.InlineFragment, has no variables, and is not checked against a schema.
func Parse(fields string) (ast.SelectionSet, error) {
	set, err := parse(fields)
	if err != nil {
		return nil, fmt.Errorf("invalid field set %q: %w", fields, err)
	}
	return set, nil
}

func parse(fields string) (ast.SelectionSet, error) {
	braced, err := scan(fields)
	if err != nil {
		return nil, err
	}
	if !braced {
		// The line break ends a trailing comment, which would swallow the brace.
		fields = "{" + fields + "\n}"
	}
	doc, err := parser.ParseQuery(&ast.Source{Input: fields})
	if err != nil {
		return nil, withoutPosition(err)
	}
	if len(doc.Operations) != 1 || len(doc.Fragments) != 0 {
		return nil, errors.New("text follows the closing brace")
	}
	set := doc.Operations[0].SelectionSet
	return set, rejectSpreads(set)
}

// scan reports whether fields begins with a brace, and rejects the tokens that a query allows and a field set does not.
func scan(fields string) (braced bool, err error) {
	tokens := lexer.New(&ast.Source{Input: fields})
	depth, empty := 0, true
	for {
		token, err := tokens.ReadToken()
		if err != nil {
			return false, withoutPosition(err)
		}
		switch token.Kind {
		case lexer.Comment:
			continue
		case lexer.Dollar:
			return false, errors.New("variables are not allowed")
		case lexer.BraceL:
			braced = braced || empty
			depth++
		case lexer.BraceR:
			if depth--; depth < 0 {
				return false, errors.New("a brace is closed but never opened")
			}
		case lexer.EOF:
			if empty {
				return false, errors.New("it selects no field")
			}
			if depth > 0 {
				return false, errors.New("a brace is opened but never closed")
			}
			return braced, nil
		}
		empty = false
	}
}

func rejectSpreads(set ast.SelectionSet) error {
	for _, selection := range set {
		var err error
		switch selection := selection.(type) {
		case *ast.Field:
			err = rejectSpreads(selection.SelectionSet)
		case *ast.InlineFragment:
			err = rejectSpreads(selection.SelectionSet)
		case *ast.FragmentSpread:
			err = fmt.Errorf("the named fragment %s is not allowed; write an inline fragment", selection.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withoutPosition drops a line and column that would be mistaken for a place in the schema.
func withoutPosition(err error) error {
	if located, ok := errors.AsType[*gqlerror.Error](err); ok {
		return errors.New(located.Message)
	}
	return err
}
