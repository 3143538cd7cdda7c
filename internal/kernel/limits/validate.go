package limits

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

const (
	// maxValidationErrors is where graphql-js stops too.
	maxValidationErrors = 100
	// maxComparisons bounds the search for the fields that conflict, once some are known to.
	maxComparisons = 250_000
	// A suggestion compares a wrong name or value with every right one, so only a document that a
	// person could be typing gets them: a short one with few errors.
	maxSuggestedBytes  = 16 << 10
	maxSuggestedErrors = 5
)

// Validate applies the specification's rules to a document that Parse returned, and stops at 100
// errors. Each error has a code.
func Validate(schema *ast.Schema, document *ast.QueryDocument) gqlerror.List {
	terse := boundedRules()
	for name, rule := range map[string]validator.Rule{
		rules.FieldsOnCorrectTypeRule.Name: rules.FieldsOnCorrectTypeRuleWithoutSuggestions,
		rules.KnownArgumentNamesRule.Name:  rules.KnownArgumentNamesRuleWithoutSuggestions,
		rules.KnownTypeNamesRule.Name:      rules.KnownTypeNamesRuleWithoutSuggestions,
		rules.ValuesOfCorrectTypeRule.Name: rules.ValuesOfCorrectTypeRuleWithoutSuggestions,
	} {
		terse.ReplaceRule(name, rule.RuleFunc)
	}
	errs := apply(terse, schema, document)
	if len(errs) > 0 && len(errs) <= maxSuggestedErrors && len(document.Position.Src.Input) <= maxSuggestedBytes {
		return apply(boundedRules(), schema, document)
	}
	return errs
}

func boundedRules() *rules.Rules {
	all := rules.NewDefaultRules()
	overlap := rules.NewOverlappingFieldsCanBeMergedRule(rules.OverlappingFieldsCanBeMergedLimits{MaxComparisons: maxComparisons})
	all.ReplaceRule(overlap.Name, overlap.RuleFunc)
	return all
}

func apply(all *rules.Rules, schema *ast.Schema, document *ast.QueryDocument) (errs gqlerror.List) {
	// The walker has no way to stop, so a full list unwinds it.
	type full struct{}
	defer func() {
		if cause := recover(); cause != nil && cause != (full{}) {
			panic(cause)
		}
	}()
	capped := rules.NewRules()
	var typenames []*ast.FieldDefinition
	capped.AddRule("~ runs last", func(events *validator.Events, _ validator.AddErrFunc) {
		events.OnField(func(_ *validator.Walker, field *ast.Field) {
			if field.Name == "__typename" {
				field.Definition.Type, typenames = typenameMark, append(typenames, field.Definition)
			}
		})
	})
	defer func() {
		for _, definition := range typenames {
			definition.Type = ast.NonNullNamedType("String", nil)
		}
	}()
	for name, rule := range all.GetInner() {
		capped.AddRule(name, func(events *validator.Events, _ validator.AddErrFunc) {
			rule(events, func(options ...validator.ErrorOption) {
				err := &gqlerror.Error{Rule: name}
				for _, option := range options {
					option(err)
				}
				if onlyTypenamesConflict(err) {
					return
				}
				if errs = append(errs, withCode(err, wire.CodeValidationFailed)); len(errs) == maxValidationErrors {
					panic(full{})
				}
			})
		})
	}
	_ = validator.ValidateWithRules(schema, document, capped)
	return errs
}

// graphql-js never finds that the type of __typename conflicts with another field's. gqlparser can, and has no
// setting for it, so during validation __typename has a type by which those conflicts are known.
var typenameMark = ast.NonNullNamedType("__DirectiveLocation", nil)

var conflictReason = regexp.MustCompile(`are different fields|have differing arguments|conflicting types "[^"]*" and "[^"]*"`)

func onlyTypenamesConflict(err *gqlerror.Error) bool {
	if err.Rule != rules.OverlappingFieldsCanBeMergedRule.Name {
		return false
	}
	reasons := conflictReason.FindAllString(err.Message, -1)
	return len(reasons) > 0 && !slices.ContainsFunc(reasons, func(reason string) bool {
		return !strings.Contains(reason, strconv.Quote(typenameMark.String()))
	})
}
