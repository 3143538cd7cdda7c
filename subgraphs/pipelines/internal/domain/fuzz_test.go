package domain

import (
	"strings"
	"testing"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

func FuzzNamesAndTrailers(f *testing.F) {
	for _, seed := range []string{
		"git@github.com:acme/shop.git", "https://dev.azure.com/acme/shop/_git/_optimized/shop/pullrequest/7", "github.com/acme/shop/actions/runs/7.",
		"https://dev.azure.com/acme/shop/_build/results?buildId=7", "gh-readonly-queue/main/pr-7-abc", "Fix\n\nRun-Id: {0198C0DE-0000-7000-8000-0123456789AB}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		names := append(PullRefsLike(text), RunRefLike(text), CommitLike(text), RepositoryOf(GitHub, text).Path, RepositoryOf(AzureDevOps, text).Path)
		for _, name := range names {
			if rule.Length(name) > RefLength || strings.ContainsRune(name, 0) {
				t.Errorf("%q gave %q, which no column holds", text, name)
			}
		}
		if trailers := TrailersOf(text); graph.DecodeJSON[CommitTrailers](trailers) == nil || rule.Length(string(trailers)) > trailersLength {
			t.Errorf("%q gave the trailers %s", text, trailers)
		}
		if QueuedPull(text) < 0 || numberIn(text) < 0 {
			t.Errorf("%q gave a negative number", text)
		}
	})
}
