package graph

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"
)

// JSON is JSON text, as a column stores it. Another writer's text may not parse.
type JSON string

// EncodeJSON returns the text of a value that is known to have one.
func EncodeJSON(value any) JSON {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(fmt.Errorf("encoding %T: %w", value, err))
	}
	return JSON(strings.TrimSuffix(text.String(), "\n"))
}

// DecodeJSON returns the typed view of a column, or nil if the text has another shape: a field
// that T lacks, or has with another type.
// Fields that the text lacks are left zero, so callers check those that they need.
func DecodeJSON[T any](text JSON) *T {
	var value *T
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if decoder.Decode(&value) != nil || !json.Valid([]byte(text)) {
		return nil
	}
	return value
}

// MarshalGQL writes the parsed value, or a string if the text is not JSON.
func (j JSON) MarshalGQL(w io.Writer) {
	var compact bytes.Buffer
	if !utf8.ValidString(string(j)) || json.Compact(&compact, []byte(j)) != nil {
		graphql.MarshalString(string(j)).MarshalGQL(w)
		return
	}
	_, _ = w.Write(compact.Bytes()) // gqlgen writes to memory
}

// UnmarshalGQL keeps a value's digits, and sorts its keys.
func (j *JSON) UnmarshalGQL(value any) error {
	*j = EncodeJSON(withEmptyLists(value))
	return nil
}

// withEmptyLists mends the literal [], which gqlparser hands over as a nil slice.
func withEmptyLists(value any) any {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = withEmptyLists(item)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, item := range value {
			object[key] = withEmptyLists(item)
		}
		return object
	}
	return value
}
