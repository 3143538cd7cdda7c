package domain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// RolloutHaltCause is a kind of trouble that stops a rollout.
type RolloutHaltCause string

// The kinds of trouble.
const (
	HaltGuard    RolloutHaltCause = "GUARD"
	HaltInstance RolloutHaltCause = "INSTANCE"
	HaltDeadline RolloutHaltCause = "DEADLINE"
	HaltGate     RolloutHaltCause = "GATE"
)

// RolloutHalt is why a rollout stopped by itself.
type RolloutHalt struct {
	Cause      RolloutHaltCause `json:"cause"`
	Message    string           `json:"message"`
	At         time.Time        `json:"at"`
	WaveIndex  int              `json:"waveIndex"`
	GuardName  *string          `json:"guardName,omitempty"`
	InstanceID *string          `json:"instanceId,omitempty"`
}

// Tick applies what time alone changes. A plan that the engine no longer understands loses its
// timers, and is otherwise left alone.
func (s *Step) Tick() {
	if s.drivable() != nil {
		s.Status.DueAt, s.Status.ReadAt = nil, nil
		return
	}
	s.advance()
}

// AfterOutage makes up for the time since an outage began, in which no deployer could report and no guard was read.
// A wave with guards bakes again, unless the outage was shorter than both their interval and a tenth of the bake.
func (s *Step) AfterOutage(since time.Time) {
	if s.Rollout.State != Running || s.drivable() != nil {
		return
	}
	if deadline := s.Status.DeadlineAt; deadline != nil && deadline.After(since) {
		s.Status.DeadlineAt = nil
	}
	wave, bake, gap := s.current(), s.baking(), s.by.Now.Sub(since)
	length := seconds(s.BakeSeconds(wave))
	if bake != nil && len(s.Rollout.Guards()) > 0 && bake.BakeEndsAt.After(since) && gap > min(seconds(s.Status.GuardIntervalSeconds), length/10) {
		// Its start stays, so that a breach which is reported late still counts.
		bake.BakeEndsAt = new(s.by.Now.Add(length))
		s.moveWave(wave, WaveBaking, fmt.Sprintf("is baking again for %s, since rungraph was away for %s", length, gap.Round(time.Second)))
	}
	s.advance()
}

// advance takes the rollout as far as it can go now, and notes when time will next matter.
func (s *Step) advance() {
	s.Status.DueAt = nil
	for s.Rollout.State == Running && s.forward() {
	}
	for s.Rollout.State == RollingBack && s.backward() {
	}
}

// forward makes a running rollout's next move, and reports whether there was one.
func (s *Step) forward() bool {
	wave := s.current()
	switch wave.State {
	case WavePending:
		if len(s.Gates) > 0 && !s.cleared {
			s.Status.JudgeAt = cmp.Or(s.Status.JudgeAt, &s.by.Now)
			return false
		}
		s.cleared, s.Status.JudgeAt, s.Status.Unjudged = false, nil, nil
		s.deploy(wave)
	case WaveDeploying:
		if counts := s.InstanceCounts(wave); counts.Healthy < counts.Total {
			s.await(fmt.Sprintf("%d of %s healthy", counts.Healthy, counted(counts.Total, "instance")))
			return false
		}
		s.bake(wave)
	case WaveBaking:
		return s.finishBake(wave)
	case WaveSucceeded, WaveSkipped:
		if wave.Index == len(s.Waves)-1 {
			s.move(Completed, RolloutEvent{Kind: EventCompleted, Actor: system}, "completed: every wave succeeded")
		} else {
			s.Rollout.CurrentWave++
		}
	default:
		return false
	}
	return true
}

func (s *Step) deploy(wave *RolloutWave) {
	status := s.WaveStatuses[wave.Index]
	status.BakeStartedAt, status.BakeEndsAt = nil, nil
	wave.StartedAt = cmp.Or(wave.StartedAt, &s.by.Now)
	s.moveWave(wave, WaveDeploying, "is deploying to "+counted(len(wave.InstanceIds()), "instance"))
}

