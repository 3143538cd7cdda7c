package compose

import (
	"regexp"

	served "github.com/rungraph/rungraph/gateway/internal/supergraph"
)

// labelsSince is the minor version of Federation 2 that added @override(label:).
const labelsSince = 7

var customLabel = regexp.MustCompile(`^[a-zA-Z][\w:./-]*$`)

// overrideLabels admits a percentage, or a name that the gateway's config can turn on.
func overrideLabels(s *subgraph, r *report) {
	for _, f := range s.fields() {
		switch label := f.overrideLabel(); {
		case label == "":
		case s.federation.minor < labelsSince:
			r.at("INVALID_GRAPHQL", f.declaration, "@override(label:) is not in Federation v2.%d. Link v2.%d or later.", s.federation.minor, labelsSince)
		case !isPercentage(label) && !customLabel.MatchString(label):
			r.at("OVERRIDE_LABEL_INVALID", f.declaration, `%q is not a label. Use "percent(N)" with N from 0 to 100, or a name of letters, digits and _ - : . /`, label)
		}
	}
}

func isPercentage(label string) bool {
	_, ok := served.Percentage(label)
	return ok
}

// sides lists the settlings of the progressive overrides that are checked: every range of draws, with no custom
// label on, each alone, all but each, and all. Up to three labels, that is every choice.
func (g *supergraph) sides() (all []served.Sides) {
	draws, custom := []float64{0}, filter(g.labels(), func(label string) bool { return !isPercentage(label) })
	for _, label := range g.labels() {
		if share, ok := served.Percentage(label); ok && share < 100 {
			draws = union(draws, share)
		}
	}
	choices := [][]string{nil}
	for _, label := range custom {
		choices = append(choices, []string{label}, filter(custom, func(other string) bool { return other != label }))
	}
	if len(custom) > 1 {
		choices = append(choices, custom)
	}
	for _, draw := range draws {
		for _, labels := range choices {
			all = append(all, served.Sides{Draw: draw, Labels: labels})
		}
	}
	return all
}
