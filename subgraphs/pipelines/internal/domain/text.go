package domain

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// The lengths of the columns.
const (
	ProjectLength  = 64
	CommitLength   = 64
	LabelLength    = 128
	RefLength      = 256
	longRefLength  = 512
	urlLength      = 1000
	detailLength   = 1000
	trailersLength = 512
	jsonLength     = 2000
)

// Fit returns a provider's name as a column of that length holds it. A name that is too long, or
// that some database would refuse or compare loosely, ends in a hash of the whole, so that two
// names never become one. Fit leaves its own result alone; lookups go through it too.
func Fit(name string, limit int) string {
	const hashDigits = 20
	clean := strings.TrimSpace(printable(name))
	if clean == name && rule.Length(name) <= limit {
		return name
	}
	return rule.Shorten(clean, limit-hashDigits-1) + "~" + Digest(name)[:hashDigits]
}

// Prose returns text that is only shown, cut to a column's length.
func Prose(text string, limit int) string { return rule.Shorten(printable(text), limit) }

// printable replaces control characters, and bytes that are not UTF-8.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Digest returns a hash of the parts, in 64 hexadecimal digits.
func Digest(parts ...string) string {
	var text []byte
	for _, part := range parts {
		text = fmt.Appendf(text, "%d:%s", len(part), part)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// CommitID returns a commit's hash as it is stored. Git's all-zero hash means no commit.
func CommitID(hash string) string {
	if strings.Trim(hash, "0") == "" {
		return ""
	}
	return Fit(lower(hash), CommitLength)
}

// lower is strings.ToLower for a name on its way to Fit, and leaves one that is not UTF-8 distinct.
func lower(name string) string {
	if strings.ToValidUTF8(name, "") != name {
		return name
	}
	return strings.ToLower(name)
}

// WebURL returns the address if it is fit to be a link, and otherwise nothing.
func WebURL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") || Fit(address, urlLength) != address {
		return ""
	}
	return address
}

// Moment returns a time as every database stores it. One that no event can have, such as the year 1
// that Azure DevOps sends for "not yet", is zero.
func Moment(t time.Time) time.Time {
	if t = t.UTC(); t.Unix() <= 0 || t.Year() > 9000 {
		return time.Time{}
	}
	return t.Truncate(time.Microsecond)
}

// Optional returns nil for the zero value, as a nullable column needs.
func Optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// Value is the reverse of Optional.
func Value[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// earliest ignores a time that is not known.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// compareBools sorts false before true.
func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
