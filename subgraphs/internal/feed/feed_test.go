package feed_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/subgraphs/compute"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

type vars = gqltest.Vars

const run = "00000000-0000-4000-8000-0000000000a1"

// place makes one entry, and returns its subject's id.
func place(c subgraphtest.Client) string {
	return c.Do(`mutation { placementDecide(input: {runId: "`+run+`", deploymentId: "chat", model: "m", vramGb: 8}) { placement { id } } }`, nil).
		OK().Text("placementDecide.placement.id")
}

func placeMany(c subgraphtest.Client, count int) (ids []string) {
	for range count {
		ids = append(ids, place(c))
	}
	return ids
}

func page(c subgraphtest.Client, after any, first int) *gqltest.Response {
	return c.Do(`query($after: String, $first: Int) { feed: computeFeed(after: $after, first: $first) {
		cursor hasMore entries { cursor subjectId } } }`, vars{"after": after, "first": first})
}

func readAll(c subgraphtest.Client, after any) (ids []string, cursor string) {
	for more := true; more; after = cursor {
		got := page(c, after, 7).OK()
		ids, cursor, more = append(ids, got.Texts("feed.entries.*.subjectId")...), got.Text("feed.cursor"), got.Get("feed.hasMore").(bool)
	}
	return ids, cursor
}

func same(t *testing.T, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %d entries, want %d:\n%v\n%v", len(got), len(want), got, want)
	}
}

func TestPagesGiveEachEntryOnceAndOnlyToItsTenant(t *testing.T) {
	g := subgraphtest.Start(t, compute.New(), subgraphtest.Options{})
	g.Seed(5) // history that is older than the feed
	acme := g.Admin("acme")
	_, start := readAll(acme, nil)
	want := placeMany(acme, 20)
	g.RunOnce()
	place(g.Admin("ACME"))
	want = append(want, placeMany(acme, 10)...)
	for _, after := range []any{nil, start} {
		got, _ := readAll(acme, after)
		same(t, got, want)
	}
	got, end := readAll(acme, page(acme, nil, 3).Text("feed.entries.1.cursor"))
	same(t, got, want[2:])
	page(acme, end, 5).Want("feed", fmt.Sprintf(`{"cursor": %q, "hasMore": false, "entries": []}`, end))
	page(g.Admin("globex"), nil, 5).Want("feed.entries", "[]")
	acme.Do(`{ computeFeed(first: 1) { entries { at actor action subjectType fromState toState runId projectId } } }`, nil).Want("computeFeed.entries",
		`[{"at": "2026-03-02T09:00:00Z", "actor": "admin-1", "action": "placementDecide", "subjectType": "Placement", "fromState": null,
			"toState": "PLACED_COLD", "runId": "`+run+`", "projectId": null}]`)
	for _, bad := range []string{"", "x", strings.Replace(end, "compute", "tools", 1), strings.Replace(end, ".0", ".1", 1), end + " ", "compute.-"} {
		page(acme, bad, 5).Failed("BAD_USER_INPUT")
	}
	page(acme, nil, 1001).Failed("BAD_USER_INPUT")
	acme.Do(`{ computeFeedHeads { tenant } }`, nil).Failed("FORBIDDEN")
}

func purge(t *testing.T, g *subgraphtest.Subgraph) {
	t.Helper()
	if _, err := g.Service.Purge(t.Context(), g.DB, false); err != nil {
		t.Fatal(err)
	}
}

func TestACursorExpiresOnlyIfEntriesBehindItAreGone(t *testing.T) {
	g := subgraphtest.Start(t, compute.New(), subgraphtest.Options{})
	acme := g.Admin("acme")
	placeMany(acme, 3)
	cursors := page(acme, nil, 3).Texts("feed.entries.*.cursor")
	g.Clock.Advance(91 * 24 * time.Hour)
	kept := placeMany(acme, 2)
	purge(t, g)
	page(acme, cursors[1], 5).Failed("CURSOR_EXPIRED")
	acme.Subscribe(`subscription($after: String) { computeFeed(after: $after) { cursor } }`, vars{"after": cursors[1]}).Next().Failed("CURSOR_EXPIRED")
	for _, after := range []any{nil, cursors[2]} {
		got, _ := readAll(acme, after)
		same(t, got, kept)
	}
}

func TestSubscribersResumeFromFarBehindAndHearOtherReplicas(t *testing.T) {
	g := subgraphtest.Start(t, compute.New(), subgraphtest.Options{})
	other := subgraphtest.Start(t, compute.New(), subgraphtest.Options{URL: g.URL})
	other.RunWork()
	acme := g.Admin("acme")
	_, start := readAll(acme, nil)
	want := placeMany(acme, 520)
	const query = `subscription($after: String) { entry: computeFeed(after: $after) { subjectId } }`
	hear := func(stream *gqltest.Stream, count int) (ids []string) {
		for range count {
			ids = append(ids, stream.Next().OK().Text("entry.subjectId"))
		}
		return ids
	}
	resumed := acme.Subscribe(query, vars{"after": start})
	same(t, hear(resumed, len(want)), want)
	place(other.Admin("globex"))
	want = placeMany(other.Admin("acme"), 30)
	same(t, hear(resumed, len(want)), want)

	// Without a cursor a stream starts now, which is some time after it was asked for.
	fresh, heard := acme.Subscribe(query, nil), make(chan string, 1)
	go func() { heard <- hear(fresh, 1)[0] }()
	var later []string
	for len(heard) == 0 {
		later = append(later, place(other.Admin("acme")))
	}
	if first := <-heard; !slices.Contains(later, first) {
		t.Errorf("a new stream began with the earlier entry %s", first)
	}
}
