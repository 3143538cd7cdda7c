package compose

import (
	"regexp"
	"strconv"
	"strings"
)

// labelsSince is the minor version of Federation 2 that added @override(label:).
const labelsSince = 7

var percentLabel = regexp.MustCompile(`^percent\((\d{1,2}|100)\)$`)

// overrideLabels admits only percentages. Any other label is a flag, which the gateway has no way to set.
func overrideLabels(s *subgraph, r *report) {
	for _, f := range s.fields() {
		switch label := f.overrideLabel(); {
		case label == "":
		case s.federation.minor < labelsSince:
			r.at("INVALID_GRAPHQL", f.declaration, "@override(label:) is not in Federation v2.%d. Link v2.%d or later.", s.federation.minor, labelsSince)
		case percentLabel.MatchString(label):
		case strings.HasPrefix(label, "percent("):
			r.at("OVERRIDE_LABEL_INVALID", f.declaration, "%q is not a share of requests. Use a whole number from 0 to 100.", label)
		default:
			r.at("UNSUPPORTED_FEATURE", f.declaration, `the gateway cannot honour the custom @override label %q. Use "percent(N)", or no label.`, label)
		}
	}
}

// percentOf returns the share of requests that a valid label moves; without a label, that is all.
func percentOf(label string) int {
	parts := percentLabel.FindStringSubmatch(label)
	if parts == nil {
		return 100
	}
	percent, _ := strconv.Atoi(parts[1]) // the pattern admits only short numbers
	return percent
}
