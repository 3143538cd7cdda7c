package repo

import (
	"context"
	"slices"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// readNames returns every name that the repositories have had.
func readNames(ctx context.Context, r store.Reader, repositories ...domain.Repository) (domain.Names, error) {
	var nameKeys, keys []string
	for _, repository := range repositories {
		if name := repository.Name(); name.RepositoryKey != "" {
			keys = append(keys, name.RepositoryKey)
		} else {
			nameKeys = append(nameKeys, name.NameKey)
		}
	}
	named, err := whereIn[domain.RepositoryName](ctx, r, "NameKey", distinct(nameKeys))
	if err != nil {
		return nil, err
	}
	keys = append(keys, pluck(named, func(name *domain.RepositoryName) string { return name.RepositoryKey })...)
	return whereIn[domain.RepositoryName](ctx, r, "RepositoryKey", distinct(keys))
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// learnNames stores the names that a delivery shows for the first time. It reports whether one was a repository's second.
func learnNames(ctx context.Context, tx *command.Tx, repositories []domain.Repository) (renamed bool, _ error) {
	repositories = slices.DeleteFunc(slices.Clone(repositories), func(r domain.Repository) bool { return r.ID == "" })
	known, err := readNames(ctx, tx, repositories...)
	for _, repository := range repositories {
		name := repository.Name()
		ofIt := func(other *domain.RepositoryName) bool { return other.RepositoryKey == name.RepositoryKey }
		if err != nil || slices.ContainsFunc(known, func(other *domain.RepositoryName) bool { return ofIt(other) && other.Path == name.Path }) {
			continue
		}
		// Two new names that arrive at once must see each other.
		if err = lockProposals(ctx, tx); err == nil {
			known, err = readNames(ctx, tx, repositories...)
		}
		if err == nil {
			renamed, err = renamed || slices.ContainsFunc(known, ofIt), store.Insert(ctx, tx, name)
			known = append(known, name)
		}
	}
	return renamed, err
}

// afterRename applies the newest of what waited only because it came under another name than its proposal's.
func afterRename(ctx context.Context, tx *command.Tx, repositories []domain.Repository) error {
	names, err := readNames(ctx, tx, repositories...)
	if err != nil {
		return err
	}
	concerned := func(other domain.Repository) bool {
		return slices.ContainsFunc(repositories, func(r domain.Repository) bool { return names.Same(r, other) })
	}
	waiting, err := store.From[domain.StoredFact](tx).Where(store.IsNull("ProposalId")).OrderBy("-ReceivedAt").Limit(mostWaitingFacts).All(ctx)
	if err != nil {
		return err
	}
	for _, row := range index(waiting, func(row *domain.StoredFact) string { return row.BranchKey }) {
		reported, err := row.Fact()
		if err == nil && concerned(reported.Branch.Repository) {
			_, err = applyFact(ctx, tx, reported)
		}
		if err != nil {
			return err
		}
	}
	unlinked, err := store.From[domain.PipelineRun](tx).Where(store.IsNull("ProposalId")).OrderBy("-StartedAt").Limit(store.MaxKeys).All(ctx)
	if err != nil {
		return err
	}
	return relink(ctx, tx, pluck(unlinked, func(run *domain.PipelineRun) string { return run.Commit }), nil)
}
