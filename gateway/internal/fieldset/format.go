package fieldset

import (
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// Format prints a set from Parse on one line, without outer braces.
func Format(set ast.SelectionSet) string {
	var words []string
	for _, selection := range set {
		var directives ast.DirectiveList
		var children ast.SelectionSet
		switch selection := selection.(type) {
		case *ast.Field:
			if selection.Alias != "" && selection.Alias != selection.Name {
				words = append(words, selection.Alias+":")
			}
			words = append(words, selection.Name+formatArguments(selection.Arguments))
			directives, children = selection.Directives, selection.SelectionSet
		case *ast.InlineFragment:
			words = append(words, "...")
			if selection.TypeCondition != "" {
				words = append(words, "on", selection.TypeCondition)
			}
			directives, children = selection.Directives, selection.SelectionSet
		}
		for _, directive := range directives {
			words = append(words, "@"+directive.Name+formatArguments(directive.Arguments))
		}
		if len(children) > 0 {
			words = append(words, "{", Format(children), "}")
		}
	}
	return strings.Join(words, " ")
}

func formatArguments(arguments ast.ArgumentList) string {
	if len(arguments) == 0 {
		return ""
	}
	pairs := make([]string, len(arguments))
	for i, argument := range arguments {
		pairs[i] = argument.Name + ": " + argument.Value.String()
	}
	return "(" + strings.Join(pairs, ", ") + ")"
}
