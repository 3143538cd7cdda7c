package prometheus

import (
	"regexp"
	"slices"
	"strings"
)

const (
	quoted  = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`"
	comment = `#[^\n]*`
)

// token takes label matchers and ranges whole, and a number with its unit or exponent.
var token = regexp.MustCompile(comment + `|` + quoted + `|\{(?:` + quoted + `|` + comment + `|[^}])*\}|\[[^\]]*\]|[\w:.]+|\S`)

var (
	name = regexp.MustCompile(`^[a-zA-Z_:]`)
	// groupings are followed by a list of labels.
	groupings = []string{"by", "without", "on", "ignoring", "group_left", "group_right"}
	keywords  = []string{"and", "or", "unless", "atan2", "bool", "offset", "inf", "nan"}
)

// selectors returns the vector selectors of a query that Prometheus has accepted, without their
// ranges. It leaves out those with offset or @, which look at the past on purpose.
func selectors(promQL string) []string {
	tokens := slices.DeleteFunc(token.FindAllString(promQL, -1), func(t string) bool { return t[0] == '#' })
	peek := func(i int) string {
		if i < len(tokens) {
			return strings.ToLower(tokens[i])
		}
		return ""
	}
	var found []string
	for i := 0; i < len(tokens); i++ {
		selector, next := tokens[i], peek(i+1)
		switch {
		case slices.Contains(groupings, peek(i)):
			if next == "(" {
				i += max(0, slices.Index(tokens[i:], ")"))
			}
			continue
		case selector[0] == '{':
		case !name.MatchString(selector), slices.Contains(keywords, peek(i)), next == "(", next == "by", next == "without":
			continue
		case strings.HasPrefix(next, "{"):
			i++
			selector += tokens[i]
		}
		if strings.HasPrefix(peek(i+1), "[") {
			i++
		}
		if peek(i+1) != "offset" && peek(i+1) != "@" && !slices.Contains(found, selector) {
			found = append(found, selector)
		}
	}
	return found
}
