package compose

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/fieldset"
)

// federation1Directives need no @link. @inaccessible came later, but ignoring it would expose what it hides.
var federation1Directives = []string{"key", "requires", "provides", "external", "extends", "tag", "inaccessible"}

// quoteFieldSet accepts Federation 1's @key(fields: id) and @key(fields: ["id", "region"]).
func quoteFieldSet(directive *ast.Directive) {
	arg := directive.Arguments.ForName("fields")
	if arg != nil && every(items(arg.Value), func(v *ast.Value) bool { return isString(v) || v.Kind == ast.EnumValue }) {
		arg.Value = stringValue(strings.Join(each(items(arg.Value), func(v *ast.Value) string { return v.Raw }), " "))
	}
}

// upgrade gives a Federation 1 subgraph its meaning in Federation 2: every field may
// be shared, and directives that had no effect, and are errors now, are dropped.
func (s *subgraph) upgrade() {
	for _, t := range s.types {
		t.hasBase = t.hasBase && !t.has(dirExtends)
		if t.kind == ast.Interface {
			t.keys = nil
		}
		for _, f := range t.fields {
			f.shareable = t.name != subscriptionType
			if f.has(dirExternal) {
				f.directives = filter(f.directives, func(d *ast.Directive) bool { return d.Name != dirTag })
			}
			if t.kind == ast.Interface {
				f.external, f.requires, f.provides = false, nil, nil
			}
		}
	}
	for _, f := range s.fields() {
		f.requires, f.provides = s.externalPart(f.requires), s.externalPart(f.provides)
	}
}

// externalPart returns set without the fields that the subgraph resolves anyway, or nil if none is left.
func (s *subgraph) externalPart(set *fieldSet) *fieldSet {
	if set == nil || len(s.localLeaves(set.selections)) == 0 {
		return set
	}
	kept := without(set.selections, s.localLeaves(set.selections))
	if len(kept) == 0 {
		return nil
	}
	return &fieldSet{text: fieldset.Format(kept), selections: kept}
}

// without removes leaves from set, and then the selections that this leaves empty.
func without(set ast.SelectionSet, leaves []*ast.Field) ast.SelectionSet {
	return filter(set, func(selection ast.Selection) bool {
		var children *ast.SelectionSet
		switch selection := selection.(type) {
		case *ast.Field:
			if len(selection.SelectionSet) == 0 {
				return !slices.Contains(leaves, selection)
			}
			children = &selection.SelectionSet
		case *ast.InlineFragment:
			children = &selection.SelectionSet
		}
		*children = without(*children, leaves)
		return len(*children) > 0
	})
}

// finishUpgrade does the part of the upgrade that depends on the other subgraphs.
func (t *mergedType) finishUpgrade() {
	for _, local := range t.locals {
		if local.subgraph.federation != nil {
			continue
		}
		// A Federation 1 gateway always sent an extension the owner's first key.
		for _, owner := range t.locals {
			if local.hasBase || !owner.hasBase || len(owner.keys) == 0 {
				continue
			}
			eachField(owner.keys[0].selections, func(field *ast.Field) bool {
				if f := local.fieldNamed[field.Name]; f != nil && f.used {
					f.external = false
				}
				return false
			})
		}
		local.fields = filter(local.fields, func(f *localField) bool {
			if f.external && !f.used {
				delete(local.fieldNamed, f.name)
				return false
			}
			return true
		})
	}
}
