package resolver

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// A pasted value is looked up first, by its own index. Given the condition inside a list's
// statement, a database may walk the whole list in order instead.

// idsWhere returns the ids of the rows that match, and reads them once for all of a query's lists.
func idsWhere[T store.Row](ctx context.Context, match store.Cond, column string, id func(*T) uuid.UUID) ([]uuid.UUID, error) {
	const mostMatches = store.MaxKeys / 2
	rows, err := load.All(ctx, load.From[T](ctx).Where(match).OrderBy(column).Limit(mostMatches), load.Root)
	ids := make([]uuid.UUID, len(rows))
	for i, row := range rows {
		ids[i] = id(row)
	}
	return ids, err
}

// idsWithCommit is idsWhere for a pasted commit. Another application may store hashes in capitals.
func idsWithCommit[T store.Row](ctx context.Context, pasted, column string, id func(*T) uuid.UUID) ([]uuid.UUID, error) {
	const shortest = 4 // as in Git
	prefix := domain.CommitLike(pasted)
	if len(prefix) < shortest {
		return nil, graph.BadArgument("filter.commit", "must have at least %d digits of a commit's hash", shortest)
	}
	ids, err := idsWhere(ctx, store.HasPrefix(column, prefix), column, id)
	if capitals := strings.ToUpper(prefix); err == nil && len(ids) == 0 && capitals != prefix {
		return idsWhere(ctx, store.HasPrefix(column, capitals), column, id)
	}
	return ids, err
}

func proposalID(p *domain.ChangeProposal) uuid.UUID { return p.ID }

func proposalsWithCommit(ctx context.Context, pasted *string) (store.Cond, error) {
	if pasted == nil {
		return store.Cond{}, nil
	}
	holding, err := idsWithCommit(ctx, *pasted, "Commit", func(c *domain.ProposalCommit) uuid.UUID { return c.ProposalID })
	if err != nil {
		return store.Cond{}, err
	}
	merged, err := idsWithCommit(ctx, *pasted, "MergedCommit", proposalID)
	return store.In("ProposalId", slices.Concat(holding, merged)...), err
}

func runsWithCommit(ctx context.Context, pasted *string) (store.Cond, error) {
	if pasted == nil {
		return store.Cond{}, nil
	}
	ids, err := idsWithCommit(ctx, *pasted, "Commit", func(r *domain.PipelineRun) uuid.UUID { return r.ID })
	return store.In("PipelineRunId", ids...), err
}

// ofPullRequest serves proposals and pipeline runs alike.
func ofPullRequest(ctx context.Context, pasted *string) (store.Cond, error) {
	if pasted == nil {
		return store.Cond{}, nil
	}
	ids, err := idsWhere(ctx, store.In("PullRequestRef", domain.PullRefsLike(*pasted)...), "PullRequestRef", proposalID)
	if short := strings.TrimSpace(*pasted); err == nil && len(ids) == 0 && strings.Contains(short, "#") && !strings.Contains(short, "/") {
		ids, err = idsWhere(ctx, store.Like("PullRequestRef", "", "/"+short), "PullRequestRef", proposalID)
	}
	return store.In("ProposalId", ids...), err
}

// named is the condition for a provider's name, which is stored as domain.Fit has it.
func named(column string, name *string, limit int) store.Cond {
	if name == nil {
		return store.Cond{}
	}
	return store.Eq(column, domain.Fit(*name, limit))
}

func atURL(pasted *string) store.Cond {
	if pasted == nil {
		return store.Cond{}
	}
	if prefix := domain.RunRefLike(*pasted); prefix != "" {
		return store.HasPrefix("ExternalRunRef", prefix)
	}
	return store.Or()
}
