package crashes_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/rungraph/rungraph/internal/e2e/rig"
)

// ledger is what one caller has added to the tenant's scorecard. Each merged proposal has a run of its own, which only a feed tells of.
type ledger struct {
	merged, succeeded, usd int
	stopped                []string
}

// run starts one, spends, and ends it in one of three ways.
func (c *caller) run() {
	id := c.create(run, "runStart", "RunStartInput", vars{"projectId": "p", "agentReleaseId": "agent@1"}).Text("m.it.id")
	c.change(c.admin, run, id, "runBudgetSet", "budgetUsd: 10, "+withReason)
	spend := func(usd int) {
		c.change(c.admin, run, id, "runUsageReport", fmt.Sprintf(`input: {idempotencyKey: $key, model: "m", costUsd: %d, reason: $key}`, usd))
		c.runs.usd += usd
	}
	spend(1 + c.random.IntN(9))
	switch c.random.IntN(3) {
	case 0:
		c.change(c.admin, run, id, "runFinish", "outcome: SUCCEEDED, "+withReason)
		c.runs.succeeded++
		return
	case 1:
		c.change(c.admin, run, id, "runStop", withReason)
	default:
		spend(10)
	}
	c.runs.stopped = append(c.runs.stopped, id)
}

// channel leads one through its life. Nothing in the stories is of its topic.
func (c *caller) channel() {
	id := c.create(channel, "notificationChannelCreate", "NotificationChannelInput", vars{
		"name": c.key(), "kind": "WEBHOOK", "url": c.receiver.URL, "topics": []string{"TOOL_CHANGED"},
	}).Text("m.it.id")
	for _, mutation := range []string{"notificationChannelPause", "notificationChannelResume", "notificationChannelDelete"} {
		c.change(c.admin, channel, id, mutation, withReason)
	}
}

// checkRuns waits for the followers of the feeds, whose sums must have each run and dollar once.
func (w *workload) checkRuns() {
	var all ledger
	for _, c := range w.callers {
		all = ledger{all.merged + c.runs.merged, all.succeeded + c.runs.succeeded, all.usd + c.runs.usd, append(all.stopped, c.runs.stopped...)}
	}
	const report = `{ runs { totalCount } stopped: runs(filter: {states: [STOPPED]}) { totalCount } runReport { total { runs succeeded proposals merged costUsd } } }`
	rig.Eventually(w.t, "every merge is counted", func() bool {
		return w.admin.Do(report, nil).OK().Text("runReport.total.merged") == fmt.Sprint(all.merged)
	})
	runs := all.merged + all.succeeded + len(all.stopped)
	w.admin.Do(report, nil).OK().Want("runs.totalCount", fmt.Sprint(runs)).Want("stopped.totalCount", fmt.Sprint(len(all.stopped))).
		Want("runReport.total", fmt.Sprintf(`{"runs": %d, "succeeded": %d, "proposals": %d, "merged": %[3]d, "costUsd": "%d"}`, runs, all.succeeded, all.merged, all.usd))
}

// receiver is where the tenant's channels lead.
type receiver struct {
	*httptest.Server
	// ids has the id under which each subject was first announced.
	ids sync.Map
}

func listen(t *testing.T) *receiver {
	r := &receiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var event struct{ Subject string }
		if json.NewDecoder(request.Body).Decode(&event) != nil { // its sender was killed
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		id := request.Header.Get("webhook-id")
		if first, _ := r.ids.LoadOrStore(event.Subject, id); first != id {
			t.Errorf("%s was announced as %s and as %s", event.Subject, first, id)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func (w *workload) checkNotifications() {
	count := 0
	for _, c := range w.callers {
		for _, id := range c.runs.stopped {
			count++
			rig.Eventually(w.t, "the stop of "+id+" is announced", func() bool { _, ok := w.receiver.ids.Load(id); return ok })
		}
	}
	w.t.Logf("%d stops were announced", count)
}
