package crashes_test

import (
	"database/sql"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

// storedName matches a table or a column, which PostgreSQL needs in quotes.
var storedName = regexp.MustCompile(`\b[A-Z][a-z]\w*`)

// inspect gives f plain SQL on a service's tables. No connection outlasts it, since one would spare
// the next server the recovery of SQLite's log.
func (w *workload) inspect(service string, f func(query func(string) [][]string)) {
	db := dbtest.Connect(w.t, w.installation.URL(service))
	defer func() { _ = db.Close() }()
	f(func(statement string) [][]string {
		table, err := readAll(db, storedName.ReplaceAllString(statement, `"$0"`))
		if err != nil {
			w.t.Fatalf("%s: %v", statement, err)
		}
		return table
	})
}

func readAll(db *sql.DB, statement string) (table [][]string, err error) {
	rows, err := db.Query(statement)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		row, into := make([]string, len(columns)), make([]any, len(columns))
		for i := range row {
			into[i] = &row[i]
		}
		table, err = append(table, row), rows.Scan(into...)
	}
	if err != nil {
		return nil, err
	}
	return table, rows.Err()
}

// grouped returns the rest of each row, by its first column.
func (w *workload) grouped(service, statement string) map[string][]string {
	groups := map[string][]string{}
	w.inspect(service, func(query func(string) [][]string) {
		for _, row := range query(statement) {
			groups[row[0]] = append(groups[row[0]], strings.Join(row[1:], " "))
		}
	})
	return groups
}

func (w *workload) checkInvariants() {
	for _, service := range rig.Services {
		w.inspect(service, func(query func(string) [][]string) {
			for _, i := range invariants[service] {
				if rows := query(i.breaches); len(rows) > 0 {
					w.t.Errorf("%s: it does not hold that %s: %v", service, i.rule, rows[:min(len(rows), 5)])
				}
			}
		})
	}
	w.stopIfFailed()
}

// finish lets the stories and the background work end, and compares what is stored with what was acknowledged.
func (w *workload) finish() {
	w.ending.Store(true)
	w.running.Wait()
	w.stopIfFailed()
	rig.Eventually(w.t, "every lease and rollout has ended", func() bool {
		r := w.admin.Do(`{ leases(filter: {states: [PENDING, GRANTED]}) { totalCount } rollouts(filter: {states: [RUNNING]}) { totalCount } }`, nil).OK()
		return r.Text("leases.totalCount") == "0" && r.Text("rollouts.totalCount") == "0"
	})
	w.checkInvariants()
	w.followers.Wait()
	w.checkCommands()
	w.checkGrants()
	w.checkDeliveries()
	w.checkFollowers()
	w.checkRuns()
	w.checkNotifications()
}

// checkCommands finds each acknowledged command once, and nothing else that a caller did.
func (w *workload) checkCommands() {
	entries := map[string][]string{}
	for _, service := range rig.Services {
		for reason, found := range w.grouped(service, `SELECT Reason, Subject, Action, EntryId FROM `+title(service)+`History
			WHERE Reason IS NOT NULL AND Subject NOT LIKE 'sandbox%'`) {
			entries[reason] = found
		}
	}
	reports := map[string][]string{}
	for id, messages := range w.grouped("rollouts", `SELECT RolloutId, Message FROM RolloutEvents WHERE InstanceId IS NOT NULL AND Actor <> 'system'`) {
		for _, message := range messages {
			_, reason, _ := strings.Cut(message, ": ")
			reports[reason] = append(reports[reason], "rollout/"+id+" "+reportMutation)
		}
	}
	var commands, resent, appliedBefore int
	for _, c := range w.callers {
		for _, r := range c.receipts {
			commands, resent = commands+1, resent+min(r.unknown, 1)
			found := slices.Concat(entries[r.reason], reports[r.reason])
			delete(entries, r.reason)
			if len(found) != 1 || !strings.HasPrefix(found[0], r.subject+" "+r.mutation) {
				w.t.Errorf("%s of %s was acknowledged after %d lost answers, and is stored as %q", r.mutation, r.subject, r.unknown, found)
			} else if entry, err := uuid.Parse(strings.TrimPrefix(found[0], r.subject+" "+r.mutation+" ")); err == nil && madeBefore(entry, r.lastSent) {
				if appliedBefore++; r.unknown == 0 {
					w.t.Errorf("%s of %s was stored by a request that was told otherwise", r.mutation, r.subject)
				}
			}
		}
	}
	if len(entries) > 0 {
		w.t.Errorf("these were never acknowledged: %v", entries)
	}
	w.t.Logf("%d commands; %d were sent again after a lost answer, at least %d of them already applied", commands, resent, appliedBefore)
}

// madeBefore reads the time in a version 7 GUID, which is in whole milliseconds.
func madeBefore(id uuid.UUID, moment time.Time) bool {
	return time.Unix(id.Time().UnixTime()).Before(moment.Truncate(time.Millisecond))
}

func (w *workload) checkGrants() {
	tokens := w.grouped("capacity", `SELECT LeaseId, FencingToken FROM CapacityLeaseTerms WHERE FencingToken IS NOT NULL`)
	for _, c := range w.callers {
		for id, token := range c.grants {
			if !slices.Equal(tokens[id], []string{token}) {
				w.t.Errorf("the lease %s was granted with the token %s, and now has %v", id, token, tokens[id])
			}
		}
	}
}

func (w *workload) checkDeliveries() {
	stored, count := w.grouped("pipelines", `SELECT ExternalId, TimesReceived FROM WebhookDeliveries`), 0
	for _, c := range w.callers {
		for key, tried := range c.deliveries {
			count++
			if times, _ := strconv.Atoi(strings.Join(stored[key], " ")); times < 1 || times > 1+tried.unknown {
				w.t.Errorf("the delivery %s was acknowledged after %d lost answers, and is stored as received %v times", key, tried.unknown, stored[key])
			}
		}
	}
	if w.t.Logf("%d webhook deliveries", count); len(stored) != count {
		w.t.Errorf("%d deliveries are stored", len(stored))
	}
}

func (w *workload) checkFollowers() {
	stored := w.grouped("rollouts", `SELECT RolloutId, Sequence, Message FROM RolloutEvents ORDER BY Sequence`)
	var events, resumed int
	for _, c := range w.callers {
		for _, f := range c.followed {
			events, resumed = events+len(f.events), resumed+f.connections-1
			if len(f.events) == 0 || !slices.Equal(f.events, stored[f.rollout]) {
				w.t.Errorf("the subscriber of %s got %q, and the events are %q", f.rollout, f.events, stored[f.rollout])
			}
		}
	}
	w.t.Logf("%d events of %d rollouts, whose subscribers resumed %d times", events, len(stored), resumed)
}
