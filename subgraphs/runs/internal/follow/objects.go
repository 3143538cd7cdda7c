package follow

import (
	"cmp"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/subgraphs/runs/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/repo"
)

// owned is the run and the project of an object. It may lack either.
type owned struct {
	Run     struct{ ID *uuid.UUID }
	Project struct{ ID *string }
}

func (o owned) at(times ...*time.Time) repo.Sighting {
	return repo.Sighting{RunID: o.Run.ID, ProjectID: o.Project.ID, At: *cmp.Or(append(times, &time.Time{})...)}
}

const leaseFields = "id run { id } project { id } requestedAt grantedAt releasedAt expiresAt state pricePerHourUsd"

type lease struct {
	owned
	ID                                            uuid.UUID
	State                                         string
	RequestedAt, GrantedAt, ReleasedAt, ExpiresAt *time.Time
	PricePerHourUsd                               *decimal.Decimal
}

func (l lease) sighting() repo.Sighting {
	seen := l.at(l.RequestedAt, l.GrantedAt, l.ReleasedAt)
	if l.State != "GRANTED" { // another writer may have noted no time of its end
		l.ReleasedAt = cmp.Or(l.ReleasedAt, l.ExpiresAt, l.GrantedAt)
	}
	if l.Run.ID != nil && l.GrantedAt != nil {
		seen.Part = domain.LeasePart(l.ID, *l.Run.ID, *l.GrantedAt, l.ReleasedAt, l.PricePerHourUsd)
	}
	return seen
}

const placementFields = "run { id } decidedAt"

type placement struct {
	owned
	DecidedAt *time.Time
}

func (p placement) sighting() repo.Sighting { return p.at(p.DecidedAt) }

const invocationFields = "run { id } project { id } startedAt"

type invocation struct {
	owned
	StartedAt *time.Time
}

func (i invocation) sighting() repo.Sighting { return i.at(i.StartedAt) }

const proposalFields = "id run { id } project { id } agentRelease { id } createdAt updatedAt state"

type proposal struct {
	owned
	ID                   uuid.UUID
	AgentRelease         struct{ ID *string }
	CreatedAt, UpdatedAt *time.Time
	State                string
}

func (p proposal) sighting() repo.Sighting {
	seen := p.at(p.CreatedAt, p.UpdatedAt)
	if p.Run.ID != nil {
		seen.AgentReleaseID, seen.Part = p.AgentRelease.ID, domain.ProposalPart(p.ID, *p.Run.ID, p.State == "MERGED")
	}
	return seen
}

const rolloutFields = "id run: sourceRun { id } plannedAt startedAt state undoes { id run: sourceRun { id } }"

type rollout struct {
	owned
	ID                   uuid.UUID
	PlannedAt, StartedAt *time.Time
	State                string
	Undoes               *rollout
}

func (r rollout) sighting() repo.Sighting {
	seen, back := r.at(r.PlannedAt, r.StartedAt), &r
	switch {
	case r.Undoes != nil && r.State == "COMPLETED":
		back = r.Undoes
	case r.Undoes != nil || r.State != "ROLLED_BACK":
		return seen
	}
	if back.Run.ID != nil {
		seen.RunID, seen.Part = back.Run.ID, domain.RollbackPart(back.ID, *back.Run.ID)
	}
	return seen
}
