package arguments

import (
	"encoding/json"
	"strings"
)

// Native returns the document as maps, lists, strings, truth values and numbers. A whole number that fits is an int64, and any other a float64.
func (d Document) Native() any {
	decoder := json.NewDecoder(strings.NewReader(string(d.Text())))
	decoder.UseNumber()
	var value any
	_ = decoder.Decode(&value) // the text is our own
	return withNumbers(value)
}

func withNumbers(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = withNumbers(item)
		}
	case []any:
		for i, item := range value {
			value[i] = withNumbers(item)
		}
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		number, _ := value.Float64() // one that is too large is an infinity
		return number
	}
	return value
}
