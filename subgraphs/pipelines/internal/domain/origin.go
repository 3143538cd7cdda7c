package domain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/google/uuid"
)

// MostCommits bounds a search for origins.
const MostCommits = 5000

// CommitOrigin is a proposal, and some commits that it has.
type CommitOrigin struct {
	Proposal *ChangeProposal
	Commits  []string
}

// OriginsOf gives each commit to one of the proposals that have it: the one that was merged as it, or else the first that was merged,
// since a branch that is cut from another has the other's commits too.
func OriginsOf(holders map[string][]*ChangeProposal) []*CommitOrigin {
	origins, byID := []*CommitOrigin{}, map[uuid.UUID]*CommitOrigin{}
	for _, commit := range slices.Sorted(maps.Keys(holders)) {
		p := slices.MinFunc(holders[commit], func(a, b *ChangeProposal) int {
			return cmp.Or(compareBools(lower(Value(b.MergedCommit)) == commit, lower(Value(a.MergedCommit)) == commit),
				compareBools(b.State == Merged, a.State == Merged), a.UpdatedAt.Compare(b.UpdatedAt), slices.Compare(a.ID[:], b.ID[:]))
		})
		if byID[p.ID] == nil {
			byID[p.ID] = &CommitOrigin{Proposal: p}
			origins = append(origins, byID[p.ID])
		}
		byID[p.ID].Commits = append(byID[p.ID].Commits, commit)
	}
	return origins
}
