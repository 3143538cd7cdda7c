// Package seed writes the runs service's part of the seeded history, from what the other services have told the story.
package seed

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/seeding"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/repo"
)

var titles = []string{
	"Fix the flaky retry test", "Upgrade the payment client", "Remove a dead feature flag", "Add an index for the slow report",
	"Port the cron job to the queue", "Handle an empty search result", "Bump the base image", "Split the settings page",
}

// Seed writes a tenant's runs.
func Seed(ctx context.Context, db *store.DB, tenant *story.Tenant) error {
	days := map[domain.Group]domain.Totals{}
	return seeding.Plan{
		Before: func(b *seeding.Batch) {
			for _, project := range story.Projects {
				seeding.Add(b, domain.Know(project))
			}
		},
		Run: func(b *seeding.Batch, run *story.Run) {
			group, share := addRun(b, run).Share()
			days[group] = days[group].Plus(1, share)
		},
		After: func(b *seeding.Batch) {
			for _, group := range slices.SortedFunc(maps.Keys(days), func(a, b domain.Group) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) }) {
				seeding.Add(b, &domain.Day{Group: group, Totals: days[group].Sums()})
			}
		},
	}.Write(ctx, db, tenant)
}

func addRun(b *seeding.Batch, run *story.Run) *domain.Record {
	row := domain.NewRecord(run.ID, run.Attempts[0].Start)
	row.ProjectID = &run.Project
	outcomes := slices.SortedFunc(slices.Values(run.Outcomes()), func(a, b story.Outcome) int { return slices.Compare(a.ID[:], b.ID[:]) })
	for _, told := range outcomes {
		if told.Tool != "" {
			continue
		}
		part := domain.RollbackPart(told.ID, run.ID)
		if told.GrantedAt != nil {
			part = domain.LeasePart(told.ID, run.ID, *told.GrantedAt, told.ReleasedAt, told.PricePerHourUsd)
		} else if told.Proposed {
			part, row.AgentReleaseID = domain.ProposalPart(told.ID, run.ID, told.Merged), &run.AgentRelease
		}
		row.Totals.Add(1, part.Totals.Read())
		seeding.Add(b, part)
	}
	if run.Age%20 == 13 { // its agent knows only the other services
		b.Record(repo.Subject(run.ID), row.StartedAt, "", "", command.Change{To: row.State, Step: repo.StepObserve})
	} else {
		start(b, run, row)
	}
	seeding.Add(b, row)
	return row
}

func start(b *seeding.Batch, run *story.Run, row *domain.Record) {
	dice := run.Dice("runs")
	row.State, row.Title, row.StartedBy, row.AgentReleaseID = domain.Active, new(story.Pick(dice, titles...)), new(seeding.Agent), &run.AgentRelease
	row.LostAt, row.DueAt = &run.Tenant.Horizon, &run.Tenant.Horizon
	if run.Age%2 == 1 {
		row.BudgetUsd = new(domain.Usd("100"))
	}
	b.Record(repo.Subject(run.ID), row.StartedAt, seeding.Agent, "runStart", command.Change{To: row.State})
	if run.Started() {
		// Each release of the agent reads less than the one before.
		in, out := (200_000+dice.IntN(900_000))/(1+slices.Index(story.AgentReleases, run.AgentRelease)), 5_000+dice.IntN(40_000)
		usage := &domain.RunUsage{
			RunID: run.ID, IdempotencyKey: "1", Model: "frontier-large", InputTokens: &in, OutputTokens: &out,
			Cost: domain.Usd(decimal.New(int64(3*in+15*out), -6).String()), ReportedAt: run.Last().At(0.8).Truncate(time.Microsecond),
		}
		row.Totals.Add(1, usage.Totals())
		seeding.Add(b, usage)
	}
	actor, action, change, reason := seeding.Agent, "runFinish", command.Change{From: domain.Active, To: domain.Failed}, (*string)(nil)
	switch {
	case run.Phase == story.Working || run.Phase == story.Queued:
		return
	case run.Stopped():
		actor, action, change.To, reason = seeding.Operator, "runStop", domain.Stopped, new(story.StopReason)
	case run.Age%50 == 17:
		change.To, change.Step, reason = domain.Lost, repo.StepLose, new("its heartbeats ended")
	case run.Review != nil:
		change.To = domain.Succeeded
	}
	row.End(change.To.(domain.RunState), run.Last().End, reason)
	b.Record(repo.Subject(run.ID), run.Last().End, actor, action, change)
}
