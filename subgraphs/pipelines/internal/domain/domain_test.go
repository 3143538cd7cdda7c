package domain

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

var (
	epoch = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	web   = Repository{Host: GitHub, Path: "acme/web"}
)

func minute(n int) time.Time { return epoch.Add(time.Duration(n) * time.Minute) }

func TestFitKeepsNamesApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := strings.Repeat(pick(t, "a", "😀", "\x00", "\xff", " "), rapid.IntRange(0, 70).Draw(t, "length"))
		a, b := start+pick(t, "", "x", "\x00", "\xfe", " "), start+pick(t, "", "y", "\x01", "\xff")
		if fitted := Fit(a, 64); rule.Length(fitted) > 64 || Fit(fitted, 64) != fitted || (fitted == Fit(b, 64)) != (a == b) {
			t.Fatalf("%q gives %q, and %q gives %q", a, fitted, b, Fit(b, 64))
		}
	})
}

func TestTrailers(t *testing.T) {
	for message, want := range map[string]graph.JSON{
		"Run-Id: 1":                      `{}`,
		"Fix\n\nRun-Id: 1\n\nMore prose": `{}`,
		"Fix\r\n\r\nrun-id: {0A000000-0000-4000-8000-000000000001}\r\nSigned-off-by: x\r\n": `{"runId":"0a000000-0000-4000-8000-000000000001"}`,
		"Fix\n\nAgent-Release: a@1\nAgent-Release: a@2\nChangeSet-Hash: sha256:ab":          `{"changeSetHash":"sha256:ab","agentRelease":"a@2"}`,
	} {
		if got := TrailersOf(message); got != want {
			t.Errorf("%q has %s, want %s", message, got, want)
		}
	}
}

func TestRepositoriesThatMatch(t *testing.T) {
	for _, test := range []struct {
		host DevOpsSystem
		a, b string
		want bool
	}{
		{GitHub, "Acme/Web", "https://github.com/acme/web.git", true},
		{GitHub, "acme/web", "web", false},
		{AzureDevOps, "acme/Shop/Web", "https://acme@dev.azure.com/acme/Shop/_git/Web", true},
		{AzureDevOps, "My Shop/Web", "https://dev.azure.com/acme/My%20Shop/_git/Web", true},
		{AzureDevOps, "shop/shop", "https://dev.azure.com/acme/_git/Shop", true},
		{AzureDevOps, "acme/shop", "https://dev.azure.com/acme/_git/Shop", false},
		{AzureDevOps, "shop/shop", "https://acme.visualstudio.com/DefaultCollection/_git/shop", true},
		{AzureDevOps, "shop/web", "git@ssh.dev.azure.com:v3/acme/Shop/Web", true},
		{GitHub, "acme/web", "git@github.com:Acme/Web.git", true},
		{AzureDevOps, "Web", "shop/web", true},
		{AzureDevOps, "blog/web", "shop/web", false},
	} {
		a, b := RepositoryOf(test.host, test.a), RepositoryOf(test.host, test.b)
		if a.Matches(b) != test.want || b.Matches(a) != test.want || test.want && BranchOf(a, "x").Key() != BranchOf(b, "x").Key() {
			t.Errorf("%+v: read as %v and %v", test, a, b)
		}
	}
}

