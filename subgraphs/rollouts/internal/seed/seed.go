// Package seed writes the rollouts of the seeded history. It plays each through the engine's own
// rules, so they hold.
package seed

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/seeding"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

// fate is how a seeded rollout ends, or where it stands.
type fate int

const (
	completes fate = iota
	recovers       // halts on an instance, is paused once, and completes
	revertsByGuard
	isAborted
	isRejected
	goesBack // is of kind ROLLBACK, and completes

	// These are unfinished, and so only for the last rollout of a product.
	awaitsApproval
	awaitsStart
	deploys
	bakes
	isPaused
	halts
	rollsBack
)

// The fates of the newest rollouts, by age. Between them, two short histories have every state.
var (
	busyFates  = []fate{halts, bakes, awaitsApproval, recovers, deploys, rollsBack, isPaused, awaitsStart, revertsByGuard, goesBack, isAborted, isRejected}
	quietFates = []fate{bakes, revertsByGuard, isAborted, isRejected, goesBack, awaitsApproval}
	olderFates = slices.Concat([]fate{recovers, recovers, revertsByGuard, isAborted, isRejected}, slices.Repeat([]fate{completes}, 20))
)

func fateOf(run *story.Run, dice story.Dice) fate {
	newest := quietFates
	if run.Tenant.ID == "acme" {
		newest = busyFates
	}
	if run.Rollout.Age < len(newest) {
		return newest[run.Rollout.Age]
	}
	return story.Pick(dice, olderFates...)
}

// Seed writes a tenant's rollouts.
func Seed(ctx context.Context, db *store.DB, tenant *story.Tenant) error {
	h := &history{shipped: map[line][]*domain.Rollout{}}
	err := seeding.Plan{
		Before: func(b *seeding.Batch) { seeding.Add[domain.Rollout](b) },
		Run: func(b *seeding.Batch, run *story.Run) {
			if run.Rollout != nil && h.err == nil {
				h.ship(b, run)
			}
		},
	}.Write(ctx, db, tenant)
	return cmp.Or(err, h.err)
}

// line is the rollouts that follow on from each other.
type line struct {
	product string
	assets  bool
}

type history struct {
	count int64
	// shipped has the last two completed rollouts of each line.
	shipped map[line][]*domain.Rollout
	err     error
}

func (h *history) ship(b *seeding.Batch, run *story.Run) {
	dice := run.Dice("rollout")
	end := fateOf(run, dice)
	of := line{run.Rollout.Product, run.Rollout.Age%4 == 2}
	shipped := h.shipped[of]

	p := &play{batch: b, dice: dice, now: run.Rollout.Start, beat: beatOf(run.Rollout.Span), reports: map[string]*domain.RolloutInstance{}}
	if len(shipped) > 0 {
		p.around.LastCompleted = shipped[len(shipped)-1]
	}
	in := p.plan(run, of, end)
	if end == goesBack {
		in.Kind = domain.KindRollback
		if len(shipped) > 1 && !of.assets {
			in.TargetReleaseID = new(shipped[0].TargetReleaseID.String())
		}
	}
	h.count++
	if h.err = p.perform(in, end, h.count); h.err != nil {
		return
	}
	if p.Rollout.SourceRunID != nil {
		addChanges(b, run, p.Rollout.ID)
	}
	if p.Rollout.State == domain.RolledBack && p.Rollout.SourceRunID != nil {
		run.Tenant.Tell(run.ID, story.Outcome{ID: p.Rollout.ID, RolledBack: true})
	}
	if p.Rollout.State == domain.Completed {
		h.shipped[of] = append(shipped[max(0, len(shipped)-1):], p.Rollout)
	}
}

// beatOf returns the time between two steps, such that the longest play fits in the span.
func beatOf(span story.Span) time.Duration {
	const beats = 80
	return max(min(span.End.Sub(span.Start)/beats, 2*time.Minute).Truncate(time.Millisecond), 2*time.Millisecond)
}

// plan returns the run's plan. Recent rollouts, which people look at, are larger.
func (p *play) plan(run *story.Run, of line, end fate) *domain.RolloutPlanInput {
	in := &domain.RolloutPlanInput{
		ProductID: of.product, Kind: domain.KindProductRelease, SourceRunID: new(run.ID.String()),
		TargetReleaseID: new(p.dice.ID(p.now).String()),
		Guards:          []*domain.GuardInput{{Name: errorRate, Max: new(0.02)}},
	}
	if p.around.LastCompleted == nil {
		in.PreviousReleaseID = new(p.dice.ID(run.Tenant.Span.Start).String())
	}
	if of.assets {
		in.Kind, in.TargetReleaseID, in.PreviousReleaseID, in.TargetAssetReleaseID = domain.KindAssetRelease, nil, nil, &run.AgentRelease
		if p.around.LastCompleted == nil {
			in.PreviousAssetReleaseID = new("coding-agent@2.2.0")
		}
	}
	if end == revertsByGuard || end == rollsBack {
		in.Guards[0].OnBreach = new(domain.BreachRollsBack)
	}
	sizes := []int{1, 1, 2}
	if p.readings = 1; run.Rollout.Age < 2*len(busyFates) {
		sizes, p.readings = []int{1, 2, 5}, 6
		in.Guards = append(in.Guards, &domain.GuardInput{Name: latency, Max: new(400.0)})
	}
	serial := 0
	for _, size := range sizes {
		wave := &domain.WaveInput{BakeSeconds: new(int(bakeBeats * p.beat / time.Second))}
		if minutes := *wave.BakeSeconds / 60; minutes > 0 {
			wave.BakeMinutes, wave.BakeSeconds = minutes, nil
		}
		for range size {
			serial++
			wave.InstanceIds = append(wave.InstanceIds, fmt.Sprintf("%s-%02d", of.product, serial))
		}
		in.Waves = append(in.Waves, wave)
	}
	// What is under way must stay so until the horizon.
	days := int(run.Tenant.Horizon.Sub(p.now)/(24*time.Hour)) + 1
	switch end {
	case deploys:
		in.ProgressDeadlineSeconds = new(days * 24 * 60 * 60)
	case bakes:
		in.Waves[1].BakeMinutes, in.Waves[1].BakeSeconds = days*24*60, nil
	}
	return in
}

func addChanges(b *seeding.Batch, run *story.Run, rollout uuid.UUID) {
	makers := []string{domain.ReleaseMaker + run.AgentRelease}
	for _, told := range run.Outcomes() {
		if told.Tool != "" {
			makers = append(makers, domain.ToolMaker+told.Tool)
		} else if told.Commit != "" {
			seeding.Add(b, &domain.RolloutChange{RolloutID: rollout, Commit: told.Commit, ProposalID: &told.ID, RunID: &run.ID, ProjectID: &run.Project})
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(makers))) {
		seeding.Add(b, &domain.Maker{RolloutID: rollout, Name: name})
	}
}
