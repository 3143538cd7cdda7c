package domain

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// RolloutGateKind is something that must hold of a rollout's changes.
type RolloutGateKind string

// The gates.
const (
	KnownOrigin    RolloutGateKind = "KNOWN_ORIGIN"
	GateMerged     RolloutGateKind = "MERGED"
	Reviewed       RolloutGateKind = "REVIEWED"
	ChecksPassed   RolloutGateKind = "CHECKS_PASSED"
	CallsSettled   RolloutGateKind = "CALLS_SETTLED"
	ToolsActive    RolloutGateKind = "TOOLS_ACTIVE"
	RunsNotStopped RolloutGateKind = "RUNS_NOT_STOPPED"
)

// GateKinds is all of them, in the order in which they are shown.
var GateKinds = []RolloutGateKind{KnownOrigin, GateMerged, Reviewed, ChecksPassed, CallsSettled, ToolsActive, RunsNotStopped}

// ProductGates is a product's.
type ProductGates struct {
	TenantID  string     `bun:"TenantId"`
	ProductID string     `bun:"ProductId"`
	JSON      graph.JSON `bun:"GatesJson"`
}

// TableName implements store.Row.
func (ProductGates) TableName() string { return "RolloutProductGates" }

// Kinds returns the gates. The row may be nil.
func (g *ProductGates) Kinds() []RolloutGateKind {
	if g == nil {
		return []RolloutGateKind{}
	}
	return decodeList[RolloutGateKind](&g.JSON)
}

// For returns those that hold for a rollout. The way back is never gated.
func (g *ProductGates) For(r *Rollout) []RolloutGateKind {
	if r.Kind == KindRollback {
		return []RolloutGateKind{}
	}
	return g.Kinds()
}

// RolloutGate is how a rollout stands at one gate. Its JSON is a part of the evidence.
type RolloutGate struct {
	Kind       RolloutGateKind       `json:"kind"`
	Passed     bool                  `json:"passed"`
	Overridden bool                  `json:"overridden"`
	Message    string                `json:"message"`
	Failures   []*RolloutGateFailure `json:"failures"`
}

// RolloutGateFailure is one thing that fails a gate.
type RolloutGateFailure struct {
	// Key is the same for as long as it is the same failure.
	Key        string     `json:"key"`
	Commit     *string    `json:"commit,omitzero"`
	ProposalID *uuid.UUID `json:"proposalId,omitzero"`
	Message    string     `json:"message"`
	Overridden bool       `json:"overridden"`
}

// Proposal returns the one that fails, or nil.
func (f *RolloutGateFailure) Proposal() *ChangeProposal { return proposalOf(f.ProposalID) }

// Override is an approver's word that some failures do not matter.
type Override struct {
	Gate   RolloutGateKind `json:"gate"`
	By     string          `json:"by"`
	At     time.Time       `json:"at"`
	Reason string          `json:"reason"`
	Covers []string        `json:"covers"`
}

func (g *RolloutGate) keys() (keys []string) {
	for _, failure := range g.Failures {
		keys = append(keys, failure.Key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Digest names the failures, or is nil if there are none.
func (g *RolloutGate) Digest() *string {
	if len(g.Failures) == 0 {
		return nil
	}
	return new(fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(g.keys(), "\n")))))
}

// Verdict is what was learned, outside any transaction, of how a rollout stands at some gates.
type Verdict struct {
	Kinds []RolloutGateKind
	// Lineage is nil if a service could not answer, and Problem then says why.
	Lineage *Lineage
	Problem string
}

