package operation

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/scan"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Values holds the coerced variables of one request.
type Values struct {
	operation *Operation
	// given has the JSON of each variable that the client set. Defaults travel in the documents.
	given [][]byte
}

// JSON returns what the client gave for the variable at an index, or nil if it is unset.
func (v Values) JSON(index int) []byte { return v.given[index] }

// Scalar returns the text of a string or boolean argument, and "" if it is null or unset.
func (v Values) Scalar(value *ast.Value) string {
	if value.Kind == ast.Variable {
		if v.operation == nil {
			return ""
		}
		return v.scalar(v.operation.variables[value.Raw])
	}
	if value.Kind == ast.NullValue {
		return ""
	}
	return value.Raw
}

// IsTrue reports whether a boolean argument is true.
func (v Values) IsTrue(value *ast.Value) bool { return v.Scalar(value) == "true" }

// Switch reports whether the variable at an index, one of Operation.Switches, is true.
func (v Values) Switch(index int) bool { return v.scalar(index) == "true" }

// IsNull reports whether the variable at an index is null, as given or by default.
func (v Values) IsNull(index int) bool {
	if given := v.given[index]; given != nil {
		return given[0] == 'n'
	}
	fallback := v.operation.VariableDefinitions[index].DefaultValue
	return fallback != nil && fallback.Kind == ast.NullValue
}

// Misplaced returns an argument of a field that a variable puts a forbidden null in, if any.
func (v Values) Misplaced(field *ast.Field) *ast.Argument {
	for _, argument := range field.Arguments {
		if slices.ContainsFunc(v.operation.appendStrict(nil, argument.Value), v.IsNull) {
			return argument
		}
	}
	return nil
}

func (v Values) scalar(index int) string {
	switch given, fallback := v.given[index], v.operation.VariableDefinitions[index].DefaultValue; {
	case given == nil && fallback != nil:
		return v.Scalar(fallback)
	case given == nil || given[0] == 'n':
		return ""
	case given[0] == 't':
		return "true"
	case given[0] == '"':
		return string(scan.Text(given))
	default:
		return string(given)
	}
}

// Coerce checks a request's variables, a JSON object or nothing, as the specification asks.
// Numbers keep their digits, and what is unset stays unset.
func (o *Operation) Coerce(variables []byte) (Values, *gqlerror.Error) {
	values := Values{operation: o, given: make([][]byte, len(o.VariableDefinitions))}
	c := coercer{Scanner: scan.Scanner{Data: variables}, schema: o.schema}
	switch c.Peek() {
	case '{':
		c.out = make([]byte, 0, len(variables))
		for more := c.Open('}'); more; more = c.More('}') {
			index, declared := o.variables[string(c.Key())]
			if !declared {
				c.Skip()
				continue
			}
			start, definition := len(c.out), o.VariableDefinitions[index]
			if fault := c.value(definition.Type, 0); fault != nil && c.Err == nil {
				return values, refuse(definition, "got an invalid value%s", fault.describe(definition.Variable))
			}
			values.given[index] = c.out[start:]
		}
	case 'n':
		c.Skip()
	case 0:
	default:
		c.Fail(errors.New("they are not a JSON object"))
	}
	if err := c.End(); err != nil {
		return values, &gqlerror.Error{Message: "cannot read the variables: " + err.Error(), Extensions: map[string]any{"code": wire.CodeBadRequest}}
	}
	for index, definition := range o.VariableDefinitions {
		if values.given[index] == nil && definition.Type.NonNull && definition.DefaultValue == nil {
			return values, refuse(definition, "of required type %q was not provided.", definition.Type)
		}
	}
	for _, index := range o.Switches {
		if values.scalar(index) == "" {
			return values, refuse(o.VariableDefinitions[index], "must not be null, because @skip or @include reads it.")
		}
	}
	return values, nil
}

func refuse(definition *ast.VariableDefinition, format string, args ...any) *gqlerror.Error {
	err := gqlerror.ErrorPosf(definition.Position, `Variable "$%s" %s`, definition.Variable, fmt.Sprintf(format, args...))
	err.Extensions = map[string]any{"code": wire.CodeBadUserInput}
	return err
}

// mismatch says why a value does not fit its type. Its path runs from the inside out.
type mismatch struct {
	reason string
	path   []string
}

func mismatchf(format string, args ...any) *mismatch {
	return &mismatch{reason: fmt.Sprintf(format, args...)}
}

func (m *mismatch) under(step string) *mismatch {
	m.path = append(m.path, step)
	return m
}

func (m *mismatch) describe(variable string) string {
	if len(m.path) == 0 {
		return ": " + m.reason + "."
	}
	slices.Reverse(m.path)
	return fmt.Sprintf(` at "%s%s": %s.`, variable, strings.Join(m.path, ""), m.reason)
}

