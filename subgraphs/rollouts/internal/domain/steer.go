package domain

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Command is a mutation by which a person steers a rollout.
type Command string

// The commands.
const (
	Approve  Command = "rolloutApprove"
	Reject   Command = "rolloutReject"
	Start    Command = "rolloutStart"
	Pause    Command = "rolloutPause"
	Resume   Command = "rolloutResume"
	RollBack Command = "rolloutRollBack"
	Abort    Command = "rolloutAbort"
	Undo     Command = "rolloutUndo"
)

// commands are in the order in which availableActions lists them.
var commands = []Command{Approve, Reject, Start, Pause, Resume, RollBack, Abort, Undo}

var preconditions = map[Command]struct {
	done string
	from []RolloutState
	// drives is set if the engine must understand the plan.
	drives bool
}{
	Approve:  {"approved", []RolloutState{AwaitingApproval}, false},
	Reject:   {"rejected", []RolloutState{AwaitingApproval}, false},
	Start:    {"started", []RolloutState{Approved}, true},
	Pause:    {"paused", []RolloutState{Running}, true},
	Resume:   {"resumed", []RolloutState{Paused, Halted}, true},
	RollBack: {"rolled back", []RolloutState{Running, Paused, Halted}, true},
	Abort:    {"aborted", Unfinished, false},
	Undo:     {"undone", []RolloutState{Completed}, true},
}

// Surroundings is what planning, starting and undoing need to know of the rollout's product.
type Surroundings struct {
	Active *Rollout
	// LastCompleted is the latest with the same sort of target.
	LastCompleted *Rollout
	Retirement    *RolloutProductRetirement
	// UndoneBy is read only for a completed rollout.
	UndoneBy *Rollout
}

// Undoing are the states of a rollback that has undone a rollout, or still may.
var Undoing = append([]RolloutState{Completed}, Unfinished...)

// Options returns each command, with why the actor could not use it now.
func (s *Standing) Options(actor string, around Surroundings) []rule.Option {
	options := make([]rule.Option, len(commands))
	for i, command := range commands {
		options[i] = rule.Option{Mutation: string(command), Refusal: s.Refusal(command, actor, around)}
	}
	return append(options, rule.Option{Mutation: "rolloutGateOverride", Refusal: s.CanOverride(actor)})
}

// Refusal returns why the actor cannot use the command now, or nil.
func (s *Standing) Refusal(command Command, actor string, around Surroundings) error {
	r, needs := s.Rollout, preconditions[command]
	if !slices.Contains(needs.from, r.State) {
		return rule.Refuse(rule.WrongState, "id", "the rollout is %s, and can be %s only when it is %s",
			r.State, needs.done, strings.Join(graph.Members(needs.from...), " or "))
	}
	if needs.drives {
		if err := s.drivable(); err != nil {
			return err
		}
	}
	switch {
	case command == Approve && (Cause{Actor: actor}).subject() == r.RequestedBy:
		return rule.Refuse(rule.NotAllowed, "id", "the approver must not be the requester, and %s planned this rollout", rule.Quote(r.RequestedBy))
	case (command == Start || command == Undo) && around.Retirement != nil:
		return around.Retirement.refusal("id")
	case command == Start && around.Active != nil:
		return rule.Refuse(rule.Conflict, "id", "the product %s already has a rollout under way: %s is %s, and a product has one at a time",
			rule.Quote(r.ProductID), around.Active.ID, around.Active.State)
	case command == Undo && around.LastCompleted != nil && around.LastCompleted.ID != r.ID:
		return rule.Refuse(rule.Conflict, "id", "the product's rollout %s has completed since, and only the last can be undone", around.LastCompleted.ID)
	case command == Undo && around.UndoneBy != nil:
		return rule.Refuse(rule.Conflict, "id", "its undo is planned already, as the rollout %s", around.UndoneBy.ID)
	case command == Undo && (s.Status == nil || s.Status.PreviousTarget() == nil):
		return rule.Refuse(rule.WrongState, "id", "the rollout has no previous target; plan one of kind ROLLBACK with the release to go back to")
	}
	return nil
}

// Steer applies any command but Undo. newID is for the approval.
func (s *Step) Steer(command Command, around Surroundings, newID uuid.UUID) error {
	if err := s.Refusal(command, s.by.Actor, around); err != nil {
		return err
	}
	switch command {
	case Approve:
		s.Rollout.ApprovalID, s.Status.ApprovedBy, s.Status.ApprovedAt = &newID, new(s.by.subject()), &s.by.Now
		s.move(Approved, RolloutEvent{Kind: EventApproved}, "approved")
	case Reject:
		s.skipPendingWaves()
		s.move(Rejected, RolloutEvent{Kind: EventRejected}, "rejected")
	case Start:
		s.start(around.LastCompleted)
	case Pause:
		s.move(Paused, RolloutEvent{Kind: EventPaused}, "paused")
		s.Status.PausedAt = &s.by.Now
	case Resume:
		s.resume()
	case RollBack:
		s.turnBack(RolloutEvent{}, "rolling back")
	case Abort:
		s.abort()
	}
	s.advance()
	return nil
}

func (s *Step) start(previous *Rollout) {
	if previous != nil && s.Status.PreviousTarget() == nil {
		s.Status.PreviousReleaseID, s.Status.PreviousAssetReleaseID = previous.TargetReleaseID, previous.TargetAssetReleaseID
	}
	s.Rollout.StartedAt, s.Rollout.CurrentWave = &s.by.Now, 0
	s.move(Running, RolloutEvent{Kind: EventStarted}, "started")
}

func (s *Step) resume() {
	if bake, paused := s.baking(), s.Status.PausedAt; bake != nil && paused != nil && bake.BakeEndsAt.After(*paused) {
		bake.BakeEndsAt = new(bake.BakeEndsAt.Add(s.by.Now.Sub(*paused)))
	}
	s.Status.HaltJSON = nil
	s.move(Running, RolloutEvent{Kind: EventResumed}, "resumed")
	if wave := s.current(); wave.State == WaveFailed {
		s.Retried, s.WaveStatuses[wave.Index].Unhealthy = &wave.Index, 0
		s.deploy(wave)
	}
}

func (s *Step) abort() {
	if wave := s.current(); wave != nil && wave.State.underWay() {
		s.moveWave(wave, WaveFailed, "was cut short")
	}
	s.skipPendingWaves()
	s.move(Aborted, RolloutEvent{Kind: EventAborted}, "aborted")
}