func TestWhichPullRequestIsWhose(t *testing.T) {
	const open, week = 0, 7 * 24 * 60
	type pull struct{ opened, merged int }
	for name, test := range map[string]struct {
		created []int
		pulls   []pull
		// want has each proposal's pull request, counted from 1.
		want []int
	}{
		"each proposal comes first":          {[]int{0, 40}, []pull{{30, 35}, {70, open}}, []int{1, 2}},
		"each pull request comes first":      {[]int{1, 41}, []pull{{0, 35}, {40, open}}, []int{1, 2}},
		"the next proposal has none yet":     {[]int{0, 40}, []pull{{30, 35}}, []int{1, 0}},
		"the next pull request has none":     {[]int{1}, []pull{{0, 35}, {40, open}}, []int{1}},
		"an older pull request had none":     {[]int{60, 100}, []pull{{0, 35}, {61, 70}}, []int{2, 0}},
		"an older proposal was abandoned":    {[]int{0, 10}, []pull{{11, open}}, []int{0, 1}},
		"that was long ago":                  {[]int{0, week + 1}, []pull{{week, open}}, []int{0, 1}},
		"all were recorded long afterwards":  {[]int{week, week + 1}, []pull{{0, 35}, {40, open}}, []int{1, 2}},
		"one was recorded long afterwards":   {[]int{week}, []pull{{0, 35}, {40, open}}, []int{1}},
		"the branch was used a week before":  {[]int{week}, []pull{{0, 35}}, []int{0}},
		"a second attempt while one is open": {[]int{0, 10}, []pull{{5, open}}, []int{1, 0}},
	} {
		var claimants []Claimant
		for i, created := range test.created {
			claimants = append(claimants, Claimant{ID: uuid.UUID{byte(i + 1)}, Branch: Branch{web, "fix"}, CreatedAt: minute(created)})
		}
		var facts []*Fact
		for i, p := range test.pulls {
			fact := &Fact{Branch: Branch{web, "fix"}, At: minute(p.opened), Pull: NewPull(web, i+1, minute(p.opened), "", "", ""), Status: Open}
			if p.merged != open {
				fact.At, fact.Status = minute(p.merged), Merged
			}
			if fact.ReceivedAt = fact.At; strings.Contains(name, "recorded") {
				fact.ReceivedAt = minute(week)
			}
			facts = append(facts, fact)
		}
		var got []int
		shares := Names(nil).Assign(claimants, facts)
		for _, c := range claimants {
			got = append(got, Derive(shares[c.ID]).Pull.Number)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

// shuffled returns the items in another order, some of them twice.
func shuffled[T any](t *rapid.T, items []T) []T {
	return rapid.Permutation(slices.Concat(items, items[:len(items)/2])).Draw(t, "order")
}

// The generators draw from few values, so that most facts tie with or contradict another.
var anyFact = rapid.Custom(func(t *rapid.T) *Fact {
	at, verdict := minute(pick(t, 0, 1, 2)), pick(t, ReviewRequested, ReviewCommented, ReviewApproved, ReviewObjected, ReviewDismissed)
	fact := &Fact{
		Branch: Branch{web, "fix"}, For: pick(t, uuid.Nil, uuid.Nil, uuid.UUID{1}), At: at,
		Pull:   pick(t, nil, NewPull(web, 1, epoch, pick(t, "x", "y"), "", ""), NewPull(web, 2, minute(1), "", "", "")),
		Status: pick(t, "", Draft, Open, Open, Closed, Merged), Turn: pick(t, "", TurnReadiness, TurnClose, TurnReopen), MergedCommit: pick(t, "", "m", "n"),
		Head: pick(t, "", "a", "b", "c"), Before: pick(t, "", "a", "b"), Commits: pick(t, nil, []Commit{{"a", at, pick(t, noTrailers, `{"runId":"1"}`)}}),
		Requested: pick(t, nil, []string{"x"}), Votes: pick(t, nil, map[string]ProposalVerdict{"y": verdict}),
		Reviews: pick(t, nil, []Review{{pick[int64](t, 1, 2), pick(t, "x", "X", "y"), verdict, pick(t, "", "a", "b"), at}}),
	}
	fact.Stored(epoch)
	return fact
})

func TestProposalsAreAFunctionOfTheSetOfFacts(t *testing.T) {
	claimants := []Claimant{{ID: uuid.UUID{1}, Branch: Branch{web, "fix"}, CreatedAt: epoch}, {ID: uuid.UUID{2}, Branch: Branch{web, "fix"}, CreatedAt: epoch}}
	rapid.Check(t, func(t *rapid.T) {
		facts := rapid.SliceOfN(anyFact, 1, 12).Draw(t, "facts")
		first, second := Names(nil).Assign(claimants, facts), Names(nil).Assign(rapid.Permutation(claimants).Draw(t, "claimants"), shuffled(t, facts))
		for _, c := range claimants {
			if diff := cmp.Diff(Derive(first[c.ID]), Derive(second[c.ID])); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}

var anyReport = rapid.Custom(func(t *rapid.T) *RunReport {
	header := RunHeader{
		Repository: pick(t, Repository{}, web, Repository{Host: GitHub, Path: "fork/web"}), Commit: pick(t, "", "a", "b"), Definition: pick(t, "", "ci", "CI"),
		State: pick(t, progress[1:]...), StartedAt: minute(pick(t, 0, 1)),
	}
	if header.State.Final() {
		header.CompletedAt = minute(pick(t, 1, 2)).Add(pick(t, 0, time.Millisecond))
	}
	report := &RunReport{ProjectID: pick(t, "web", "app"), RunFacts: RunFacts{Stated: header}}
	if pick(t, true, false) {
		report.Stages = []*PipelineStage{{Key: pick(t, "1", "2"), Name: pick(t, "test", "lint"), State: header.State, CompletedAt: Optional(header.CompletedAt)}}
		header.State, header.CompletedAt = pick(t, Queued, Running), time.Time{}
		report.RunFacts = RunFacts{Implied: header}
	}
	return report
})

func TestRunsAreAFunctionOfTheSetOfReports(t *testing.T) {
	end := func(reports []*RunReport) *PipelineRun {
		var facts RunFacts
		row := &PipelineRun{}
		for i, report := range reports {
			row = facts.Add(report, *row, minute(10+i))
		}
		return row
	}
	rapid.Check(t, func(t *rapid.T) {
		reports := rapid.SliceOfN(anyReport, 1, 8).Draw(t, "reports")
		if diff := cmp.Diff(end(reports), end(shuffled(t, reports))); diff != "" {
			t.Fatal(diff)
		}
	})
}
