package rule

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/rungraph/rungraph/graph"
)

// NoVersion is the expectedVersion of an object that must not exist yet.
const NoVersion = "none"

// VersionOf returns a token that changes with any of the values.
func VersionOf(values ...any) string {
	sum := sha256.Sum256([]byte(graph.EncodeJSON(values)))
	return hex.EncodeToString(sum[:12])
}

// Expect refuses an edit that was made with another version in sight than the object's, which is NoVersion if there is none.
func Expect(expected *string, version, noun string) error {
	switch {
	case expected == nil || *expected == version:
		return nil
	case *expected == NoVersion:
		return Refuse(Conflict, "expectedVersion", "there is such a %s already; edit that one", noun)
	case version == NoVersion:
		return Refuse(Conflict, "expectedVersion", "there is no such %s; leave out expectedVersion to create it", noun)
	}
	return Refuse(Conflict, "expectedVersion", "the %s was edited since that version; read it again", noun)
}
