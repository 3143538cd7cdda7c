// Package arguments handles the JSON that callers pass to tools: its canonical form, its validation
// against a JSON Schema, and the redaction of its secrets.
package arguments

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/rungraph/rungraph/graph"
)

const (
	maxBytes = 1 << 20
	maxDepth = 64
	// maxDigits bounds a number's text and exponent, since the cost of validating it follows both.
	maxDigits = 1000
	// maxPadding is the most zeros that a canonical number spells out, instead of using an exponent.
	maxPadding = 20
)

// Document is a JSON value in canonical form: documents that mean the same have the same Text.
type Document struct{ value any }

// Parse reads JSON text. Its errors complete a sentence that begins with the value's name.
func Parse(text graph.JSON) (Document, error) {
	if len(text) > maxBytes {
		return Document{}, fmt.Errorf("must be at most %d bytes of JSON, not %d", maxBytes, len(text))
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(string(text)))
	if err != nil {
		return Document{}, fmt.Errorf("must be JSON: %w", err)
	}
	value, err = canonical(value, 0)
	return Document{value}, err
}

// Text has sorted keys, no spaces, and one spelling of each string and number.
func (d Document) Text() graph.JSON { return graph.EncodeJSON(d.value) }

// Hash names canonical text.
func Hash(text graph.JSON) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256:" + hex.EncodeToString(sum[:])
}

// canonical respells the numbers of a value in place.
func canonical(value any, depth int) (_ any, err error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("must be nested at most %d levels deep", maxDepth)
	}
	switch value := value.(type) {
	case json.Number:
		return canonicalNumber(string(value))
	case []any:
		for i, item := range value {
			if value[i], err = canonical(item, depth+1); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		for key, item := range value {
			if value[key], err = canonical(item, depth+1); err != nil {
				return nil, err
			}
		}
	}
	return value, nil
}

// canonicalNumber works on the digits, since a float would make two long ids equal.
func canonicalNumber(text string) (json.Number, error) {
	mantissa, power, hasPower := strings.Cut(strings.ToLower(text), "e")
	if !hasPower {
		power = "0"
	}
	exponent, err := strconv.Atoi(power)
	if err != nil || len(mantissa) > maxDigits || exponent > maxDigits || exponent < -maxDigits {
		return "", fmt.Errorf("must hold no number with more than %d digits, or an exponent beyond that", maxDigits)
	}
	sign := ""
	if unsigned, negative := strings.CutPrefix(mantissa, "-"); negative {
		sign, mantissa = "-", unsigned
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	exponent += len(padded) - len(digits) - len(fraction)

	// The value is now digits × 10^exponent, and point is where the decimal point falls in them.
	switch point := len(digits) + exponent; {
	case digits == "":
		return "0", nil
	case exponent > maxPadding || point < -maxPadding:
		return json.Number(fmt.Sprintf("%s%se%d", sign, digits, exponent)), nil
	case exponent >= 0:
		return json.Number(sign + digits + strings.Repeat("0", exponent)), nil
	case point > 0:
		return json.Number(sign + digits[:point] + "." + digits[point:]), nil
	default:
		return json.Number(sign + "0." + strings.Repeat("0", -point) + digits), nil
	}
}
