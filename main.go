// Command rungraph serves federated GraphQL subgraphs, their gateway and a dashboard.
package main

import (
	"os"

	"github.com/rungraph/rungraph/internal/app/cli"
)

func main() {
	os.Exit(cli.Main())
}
