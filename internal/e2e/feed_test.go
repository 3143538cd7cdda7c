package e2e_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

func registerTool(c rig.Client, id string) {
	c.Do(`mutation($id: String!) { toolRegister(input: {toolId: $id, version: "1", releaseId: "r", kind: CLI, sideEffectClass: READ, policy: {riskClass: LOW}}) { `+userErrors+` } }`, vars{"id": id}).OK()
}

func switchTool(id string, on bool) string {
	return fmt.Sprintf(`mutation { %s(toolId: %q, version: "1") { userErrors { message } } }`, map[bool]string{true: "toolActivate", false: "toolDeactivate"}[on], id)
}

// Writers on two replicas switch a few tools on and off, which is recorded only when it changes one. So
// each tool's entries must alternate. Either replica numbers entries, and each in turn is killed.
func TestAReaderSeesEveryEntryOnceAndInOrderWhileReplicasRaceAndDie(t *testing.T) {
	const tools = 4
	r := rig.New(t)
	replicas := []*rig.Process{r.Start("serve"), r.Start("serve")}
	clients := []rig.Client{replicas[0].Admin("acme"), replicas[1].Admin("acme")}
	for i := range tools {
		registerTool(clients[0], fmt.Sprint("tool-", i))
	}
	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	var written atomic.Int64
	for w := range 8 {
		writers.Go(func() {
			for ctx.Err() == nil {
				if _, _, err := clients[w%2].Post(switchTool(fmt.Sprint("tool-", rand.IntN(tools)), rand.IntN(2) == 0), nil); err != nil {
					time.Sleep(10 * time.Millisecond)
				} else {
					written.Add(1)
				}
			}
		})
	}
	var after any
	heard := map[string][]string{}
	read := func(c rig.Client) (more bool) {
		page := c.Do(`query($after: String) { toolsFeed(after: $after, first: 40) { cursor hasMore entries { subjectId action } } }`, vars{"after": after}).OK()
		actions := page.Texts("toolsFeed.entries.*.action")
		for i, id := range page.Texts("toolsFeed.entries.*.subjectId") {
			heard[id] = append(heard[id], actions[i])
		}
		after = page.Text("toolsFeed.cursor")
		return page.Get("toolsFeed.hasMore").(bool)
	}
	for round := range rig.Soak(4, 40) {
		for until := written.Load() + 200; written.Load() < until; {
			read(clients[rand.IntN(2)])
		}
		replicas[round%2].Kill()
		read(clients[1-round%2])
		replicas[round%2].Restart()
	}
	stop()
	writers.Wait()
	for read(clients[0]) {
	}
	for i := range tools {
		id := fmt.Sprint("tool-", i)
		stored := clients[0].Do(`query($id: String!) { tool(toolId: $id, version: "1") { history { totalCount } } }`, vars{"id": id}).Text("tool.history.totalCount")
		actions := heard[id+"@1"]
		if fmt.Sprint(len(actions)) != stored || len(actions) < 20 {
			t.Errorf("%s has %s entries, and %d were heard", id, stored, len(actions))
		}
		for n, action := range actions[1:] {
			if action != []string{"toolDeactivate", "toolActivate"}[n%2] {
				t.Fatalf("%s: entry %d is out of order in %v", id, n+1, actions)
			}
		}
	}
	replicas[0].Admin("globex").Do(`{ toolsFeed { entries { cursor } } }`, nil).Want("toolsFeed.entries", "[]")
}

func TestWritersWaitNeitherForTheNumberingNorForAnEntryThatCommitsLate(t *testing.T) {
	dbtest.Need(t, ddl.Postgres)
	r := rig.New(t)
	c := r.Start("serve").Admin("acme")
	registerTool(c, "first")
	const page = `query($after: String) { toolsFeed(after: $after) { cursor entries { subjectId } } }`
	cursor := c.Do(page, nil).Text("toolsFeed.cursor")
	db := dbtest.Connect(t, r.DB)
	defer func() { _ = db.Close() }()
	holding := func(statement string, meanwhile func()) {
		tx, err := db.Begin()
		if err == nil {
			_, err = tx.Exec(statement)
		}
		if err != nil {
			t.Fatal(err)
		}
		meanwhile()
		if err := tx.Commit(); err != nil {
			t.Fatal(err)
		}
	}
	holding(`UPDATE "ToolsFeeds" SET "Position" = "Position"`, func() { registerTool(c, "second") })
	holding(`INSERT INTO "ToolsHistory" ("TenantId", "Subject", "EntryId", "At", "Actor", "Action", "Position", "Stamp")
		VALUES ('acme', 'tool/late', '0', now(), 'a', 'b', 0, 1)`, func() {
		registerTool(c, "third")
		cursor = c.Do(page, vars{"after": cursor}).Want("toolsFeed.entries.*.subjectId", `["second@1", "third@1"]`).Text("toolsFeed.cursor")
	})
	c.Do(page, vars{"after": cursor}).Want("toolsFeed.entries.*.subjectId", `["late"]`)
}

// BenchmarkFeed times an entry from the sending of its command, so from before the commit, to its
// arrival at a subscriber of the same replica.
func BenchmarkFeed(b *testing.B) {
	c := rig.New(b).Start("serve").Admin("acme")
	cursor := c.Do(`{ toolsFeed { cursor } }`, nil).Text("toolsFeed.cursor")
	stream := c.Subscribe(`subscription($after: String) { toolsFeed(after: $after) { action } }`, vars{"after": cursor})
	registerTool(c, "t")
	stream.Next().OK()
	var delays []time.Duration
	for i := 0; b.Loop(); i++ {
		time.Sleep(rand.N(20 * time.Millisecond))
		sent := time.Now()
		c.Do(switchTool("t", i%2 == 1), nil).OK()
		if action := stream.Next().Text("toolsFeed.action"); !strings.HasSuffix(action, "ctivate") {
			b.Fatalf("heard %s", action)
		}
		delays = append(delays, time.Since(sent))
	}
	slices.Sort(delays)
	b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(delays[len(delays)*99/100].Seconds()*1000, "p99-ms")
}
