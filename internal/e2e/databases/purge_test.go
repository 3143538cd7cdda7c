package databases_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

// retention restates docs/databases.md over a dump, with no SQL and none of the services' code.
type retention struct {
	tables tables
	now    time.Time
}

func (r retention) ago(years, days int) time.Time { return r.now.UTC().AddDate(-years, 0, -days) }

func inState(of row, codes ...float64) bool { return slices.Contains(codes, of["State"].(float64)) }

// related returns the rows of a table that share the tenant and a column with a row.
func (r retention) related(table, column string, to row) (rows []row) {
	for _, other := range r.tables[table] {
		if other[column] == to[column] && other["TenantId"] == to["TenantId"] {
			rows = append(rows, other)
		}
	}
	return rows
}

func (r retention) allDue(table string, rows []row) bool {
	return !slices.ContainsFunc(rows, func(of row) bool { due, _ := r.due(table, of); return !due })
}

// due judges a row of a table that has a period of its own.
func (r retention) due(table string, of row) (due, hasPeriod bool) {
	const indeterminate, merged, closed = 8, 5, 6
	switch table {
	case "CapacityLeases":
		return of.before("ReleasedAt", r.ago(0, 90)), true
	case "CapacityDays":
		return int64(of["Day"].(float64)) < r.ago(0, 90).Unix()/(24*60*60), true
	case "Runs":
		const observed = 1
		return of.before("EndedAt", r.ago(1, 0)) || (inState(of, observed) && of.before("StartedAt", r.ago(1, 0))), true
	case "RunDays":
		return int64(of["Day"].(float64)) < r.ago(1, 0).Unix()/(24*60*60), true
	case "CapacityEndedRuns", "ComputeEndedRuns", "ToolsEndedRuns", "PipelinesEndedRuns", "RolloutsEndedRuns", "RunsEndedRuns", "NotificationsEndedRuns":
		return false, true // a server forgets those by itself
	case "PlacementDecisions":
		return of.before("DecidedAt", r.ago(0, 90)), true
	case "ToolInvocations":
		years := map[bool]int{false: 1, true: 7}[of["AuditRef"] != nil]
		return of.before("EndedAt", r.ago(years, 0)) && !inState(of, indeterminate), true
	case "PipelineRuns":
		return of.before("CompletedAt", r.ago(1, 0)), true
	case "ChangeProposals":
		return !slices.ContainsFunc(r.related(table, "RunId", of), func(proposal row) bool {
			return !inState(proposal, merged, closed) || !proposal.before("UpdatedAt", r.ago(1, 0)) ||
				!r.allDue("PipelineRuns", r.related("PipelineRuns", "ProposalId", proposal))
		}), true
	case "ProposalFacts":
		return of.before("ReceivedAt", r.ago(0, 30)), of["ProposalId"] == nil
	case "WebhookDeliveries":
		return of.before("ReceivedAt", r.ago(0, 30)), true
	case "WebhookEndpoints":
		return of.before("DeletedAt", r.ago(0, 30)), true
	case "Rollouts":
		retired := r.related("RolloutProductRetirements", "ProductId", of)
		const completed, aborted, rolledBack, rejected = 6, 7, 9, 10
		return inState(of, completed, aborted, rolledBack, rejected) && len(retired) > 0 && retired[0].before("RetiredAt", r.ago(7, 0)), true
	case "RolloutProductRetirements":
		return of.before("RetiredAt", r.ago(7, 0)) && r.allDue("Rollouts", r.related("Rollouts", "ProductId", of)), true
	}
	return false, false
}

// ids lists the columns by which a table's rows are referred to, by those that belong to them.
var ids = map[string][]string{
	"CapacityLeases": {"LeaseId"}, "PlacementDecisions": {"PlacementId"}, "ToolInvocations": {"InvocationId", "PolicyDecisionId", "SandboxLeaseId"},
	"PipelineRuns": {"PipelineRunId"}, "ChangeProposals": {"ProposalId"}, "WebhookDeliveries": {"DeliveryId"},
	"WebhookEndpoints": {"EndpointId"}, "Rollouts": {"RolloutId"}, "RolloutProductRetirements": {"ProductId"}, "Runs": {"RunId"},
}

