package databases_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/gqltest"
	"github.com/rungraph/rungraph/internal/services"
)

// workload does everything that makes the product send a statement.
type workload struct {
	*product
	log *statementLog
	// values holds what the commands' answers had under an alias that begins with "_".
	values map[string]string
}

func runWorkload(t *testing.T, url string, runs int, log *statementLog) {
	w := workload{openProduct(t, url, false, log), log, map[string]string{}}
	log.during(mayScan("seeding"))
	if err := services.Seed(t.Context(), w.dbs, runs, epoch); err != nil {
		t.Fatal(err)
	}
	log.during(mustSeek("the questions' variables"))
	variables := rig.QuestionVariables(w.Do)
	for _, name := range rig.Queries {
		log.during(mustSeek(name))
		w.Do(rig.Question(name), variables)
	}
	for _, l := range links(w.schema) {
		w.follow(l)
	}
	w.command()
	checkPlans(t, url, log.sortedSeeks())

	attached := workload{openProduct(t, url, true, log), log, w.values}
	log.during(mayScan("attached, where the indexes are the other application's"))
	for _, l := range links(w.schema) {
		attached.Do(l.everyField(3), nil)
	}
	w.maintain()
}

// follow reads a link in every way: for one parent and several, with each filter, behind a cursor, and counted.
func (w workload) follow(l link) {
	const several, page = 12, "first: 3"
	const cursors = "edges { cursor }"
	w.log.during(mustSeek(l.String()))
	w.Do(l.everyField(1), nil)
	found := collect(w.Do(l.everyField(several), nil).Data, "cursor")
	if !l.isList() {
		return
	}
	if len(found) > 0 {
		for _, cursor := range []string{found[0], found[len(found)-1]} {
			w.Do(l.query(several, cursors, page, fmt.Sprintf("after: %q", cursor)), nil)
		}
	}
	for _, filter := range l.filters() {
		step := mustSeek(l.String() + "(" + filter + ")")
		if strings.Contains(filter, "UNKNOWN") {
			step = mayScan("looking for every code that has no member")
		}
		step.repeats = !l.isRoot()
		w.log.during(step)
		w.Do(l.query(1, cursors, page, filter), nil)
		if !l.isRoot() {
			w.Do(l.query(several, cursors, page, filter), nil)
		}
	}
	w.log.during(mayScan("totalCount"))
	w.Do(l.query(several, "totalCount", page), nil)
}

var aliased = regexp.MustCompile(`\b_(\w+):`)

func (w workload) command() {
	var sent []string
	var stream *gqltest.Stream
	for line := range strings.Lines(readFile(w.t, "testdata/commands.txt")) {
		line = os.Expand(strings.TrimSpace(line), func(name string) string { return w.values[name] })
		verb, rest, _ := strings.Cut(line, " ")
		name, _, _ := strings.Cut(verb, "(")
		w.log.during(mustSeek(fmt.Sprintf("%.60s", line)))
		switch verb {
		case "", "#":
		case "skip":
			skip, err := time.ParseDuration(rest)
			if err != nil {
				w.t.Fatal(err)
			}
			w.skipped.Add(int64(skip))
		case "work":
			w.work(rest)
		case "deliver":
			event, body, _ := strings.Cut(rest, " ")
			w.deliver(w.values["path"], w.values["secret"], event, body)
		case "subscribe":
			service, selection, _ := strings.Cut(rest, " ")
			stream = w.subscribe(service, "subscription { "+selection+" }")
		case "hear":
			for heard := false; !heard; {
				heard = strings.Contains(stream.Next().OK().String(), rest)
			}
			stream.Close()
		case "query":
			w.keep(line, w.Do("{ "+rest+" }", nil).Data)
		case "approver":
			name, _, _ = strings.Cut(rest, "(")
			w.mutate("approver-1", rest)
		default:
			w.mutate("admin-1", line)
		}
		sent = append(sent, name)
	}
	for _, mutation := range w.schema.Mutation.Fields {
		if !slices.Contains(sent, mutation.Name) {
			w.t.Errorf("testdata/commands.txt lacks %s", mutation.Name)
		}
	}
}

// polls holds a part of each statement by which a service looks for work.
var polls = map[string][]string{"rollouts": {`"DueAt" <`, `"ReadAt" <`}}

// work follows a line "SERVICE until TEXT in QUERY". The clock stands still, so the work has only
// that to do, however long it runs.
func (w workload) work(line string) {
	service, goal, _ := strings.Cut(line, " until ")
	text, query, _ := strings.Cut(goal, " in ")
	defer background(w.instances[service].Work)()
	for _, poll := range polls[service] {
		rig.Eventually(w.t, service+" polls", func() bool { return w.log.has(service, poll) })
	}
	rig.Eventually(w.t, goal, func() bool { return strings.Contains(w.Do("{ "+query+" }", nil).String(), text) })
}

func (w workload) mutate(subject, line string) {
	call, selection, _ := strings.Cut(line, " -> ")
	w.keep(line, w.as(subject, "mutation { "+call+" { "+selection+" userErrors { code field message } } }", nil).Data)
}

func (w workload) keep(line string, data any) {
	for _, alias := range aliased.FindAllStringSubmatch(line, -1) {
		if found := collect(data, "_"+alias[1]); len(found) > 0 {
			w.values[alias[1]] = found[0]
		}
	}
}

// maintain does what `check` and `purge` do, once everything is past its period.
func (w workload) maintain() {
	w.log.during(mayScan("check and purge"))
	w.skipped.Add(int64(8 * 366 * 24 * time.Hour))
	for _, s := range services.All() {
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
