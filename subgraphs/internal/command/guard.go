package command

import (
	"cmp"
	"context"
	"slices"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Guards lists the mutations that a narrow token may call, if it has their role. A transaction sees all of the tenant, since
// quotas and limits count all of it, so a guard first makes sure that what the mutation names is in reach.
type Guards map[string]Guard

// Guard is one mutation's.
type Guard struct {
	check func(ctx context.Context, s *session, c *call) error
	// afterEnd lets a run's token call it after the run has ended, and notForRuns keeps that token from it.
	afterEnd, notForRuns bool
}

// AlsoAfterTheEnd marks a mutation that winds a run up.
func (g Guard) AlsoAfterTheEnd() Guard {
	g.afterEnd = true
	return g
}

// NotForRuns marks a mutation that a run's own token may not call.
func (g Guard) NotForRuns() Guard {
	g.notForRuns = true
	return g
}

// On guards a mutation whose argument "id" is the GUID of a row of T.
func On[T store.Row](noun string) Guard {
	return Guard{check: func(ctx context.Context, _ *session, c *call) error {
		text, _ := c.text("id")
		id, err := rule.GUID("id", *cmp.Or(text, new(string)))
		if err != nil {
			return err
		}
		if owned, err := store.Get[T](ctx, load.Scope(ctx).Owning(), id); owned != nil || err != nil {
			return err
		}
		if seen, err := store.Get[T](ctx, load.Scope(ctx), id); seen == nil {
			return cmp.Or(err, rule.Missing("id", noun, id))
		}
		return rule.Refuse(rule.NotAllowed, "id", "the %s is of no project, so a token for some projects can only read it", noun)
	}}
}

// Shared guards a mutation that names nothing of any run or project.
var Shared = Guard{check: func(context.Context, *session, *call) error { return nil }}

// Creating guards a mutation whose input names the project and the run of what it makes.
var Creating = Guard{check: func(ctx context.Context, s *session, c *call) error {
	reach := s.caller.Reach
	project, _ := c.text("projectId")
	if (project == nil && reach.RunID == nil) || (project != nil && !reach.Has(*project)) {
		return rule.Refuse(rule.NotAllowed, "input.projectId", "the token is only for the projects %q", reach.Projects)
	}
	text, _ := c.text("runId")
	run, named := rule.ParseGUID(*cmp.Or(text, new(string)))
	switch {
	case reach.RunID != nil && run != *reach.RunID:
		return rule.Refuse(rule.NotAllowed, "input.runId", "the token is only for the run %s, so runId must be that", reach.RunID)
	case reach.RunID != nil || !named:
		return nil
	}
	theirs, err := s.ProjectOf(ctx, run)
	if theirs != nil && !reach.Has(*theirs) {
		return rule.Refuse(rule.NotAllowed, "input.runId", "the run is of a project that the token is not for")
	}
	return err
}}

// guard refuses a narrow token's mutation unless it stays in reach.
func (s *session) guard(ctx context.Context, c *call) error {
	if !s.caller.Narrow() {
		return nil
	}
	g := s.Guards[c.mutation]
	if s.Ended != nil && !g.afterEnd {
		return s.Ended
	}
	return g.check(ctx, s, c)
}

// confines returns nil if the caller's reach leaves it the mutation.
func (s *session) confines(mutation string) error {
	switch g, guarded := s.Guards[mutation]; {
	case s.caller.RunID != nil && (!guarded || g.notForRuns):
		return forbidden("%s cannot be called with a run's own token", mutation)
	case s.caller.Narrow() && !guarded:
		return forbidden("%s needs a token for the whole tenant, and this one is for some projects", mutation)
	}
	return nil
}

// staysIn refuses a command that has also changed what is not its caller's, as a report on a shared branch could.
func (tx *Tx) staysIn(reach graph.Reach) error {
	if slices.ContainsFunc(tx.history, func(e *HistoryEntry) bool {
		return (e.ProjectID != nil && !reach.Has(*e.ProjectID)) || (e.RunID != nil && reach.RunID != nil && *e.RunID != *reach.RunID)
	}) {
		return ErrOutOfReach
	}
	return nil
}

// ErrOutOfReach refuses a command that would change more than it names.
var ErrOutOfReach = rule.Refuse(rule.NotAllowed, "", "this would also change something that the token is not for")
