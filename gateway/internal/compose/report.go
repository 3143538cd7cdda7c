package compose

import (
	"errors"
	"fmt"
	"strings"
)

// report collects problems. Their codes are those of other Federation composers, where those have one.
type report struct {
	problems []string
}

// add records a problem with the element at coordinate, declared at the given places.
func (r *report) add(code, coordinate string, places []declaration, format string, args ...any) {
	subject := coordinate
	if len(places) > 0 {
		subject += " in " + describePlaces(places)
	}
	r.problems = append(r.problems, fmt.Sprintf("%s: %s [%s]", subject, fmt.Sprintf(format, args...), code))
}

// at records a problem with one declaration.
func (r *report) at(code string, place declaration, format string, args ...any) {
	r.add(code, place.coordinate, []declaration{place}, format, args...)
}

// across records a problem between the declarations of one element in several subgraphs.
func (r *report) across(code string, places []declaration, format string, args ...any) {
	r.add(code, places[0].coordinate, places, format, args...)
}

func (r *report) err() error {
	if len(r.problems) == 0 {
		return nil
	}
	var text strings.Builder
	text.WriteString("the subgraphs do not compose:")
	for _, problem := range union(nil, r.problems...) {
		text.WriteString("\n- " + strings.ReplaceAll(problem, "\n", "\n    "))
	}
	return errors.New(text.String())
}

func describePlaces(places []declaration) string {
	list := sentence(each(places, func(d declaration) string {
		if d.position == nil {
			return fmt.Sprintf("%q", d.subgraph.Name)
		}
		return fmt.Sprintf("%q (line %d)", d.subgraph.Name, d.position.Line)
	}))
	if len(places) == 1 {
		return "subgraph " + list
	}
	return "subgraphs " + list
}

// contrast says what each subgraph has, as in `Int in "a" and ID in "b"`.
func contrast(places []declaration, describe func(declaration) string) string {
	return sentence(each(places, func(d declaration) string {
		return fmt.Sprintf("%s in %q", describe(d), d.subgraph.Name)
	}))
}

func quoteNames(subgraphs []*subgraph) string {
	return sentence(each(subgraphs, func(s *subgraph) string { return fmt.Sprintf("%q", s.Name) }))
}

// sentence joins items as in "a, b and c".
func sentence(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
