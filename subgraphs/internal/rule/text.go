package rule

import (
	"strings"
	"unicode/utf16"

	"github.com/google/uuid"
)

// Length returns the length of text as nvarchar counts it, in UTF-16 units.
func Length(text string) int {
	length := 0
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	return length
}

// Shorten cuts text, if need be, to fit a column of that length, and marks the cut.
func Shorten(text string, limit int) string {
	if Length(text) <= limit {
		return text
	}
	length := 0
	for i, r := range text {
		if length += utf16.RuneLen(r); length >= limit {
			return text[:i] + "…"
		}
	}
	return text
}

// ParseGUID reads a GUID as people paste it: in either case, bare or in braces.
func ParseGUID(text string) (uuid.UUID, bool) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") {
		text = text[1 : len(text)-1]
	}
	// The library would take any two characters for the braces.
	id, err := uuid.Parse(text)
	return id, err == nil && (len(text) == 36 || len(text) == 32)
}

// Words returns an enum's member as a message says it: AWAITING_APPROVAL is "awaiting approval".
func Words[E ~string](member E) string {
	return strings.ToLower(strings.ReplaceAll(string(member), "_", " "))
}
