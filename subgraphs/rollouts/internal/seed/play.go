package seed

import (
	"cmp"
	"math"
	"time"

	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/seeding"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/repo"
)

const (
	errorRate = "error-rate"
	latency   = "p99-latency-ms"
	// bakeBeats is the length of a bake.
	bakeBeats = 10
)

// play is one rollout being acted out.
type play struct {
	*domain.Standing
	batch  *seeding.Batch
	dice   story.Dice
	around domain.Surroundings
	now    time.Time
	beat   time.Duration
	// readings is how often each guard is read in a bake.
	readings int
	reports  map[string]*domain.RolloutInstance
	err      error
}

// perform plays the rollout to its fate, and adds its rows.
func (p *play) perform(in *domain.RolloutPlanInput, end fate, number int64) error {
	plan, err := in.Check(false)
	if err != nil {
		return err
	}
	by := domain.Cause{Actor: seeding.Operator, Now: p.now}
	step, err := plan.Begin(p.dice.ID(p.now), by, p.around)
	if err != nil {
		return err
	}
	p.keep(step, by, "rolloutPlan")
	p.act(end)

	p.Status.Number = number
	seeding.Add(p.batch, p.Rollout)
	seeding.Add(p.batch, p.Status)
	for _, wave := range p.Waves {
		seeding.Add(p.batch, wave)
		seeding.Add(p.batch, p.WaveStatuses[wave.Index])
		for _, id := range wave.InstanceIds() {
			if report := p.reports[id]; report != nil {
				seeding.Add(p.batch, report)
			}
		}
	}
	return p.err
}

func (p *play) act(end fate) {
	switch end {
	case awaitsApproval:
		return
	case isRejected:
		p.steer(domain.Reject, seeding.Approver, "Not during the change freeze")
		return
	}
	if p.steer(domain.Approve, seeding.Approver, ""); end == awaitsStart {
		return
	}
	p.steer(domain.Start, seeding.Operator, "")
	p.passWave()

	first := p.Waves[1].InstanceIds()[0]
	switch end {
	case deploys:
		p.report(first, true, false, "")
	case isAborted:
		p.report(first, false, false, "The migration failed")
		p.steer(domain.Abort, seeding.Operator, "A fixed release replaces it")
	case bakes, isPaused:
		p.reportWave(false)
		if p.readGuards(); end == isPaused {
			p.steer(domain.Pause, seeding.Operator, "Holding until the traffic peak is over")
		}
	case halts, revertsByGuard, rollsBack:
		p.reportWave(false)
		p.readGuards()
		p.read(errorRate, 0.035+0.03*p.dice.Float64())
		p.revert(end)
	case recovers:
		p.recover(first)
		fallthrough
	default:
		p.passWave()
		p.passWave()
	}
}

func (p *play) recover(instance string) {
	p.report(instance, false, false, "The readiness probe timed out")
	p.steer(domain.Resume, seeding.Operator, "The node was short of disk, and has been replaced")
	p.steer(domain.Pause, seeding.Operator, "Checking the new node")
	p.steer(domain.Resume, seeding.Operator, "")
	backlog := &domain.GuardReportInput{Name: errorRate, Value: 0.011, ObservedAt: new(p.now.Add(-10 * time.Minute))}
	p.step(seeding.Deployer, "rolloutGuardReport", "", func(s *domain.Step) error { return s.ReportGuard(backlog) })
}

func (p *play) revert(end fate) {
	switch end {
	case revertsByGuard:
		p.reportWave(true)
		p.reportWave(true)
	case rollsBack:
		p.reportWave(true)
		p.report(p.Waves[0].InstanceIds()[0], false, true, "The previous image could not be pulled")
	}
}

// passWave deploys the current wave, and lets it bake.
func (p *play) passWave() {
	p.reportWave(false)
	bake := *p.WaveStatuses[p.Rollout.CurrentWave]
	if p.readings > 1 {
		p.readGuards()
	}
	if bake.BakeEndsAt != nil && bake.BakeEndsAt.After(p.now) {
		p.now = bake.BakeEndsAt.Add(-p.beat)
	}
	p.step(command.System, "advance", "", func(s *domain.Step) error {
		s.Tick()
		return nil
	})
	p.readRound(bake.WaveIndex)
}

// readGuards gives each guard passing readings, over a part of the bake.
func (p *play) readGuards() {
	wave := p.Rollout.CurrentWave
	for range p.readings {
		p.readRound(wave)
	}
}

// readRound reads each guard at half-beat intervals, while the wave has not passed.
func (p *play) readRound(wave int) {
	for _, guard := range p.Rollout.Guards() {
		if p.Rollout.State == domain.Running && p.Rollout.CurrentWave == wave {
			p.now = p.now.Add(-p.beat / 2)
			p.read(guard.Name, *guard.Max*(0.3+0.35*p.dice.Float64()))
		}
	}
}

func (p *play) read(guard string, value float64) {
	in := &domain.GuardReportInput{Name: guard, Value: math.Round(value*1e4) / 1e4}
	p.step(seeding.Deployer, "rolloutGuardReport", "", func(s *domain.Step) error { return s.ReportGuard(in) })
}

func (p *play) reportWave(reverted bool) {
	for _, id := range p.Waves[p.Rollout.CurrentWave].InstanceIds() {
		p.report(id, true, reverted, "")
	}
}

func (p *play) report(instance string, healthy, reverted bool, reason string) {
	in := &domain.InstanceReportInput{InstanceID: instance, Healthy: healthy, Reverted: &reverted, PromotionID: new("promo-" + p.dice.Hex(8))}
	p.step(seeding.Deployer, "rolloutInstanceReport", reason, func(s *domain.Step) error { return s.ReportInstance(in, p.reports[instance]) })
}

func (p *play) steer(what domain.Command, actor, reason string) {
	p.step(actor, string(what), reason, func(s *domain.Step) error { return s.Steer(what, p.around, p.dice.ID(p.now)) })
}

// step applies one command, a beat after the last.
func (p *play) step(actor, action, reason string, apply func(*domain.Step) error) {
	p.now = p.now.Add(p.beat)
	by := domain.Cause{Actor: actor, Now: p.now}
	if reason != "" {
		by.Reason = &reason
	}
	step := p.Step(by)
	p.err = cmp.Or(p.err, apply(step))
	p.keep(step, by, action)
}

func (p *play) keep(step *domain.Step, by domain.Cause, action string) {
	p.Standing = step.Standing
	seeding.Add(p.batch, step.Events...)
	seeding.Add(p.batch, step.Readings...)
	for _, transition := range step.Transitions {
		seeding.Add(p.batch, repo.HistoryOf(transition).Entry(repo.RolloutSubject(p.Rollout.ID), p.dice.ID(by.Now), by.Now, by.Actor, action, by.Reason))
	}
	if step.Instance != nil {
		p.reports[step.Instance.InstanceID] = step.Instance
	}
	for _, report := range p.reports {
		if step.Retried != nil && report.Status == domain.InstanceUnhealthy {
			report.Status = domain.InstancePending
		}
	}
}
