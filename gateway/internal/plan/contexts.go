package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/supergraph"
)

// Context is how a fetch fills the @fromContext arguments of its one field. Objects that differ in
// those need an _entities field each, so the document is put together for each request.
type Context struct {
	Arguments []ContextArgument
	// Prefix begins the names of the variables, and of no client's.
	Prefix string
	// The document is open, declare for each group, ") {", field for each group, and closing.
	open, declare, field, closing string
}

// ContextArgument says where the value of an argument is.
type ContextArgument struct {
	supergraph.ContextArgument
	// Sources holds the output of each kind of ancestor that sets the context. The nearest counts.
	// A nil one gives null.
	Sources map[*Variant]*Output
}

// groupNumber stands for a group's number in the parts of a document, which can hold no other.
const groupNumber = "\x00"

// Document returns the document for some groups of objects. Group n is answered under the name _n. It takes
// the variables PREFIXn for its representations, and PREFIXn_i for argument i.
func (c *Context) Document(groups int) string {
	var text strings.Builder
	repeat := func(part string) {
		for n := range groups {
			text.WriteString(strings.ReplaceAll(part, groupNumber, strconv.Itoa(n)))
		}
	}
	text.WriteString(c.open)
	repeat(c.declare)
	text.WriteString(") {")
	repeat(c.field)
	text.WriteString(c.closing)
	return text.String()
}

// context plans the values of some arguments for the objects at a place, and returns the steps that bring them.
func (p *planning) context(at *place, arguments []supergraph.ContextArgument, stage *Stage) (c *Context, by []*step) {
	c = &Context{Prefix: "context"}
	for slices.ContainsFunc(p.Operation.VariableDefinitions, func(v *ast.VariableDefinition) bool { return strings.HasPrefix(v.Variable, c.Prefix) }) {
		c.Prefix = "_" + c.Prefix
	}
	for _, argument := range arguments {
		sources := map[*Variant]*Output{}
		for below, settled := at, false; below.parent != nil && !settled; below = below.parent {
			settled = true
			for _, variant := range below.parent.shape.Variants {
				if !slices.Contains(below.shape.parent.types, variant.Type) {
					continue
				}
				if !slices.Contains(variant.Type.Contexts, argument.Context) {
					settled = false
					continue
				}
				output, steps := p.contextSource(below.parent, variant.Type, argument, stage)
				sources[variant], by = output, appendNew(by, steps...)
			}
		}
		if len(sources) == 0 {
			p.fail("nothing above this %s sets the context %s", at.shape.Type.Name, argument.Context)
		}
		c.Arguments = append(c.Arguments, ContextArgument{argument, sources})
	}
	return c, by
}

func (p *planning) contextSource(at *place, t *supergraph.Type, argument supergraph.ContextArgument, stage *Stage) (*Output, []*step) {
	if at.parent == nil && p.Operation.Operation != ast.Query {
		p.fail("the context %s would be read by running a %s", argument.Context, p.Operation.Operation)
		return nil, nil
	}
	outputs, wanted := p.selected(at.shape, t, argument.Selection)
	if len(outputs) == 0 {
		return nil, nil
	}
	return &outputs[0], appendNew(p.follow(at, p.fullRoute(at.node, wanted, unlimited), stage), at.steps...)
}

// printContext writes the parts of the document of a fetch with a Context.
func (p *planning) printContext(w *printer) {
	c, m := w.fetch.Context, w.fetch.Batches[0].members[0]
	variable := "$" + c.Prefix + groupNumber
	c.declare = " " + variable + ": [_Any!]!"
	var arguments []string
	for i, argument := range c.Arguments {
		c.declare += fmt.Sprintf(" %s_%d: %s", variable, i, argument.Type)
		arguments = append(arguments, fmt.Sprintf("%s: %s_%d", argument.Name, variable, i))
	}
	w.Write(" _", groupNumber, ": _entities(representations: ", variable, ") { ... on ", m.node.typ.Name, " {")
	for _, item := range w.hoisted[m.selection] {
		slot, name := *item.slot, item.slot.field
		if own, ok := strings.CutPrefix(slot.call, name+"("); ok {
			slot.call = name + "(" + strings.Join(arguments, ", ") + ", " + own
		} else {
			slot.call = name + "(" + strings.Join(arguments, ", ") + ")" + slot.call[len(name):]
		}
		item.slot = &slot
		w.item(item)
	}
	c.field, w.Text = string(w.Text)+" } }", []byte(" }")
	w.definitions()
	c.closing = string(w.Text)

	head := p.head(w.fetch)
	head.Write("(")
	p.declare(head, w.fetch, w.Variables, " ")
	c.open = string(head.Text)
}
