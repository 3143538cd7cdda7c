package main

import (
	"fmt"
	"go/format"
	"path"
	"regexp"
	"slices"
	"strings"
)

var connectionField = regexp.MustCompile(`: (\w+)Connection\b`)

const connectionSDL = `
"One page of a list of %[1]s."
type %[1]sConnection%[2]s {
  "The page's items."
  nodes: [%[1]s!]!
  "The page's items, each with its cursor."
  edges: [%[1]sEdge!]!
  "Where the page lies in its list."
  pageInfo: PageInfo!
  "The length of the whole list. Its cost follows that length."
  totalCount: Int
}

"One %[1]s with its place in a list."
type %[1]sEdge%[2]s {
  "The item."
  node: %[1]s!
  "The value of ` + "`after`" + ` that gives the items that follow this one."
  cursor: String!
}
`

// writeConnections defines each XConnection that a subgraph's SDL mentions, and the aliases through
// which gqlgen binds it to the generic graph.Connection.
func writeConnections(root, sdl string) error {
	var nodes []string
	for _, match := range connectionField.FindAllStringSubmatch(sdl, -1) {
		nodes = append(nodes, match[1])
	}
	slices.Sort(nodes)

	var types, aliases, imports strings.Builder
	for _, node := range slices.Compact(nodes) {
		from, sharing := path.Join(root, "internal/domain"), ""
		switch node {
		case "HistoryEntry":
			from, sharing = "subgraphs/internal/command", " @shareable"
		case "Run":
			from = "subgraphs/internal/entity"
		}
		fmt.Fprintf(&types, connectionSDL, node, sharing)
		fmt.Fprintf(&imports, "%q\n", path.Join(module, from)) // format.Source drops repeats
		for _, generic := range []string{"Connection", "Edge"} {
			fmt.Fprintf(&aliases, "type %s%s = graph.%[2]s[*%s.%[1]s]\n", node, generic, path.Base(from))
		}
	}
	code, err := format.Source(fmt.Appendf(nil, "// %s\npackage connections\n\nimport (\n%q\n%s)\n\n%s", ownNotice, module+"/graph", &imports, &aliases))
	if err != nil {
		return err
	}
	if err := write(path.Join(root, "internal/gql/connections/connections.go"), string(code)); err != nil {
		return err
	}
	return write(path.Join(root, "internal/gql/connections.graphqls"), "# "+ownNotice+types.String())
}
