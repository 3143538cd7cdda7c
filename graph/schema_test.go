package graph_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"github.com/rungraph/rungraph/graph"
)

func loadSchema(t *testing.T, path string) *ast.Schema {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	schema, err := gqlparser.LoadSchema(&ast.Source{Name: path, Input: string(text)})
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestTheQuestionsAreValid(t *testing.T) {
	if _, errs := gqlparser.LoadQueryWithRules(loadSchema(t, "schema.graphql"), graph.Questions, rules.NewDefaultRules()); errs != nil {
		t.Error(errs)
	}
}

func TestEverythingHasADescription(t *testing.T) {
	check := func(description string, path ...string) {
		if description == "" && !strings.HasPrefix(path[len(path)-1], "__") {
			t.Errorf("%s has no description", strings.Join(path, "."))
		}
	}
	for name, definition := range loadSchema(t, "schema.graphql").Types {
		if definition.BuiltIn {
			continue
		}
		check(definition.Description, name)
		for _, value := range definition.EnumValues {
			check(value.Description, name, value.Name)
		}
		for _, field := range definition.Fields {
			if strings.HasPrefix(field.Name, "__") {
				continue
			}
			check(field.Description, name, field.Name)
			for _, argument := range field.Arguments {
				check(argument.Description, name, field.Name, argument.Name)
			}
		}
	}
}

func TestEveryMutationTakesAReasonAndReturnsUserErrors(t *testing.T) {
	schema := loadSchema(t, "schema.graphql")
	for _, mutation := range schema.Mutation.Fields {
		reason := mutation.Arguments.ForName("reason") != nil
		if input := mutation.Arguments.ForName("input"); input != nil && !reason {
			reason = schema.Types[input.Type.Name()].Fields.ForName("reason") != nil
		}
		if !reason || mutation.Type.NonNull || schema.Types[mutation.Type.Name()].Fields.ForName("userErrors") == nil {
			t.Errorf("%s needs a reason, and a nullable payload with userErrors", mutation.Name)
		}
	}
}

// A program written against a promised schema must keep working: nothing in one may go or change
// its type, and whatever is added to an input is optional.
func TestPromisedSchemasAreKept(t *testing.T) {
	current := loadSchema(t, "schema.graphql")
	paths, _ := filepath.Glob("testdata/promised/*.graphql")
	if len(paths) == 0 {
		t.Fatal("there is no promised schema")
	}
	for _, path := range paths {
		for name, was := range loadSchema(t, path).Types {
			is := current.Types[name]
			if is == nil || is.Kind != was.Kind {
				t.Errorf("%s: the %s %s is gone", path, was.Kind, name)
				continue
			}
			for _, broken := range breaks(was, is) {
				t.Errorf("%s: %s.%s", path, name, broken)
			}
		}
	}
}

func breaks(was, is *ast.Definition) (broken []string) {
	for _, value := range was.EnumValues {
		if is.EnumValues.ForName(value.Name) == nil {
			broken = append(broken, value.Name+" is gone")
		}
	}
	if was.Kind == ast.InputObject {
		return inputBreaks("", asArguments(was.Fields), asArguments(is.Fields))
	}
	for _, field := range was.Fields {
		if now := is.Fields.ForName(field.Name); now == nil || now.Type.String() != field.Type.String() {
			broken = append(broken, field.Name+" is gone, or has another type")
		} else {
			broken = slices.Concat(broken, inputBreaks(field.Name+".", field.Arguments, now.Arguments))
		}
	}
	return broken
}

func asArguments(fields ast.FieldList) (arguments ast.ArgumentDefinitionList) {
	for _, field := range fields {
		arguments = append(arguments, &ast.ArgumentDefinition{Name: field.Name, Type: field.Type, DefaultValue: field.DefaultValue})
	}
	return arguments
}

func inputBreaks(prefix string, was, is ast.ArgumentDefinitionList) (broken []string) {
	for _, input := range was {
		now := is.ForName(input.Name)
		if now == nil || now.Type.String() != input.Type.String() || (input.DefaultValue != nil && now.DefaultValue.String() != input.DefaultValue.String()) {
			broken = append(broken, prefix+input.Name+" is gone, or has another type or default")
		}
	}
	for _, input := range is {
		if was.ForName(input.Name) == nil && input.Type.NonNull && input.DefaultValue == nil {
			broken = append(broken, prefix+input.Name+" is new and required")
		}
	}
	return broken
}
