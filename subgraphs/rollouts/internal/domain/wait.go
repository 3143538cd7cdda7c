package domain

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// RolloutWaitReason is a kind of thing that a rollout waits for.
type RolloutWaitReason string

// The things that a rollout waits for.
const (
	WaitApproval     RolloutWaitReason = "APPROVAL"
	WaitStart        RolloutWaitReason = "START"
	WaitOtherRollout RolloutWaitReason = "OTHER_ROLLOUT"
	WaitInstances    RolloutWaitReason = "INSTANCES"
	WaitBake         RolloutWaitReason = "BAKE"
	WaitGuards       RolloutWaitReason = "GUARDS"
	WaitResume       RolloutWaitReason = "RESUME"
	WaitDecision     RolloutWaitReason = "DECISION"
	WaitRevert       RolloutWaitReason = "REVERT"
	WaitGates        RolloutWaitReason = "GATES"
)

// RolloutWait is what a rollout is waiting for.
type RolloutWait struct {
	Reason     RolloutWaitReason
	Message    string
	Until      *time.Time
	GuardNames []string
	BlockedBy  *Rollout
}

// Wait returns what must happen next, or nil if nothing must or it is not known. active is the
// product's rollout that is under way, which only an approved one needs to be told.
func (s *Standing) Wait(active *Rollout, now time.Time) *RolloutWait {
	switch s.Rollout.State {
	case AwaitingApproval:
		return &RolloutWait{Reason: WaitApproval, Message: "Waiting for approval by someone other than " + s.Rollout.RequestedBy}
	case Approved:
		if active != nil {
			return &RolloutWait{Reason: WaitOtherRollout, BlockedBy: active,
				Message: fmt.Sprintf("Waiting for another rollout of %s, which is %s", s.Rollout.ProductID, active.State)}
		}
		return &RolloutWait{Reason: WaitStart, Message: "Waiting for an operator to start it"}
	case Paused:
		return &RolloutWait{Reason: WaitResume, Message: "Waiting for an operator to resume it" + s.trouble()}
	case Halted:
		return &RolloutWait{Reason: WaitDecision, Message: "Waiting for an operator to resume, roll back or abort" + s.trouble()}
	case RollingBack:
		left := s.outstanding(func(counts *RolloutInstanceCounts) int { return counts.Reverted })
		return &RolloutWait{Reason: WaitRevert, Message: "Waiting for " + left + " to be reverted"}
	case Running:
		return s.waveWait(now)
	}
	return nil
}

func (s *Standing) trouble() string {
	if s.Status == nil || s.Status.Halt() == nil {
		return ""
	}
	return ": " + s.Status.Halt().Message
}

// outstanding names the current wave's instances that are not done.
func (s *Standing) outstanding(done func(*RolloutInstanceCounts) int) string {
	if wave := s.current(); wave != nil {
		if counts := s.InstanceCounts(wave); counts != nil {
			return fmt.Sprintf("%d of %s in wave %d", counts.Total-done(counts), counted(counts.Total, "instance"), wave.Index)
		}
	}
	return fmt.Sprintf("the instances in wave %d", s.Rollout.CurrentWave)
}

func (s *Standing) waveWait(now time.Time) *RolloutWait {
	wave, bake := s.current(), s.baking()
	if s.Status != nil && s.Status.JudgeAt != nil {
		return &RolloutWait{Reason: WaitGates, Message: fmt.Sprintf("Waiting before wave %d: %s", s.Rollout.CurrentWave, *cmp.Or(s.Status.Unjudged, new("the gates are being judged")))}
	}
	if wave == nil || !wave.State.underWay() {
		return nil
	}
	var deadline *time.Time
	if s.Status != nil {
		deadline = s.Status.DeadlineAt
	}
	if wave.State == WaveDeploying {
		left := s.outstanding(func(counts *RolloutInstanceCounts) int { return counts.Healthy })
		return &RolloutWait{Reason: WaitInstances, Until: deadline, Message: "Waiting for " + left + " to be healthy"}
	}
	if bake != nil && !now.Before(*bake.BakeEndsAt) {
		if names, why := s.unmetGuards(now); len(names) > 0 {
			return &RolloutWait{Reason: WaitGuards, Until: deadline, GuardNames: names, Message: "Waiting for a passing reading of " + why}
		}
	}
	return &RolloutWait{Reason: WaitBake, Until: s.BakeEndsAt(wave), Message: fmt.Sprintf("Waiting for wave %d to finish baking", wave.Index)}
}

// Troubled are the states in which a rollout can have a trouble.
var Troubled = []RolloutState{Halted, RollingBack, Paused}

// Trouble returns what has gone wrong with a rollout in one of those states, or nil. Its halt may be nil.
func Trouble(state RolloutState, halt *RolloutHalt, unreverted []*RolloutInstance) *string {
	const named = 3
	var names []string
	for _, instance := range unreverted[:min(len(unreverted), named)] {
		names = append(names, instance.InstanceID)
	}
	if len(unreverted) > named {
		names = append(names, fmt.Sprint("and ", len(unreverted)-named, " more"))
	}
	switch {
	case len(names) > 0:
		return new("Could not revert " + strings.Join(names, ", "))
	case halt != nil:
		return new(map[RolloutState]string{Halted: "Halted: ", RollingBack: "Rolling back: ", Paused: "Failed while paused: "}[state] + halt.Message)
	case state == Halted:
		return new("Halted by another application")
	}
	return nil
}
