package interop

import (
	"testing"

	"github.com/rungraph/rungraph/gateway"
)

// StartShop starts three subgraphs with abstract types and @requires, which run until the test ends.
func StartShop(t testing.TB) []gateway.Subgraph {
	t.Helper()
	return read[[]gateway.Subgraph](start(t, "shop-subgraphs.mjs", nil))
}
