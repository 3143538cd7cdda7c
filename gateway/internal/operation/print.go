package operation

import (
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/scan"
)

// Printer writes literals as GraphQL, with the digits that the client wrote.
type Printer struct {
	Text []byte
	// Variables holds the name of each variable printed.
	Variables []string
}

// Arguments writes a list of arguments in parentheses, or nothing if it is empty.
func (p *Printer) Arguments(arguments ast.ArgumentList) {
	separator := "("
	for _, argument := range arguments {
		p.Write(separator, argument.Name, ": ")
		p.Value(argument.Value)
		separator = ", "
	}
	if len(arguments) > 0 {
		p.Write(")")
	}
}

// Directives writes the directives that subgraphs evaluate: all but @skip and @include.
func (p *Printer) Directives(directives ast.DirectiveList) {
	for _, directive := range directives {
		if !IsSwitch(directive) {
			p.Write(" @", directive.Name)
			p.Arguments(directive.Arguments)
		}
	}
}

// Value writes one literal.
func (p *Printer) Value(value *ast.Value) {
	switch value.Kind {
	case ast.Variable:
		p.Write("$", value.Raw)
		p.Variables = append(p.Variables, value.Raw)
	case ast.StringValue, ast.BlockValue:
		p.Text = scan.AppendString(p.Text, value.Raw)
	case ast.ListValue:
		p.children("[", value.Children, "]")
	case ast.ObjectValue:
		p.children("{", value.Children, "}")
	default:
		p.Write(value.Raw)
	}
}

func (p *Printer) children(opener string, children ast.ChildValueList, closer string) {
	p.Write(opener)
	for i, child := range children {
		if i > 0 {
			p.Write(", ")
		}
		if child.Name != "" {
			p.Write(child.Name, ": ")
		}
		p.Value(child.Value)
	}
	p.Write(closer)
}

// Write appends text as it is.
func (p *Printer) Write(texts ...string) {
	for _, text := range texts {
		p.Text = append(p.Text, text...)
	}
}
