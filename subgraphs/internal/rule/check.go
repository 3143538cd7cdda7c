package rule

import (
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/graph"
)

// MaxInt is the largest value of an int column.
const MaxInt = math.MaxInt32

// Check collects all that is wrong with a command's input. Fields are dotted paths from the
// mutation's arguments, such as "input.cpu". The zero value is ready to use.
type Check struct {
	problems Refusal
}

// Err returns a Refusal, or nil if nothing was wrong.
func (c *Check) Err() error {
	if len(c.problems) == 0 {
		return nil
	}
	return c.problems
}

// That notes a problem unless ok. The message follows the field's name: "must be even".
func (c *Check) That(ok bool, field, format string, args ...any) bool {
	const mostProblems = 100
	if !ok && len(c.problems) < mostProblems {
		message := strings.TrimPrefix(field, "input.") + " " + fmt.Sprintf(format, args...)
		c.problems = append(c.problems, userError(Invalid, field, message))
	}
	return ok
}

// Text checks free text, which may be empty, against its column's length.
func (c *Check) Text(field, value string, limit int) bool {
	return c.That(!strings.ContainsRune(value, 0), field, "must not contain a NUL character") &&
		c.That(Length(value) <= limit, field, "must be at most %d characters long, not %d", limit, Length(value))
}

// Name checks an id, key or reference. Outer spaces are refused because SQL Server ignores
// trailing ones, and the other dialects do not.
func (c *Check) Name(field, value string, limit int) bool {
	return c.That(value != "", field, "must not be empty") &&
		c.Text(field, value, limit) &&
		c.That(strings.TrimSpace(value) == value, field, "must not begin or end with a space") &&
		c.That(!strings.ContainsFunc(value, unicode.IsControl), field, "must not contain a control character")
}

// OptionalText is Text for a value that may be absent.
func (c *Check) OptionalText(field string, value *string, limit int) bool {
	return value == nil || c.Text(field, *value, limit)
}

// OptionalName is Name for a value that may be absent.
func (c *Check) OptionalName(field string, value *string, limit int) bool {
	return value == nil || c.Name(field, *value, limit)
}

// Int checks that a number lies in a range, ends included.
func (c *Check) Int(field string, value, least, most int) bool {
	return c.That(value >= least, field, "must be at least %d, not %d", least, value) &&
		c.That(value <= most, field, "must be at most %d, not %d", most, value)
}

// OptionalInt is Int for a value that may be absent.
func (c *Check) OptionalInt(field string, value *int, least, most int) bool {
	return value == nil || c.Int(field, *value, least, most)
}

// Decimal checks that a number is not negative, and fits decimal(precision, scale) exactly.
func (c *Check) Decimal(field string, value decimal.Decimal, precision, scale int32) bool {
	ceiling := decimal.New(1, precision-scale)
	return c.That(!value.IsNegative(), field, "must not be negative") &&
		c.That(value.LessThan(ceiling), field, "must be less than %s", ceiling) &&
		c.That(value.Equal(value.Truncate(scale)), field, "must have at most %d decimal places", scale)
}

// OptionalDecimal is Decimal for a value that may be absent.
func (c *Check) OptionalDecimal(field string, value *decimal.Decimal, precision, scale int32) bool {
	return value == nil || c.Decimal(field, *value, precision, scale)
}

// Enum refuses UNKNOWN, which has no code to store.
func (c *Check) Enum(field string, value graph.Enum) bool {
	return c.That(graph.IsMember(value), field, "must be one of %s", strings.Join(value.Members(), ", "))
}

// GUID checks and returns an id.
func (c *Check) GUID(field, value string) uuid.UUID {
	id, ok := ParseGUID(value)
	c.That(ok, field, "must be a GUID, not %s", Quote(value))
	return id
}

// OptionalGUID is GUID for a value that may be absent.
func (c *Check) OptionalGUID(field string, value *string) *uuid.UUID {
	if value == nil {
		return nil
	}
	return new(c.GUID(field, *value))
}

// GUID returns a command's id argument, or refuses the command.
func GUID(field, value string) (uuid.UUID, error) {
	var check Check
	id := check.GUID(field, value)
	return id, check.Err()
}
