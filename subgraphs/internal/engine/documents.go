package engine

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/rungraph/rungraph/internal/kernel/cache"
	"github.com/rungraph/rungraph/internal/kernel/limits"
)

// A parsed document is some tens of times the size of its text.
const (
	cachedTextBytes = 256 << 10
	// shortestText is what a shorter query counts as, which bounds the number of documents.
	shortestText = 256
)

// document is a valid query, which any number of requests can share.
type document struct {
	*ast.QueryDocument
	// numbers are the names, and the values, of the variables that keepDigits made.
	numbers []string
}

// documents parses and validates queries, and keeps the recent ones.
type documents struct {
	schema *ast.Schema
	limits limits.Limits
	recent *cache.Cache[string, *document]
}

func newDocuments(schema *ast.Schema, bounds limits.Limits) *documents {
	return &documents{schema: schema, limits: bounds, recent: cache.New[string, *document](cachedTextBytes)}
}

func (d *documents) get(query string) (*document, gqlerror.List) {
	if doc, ok := d.recent.Get(query); ok {
		return doc, nil
	}
	parsed, err := d.limits.Parse(query)
	if err != nil {
		return nil, gqlerror.List{err}
	}
	if errs := limits.Validate(d.schema, parsed); len(errs) > 0 {
		return nil, errs
	}
	doc := &document{QueryDocument: parsed}
	doc.keepDigits(d.schema)
	d.recent.Put(query, doc, max(len(query), shortestText))
	return doc, nil
}

// keepDigits turns each number literal of one of our scalars into a variable named by its digits,
// because gqlparser would round it through int64 or float64.
func (d *document) keepDigits(schema *ast.Schema) {
	var lift func(value *ast.Value)
	lift = func(value *ast.Value) {
		if value.Kind == ast.IntValue || value.Kind == ast.FloatValue {
			value.Kind = ast.Variable
			d.numbers = append(d.numbers, value.Raw)
		}
		for _, child := range value.Children {
			lift(child.Value)
		}
	}
	var literals []*ast.Value
	var events validator.Events
	events.OnValue(func(_ *validator.Walker, value *ast.Value) {
		if value.Definition != nil && value.Definition.Kind == ast.Scalar && !value.Definition.BuiltIn {
			literals = append(literals, value)
		}
	})
	validator.Walk(schema, d.QueryDocument, &events)
	isDefault := map[*ast.Value]bool{}
	for _, operation := range d.Operations {
		for _, variable := range operation.VariableDefinitions {
			markValues(variable.DefaultValue, isDefault)
		}
	}
	for _, literal := range literals {
		// A default is evaluated before there are variables. As a string, a Decimal or BigInt keeps its digits.
		switch isNumber := literal.Kind == ast.IntValue || literal.Kind == ast.FloatValue; {
		case !isDefault[literal]:
			lift(literal)
		case isNumber && literal.Definition.Name != "JSON":
			literal.Kind = ast.StringValue
		}
	}
}

func markValues(value *ast.Value, marked map[*ast.Value]bool) {
	if value == nil {
		return
	}
	marked[value] = true
	for _, child := range value.Children {
		markValues(child.Value, marked)
	}
}
