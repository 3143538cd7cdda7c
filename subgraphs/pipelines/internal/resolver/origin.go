package resolver

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/repo"
)

func (query) CommitOrigins(ctx context.Context, commits []string) ([]*domain.CommitOrigin, error) {
	if len(commits) > domain.MostCommits {
		return nil, graph.BadArgument("commits", "must have at most %d hashes, not %d", domain.MostCommits, len(commits))
	}
	var keys []store.Key
	for _, commit := range slices.Compact(slices.Sorted(slices.Values(commits))) {
		keys = append(keys, store.Key{strings.ToLower(commit)})
	}
	merged, err := load.From[domain.ChangeProposal](ctx).Each(ctx, []string{"MergedCommit"}, keys)
	if err != nil {
		return nil, err
	}
	pushed, err := load.From[domain.ProposalCommit](ctx).Each(ctx, []string{"Commit"}, keys)
	if err != nil {
		return nil, err
	}
	holders, commitsOf := map[string][]*domain.ChangeProposal{}, map[uuid.UUID][]string{}
	for i, key := range keys {
		if len(merged[i]) > 0 {
			holders[key[0].(string)] = merged[i]
		}
		for _, row := range pushed[i] {
			commitsOf[row.ProposalID] = append(commitsOf[row.ProposalID], key[0].(string))
		}
	}
	proposals, err := store.AllIn(ctx, load.From[domain.ChangeProposal](ctx), "ProposalId", slices.Collect(maps.Keys(commitsOf)))
	for _, p := range proposals {
		for _, commit := range commitsOf[p.ID] {
			holders[commit] = append(holders[commit], p)
		}
	}
	return domain.OriginsOf(holders), err
}

func (proposal) CreatedBy(ctx context.Context, p *domain.ChangeProposal) (*string, error) {
	creations := load.From[command.HistoryEntry](ctx).Where(store.Eq("Action", "proposalCreate"))
	entry, err := load.First(ctx, creations, load.By("Subject", repo.ProposalSubject(p.ID)))
	if entry == nil {
		return nil, err
	}
	return &entry.Actor, nil
}
