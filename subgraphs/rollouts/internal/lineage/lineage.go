// Package lineage asks the other services where a rollout's commits came from. However many those are, it takes one fetch from each.
package lineage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

// Fields is what to ask of each run, beside its id.
type Fields []string

const (
	proposalFields = `id project { id } agentRelease { id } title repository branch pullRequestRef state headCommit mergedCommit author createdBy checks
		reviews { reviewer verdict commit at outdated }`
	toolUses  = "toolUses { toolId toolVersion calls tool { active } }"
	unsettled = "unsettled: invocations(first: 1000, filter: {states: [AWAITING_APPROVAL, AUTHORIZED, RUNNING, INDETERMINATE]}) { nodes { id toolId state } }"
	writes    = `writes: invocations(first: %d, after: %s, filter: {effectiveClasses: [IDEMPOTENT_WRITE, WRITE, DESTRUCTIVE]}) {
		nodes { id toolId toolVersion state effectiveClass requestHash resultHash approval { approved decidedBy decidedAt reason } } pageInfo { hasNextPage endCursor } }`
	// firstWrites is few enough that the runs of 5,000 commits stay within the limit of one answer.
	firstWrites = 10
)

// ForLinks is enough to find a rollout by what it was made with.
var ForLinks = Fields{toolUses}

// ForGates asks only the services that the gates need.
func ForGates(gates []domain.RolloutGateKind) (fields Fields) {
	for _, gate := range gates {
		fields = append(fields, map[domain.RolloutGateKind]string{domain.CallsSettled: unsettled, domain.ToolsActive: toolUses, domain.RunsNotStopped: "state"}[gate])
	}
	return fields
}

// Question names a rollout's changes.
type Question struct {
	Peers     *peers.Client
	Tenant    string
	Commits   []string
	SourceRun *uuid.UUID
}

// Ask returns the lineage as it is now.
func (q Question) Ask(ctx context.Context, fields Fields) (*domain.Lineage, error) {
	var answer struct {
		Origins []*domain.Origin
		Source  struct {
			Proposals struct{ Nodes []domain.Proposal }
		}
	}
	if len(q.Commits) > 0 || q.SourceRun != nil {
		query := fmt.Sprintf(`query Lineage($commits: [String!]!, $run: ID!, $sourced: Boolean!) {
			origins: commitOrigins(commits: $commits) { commits proposal { ...Change } }
			source: run(id: $run) @include(if: $sourced) { proposals(first: 1000, filter: {states: [MERGED]}) { nodes { ...Change } } }
		} fragment Change on ChangeProposal { %s run { id %s } }`, proposalFields, strings.Join(fields, " "))
		variables := peers.Variables{"commits": append([]string{}, q.Commits...), "run": cmp.Or(q.SourceRun, &uuid.Nil), "sourced": q.SourceRun != nil}
		if err := q.Peers.AskAsService(ctx, q.Tenant, query, variables, &answer); err != nil {
			return nil, err
		}
	}
	l, known := &domain.Lineage{Origins: append([]*domain.Origin{}, answer.Origins...), Unknown: []string{}}, map[string]bool{}
	for _, p := range answer.Source.Proposals.Nodes {
		if !slices.ContainsFunc(l.Origins, func(o *domain.Origin) bool { return o.Proposal.ID == p.ID }) {
			l.Origins = append(l.Origins, &domain.Origin{Commits: []string{strings.ToLower(cmp.Or(p.MergedCommit, p.HeadCommit, p.ID.String()))}, Proposal: p})
		}
	}
	for _, origin := range l.Origins {
		for _, commit := range origin.Commits {
			known[commit] = true
		}
	}
	for _, commit := range q.Commits {
		if !known[commit] {
			l.Unknown = append(l.Unknown, commit)
		}
	}
	return l, nil
}

// ForEvidence returns the lineage with every call that was not a read. A deployment without the runs service gives no states of runs.
func (q Question) ForEvidence(ctx context.Context) (*domain.Lineage, error) {
	fields := Fields{toolUses, fmt.Sprintf(writes, firstWrites, "null")}
	l, err := q.Ask(ctx, append(fields, "state"))
	if peers.IsAbsent(err) {
		l, err = q.Ask(ctx, fields)
	}
	if err != nil {
		return nil, err
	}
	for _, origin := range l.Origins {
		run := &origin.Proposal.Run
		for run.Writes.PageInfo.HasNextPage {
			var answer struct{ Run domain.Run }
			query := "query Writes($id: ID!, $after: String) { run(id: $id) { " + fmt.Sprintf(writes, 1000, "$after") + " } }"
			if err := q.Peers.AskAsService(ctx, q.Tenant, query, peers.Variables{"id": run.ID, "after": run.Writes.PageInfo.EndCursor}, &answer); err != nil {
				return nil, err
			}
			run.Writes.Nodes, run.Writes.PageInfo = append(run.Writes.Nodes, answer.Run.Writes.Nodes...), answer.Run.Writes.PageInfo
		}
		run.Writes.PageInfo.EndCursor = ""
	}
	return l, nil
}
