package tenants_test

import (
	"fmt"
	"strings"

	"github.com/rungraph/rungraph/internal/e2e/tour"
)

// feeds has the strangers read each feed, once the owner has played every mutation.
func (r *reader) feeds() {
	leaves := tour.Leaves(r.schema, r.schema.Types["FeedEntry"])
	for _, field := range r.schema.Query.Fields {
		switch name := field.Name; field.Type.Name() {
		case "FeedHead":
			r.owner.Do("{ "+name+" { tenant } }", nil).Failed("FORBIDDEN")
		case "FeedPage":
			page := func(arguments string) string {
				return fmt.Sprintf("{ it: %s(%s) { cursor hasMore entries { %s } } }", name, arguments, leaves)
			}
			own := r.owner.Do(page("first: 1000"), nil).OK()
			for _, subject := range own.Texts("it.entries.*.subjectType") {
				if r.schema.Types[subject] == nil {
					r.t.Errorf("%s tells of a %q, which is no type", name, subject)
				}
			}
			cursor := own.Text("it.entries.0.cursor")
			r.looksMissing(r.t, name, front, page("first: 1000"), nil).Want("it.entries", "[]")
			r.looksMissing(r.t, name, front, page(fmt.Sprintf("after: %q", cursor)), nil)

			stream := fmt.Sprintf("subscription($after: String) { it: %s(after: $after) { %s } }", name, leaves)
			r.owner.Subscribe(stream, vars{"after": cursor}).Next().Want("it.cursor", fmt.Sprintf("%q", own.Text("it.entries.1.cursor")))
			heard := r.shared.admin(r.t, namesake).Subscribe(stream, vars{"after": cursor}).Next()
			if !strings.Contains(heard.Failed("BAD_USER_INPUT"), "not a cursor") {
				r.t.Errorf("%s: %s heard %s", name, namesake, heard)
			}
		}
	}
}
