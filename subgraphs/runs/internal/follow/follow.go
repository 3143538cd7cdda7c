// Package follow learns of runs from the other services: from their feeds, and where those do not reach from their lists.
package follow

import (
	"context"
	"slices"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/repo"
)

// Jobs returns a follower for each of the services.
func Jobs(env service.Env) []job.Job {
	return slices.Concat(
		source[lease]{service: "capacity", list: "leases", fields: leaseFields, subjectType: "CapacityLease", field: "lease"}.jobs(env),
		source[placement]{service: "compute", list: "placements", fields: placementFields}.jobs(env),
		source[invocation]{service: "tools", list: "invocations", fields: invocationFields, states: []string{"AUTHORIZED", "AWAITING_APPROVAL", "DENIED"}}.jobs(env),
		source[proposal]{service: "pipelines", list: "proposals", fields: proposalFields, subjectType: "ChangeProposal", field: "proposal"}.jobs(env),
		source[rollout]{service: "rollouts", list: "rollouts", fields: rolloutFields, subjectType: "Rollout", field: "rollout"}.jobs(env),
	)
}

// object is one of a service's that belongs to a run.
type object interface{ sighting() repo.Sighting }

// source is a service, and the list of its objects.
type source[T object] struct {
	service, list, fields string
	// If a run's sums depend on the objects, subjectType and field say how to ask for one. Otherwise states may name those that they begin in.
	subjectType, field string
	states             []string
}

func (s source[T]) jobs(env service.Env) []job.Job {
	entryFields := "at runId projectId"
	if s.field != "" {
		entryFields += " subjectType subjectId toState"
	}
	return feed.Follower{
		Source: s.service, Fields: entryFields, ToStates: s.states,
		Read: func(ctx context.Context, tenant string, entries []*feed.Entry) (feed.Step, error) {
			var sightings []repo.Sighting
			var ids []string
			for _, entry := range entries {
				sightings = append(sightings, repo.Sighting{RunID: entry.RunID, At: entry.At, ProjectID: entry.ProjectID})
				// A renewal changes no sum, and a proposal can change its run while it keeps its state.
				if s.field != "" && entry.SubjectType == s.subjectType && (entry.ToState != nil || s.field == "proposal") && (entry.RunID != nil || s.field == "rollout") {
					ids = append(ids, entry.SubjectID)
				}
			}
			objects, err := peers.Each[T](ctx, env.Peers, tenant, s.field, s.fields, ids)
			return observing(ctx, sightings, objects), err
		},
		Recover: func(ctx context.Context, tenant, from string) (feed.Step, string, error) {
			objects, next, err := peers.Page[T](ctx, env.Peers, tenant, s.list, "", s.fields, from)
			return observing(ctx, nil, objects), next, err
		},
	}.Jobs(env)
}

func observing[T object](ctx context.Context, sightings []repo.Sighting, objects []*T) feed.Step {
	for _, object := range objects {
		sightings = append(sightings, (*object).sighting())
	}
	return func(tx *command.Tx) error {
		for i, seen := range sightings {
			if seen.At.IsZero() { // which another writer's waiting lease lacks
				sightings[i].At = tx.Now()
			}
		}
		return repo.Observe(ctx, tx, sightings)
	}
}
