package graph

import (
	"fmt"
	"slices"
)

// Unknown is the member that a stored code with no mapping reads as. It has no code itself.
const Unknown = "UNKNOWN"

// Enum is a string type, named as in the schema, whose values the store keeps as codes.
type Enum interface {
	// Members lists every value but Unknown. The first has the code 1, and so on, for good.
	Members() []string
}

// Members is for writing an Enum's method of that name.
func Members[E ~string](values ...E) []string {
	members := make([]string, len(values))
	for i, value := range values {
		members[i] = string(value)
	}
	return members
}

// IsMember reports whether a value, such as one from stored JSON, is a member other than Unknown.
func IsMember(value Enum) bool { return slices.Contains(value.Members(), fmt.Sprint(value)) }
