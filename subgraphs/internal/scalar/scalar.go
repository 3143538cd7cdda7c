// Package scalar binds the schema's scalars to Go types, by the names that gqlgen looks for.
package scalar

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// maxDigits bounds a decimal's text and exponent, since the cost of arithmetic follows both.
const maxDigits = 100

func malformed(value any, expected string) error {
	return &graph.Error{Code: wire.CodeBadUserInput, Message: fmt.Sprintf("%s is not %s", rule.Quote(fmt.Sprint(value)), expected)}
}

// text returns a string or a number as the client wrote it.
func text(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number, int, int64, float64:
		return fmt.Sprint(value)
	}
	return ""
}

// MarshalDateTime writes UTC, with trailing zeros trimmed.
func MarshalDateTime(t time.Time) graphql.Marshaler {
	return graphql.MarshalString(t.UTC().Format(time.RFC3339Nano))
}

// UnmarshalDateTime reads RFC 3339 with any offset.
func UnmarshalDateTime(value any) (time.Time, error) {
	t, err := time.Parse(time.RFC3339Nano, strings.ToUpper(text(value)))
	if t = t.UTC(); err != nil || t.Year() < 1 || t.Year() > 9999 {
		return t, malformed(value, "an RFC 3339 time, such as 2026-01-31T09:30:00Z")
	}
	return t, nil
}

// MarshalDecimal writes a string with trailing zeros trimmed, so that every dialect gives the same.
func MarshalDecimal(d decimal.Decimal) graphql.Marshaler {
	return graphql.MarshalString(d.String())
}

// UnmarshalDecimal reads a string or a number.
func UnmarshalDecimal(value any) (decimal.Decimal, error) {
	if digits := text(value); len(digits) <= maxDigits {
		if d, err := decimal.NewFromString(digits); err == nil && d.Exponent() >= -maxDigits && d.Exponent() <= maxDigits {
			return d, nil
		}
	}
	return decimal.Zero, malformed(value, fmt.Sprintf("a decimal number of at most %d digits", maxDigits))
}

// MarshalBigInt writes a string, which JavaScript clients read without loss.
func MarshalBigInt(n int64) graphql.Marshaler {
	return graphql.MarshalString(strconv.FormatInt(n, 10))
}

// UnmarshalBigInt reads a string or an integer.
func UnmarshalBigInt(value any) (int64, error) {
	n, err := strconv.ParseInt(text(value), 10, 64)
	if err != nil {
		return 0, malformed(value, "a 64-bit integer")
	}
	return n, nil
}

// MarshalGUID writes an ID in lower case. Unlike gqlgen's, it takes the zero GUID for a value.
func MarshalGUID(id uuid.UUID) graphql.Marshaler {
	return graphql.MarshalString(id.String())
}

// UnmarshalGUID reads an ID in either case, with or without braces.
func UnmarshalGUID(value any) (uuid.UUID, error) {
	id, ok := rule.ParseGUID(text(value))
	if !ok {
		return id, malformed(value, "a GUID")
	}
	return id, nil
}
