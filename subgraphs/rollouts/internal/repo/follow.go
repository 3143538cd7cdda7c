package repo

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

// Following has a rollout's changes linked again when a proposal comes to have one of its commits, or one of its source run's is merged.
func (r Repo) Following() feed.Follower {
	return feed.Follower{Source: "pipelines", Fields: "subjectType subjectId runId toState", Read: func(ctx context.Context, tenant string, entries []*feed.Entry) (feed.Step, error) {
		var proposals []string
		var mergedBy []uuid.UUID
		for _, entry := range entries {
			if entry.SubjectType != "ChangeProposal" {
				continue
			}
			if proposals = append(proposals, entry.SubjectID); entry.ToState != nil && *entry.ToState == "MERGED" && entry.RunID != nil {
				mergedBy = append(mergedBy, *entry.RunID)
			}
		}
		stale, err := r.carrying(ctx, tenant, proposals)
		if err != nil {
			return nil, err
		}
		sourced, err := store.AllIn(ctx, store.From[domain.Rollout](r.DB.Tenant(tenant).Without("WavesJson")), "SourceRunId", mergedBy)
		for _, rollout := range sourced {
			if !rollout.State.IsFinal() {
				stale = append(stale, rollout.ID)
			}
		}
		slices.SortFunc(stale, func(a, b uuid.UUID) int { return slices.Compare(a[:], b[:]) })
		return func(tx *command.Tx) error {
			for _, id := range slices.Compact(stale) {
				if err := changeDossier(ctx, tx, id, true, func(*domain.Dossier) {}); err != nil {
					return err
				}
			}
			return nil
		}, err
	}}
}

// carrying returns the rollouts with a commit that one of the proposals has, and that is not linked to it.
func (r Repo) carrying(ctx context.Context, tenant string, proposals []string) (rollouts []uuid.UUID, _ error) {
	changes := store.From[domain.RolloutChange](r.DB.Tenant(tenant))
	if len(proposals) == 0 {
		return nil, nil
	}
	if unlinked, err := changes.Where(store.IsNull("ProposalId")).OrderBy("ProposalId").First(ctx); unlinked == nil {
		return nil, err
	}
	found, err := peers.Each[struct {
		MergedCommit string
		Commits      struct{ Nodes []struct{ Commit string } }
	}](ctx, r.Peers, tenant, "proposal", "mergedCommit commits(first: 1000) { nodes { commit } }", proposals)
	if err != nil {
		return nil, err
	}
	var keys []store.Key
	for _, p := range found {
		keys = append(keys, store.Key{strings.ToLower(p.MergedCommit)})
		for _, node := range p.Commits.Nodes {
			keys = append(keys, store.Key{strings.ToLower(node.Commit)})
		}
	}
	carried, err := changes.Each(ctx, []string{"Commit"}, keys)
	for _, change := range slices.Concat(carried...) {
		if change.ProposalID == nil {
			rollouts = append(rollouts, change.RolloutID)
		}
	}
	return rollouts, err
}
