package databases_test

import (
	"fmt"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/app/assembly"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/e2e/tour"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

// workload does everything that makes the product send a statement.
type workload struct {
	*product
	log *statementLog
}

func runWorkload(t *testing.T, url string, runs int, log *statementLog) {
	w := workload{openProduct(t, url, false, log), log}
	log.during(mayScan("seeding"))
	if err := assembly.Seed(t.Context(), w.dbs, runs, epoch); err != nil {
		t.Fatal(err)
	}
	log.during(mustSeek("the questions' variables"))
	variables := rig.QuestionVariables(w.Do)
	for _, name := range rig.Queries {
		log.during(mustSeek(name))
		w.Do(rig.Question(name), variables)
	}
	for _, l := range tour.Links(w.schema) {
		w.follow(l)
	}
	w.command()
	w.readFeeds()
	w.outlastAnOutage(url)
	checkPlans(t, url, log.sortedSeeks())

	attached := workload{openProduct(t, url, true, log), log}
	log.during(mayScan("attached, where the indexes are the other application's"))
	for _, l := range tour.Links(w.schema) {
		attached.Do(l.EveryField(3), nil)
	}
	w.maintain()
}

// follow reads a link in every way: for one parent and several, with each filter, behind a cursor, and counted.
func (w workload) follow(l tour.Link) {
	const several, page = 12, "first: 3"
	const cursors = "edges { cursor }"
	w.log.during(mustSeek(l.String()))
	w.Do(l.EveryField(1), nil)
	found := tour.Collect(w.Do(l.EveryField(several), nil).Data, "cursor")
	if !l.IsList() {
		return
	}
	if len(found) > 0 {
		for _, cursor := range []string{found[0], found[len(found)-1]} {
			w.Do(l.Query(several, cursors, page, fmt.Sprintf("after: %q", cursor)), nil)
		}
	}
	for _, filter := range l.Filters() {
		step := mustSeek(l.String() + "(" + filter + ")")
		if strings.Contains(filter, "UNKNOWN") {
			step = mayScan("looking for every code that has no member")
		}
		step.repeats = !l.IsRoot()
		w.log.during(step)
		w.Do(l.Query(1, cursors, page, filter), nil)
		if !l.IsRoot() {
			w.Do(l.Query(several, cursors, page, filter), nil)
		}
	}
	w.log.during(mayScan("totalCount"))
	w.Do(l.Query(several, "totalCount", page), nil)
}

func (w workload) command() {
	var sent []string
	for _, part := range tour.Script() {
		player := tour.NewPlayer(w.t, w)
		for _, line := range part.Lines {
			w.log.during(mustSeek(fmt.Sprintf("%.60s", line)))
			if m, ok := player.Mutation(line); ok {
				sent = append(sent, m.Name)
			}
			player.Play(line)
		}
	}
	for _, mutation := range w.schema.Mutation.Fields {
		if !slices.Contains(sent, mutation.Name) {
			w.t.Errorf("tour/commands.txt lacks %s", mutation.Name)
		}
	}
}

func (w workload) readFeeds() {
	for name := range w.dbs {
		w.log.during(mustSeek(name + "Feed"))
		cursor := w.Do("{ it: "+name+"Feed(first: 1) { cursor } }", nil).Text("it.cursor")
		w.Do(fmt.Sprintf("{ %sFeed(first: 3, after: %q) { cursor } }", name, cursor), nil)
	}
}

func (w workload) Mutate(m tour.Mutation) *gqltest.Response {
	return w.as(m.Subject, m.Document(""), nil)
}

func (w workload) Query(query string) *gqltest.Response { return w.Do(query, nil) }

func (w workload) Skip(d time.Duration) { w.skipped.Add(int64(d)) }

// Work runs the service's jobs in turn, and not side by side, so that they send the same statements each time.
func (w workload) Work(service, goal string, reached func() bool) {
	rig.Eventually(w.t, goal, func() bool {
		w.runJobs(service, func(j job.Job) bool { return j.Name != job.PulseName })
		return reached()
	})
}

func (w workload) runJobs(service string, which func(job.Job) bool) {
	for _, j := range w.instances[service].Jobs {
		if which(j) {
			if err := j.Once(w.t.Context()); err != nil {
				w.t.Fatal(err)
			}
		}
	}
}

// outlastAnOutage has each service note a beat, and then find it an hour old.
func (w workload) outlastAnOutage(url string) {
	w.log.during(mayScan("making up for an outage"))
	isPulse := func(j job.Job) bool { return j.Name == job.PulseName }
	for service := range w.dbs {
		w.runJobs(service, isPulse)
		dbtest.Exec(w.t, url, fmt.Sprintf(`UPDATE "%sJobs" SET "Until" = '%s'`, strings.ToUpper(service[:1])+service[1:], time.Now().Add(-time.Hour).UTC().Format("2006-01-02T15:04:05.000000Z")))
		w.runJobs(service, isPulse)
	}
}

// maintain does what `check` and `purge` do, once everything is past its period.
func (w workload) maintain() {
	w.log.during(mayScan("check and purge"))
	w.Skip(8 * 366 * 24 * time.Hour)
	for _, s := range assembly.All() {
		if _, err := w.dbs[s.Name].CodesInUse(w.t.Context(), s.Rows); err != nil {
			w.t.Error(err)
		}
		for _, dryRun := range []bool{true, false} {
			if _, err := s.Purge(w.t.Context(), w.dbs[s.Name], dryRun); err != nil {
				w.t.Error(err)
			}
		}
	}
}
