package arguments

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/rungraph/rungraph/graph"
)

const (
	maxSchemaBytes = 128 << 10
	// base is where a schema is taken to live, so that a relative reference reaches the loader.
	base     = "tool://schemas/"
	location = base + "input"
)

// Schema is a compiled input schema. It is safe for concurrent use.
type Schema struct {
	compiled *jsonschema.Schema
	// secrets names the properties that the schema marks as writeOnly or as passwords.
	secrets []string
}

type noLoader struct{}

func (noLoader) Load(string) (any, error) { return nil, errors.ErrUnsupported }

// Compile reads a schema: draft 2020-12 as in MCP, unless it names another. Its errors complete a
// sentence that begins with the schema's name.
func Compile(text graph.JSON) (*Schema, error) {
	if len(text) > maxSchemaBytes {
		return nil, fmt.Errorf("must be at most %d bytes of JSON, not %d", maxSchemaBytes, len(text))
	}
	document, err := Parse(text)
	if err != nil {
		return nil, err
	}
	root := withoutNulls(document.value)
	compiled, err := compileAs(jsonschema.Draft2020, root)
	if err != nil {
		// The draft before it differs in little but that items may be a list, as older generators write a tuple.
		var older error
		if compiled, older = compileAs(jsonschema.Draft2019, root); older != nil {
			return nil, explain(err)
		}
	}
	return &Schema{compiled, markedSecret(root)}, nil
}

func compileAs(draft *jsonschema.Draft, root any) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(draft)
	compiler.UseLoader(noLoader{})
	compiler.UseRegexpEngine(compilePattern)
	if err := compiler.AddResource(location, root); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}

// withoutNulls drops the keywords that are null, which is how many serializers write an absent one.
func withoutNulls(schema any) any {
	switch schema := schema.(type) {
	case []any:
		for _, item := range schema {
			withoutNulls(item)
		}
	case map[string]any:
		for keyword, value := range schema {
			named, _ := value.(map[string]any)
			switch {
			case keyword == "const", keyword == "default":
			case value == nil:
				delete(schema, keyword)
			case keyword == "enum", keyword == "examples":
			case slices.Contains([]string{"properties", "patternProperties", "$defs", "definitions", "dependentSchemas"}, keyword):
				for _, inner := range named {
					withoutNulls(inner)
				}
			default:
				withoutNulls(value)
			}
		}
	}
	return schema
}

func explain(err error) error {
	if outside, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return fmt.Errorf("must not refer to %q: nothing outside the schema is loaded", strings.TrimPrefix(outside.URL, base))
	}
	reason := strings.ReplaceAll(err.Error(), location, "")
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if problems := problemsOf(invalid.Err); len(problems) > 0 {
			reason = fmt.Sprintf("at /%s: %s", strings.Join(problems[0].Path, "/"), problems[0].Message)
		}
	}
	return fmt.Errorf("is not a valid JSON Schema: %s", reason)
}

// Problem is one way in which a document fails its schema.
type Problem struct {
	// Path leads from the document's root to the value, by keys and indexes.
	Path    []string
	Message string
}

// Validate returns the document's problems, in the order of their paths.
func (s *Schema) Validate(document Document) []Problem {
	return problemsOf(s.compiled.Validate(document.value))
}

func problemsOf(err error) []Problem {
	if err == nil {
		return nil
	}
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []Problem{{Message: err.Error()}}
	}
	problems := flatten(failure, message.NewPrinter(language.English))
	slices.SortFunc(problems, compareProblems)
	return slices.CompactFunc(problems, func(a, b Problem) bool { return compareProblems(a, b) == 0 })
}

func compareProblems(a, b Problem) int {
	return cmp.Or(slices.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
}

func flatten(failure *jsonschema.ValidationError, printer *message.Printer) []Problem {
	at := failure.InstanceLocation
	var causes []Problem
	for _, cause := range failure.Causes {
		causes = append(causes, flatten(cause, printer)...)
	}
	switch reason := failure.ErrorKind.(type) {
	case *kind.Required:
		return ofProperties(at, reason.Missing, "is required")
	case *kind.AdditionalProperties:
		return ofProperties(at, reason.Properties, "is not a known property")
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		if len(causes) > 0 {
			return causes
		}
	case *kind.AnyOf, *kind.OneOf:
		if len(causes) > 0 {
			return []Problem{ofAlternatives(at, causes)}
		}
	}
	return []Problem{{at, failure.ErrorKind.LocalizedString(printer)}}
}

func ofProperties(object, names []string, message string) []Problem {
	problems := make([]Problem, len(names))
	for i, name := range names {
		problems[i] = Problem{append(slices.Clone(object), name), message}
	}
	return problems
}

// ofAlternatives makes one problem of them all, since mending any one alternative would do.
func ofAlternatives(at []string, causes []Problem) Problem {
	const mostShown = 5
	slices.SortFunc(causes, compareProblems)
	var reasons []string
	for _, cause := range causes[:min(len(causes), mostShown)] {
		inner := cause.Path[min(len(at), len(cause.Path)):]
		reasons = append(reasons, strings.TrimSpace(strings.Join(inner, ".")+" "+cause.Message))
	}
	return Problem{at, "fits none of the allowed forms (" + strings.Join(slices.Compact(reasons), "; ") + ")"}
}
