package repo

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

// mostHeld bounds the definitions that wait for an admin. Further ones are as unusable, and are not stored.
const mostHeld = 2000

// Acceptance is what to do with the definitions of a list that nobody has accepted.
type Acceptance int

// Hold them, accept them, or accept them if they are the server's first.
const (
	Hold Acceptance = iota
	Accept
	AcceptIfFirst
)

// Pin compares what a server lists with what has been accepted.
func (r Repo) Pin(ctx context.Context, in *domain.McpToolsInput, how Acceptance) ([]*domain.McpToolStanding, error) {
	caller := command.Caller(ctx)
	listed, err := in.Standings(caller.Tenant, caller.Subject, load.Now(ctx))
	if err != nil {
		return nil, err
	}
	return command.Run(ctx, r.db, func(tx *command.Tx) ([]*domain.McpToolStanding, error) {
		if err := tx.Lock(ctx, "catalogue", ""); err != nil {
			return nil, err
		}
		definitions, accept := store.From[domain.McpDefinition](tx.Without("DefinitionJson")), how == Accept
		if how == AcceptIfFirst {
			earlier, err := definitions.Where(store.Eq("ServerId", in.McpServerID), store.Eq("State", domain.Accepted)).Count(ctx)
			if accept = earlier == 0; err != nil {
				return nil, err
			}
		}
		held, err := definitions.Where(store.Eq("State", domain.Held)).Count(ctx)
		if err != nil {
			return nil, err
		}
		var ids, versions []store.Key
		for _, s := range listed {
			seen := cmp.Or(s.Seen, &domain.McpDefinition{})
			ids, versions = append(ids, store.Key{seen.ID}), append(versions, store.Key{seen.ToolID, seen.Version})
		}
		stored, err := definitions.Each(ctx, []string{"DefinitionId"}, ids)
		if err != nil {
			return nil, err
		}
		tools, err := store.From[domain.Tool](tx).Each(ctx, []string{"ToolId", "Version"}, versions)
		standings := []*domain.McpToolStanding{}
		for i := 0; err == nil && i < len(listed); i++ {
			s, was, tool := *listed[i], cmp.Or(stored[i]...), cmp.Or(tools[i]...)
			if s.Seen != nil && (tool == nil || was == nil || was.State != domain.Accepted) {
				tool, err = nil, nil
				if _, unfit := s.Seen.Registration(nil); unfit != nil {
					s.Problem = new(unfit.Error())
				} else if s.Problem = new("its definition is new or has changed, and an admin has not accepted it"); accept {
					tool, err = acceptDefinition(ctx, tx, was, *s.Seen)
				} else if was == nil && held < mostHeld {
					held, err = held+1, saveDefinition(ctx, tx, nil, *s.Seen, domain.Held)
				}
			}
			if standings = append(standings, &s); tool != nil {
				s.Version, s.TimeoutSeconds, s.Problem = &tool.Version, &tool.TimeoutSeconds, nil
			}
		}
		return standings, err
	})
}

// saveDefinition stores a definition in a state. Of one that is stored already, only that changes.
func saveDefinition(ctx context.Context, tx *command.Tx, stored *domain.McpDefinition, seen domain.McpDefinition, state domain.McpDefinitionState) error {
	next, change := *cmp.Or(stored, &seen), command.Change{To: state}
	if next.State = state; state == domain.Accepted {
		next.AcceptedAt = new(tx.Now())
	}
	if stored != nil {
		change.From = stored.State
	}
	tx.Record(command.SubjectOf("mcpDefinition", next.ID), change)
	return store.Save(ctx, tx, stored, &next)
}

// LastAccepted selects the definition that was accepted last, among those of one tool.
func LastAccepted(definitions store.Query[domain.McpDefinition]) store.Query[domain.McpDefinition] {
	return definitions.Where(store.NotNull("AcceptedAt")).OrderBy("-AcceptedAt")
}

func acceptDefinition(ctx context.Context, tx *command.Tx, stored *domain.McpDefinition, seen domain.McpDefinition) (*domain.Tool, error) {
	// The version that was registered last gives the policy, also if it did not come from a definition.
	last, err := store.From[domain.Definition](tx.Without("InputSchemaJson", "Description")).Where(store.Eq("ToolId", seen.ToolID)).All(ctx)
	var previous *domain.Tool
	if len(last) > 0 {
		latest := slices.MaxFunc(last, func(a, b *domain.Definition) int { return a.RegisteredAt.Compare(b.RegisteredAt) })
		previous, err = store.Get[domain.Tool](ctx, tx, latest.ToolID, latest.Version)
	}
	if err != nil {
		return nil, err
	}
	registration, err := seen.Registration(previous)
	if err != nil {
		return nil, err
	}
	added, err := addMissing(ctx, tx, []domain.Registration{registration})
	if err != nil {
		return nil, err
	}
	return added.Tools[0], saveDefinition(ctx, tx, stored, seen, domain.Accepted)
}

// JudgeDefinition accepts or dismisses one.
func (r Repo) JudgeDefinition(ctx context.Context, id string, state domain.McpDefinitionState) (*domain.McpDefinition, error) {
	key, err := rule.GUID("id", id)
	if err != nil {
		return nil, err
	}
	return command.Run(ctx, r.db, func(tx *command.Tx) (*domain.McpDefinition, error) {
		if err := judgeDefinition(ctx, tx, key, state); err != nil {
			return nil, err
		}
		return store.Get[domain.McpDefinition](ctx, tx, key)
	})
}

func judgeDefinition(ctx context.Context, tx *command.Tx, id uuid.UUID, state domain.McpDefinitionState) error {
	if err := tx.Lock(ctx, "catalogue", ""); err != nil {
		return err
	}
	stored, err := store.Get[domain.McpDefinition](ctx, tx, id)
	switch {
	case stored == nil:
		return cmp.Or(err, rule.Missing("id", "definition", id))
	case stored.State == state:
		return nil
	case state == domain.Accepted:
		_, err = acceptDefinition(ctx, tx, stored, *stored)
		return err
	}
	if err := stored.CanDismiss(); err != nil {
		return err
	}
	return saveDefinition(ctx, tx, stored, *stored, state)
}
