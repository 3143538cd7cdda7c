package compose

import (
	"maps"
	"slices"
	"strings"
)

// checkFederationLink requires a Federation 2 version that has everything imported from it.
// Any later minor version is accepted, since a directive that we do not know is refused.
func checkFederationLink(l *link, place declaration, r *report) {
	if l.major != 2 {
		r.at("UNKNOWN_FEDERATION_LINK_VERSION", place, "%s is not a version of Federation 2. Link %s/v2.5, for example.", l.url, federationSpec)
		return
	}
	for _, imported := range slices.Sorted(maps.Values(l.imports)) {
		name, isDirective := strings.CutPrefix(imported, "@")
		minor, known := introducedIn[name]
		switch {
		case !isDirective && slices.Contains(importableTypes, name):
		case !known:
			r.at("INVALID_LINK_DIRECTIVE_USAGE", place, "%q is not a part of Federation that the gateway knows. Correct or remove the import.", imported)
		case !isDirective:
			r.at("INVALID_LINK_DIRECTIVE_USAGE", place, `%q is a directive. Import it as "@%s".`, name, name)
		case minor > l.minor:
			r.at("INVALID_LINK_DIRECTIVE_USAGE", place, "%s is not in Federation v2.%d. Link v2.%d or later.", imported, l.minor, minor)
		}
	}
}
