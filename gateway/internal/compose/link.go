package compose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// link is one @link of a subgraph's schema.
type link struct {
	url          string
	identity     string // the URL without its version
	name         string // the last part of the identity
	namespace    string
	major, minor int
	imports      map[string]string // the spec's name by local name; directives have their "@"
}

var versionedURL = regexp.MustCompile(`^(.*)/v(\d{1,6})\.(\d{1,6})/?$`)

// readLinks takes the @link directives off the schema.
func (s *subgraph) readLinks(doc *ast.SchemaDocument, r *report) {
	for _, schema := range slices.Concat(doc.Schema, doc.SchemaExtension) {
		for _, directive := range schema.Directives.ForNames("link") {
			s.addLink(directive, r)
		}
		schema.Directives = filter(schema.Directives, func(d *ast.Directive) bool { return d.Name != "link" })
	}
}

func (s *subgraph) addLink(directive *ast.Directive, r *report) {
	place := s.place("@link", directive.Position)
	l := parseLink(directive, place, r)
	switch {
	case l.url == "":
		r.at("INVALID_LINK_IDENTIFIER", place, "it has no url. Write @link(url: %q, import: [...]).", federationSpec+"/v2.5")
	case slices.ContainsFunc(s.links, func(other *link) bool { return other.identity == l.identity }):
		r.at("INVALID_LINK_DIRECTIVE_USAGE", place, "%s is linked twice. Keep one @link, with all the imports.", l.identity)
	case l.identity == federationSpec:
		s.federation = l
		checkFederationLink(l, place, r)
	case l.identity != linkSpec && (strings.HasPrefix(l.identity, apolloSpecs) || argument(directive, "for") != ""):
		r.at("UNSUPPORTED_FEATURE", place, "the gateway cannot honour %s. Remove the link and what uses it.", l.url)
	}
	s.links = append(s.links, l)
}

func parseLink(directive *ast.Directive, place declaration, r *report) *link {
	l := &link{url: argument(directive, "url"), imports: map[string]string{}}
	l.identity = strings.TrimSuffix(l.url, "/")
	if parts := versionedURL.FindStringSubmatch(l.url); parts != nil {
		l.identity = parts[1]
		l.major, _ = strconv.Atoi(parts[2]) // the pattern admits only short numbers
		l.minor, _ = strconv.Atoi(parts[3])
	}
	l.name = l.identity[strings.LastIndex(l.identity, "/")+1:]
	if l.namespace = argument(directive, "as"); l.namespace == "" {
		l.namespace = l.name
	}
	imports := directive.Arguments.ForName("import")
	if imports == nil || imports.Value.Kind == ast.NullValue {
		return l
	}
	for _, item := range items(imports.Value) {
		name, local := item, item
		if item.Kind == ast.ObjectValue {
			name = item.Children.ForName("name")
			if local = item.Children.ForName("as"); local == nil {
				local = name
			}
		}
		if !isString(name) || !isString(local) || strings.HasPrefix(name.Raw, "@") != strings.HasPrefix(local.Raw, "@") {
			r.at("INVALID_LINK_DIRECTIVE_USAGE", place, `%s is not an import. Write "@name" or {name: "@name", as: "@other"}.`, item)
			continue
		}
		if earlier, taken := l.imports[local.Raw]; taken && earlier != name.Raw {
			r.at("INVALID_LINK_DIRECTIVE_USAGE", place, "%s and %s are both imported as %s. Rename one.", earlier, name.Raw, local.Raw)
		}
		l.imports[local.Raw] = name.Raw
	}
	return l
}

// resolve returns the spec's own name for a directive that the subgraph calls local.
func (l *link) resolve(local string) (name string, ok bool) {
	if imported, ok := l.imports["@"+local]; ok {
		return imported[1:], true
	}
	if local == l.namespace {
		return l.name, true
	}
	return strings.CutPrefix(local, l.namespace+"__")
}

// linkOf returns the link that brings in a directive, or nil.
func (s *subgraph) linkOf(local string) (l *link, name string) {
	for _, l := range s.links {
		if name, ok := l.resolve(local); ok {
			return l, name
		}
	}
	return nil, ""
}

// federationName returns the name in the Federation spec of a directive that the subgraph calls local.
func (s *subgraph) federationName(local string) (name string, ok bool) {
	if s.federation == nil {
		return local, slices.Contains(federation1Directives, local)
	}
	name, ok = s.federation.resolve(local)
	_, known := introducedIn[name]
	return name, ok && known
}
