package gateway_test

import (
	"fmt"

	"github.com/rungraph/rungraph/gateway"
)

func ExampleCompose() {
	const link = `extend schema @link(url: "https://specs.apollo.dev/federation/v2.5", import: ["@key"])`
	_, err := gateway.Compose([]gateway.Subgraph{
		{Name: "runs", URL: "http://localhost:4001", SDL: link + `
			type Query { latest: Run }
			type Run @key(fields: "id") { id: ID! }`},
		{Name: "billing", URL: "http://localhost:4002", SDL: link + `
			type Run @key(fields: "id", resolvable: false) { id: ID!, cost: Int }`},
	})
	fmt.Println(err)
	// Output:
	// the subgraphs do not compose:
	// - Run.cost in subgraph "billing" (line 2): it cannot be reached from "runs", as in the query
	//       query { latest { cost } }
	//     "billing" has only keys with resolvable: false on Run. Make one resolvable. [SATISFIABILITY_ERROR]
}