func (s *Step) bake(wave *RolloutWave) {
	status, length := s.WaveStatuses[wave.Index], seconds(s.BakeSeconds(wave))
	status.BakeStartedAt, status.BakeEndsAt = &s.by.Now, new(s.by.Now.Add(length))
	s.moveWave(wave, WaveBaking, "is baking for "+length.String())
}

func (s *Step) finishBake(wave *RolloutWave) bool {
	bake := s.baking()
	if bake == nil { // another application began it, at a time that is not known
		s.bake(wave)
		return true
	}
	if s.Status.ReadAt == nil && len(s.Rollout.queriedGuards()) > 0 {
		s.Status.ReadAt = &s.by.Now
	}
	if !s.by.reached(*bake.BakeEndsAt) {
		s.Status.DueAt = bake.BakeEndsAt
		return false
	}
	if names, why := s.unmetGuards(s.by.Now); len(names) > 0 {
		if s.Status.DeadlineAt == nil {
			s.emit(RolloutEvent{Kind: EventWaveBaked, WaveIndex: &wave.Index, Actor: system},
				fmt.Sprintf("wave %d has baked, and waits for %s", wave.Index, strings.Join(names, ", ")))
		}
		s.await("no passing reading of " + why)
		return false
	}
	s.moveWave(wave, WaveSucceeded, "succeeded")
	return true
}

// await starts the progress deadline if it is not running, and halts once it has passed.
func (s *Step) await(standstill string) {
	allowed := seconds(s.Status.ProgressDeadlineSeconds)
	s.Status.DeadlineAt = cmp.Or(s.Status.DeadlineAt, new(s.by.Now.Add(allowed)))
	if !s.by.reached(*s.Status.DeadlineAt) {
		s.Status.DueAt = s.Status.DeadlineAt
		return
	}
	s.fail(RolloutHalt{Cause: HaltDeadline, Message: fmt.Sprintf("no progress for %s: %s", allowed, standstill)}, BreachHalts)
}

// fail stops the current wave of a running or paused rollout. A paused one cannot halt, so it stays
// paused with a failed wave, which resuming tries again.
func (s *Step) fail(halt RolloutHalt, action RolloutGuardAction) {
	wave := s.current()
	if halt.Cause != HaltGuard { // a breach names the wave in which it was observed
		halt.WaveIndex = wave.Index
	}
	halt.At, halt.Message = s.by.Now, rule.Shorten(halt.Message, messageLength)
	s.Status.HaltJSON = new(graph.EncodeJSON(halt))
	if wave.State.underWay() {
		s.moveWave(wave, WaveFailed, "failed: "+halt.Message)
	}
	event := RolloutEvent{Actor: system, WaveIndex: &halt.WaveIndex, GuardName: halt.GuardName, InstanceID: halt.InstanceID}
	switch {
	case action == BreachRollsBack:
		s.turnBack(event, "rolling back: "+halt.Message)
	case s.Rollout.State == Running:
		event.Kind = EventHalted
		s.move(Halted, event, "halted: "+halt.Message)
	default:
		s.Transitions = append(s.Transitions, Transition{Automatic: "failWhilePaused", Detail: halt.Message})
	}
}

func (s *Step) turnBack(event RolloutEvent, message string) {
	event.Kind = EventRollingBack
	s.skipPendingWaves()
	s.move(RollingBack, event, message)
}

// backward makes a rollback's next move, and reports whether there was one.
func (s *Step) backward() bool {
	for _, wave := range slices.Backward(s.Waves) {
		switch {
		case wave.State.deployed():
			s.moveWave(wave, WaveRollingBack, "is reverting "+counted(len(wave.InstanceIds()), "instance"))
			return true
		case wave.State == WaveRollingBack:
			if counts := s.InstanceCounts(wave); counts.Reverted < counts.Total {
				return false
			}
			s.moveWave(wave, WaveRolledBack, "was reverted")
			return true
		}
	}
	s.move(RolledBack, RolloutEvent{Kind: EventRolledBack, Actor: system}, "rolled back: every wave that began was reverted")
	return true
}
