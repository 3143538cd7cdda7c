// Package seed writes the tools service's part of the seeded history, by the real rules for calls.
package seed

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/seeding"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/repo"
)

// Seed writes one tenant's catalogue and calls.
func Seed(ctx context.Context, db *store.DB, tenant *story.Tenant) error {
	s := &seeder{tenant: tenant, upgrade: tenant.Span.At(0.5), versions: map[string][]*domain.Tool{}}
	for _, in := range catalogue() {
		registration, err := in.Registration()
		if err != nil {
			return err
		}
		s.registrations = append(s.registrations, registration)
		s.versions[in.ToolID] = append(s.versions[in.ToolID], registration.Tool)
	}
	err := seeding.Plan{Before: s.register, Run: s.run}.Write(ctx, db, tenant)
	return cmp.Or(s.err, err)
}

type seeder struct {
	tenant        *story.Tenant
	registrations []domain.Registration
	// versions holds each tool's versions, oldest first.
	versions map[string][]*domain.Tool
	// upgrade is when oldRunner is deactivated.
	upgrade time.Time
	// err is the first refusal of a step in the plot, which would be a mistake in it.
	err error
}

func (s *seeder) register(b *seeding.Batch) {
	at := s.tenant.Span.Start
	for _, registration := range s.registrations {
		tool, subject := registration.Tool, repo.ToolSubject(registration.Tool)
		registration.Definition.RegisteredAt = at
		b.Record(subject, at, seeding.Admin, "toolRegister", command.Change{})
		switch {
		case tool.Version == oldRunner:
			tool.Active = false
			b.Record(subject, s.upgrade, seeding.Admin, "toolDeactivate", command.Change{})
		case tool.ToolID == createTicket:
			tool.Healthy = false
			b.Record(subject, at.Add(time.Second), seeding.Deployer, "toolHealthReport", command.Change{Detail: "unhealthy"})
		}
		seeding.Add(b, tool)
		seeding.Add(b, registration.Definition)
	}
	seeding.Add[domain.ToolInvocation](b) // before the sandbox leases that refer to them
}

func (s *seeder) run(b *seeding.Batch, run *story.Run) {
	if !run.Started() {
		return
	}
	dice := run.Dice("tools")
	for number, attempt := range run.Attempts {
		steps := plot(run, attempt, dice)
		// Calls begin once the run is placed, and the last ends as it proposes its change.
		working := story.Span{Start: attempt.At(0.1), End: attempt.At(0.9)}
		var previous *domain.Call
		for i, step := range steps {
			c := &caller{batch: b, dice: dice, run: run, step: step, slot: working.Part(i, len(steps))}
			c.tool = s.toolFor(step, c.slot)
			s.err = cmp.Or(s.err, c.play(attempt, fmt.Sprintf("%s/%d.%d", run.ID, number+1, i+1), previous))
			previous = c.Call
		}
	}
}

// toolFor returns the version that a step calls, as it was when the slot began.
func (s *seeder) toolFor(step step, slot story.Span) *domain.Tool {
	versions := s.versions[step.toolID]
	oldest, newest := *versions[0], versions[len(versions)-1]
	switch {
	case oldest.Version != oldRunner:
	case slot.End.Before(s.upgrade):
		oldest.Active = true
		return &oldest
	case step.version == oldRunner && slot.Start.After(s.upgrade):
		return &oldest
	}
	return newest
}
