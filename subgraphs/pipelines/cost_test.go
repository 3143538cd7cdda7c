package pipelines_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

// wholeTable matches a step of SQLite's plan that reads all of a table, or all of a tenant's part.
var wholeTable = regexp.MustCompile(`SCAN (Change|Proposal|Pipeline|Webhook|linked)|\(TenantId=\?\)$`)

func TestDeliveriesAndSearchesSeekInAnIndex(t *testing.T) {
	dbtest.Need(t, ddl.SQLite)
	g, c := start(t)
	statements := g.Statements(func() {
		newHook(t, g, c, "GITHUB").send(scenarios[0].messages...)
		proposal(c, propose(c, nil))
		for _, filter := range []string{`commit: "aaaa"`, `pullRequest: "acme/web#12"`, `mergeFlagged: true`, `checks: [FAILING], states: [OPEN, DRAFT]`, `branch: "fix"`} {
			c.Do(`{ proposals(filter: {`+filter+`}) { nodes { id } } }`, nil).OK()
		}
		for _, filter := range []string{`commit: "bbbb"`, `pullRequest: "acme/web#12"`, `externalRunRef: "x"`, `states: [FAILED]`} {
			c.Do(`{ pipelineRuns(filter: {`+filter+`}) { nodes { id } } }`, nil).OK()
		}
		c.Do(`{ webhookDeliveries(filter: {outcomes: [APPLIED]}) { nodes { payload endpoint { deliveries { nodes { id } } } } } }`, nil).OK()
	})
	for _, statement := range statements {
		if plan := dbtest.Plan(t, g.URL, statement); slices.ContainsFunc(plan, wholeTable.MatchString) {
			t.Errorf("%q for\n%s", plan, statement)
		}
	}
}