// Gates returns how the rollout stands at each gate.
func (v Verdict) Gates(overrides []Override) []*RolloutGate {
	gates := []*RolloutGate{}
	for _, kind := range v.Kinds {
		gate := &RolloutGate{Kind: kind, Message: "it cannot be judged: " + v.Problem, Failures: []*RolloutGateFailure{}}
		if gates = append(gates, gate); v.Lineage == nil {
			continue
		}
		covered := map[string]bool{}
		for _, override := range overrides {
			for _, key := range override.Covers {
				covered[key] = covered[key] || override.Gate == kind
			}
		}
		var open []*RolloutGateFailure
		for _, failure := range v.Lineage.failures(kind) {
			if failure.Overridden = covered[failure.Key]; !failure.Overridden {
				open = append(open, failure)
			}
			gate.Failures = append(gate.Failures, failure)
		}
		gate.Passed, gate.Overridden = len(gate.Failures) == 0, len(gate.Failures) > 0 && len(open) == 0
		if gate.Overridden {
			open = gate.Failures
		}
		switch len(open) {
		case 0:
			gate.Message = "it holds for " + counted(len(v.Lineage.Origins), "proposal")
		case 1:
			gate.Message = open[0].Message
		default:
			gate.Message = fmt.Sprintf("%s, and %d more", open[0].Message, len(open)-1)
		}
	}
	return gates
}

func (l *Lineage) failures(kind RolloutGateKind) (failures []*RolloutGateFailure) {
	if kind == KnownOrigin {
		if len(l.Origins)+len(l.Unknown) == 0 {
			return []*RolloutGateFailure{{Key: "none", Message: "the plan lists no commits, and no source run with a merged proposal"}}
		}
		for _, commit := range l.Unknown {
			failures = append(failures, &RolloutGateFailure{Key: commit, Commit: &commit, Message: fmt.Sprintf("no proposal has the commit %.7s", commit)})
		}
	}
	for _, origin := range l.Origins {
		p := &origin.Proposal
		p.judge(kind, func(what any, format string, args ...any) {
			failures = append(failures, &RolloutGateFailure{
				Key: fmt.Sprint(p.ID, " ", what), Commit: &origin.Commits[0], ProposalID: &p.ID,
				Message: cmp.Or(p.PullRequestRef, p.Repository+" "+p.Branch) + " " + fmt.Sprintf(format, args...),
			})
		})
	}
	return failures
}

// judge calls fail for each thing that is wrong, with what tells it from a later fault of the same kind.
func (p *Proposal) judge(kind RolloutGateKind, fail func(what any, format string, args ...any)) {
	switch kind {
	case GateMerged:
		if p.State != "MERGED" {
			fail(p.State+p.HeadCommit, "is %s, not merged", rule.Words(p.State))
		}
	case Reviewed:
		if !slices.ContainsFunc(p.Reviews, func(r Review) bool {
			return r.Verdict == "APPROVED" && !r.Outdated && !strings.EqualFold(r.Reviewer, p.Author) && !strings.EqualFold(r.Reviewer, p.CreatedBy)
		}) {
			fail(p.HeadCommit, "has no approval of its last commit by someone other than its author")
		}
	case ChecksPassed:
		if p.Checks != "PASSING" {
			fail(p.Checks+p.HeadCommit, "has checks that are %s", rule.Words(cmp.Or(p.Checks, "MISSING")))
		}
	case CallsSettled:
		for _, call := range p.Run.Unsettled.Nodes {
			fail(call.ID.String()+call.State, "comes from a run whose call to %s is %s", call.ToolID, rule.Words(call.State))
		}
	case ToolsActive:
		for _, use := range p.Run.ToolUses {
			if use.Tool != nil && !use.Tool.Active {
				fail(use.ToolID+"@"+use.ToolVersion, "was made with %s %s, which has been deactivated", use.ToolID, use.ToolVersion)
			}
		}
	case RunsNotStopped:
		if p.Run.State == "STOPPED" {
			fail(p.Run.ID, "comes from a run that was stopped")
		}
	}
}

// judgeAgain is the pause after a service could not answer.
const judgeAgain = time.Second

