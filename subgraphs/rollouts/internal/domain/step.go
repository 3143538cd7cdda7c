package domain

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// system is the actor of what follows from a command, or from the clock.
const system = "system"

// Cause is who sets off a step, when and why.
type Cause struct {
	Actor  string
	Reason *string
	Now    time.Time
	// Unwatched is how far Now lies beyond the start of an outage that has not been made up for.
	Unwatched time.Duration
}

// reached reports whether a time has come, and did not only pass in an outage.
func (c Cause) reached(t time.Time) bool { return !c.Now.Add(-c.Unwatched).Before(t) }

func (c Cause) subject() string { return rule.Shorten(c.Actor, idLength) }

// Transition is an entry of the rollout's history. One with no states is trouble that leaves the state as it is.
type Transition struct {
	From, To RolloutState
	Detail   string
	// Automatic names the engine's own move. It is empty for what the caller asked for.
	Automatic string
}

// Step is one transaction's work on a rollout: the standing as it will be, and what to add.
type Step struct {
	*Standing
	Events      []*RolloutEvent
	Transitions []Transition
	Readings    []*RolloutGuardReading
	// Instance is the report to store, if any.
	Instance *RolloutInstance
	// Retried is the wave whose unhealthy instances are pending again, if any.
	Retried *int

	// Judged and Overrides are what to store in the dossier, unless they are nil.
	Judged    []*RolloutGate
	Overrides []Override

	by Cause
	// cleared lets one wave begin.
	cleared bool
}

// Step begins a step on a copy of the standing. A rollout that another application wrote gets the
// engine's rows, with the defaults.
func (s *Standing) Step(by Cause) *Step {
	status := Status{RolloutID: s.Rollout.ID, ProgressDeadlineSeconds: defaultDeadlineSeconds, GuardIntervalSeconds: defaultIntervalSeconds}
	if s.Status != nil {
		status = *s.Status
	}
	waves, statuses := make([]*RolloutWave, len(s.Waves)), make([]*WaveStatus, len(s.Waves))
	for i, wave := range s.Waves {
		waves[i], statuses[i] = new(*wave), &WaveStatus{RolloutID: wave.RolloutID, WaveIndex: wave.Index}
		if known := s.WaveStatuses[wave.Index]; known != nil {
			*statuses[i] = *known
		}
	}
	next := NewStanding(new(*s.Rollout), waves, &status, statuses)
	next.planned, next.Gates, next.Dossier = s.planned, s.Gates, s.Dossier
	return &Step{Standing: next, by: by}
}

// emit adds an event. One with no actor is the caller's, and tells their reason.
func (s *Step) emit(event RolloutEvent, message string) {
	if event.Actor == "" {
		if event.Actor = s.by.subject(); s.by.Reason != nil && *s.by.Reason != "" {
			message += ": " + *s.by.Reason
		}
	}
	s.Status.LastSequence++
	event.RolloutID, event.Sequence, event.At = s.Rollout.ID, s.Status.LastSequence, s.by.Now
	event.State, event.Message = s.Rollout.State, rule.Shorten(message, messageLength)
	s.Events = append(s.Events, &event)
}

// automaticActions name the engine's own moves in the history.
var automaticActions = map[RolloutState]string{Halted: "halt", Completed: "complete", RollingBack: "rollBack", RolledBack: "finishRollback"}

// move changes the rollout's state. A move to a final state must be a step's last event, since
// streams end with it.
func (s *Step) move(to RolloutState, event RolloutEvent, message string) {
	transition := Transition{From: s.Rollout.State, To: to}
	if event.Actor == system {
		transition.Automatic, transition.Detail = automaticActions[to], message
	}
	s.Transitions = append(s.Transitions, transition)
	s.Rollout.State = to
	s.Status.PausedAt, s.Status.DeadlineAt, s.Status.DueAt, s.Status.ReadAt = nil, nil, nil, nil
	s.Status.JudgeAt, s.Status.Unjudged = nil, nil
	if to.IsFinal() {
		s.Rollout.CompletedAt, s.Status.BakeReadingsJSON = &s.by.Now, nil
	}
	s.emit(event, message)
}

var waveEvents = map[WaveState]RolloutEventKind{
	WaveDeploying: EventWaveDeploying, WaveBaking: EventWaveBaking, WaveSucceeded: EventWaveSucceeded,
	WaveFailed: EventWaveFailed, WaveRollingBack: EventWaveRollingBack, WaveRolledBack: EventWaveRolledBack,
}

// moveWave changes a wave's state, and makes it the current one. The message follows its name.
func (s *Step) moveWave(wave *RolloutWave, to WaveState, message string) {
	switch wave.State, s.Rollout.CurrentWave = to, wave.Index; to {
	case WaveSucceeded, WaveFailed:
		wave.CompletedAt = &s.by.Now
	case WaveRollingBack, WaveRolledBack:
		wave.CompletedAt = cmp.Or(wave.CompletedAt, &s.by.Now)
	default:
		wave.CompletedAt = nil
	}
	s.Status.DeadlineAt, s.Status.ReadAt, s.Status.BakeReadingsJSON = nil, nil, nil
	s.emit(RolloutEvent{Kind: waveEvents[to], WaveIndex: &wave.Index, Actor: system}, fmt.Sprintf("wave %d %s", wave.Index, message))
}

func (s *Step) skipPendingWaves() {
	for _, wave := range s.Waves {
		if wave.State == WavePending {
			wave.State = WaveSkipped
		}
	}
}
