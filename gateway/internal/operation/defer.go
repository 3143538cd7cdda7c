package operation

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/scan"
)

// maxDeferred bounds the fragments that one plan defers, since each can cost fetches of its own.
// The rest are answered as if they had no @defer, which the specification allows.
const maxDeferred = 100

// Deferred is a fragment with @defer, at one position of the response.
type Deferred struct {
	// Index is its place in Collector.Deferred, which is after its parent's.
	Index int
	// Label is the argument as JSON, or empty.
	Label string
	// Parent is the deferred fragment that holds this one, or nil.
	Parent *Deferred
}

// Position remembers what was collected at one position, so that all its types agree on it.
type Position struct {
	fragments map[deferral[*ast.Directive]]*Deferred
	fields    map[deferral[*ast.Field]]*ast.Field
}

type deferral[T comparable] struct {
	node   T
	within *Deferred
}

// Within returns the deferred fragments that select a group, without those inside another of them.
// It returns none if the group is also selected outside them all.
func (c *Collector) Within(group Group) (fragments []*Deferred) {
	for _, field := range group {
		fragment := c.within[field]
		if fragment == nil {
			return nil
		}
		fragments = append(fragments, fragment)
	}
	slices.SortFunc(fragments, func(a, b *Deferred) int { return a.Index - b.Index })
	all := slices.Compact(fragments)
	return slices.DeleteFunc(slices.Clone(all), func(fragment *Deferred) bool {
		for outer := fragment.Parent; outer != nil; outer = outer.Parent {
			if slices.Contains(all, outer) {
				return true
			}
		}
		return false
	})
}

// begin returns the deferred fragment that a selection with these directives is, or nil.
func (c *Collector) begin(at *Position, directives ast.DirectiveList, within *Deferred) *Deferred {
	directive := directives.ForName("defer")
	if at == nil || directive == nil || !c.Values.Defers(directive) {
		return nil
	}
	key := deferral[*ast.Directive]{directive, within}
	if at.fragments[key] == nil && len(c.Deferred) < maxDeferred {
		fragment := &Deferred{Index: len(c.Deferred), Parent: within}
		if label := labelOf(directive); label != nil {
			fragment.Label = string(scan.AppendString(nil, label.Raw))
		}
		if at.fragments == nil {
			at.fragments = map[deferral[*ast.Directive]]*Deferred{}
		}
		at.fragments[key], c.Deferred = fragment, append(c.Deferred, fragment)
	}
	return at.fragments[key]
}

// occurrence returns a copy of a field that stands for it inside a deferred fragment. Its selections
// are wrapped in a marker, so that they too are known to be inside when their turn comes.
func (c *Collector) occurrence(at *Position, field *ast.Field, within *Deferred) *ast.Field {
	if within == nil {
		return field
	}
	key := deferral[*ast.Field]{field, within}
	if known := at.fields[key]; known != nil {
		return known
	}
	if at.fields == nil {
		at.fields = map[deferral[*ast.Field]]*ast.Field{}
	}
	if c.within == nil {
		c.within = map[ast.Selection]*Deferred{}
	}
	copied, marker := *field, &ast.InlineFragment{SelectionSet: field.SelectionSet}
	copied.SelectionSet = ast.SelectionSet{marker}
	at.fields[key], c.within[&copied], c.within[marker] = &copied, within, within
	return &copied
}

// Defers reports whether a @defer is on.
func (v Values) Defers(directive *ast.Directive) bool {
	condition := directive.Arguments.ForName("if")
	return condition == nil || v.Scalar(condition.Value) != "false"
}

func labelOf(directive *ast.Directive) *ast.Value {
	if label := directive.Arguments.ForName("label"); label != nil && label.Value.Kind != ast.NullValue {
		return label.Value
	}
	return nil
}

// CheckLabels requires that each label of a @defer is written out, and used once.
func (o *Operation) CheckLabels() *gqlerror.Error {
	seen := map[string]bool{}
	for _, directive := range o.Defers {
		switch label := labelOf(directive); {
		case label == nil:
		case label.Kind == ast.Variable:
			return gqlerror.ErrorPosf(label.Position, "the label of @defer must be a string, and not a variable")
		case seen[label.Raw]:
			return gqlerror.ErrorPosf(label.Position, "two fragments have the @defer label %.100q", label.Raw)
		default:
			seen[label.Raw] = true
		}
	}
	return nil
}