// obstacle returns why the gates do not let the rollout go on, or "". It is not sure if they could not be judged.
func (s *Step) obstacle(v Verdict) (why string, sure bool) {
	switch {
	case len(s.Gates) == 0:
		return "", true
	case !slices.Equal(v.Kinds, s.Gates):
		return "the gates cannot be judged: they have just been changed", false
	case v.Lineage == nil:
		return "the gates cannot be judged: " + v.Problem, false
	}
	s.Judged = v.Gates(s.Dossier.Overrides())
	var failing []string
	for _, gate := range s.Judged {
		if !gate.Passed && !gate.Overridden {
			failing = append(failing, fmt.Sprintf("the gate %s fails: %s", gate.Kind, gate.Message))
		}
	}
	return strings.Join(failing, "; "), true
}

// Clear refuses to start or resume a rollout that its gates hold, and otherwise lets its next wave begin.
func (s *Step) Clear(v Verdict) error {
	why, _ := s.obstacle(v)
	if s.cleared = why == ""; !s.cleared {
		return rule.Refuse(rule.WrongState, "id", "%s", why)
	}
	return nil
}

// Judge applies a verdict that was asked for when the status had that sequence.
func (s *Step) Judge(v Verdict, sequence int) {
	if s.Rollout.State != Running || s.Status.JudgeAt == nil || s.Status.LastSequence != sequence {
		return
	}
	switch why, sure := s.obstacle(v); {
	case !sure:
		if s.Status.Unjudged == nil {
			s.emit(RolloutEvent{Kind: EventGatesUnjudged, Actor: system}, why)
		}
		s.Status.JudgeAt, s.Status.Unjudged = new(s.by.Now.Add(judgeAgain)), new(rule.Shorten(why, messageLength))
	case why != "":
		s.fail(RolloutHalt{Cause: HaltGate, Message: why}, BreachHalts)
	default:
		s.cleared = true
		s.advance()
	}
}

// CanOverride refuses an override of any gate.
func (s *Standing) CanOverride(actor string) error {
	switch {
	case s.Rollout.State.IsFinal() || s.Rollout.State == RollingBack:
		return rule.Refuse(rule.WrongState, "id", "the rollout is %s, so no gate holds it", s.Rollout.State)
	case (Cause{Actor: actor}).subject() == s.Rollout.RequestedBy:
		return rule.Refuse(rule.NotAllowed, "id", "the requester cannot override a gate, and %s planned this rollout", rule.Quote(s.Rollout.RequestedBy))
	}
	return nil
}

// Override covers the failures that a gate has by the verdict. digest may be nil.
func (s *Step) Override(kind RolloutGateKind, v Verdict, digest *string) error {
	if err := s.CanOverride(s.by.Actor); err != nil {
		return err
	}
	if !slices.Contains(s.Gates, kind) {
		return rule.Refuse(rule.Invalid, "gate", "the rollout has no gate %s", kind)
	}
	if why, sure := s.obstacle(v); !sure {
		return rule.Refuse(rule.WrongState, "gate", "%s", why)
	}
	gate := s.Judged[slices.Index(s.Gates, kind)]
	switch {
	case gate.Passed:
		return rule.Refuse(rule.WrongState, "gate", "the gate passes, so there is nothing to override")
	case digest != nil && *digest != *gate.Digest():
		return rule.Refuse(rule.Conflict, "digest", "the gate's failures have changed since they were shown; now %s", gate.Message)
	case gate.Overridden:
		return nil
	}
	s.Overrides = append(s.Dossier.Overrides(), Override{kind, s.by.subject(), s.by.Now, *s.by.Reason, gate.keys()})
	s.Judged = v.Gates(s.Overrides)
	s.emit(RolloutEvent{Kind: EventGateOverridden}, fmt.Sprintf("overrode the gate %s, where %s", kind, gate.Message))
	return nil
}

// Version returns a token of the gates, which may be nil.
func (g *ProductGates) Version() string {
	if g == nil {
		return rule.NoVersion
	}
	return rule.VersionOf(g.Kinds())
}
