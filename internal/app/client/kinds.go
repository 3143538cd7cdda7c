package client

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/rungraph/rungraph/internal/app/api"
)

// kind is something that can be listed.
type kind struct {
	noun    string
	headers []string
	list    func(context.Context, *api.Client, listing) ([]row, error)
}

type listing struct {
	most   int
	states []string
	// match is a part of a GUID.
	match string
}

type row struct {
	id    string
	cells []string
	value any
}

// kindOf makes a kind from its states, its query, and the cells of a node, of which the first is its id.
func kindOf[Node any, State ~string](noun, headers string, all []State,
	page func(context.Context, *api.Client, int, string, []State, string) ([]Node, api.PageInfo, error), cells func(Node) []string,
) *kind {
	list := func(ctx context.Context, c *api.Client, l listing) (rows []row, _ error) {
		var states []State
		for _, text := range l.states {
			state, err := api.Member(text, all)
			if err != nil {
				return nil, fmt.Errorf("--state: %w", err)
			}
			states = append(states, state)
		}
		nodes, err := api.Collect(l.most, func(first int, after string) ([]Node, api.PageInfo, error) {
			return page(ctx, c, first, after, states, l.match)
		})
		for _, node := range nodes {
			line := cells(node)
			rows = append(rows, row{line[0], line[1:], node})
		}
		return rows, err
	}
	return &kind{noun, strings.Fields("ID STATE " + headers), list}
}

func when(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.DateTime)
}

func target(r api.RolloutRow) string { return cmp.Or(r.Target.AssetReleaseId, r.Target.ReleaseId) }

func cost(r api.RunRow) string {
	if r.Cost.TotalUsd == "" {
		return ""
	}
	if strings.Trim(r.Cost.UnpricedSeconds, "0.") != "" {
		return "$" + r.Cost.TotalUsd + " and unpriced time"
	}
	return "$" + r.Cost.TotalUsd
}

var runs = kindOf("run", "TITLE PROJECT RELEASE COST STARTED", api.AllRunState,
	func(ctx context.Context, c *api.Client, first int, after string, states []api.RunState, match string) ([]api.RunRow, api.PageInfo, error) {
		page, err := api.ListRuns(ctx, c, first, after, states, match)
		return page.Runs.Nodes, page.Runs.PageInfo, err
	},
	func(r api.RunRow) []string {
		return []string{r.Id, words(r.State), r.Title, r.Project.Id, r.AgentRelease.Id, cost(r), when(r.StartedAt)}
	})

var rollouts = kindOf("rollout", "PRODUCT RELEASE BY PLANNED", api.AllRolloutState,
	func(ctx context.Context, c *api.Client, first int, after string, states []api.RolloutState, match string) ([]api.RolloutRow, api.PageInfo, error) {
		page, err := api.ListRollouts(ctx, c, first, after, states, match)
		return page.Rollouts.Nodes, page.Rollouts.PageInfo, err
	},
	func(r api.RolloutRow) []string {
		return []string{r.Id, words(r.State), r.ProductId, target(r), r.RequestedBy, when(r.PlannedAt)}
	})

var calls = kindOf("call", "TOOL VERSION EFFECT RUN STARTED", api.AllInvocationState,
	func(ctx context.Context, c *api.Client, first int, after string, states []api.InvocationState, match string) ([]api.CallRow, api.PageInfo, error) {
		page, err := api.ListCalls(ctx, c, first, after, states, match)
		return page.Invocations.Nodes, page.Invocations.PageInfo, err
	},
	func(r api.CallRow) []string {
		return []string{r.Id, words(r.State), r.ToolId, r.ToolVersion, words(r.EffectiveClass), short(r.Run.Id), when(r.StartedAt)}
	})

var leases = kindOf("lease", "HOLDER PROJECT POOL CPU GB RUN", api.AllLeaseState,
	func(ctx context.Context, c *api.Client, first int, after string, states []api.LeaseState, match string) ([]api.LeaseRow, api.PageInfo, error) {
		page, err := api.ListLeases(ctx, c, first, after, states, match)
		return page.Leases.Nodes, page.Leases.PageInfo, err
	},
	func(r api.LeaseRow) []string {
		return []string{r.Id, words(r.State), r.HolderId, r.Project.Id, r.PoolId, r.Cpu, r.MemoryGb, short(r.Run.Id)}
	})

var proposals = kindOf("proposal", "REPOSITORY BRANCH CHECKS RUN UPDATED", api.AllProposalState,
	func(ctx context.Context, c *api.Client, first int, after string, states []api.ProposalState, match string) ([]api.ProposalRow, api.PageInfo, error) {
		page, err := api.ListProposals(ctx, c, first, after, states, match)
		return page.Proposals.Nodes, page.Proposals.PageInfo, err
	},
	func(r api.ProposalRow) []string {
		return []string{r.Id, words(r.State), r.Repository, r.Branch, words(r.Checks), short(r.Run.Id), when(r.UpdatedAt)}
	})

var pools = kindOf("pool", "KIND REGION NODES UTILIZATION WAITING", api.AllWorkerPoolState,
	func(ctx context.Context, c *api.Client, first int, after string, states []api.WorkerPoolState, _ string) ([]api.PoolRow, api.PageInfo, error) {
		page, err := api.ListPools(ctx, c, first, after, states)
		return page.WorkerPools.Nodes, page.WorkerPools.PageInfo, err
	},
	func(r api.PoolRow) []string {
		return []string{r.Id, words(r.State), words(r.Kind), r.Region, fmt.Sprint(r.CurrentSize, " of ", r.MaxSize), r.Utilization, fmt.Sprint(r.QueueLength)}
	})
