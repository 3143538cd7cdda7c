package supergraph

import (
	"regexp"
	"slices"
	"strconv"
)

// Sides settles a request's progressive overrides.
type Sides struct {
	// Draw is at least 0 and below 100. An override of a greater percentage has moved.
	Draw float64
	// Labels holds the custom labels that are on.
	Labels []string
}

// InForce reports whether requests on these sides may use the source.
func (s *Source) InForce(sides Sides) bool {
	return s.label == "" || s.takesOver == sides.HasMoved(s.label)
}

// HasMoved reports whether the fields with a label are their new owner's.
func (s Sides) HasMoved(label string) bool {
	if share, ok := Percentage(label); ok {
		return s.Draw < share
	}
	return slices.Contains(s.Labels, label)
}

var percentLabel = regexp.MustCompile(`^percent\((\d{1,2}(?:\.\d{1,8})?|100)\)$`)

// Percentage reads a label that moves a share of requests.
func Percentage(label string) (share float64, ok bool) {
	parts := percentLabel.FindStringSubmatch(label)
	if parts == nil {
		return 0, false
	}
	share, err := strconv.ParseFloat(parts[1], 64)
	return share, err == nil
}

func (l *loader) readLabel(source *Source, label string, takesOver bool) {
	source.label, source.takesOver = label, takesOver
	if share, ok := Percentage(label); ok {
		l.Percentages = append(l.Percentages, share)
	} else {
		l.Labels = append(l.Labels, label)
	}
}