// belongsBy gives the one column that ties a table's rows to their object, where they name others that they outlast.
var belongsBy = map[string]string{"RolloutChanges": "RolloutId", "RunParts": "RunId", "RunUsages": "RunId", "RunsHistory": "Subject"}

// purged returns the rows that must go: those that are due, and those with no period that name one.
func (r retention) purged() map[string]bool {
	gone, named := map[string]bool{}, map[string]bool{}
	for table, rows := range r.tables {
		for key, of := range rows {
			if due, hasPeriod := r.due(table, of); due && hasPeriod {
				gone[table+key] = true
				for _, column := range ids[table] {
					named[of.text("TenantId")+of.text(column)] = of[column] != nil
				}
			}
		}
	}
	for table, rows := range r.tables {
		for key, of := range rows {
			if _, hasPeriod := r.due(table, of); hasPeriod {
				continue
			}
			for column := range of {
				id := of.text(column)
				if own := belongsBy[table]; own != "" && column != own {
					continue
				} else if column == "Subject" {
					_, id, _ = strings.Cut(id, "/")
				} else if !strings.HasSuffix(column, "Id") || column == "UndoesRolloutId" || (column == "RunId" && belongsBy[table] != column) {
					continue
				}
				gone[table+key] = gone[table+key] || named[of.text("TenantId")+id]
			}
		}
	}
	return gone
}

func TestPurgeRemovesExactlyWhatIsPastItsPeriod(t *testing.T) {
	dbtest.Need(t, ddl.Postgres)
	now := time.Now().UTC()
	for _, c := range []struct {
		years, days int
		// split lists the tables of which some rows must go, and some stay.
		split []string
	}{
		{0, 30, []string{"Rollouts", "RolloutWaves", "RolloutEvents"}}, // and every delivery stays; in the others they all go
		{0, 90, []string{"CapacityLeases", "CapacityLeaseTerms", "CapacityHistory", "PlacementDecisions"}},
		{1, 0, []string{"ToolInvocations", "SandboxLeases", "ToolsHistory", "ChangeProposals", "ProposalCommits", "PipelineRuns", "PipelineResults"}},
		{7, 0, []string{"ToolInvocations"}},
	} {
		t.Run(fmt.Sprintf("a history around %d years and %d days ago", c.years, c.days), func(t *testing.T) {
			t.Parallel()
			r := rig.New(t)
			r.Run("seed", "--runs", "150", "--until", now.AddDate(-c.years, 0, 2-c.days).Format(time.RFC3339))
			for product, days := range map[string]int{"checkout-api": -1, "search-api": 1} {
				dbtest.Exec(t, r.DB, fmt.Sprintf(`INSERT INTO "RolloutProductRetirements" ("TenantId", "ProductId", "RetiredAt", "RetiredBy")
					VALUES ('acme', '%s', '%s', 'oncall-1') ON CONFLICT DO NOTHING`, product, now.AddDate(-7, 0, days).Format(time.RFC3339)))
			}
			before := dump(t, r.DB)
			if report := r.Run("purge", "--dry-run"); !strings.Contains(report, "would delete") {
				t.Errorf("the dry run said %s", report)
			}
			if diff := cmp.Diff(before, dump(t, r.DB)); diff != "" {
				t.Errorf("the dry run changed rows:\n%.2000s", diff)
			}

			// The command reads the clock between these two times.
			must := retention{before, time.Now()}.purged()
			r.Run("purge")
			may, after := retention{before, time.Now()}.purged(), dump(t, r.DB)
			for table, rows := range before {
				for key := range rows {
					if kept := after[table][key] != nil; kept && must[table+key] || !kept && !may[table+key] {
						t.Errorf("%s: kept is %v for %.300s", table, kept, key)
						break
					}
				}
				if left := len(after[table]); left > len(rows) || slices.Contains(c.split, table) && (left == 0 || left == len(rows)) {
					t.Errorf("%s has %d of %d rows left", table, left, len(rows))
				}
			}
		})
	}
}