// coercer copies JSON to out while it checks it against a type.
type coercer struct {
	scan.Scanner
	schema *ast.Schema
	out    []byte
}

func (c *coercer) value(t *ast.Type, depth int) *mismatch {
	if depth > scan.MaxDepth {
		c.Fail(fmt.Errorf("they are nested more than %d deep", scan.MaxDepth))
	}
	switch next := c.Peek(); {
	case next == 'n' || next == 0:
		if c.out = append(c.out, c.Skip()...); t.NonNull {
			return mismatchf("%s cannot be null", t)
		}
		return nil
	case t.Elem != nil:
		return c.list(t.Elem, depth)
	}
	definition := c.schema.Types[t.NamedType]
	if definition.Kind == ast.InputObject {
		return c.object(definition, depth)
	}
	raw := c.Skip()
	if raw == nil {
		return nil
	}
	coerced := coerceLeaf(definition, raw)
	if coerced == nil {
		return mismatchf("%s cannot represent %s", definition.Name, excerpt(raw))
	}
	c.out = append(c.out, coerced...)
	return nil
}

func (c *coercer) list(item *ast.Type, depth int) *mismatch {
	c.out = append(c.out, '[')
	if c.Peek() != '[' {
		if fault := c.value(item, depth+1); fault != nil {
			return fault
		}
	} else {
		for i, more := 0, c.Open(']'); more; i, more = i+1, c.More(']') {
			if i > 0 {
				c.out = append(c.out, ',')
			}
			if fault := c.value(item, depth+1); fault != nil {
				return fault.under("[" + strconv.Itoa(i) + "]")
			}
		}
	}
	c.out = append(c.out, ']')
	return nil
}

func (c *coercer) object(definition *ast.Definition, depth int) *mismatch {
	if c.Peek() != '{' {
		return mismatchf("%s must be an object, not %s", definition.Name, excerpt(c.Skip()))
	}
	oneOf := definition.Directives.ForName("oneOf") != nil
	given := make([]*ast.FieldDefinition, 0, 16)
	c.out = append(c.out, '{')
	for more := c.Open('}'); more; more = c.More('}') {
		name := c.Key()
		field := definition.Fields.ForName(string(name))
		switch {
		case field == nil:
			return mismatchf("%s has no field %q", definition.Name, excerpt(name))
		case slices.Contains(given, field):
			return mismatchf("field %q is given twice", field.Name)
		case oneOf && c.Peek() == 'n':
			return mismatchf("the one field of %s cannot be null", definition.Name).under("." + field.Name)
		case len(given) > 0:
			c.out = append(c.out, ',')
		}
		given = append(given, field)
		c.out = append(scan.AppendString(c.out, field.Name), ':')
		if fault := c.value(field.Type, depth+1); fault != nil {
			return fault.under("." + field.Name)
		}
	}
	c.out = append(c.out, '}')
	if oneOf && len(given) != 1 {
		return mismatchf("%s takes exactly one field", definition.Name)
	}
	for _, field := range definition.Fields {
		if field.Type.NonNull && field.DefaultValue == nil && !slices.Contains(given, field) {
			return mismatchf("field %q of required type %q was not provided", field.Name, field.Type)
		}
	}
	return nil
}

// coerceLeaf returns nil if the type cannot represent the value. A custom scalar is for its
// subgraph to judge.
func coerceLeaf(definition *ast.Definition, raw []byte) []byte {
	var fits bool
	switch definition.Name {
	case "Int":
		number, err := strconv.ParseFloat(string(raw), 64)
		if !scan.IsNumber(raw) || err != nil || number != math.Trunc(number) || number < math.MinInt32 || number > math.MaxInt32 {
			return nil
		}
		return strconv.AppendInt(nil, int64(number), 10)
	case "Float":
		_, err := strconv.ParseFloat(string(raw), 64)
		fits = scan.IsNumber(raw) && err == nil
	case "String":
		fits = raw[0] == '"'
	case "Boolean":
		fits = raw[0] == 't' || raw[0] == 'f'
	case "ID":
		if scan.IsNumber(raw) && !bytes.ContainsAny(raw, ".eE") {
			return scan.AppendString(nil, string(raw))
		}
		fits = raw[0] == '"'
	default:
		fits = definition.Kind != ast.Enum || raw[0] == '"' && definition.EnumValues.ForName(string(scan.Text(raw))) != nil
	}
	if !fits {
		return nil
	}
	return raw
}

func excerpt(raw []byte) string {
	const most = 60
	if len(raw) > most {
		return strings.ToValidUTF8(string(raw[:most]), "") + "…"
	}
	return string(raw)
}
