package domain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

const (
	// mostPromotions lets every instance of the largest wave be promoted and reverted.
	mostPromotions = 2 * mostInstances
	// clockSkew is how far a reporter's clock may run ahead of ours.
	clockSkew = time.Minute
)

// InstanceReportInput is how one instance fared.
type InstanceReportInput struct {
	rule.Intent
	InstanceID  string
	Healthy     bool
	Reverted    *bool
	PromotionID *string
}

// Check returns what is wrong with the report by itself.
func (in *InstanceReportInput) Check() error {
	var check rule.Check
	check.Name("input.instanceId", in.InstanceID, idLength)
	check.OptionalName("input.promotionId", in.PromotionID, idLength)
	return check.Err()
}

func (in *InstanceReportInput) reverts() bool { return in.Reverted != nil && *in.Reverted }

func (in *InstanceReportInput) status() (status RolloutInstanceStatus, words string) {
	switch {
	case in.reverts() && in.Healthy:
		return InstanceReverted, "was reverted"
	case in.reverts():
		return InstanceRevertFailed, "could not be reverted"
	case in.Healthy:
		return InstanceHealthy, "is healthy"
	}
	return InstanceUnhealthy, "is unhealthy"
}

// ReportInstance applies a report. last is the instance's stored report, or nil.
func (s *Step) ReportInstance(in *InstanceReportInput, last *RolloutInstance) error {
	if err := s.drivable(); err != nil {
		return err
	}
	at, planned := s.layout().waveOf[in.InstanceID]
	if !planned {
		return rule.Refuse(rule.NotFound, "input.instanceId", "no wave of the rollout has the instance %s", rule.Quote(in.InstanceID))
	}
	wave := s.Waves[at]
	last = cmp.Or(last, &RolloutInstance{Status: InstancePending})
	status, words := in.status()
	if s.repeats(in, last, wave) {
		return nil
	}
	if err := s.takesReport(in, wave); err != nil {
		return err
	}
	if err := wave.addPromotion(in.PromotionID); err != nil {
		return err
	}

	s.Instance = &RolloutInstance{
		RolloutID: s.Rollout.ID, InstanceID: in.InstanceID, WaveIndex: wave.Index, Status: status,
		PromotionID: cmp.Or(in.PromotionID, last.PromotionID), Message: s.by.Reason,
		ReportedBy: new(s.by.subject()), ReportedAt: &s.by.Now,
	}
	s.WaveStatuses[wave.Index].count(last.Status, -1)
	s.WaveStatuses[wave.Index].count(status, 1)
	message := in.InstanceID + " " + words
	s.emit(RolloutEvent{Kind: EventInstanceReported, WaveIndex: &wave.Index, InstanceID: &in.InstanceID}, message)
	switch {
	case status == InstanceUnhealthy && s.canFail():
		s.fail(RolloutHalt{Cause: HaltInstance, InstanceID: &in.InstanceID, Message: s.Events[len(s.Events)-1].Message}, BreachHalts)
	case status == InstanceRevertFailed && last.Status != status:
		s.Transitions = append(s.Transitions, Transition{Automatic: "failToRevert", Detail: s.Events[len(s.Events)-1].Message})
	case status == InstanceHealthy && last.Status != status && wave.State == WaveDeploying:
		s.Status.DeadlineAt = nil // progress
	}
	s.advance()
	return nil
}

// canFail reports whether trouble would still stop something.
func (s *Standing) canFail() bool {
	return s.Rollout.State == Running || (s.Rollout.State == Paused && s.current().State != WaveFailed)
}

// repeats reports whether the report says nothing new. An instance that is still unhealthy after a
// resume is news, and one on the target is out of place once its wave is being reverted.
func (s *Standing) repeats(in *InstanceReportInput, last *RolloutInstance, wave *RolloutWave) bool {
	status, _ := in.status()
	return status == last.Status &&
		(in.PromotionID == nil || wave.hasPromotion(*in.PromotionID)) &&
		(status != InstanceUnhealthy || !s.canFail()) &&
		(in.reverts() || wave.State.deployed())
}

func (s *Standing) takesReport(in *InstanceReportInput, wave *RolloutWave) error {
	switch state := s.Rollout.State; {
	case !slices.Contains(Active, state):
		return notUnderWay(state)
	case state == RollingBack && !in.reverts():
		return rule.Refuse(rule.WrongState, "input.reverted", "the rollout is ROLLING_BACK, and takes only reports with reverted: true")
	case in.reverts() && wave.State != WaveRollingBack:
		return rule.Refuse(rule.WrongState, "input.reverted", "the instance's wave %d is %s, not ROLLING_BACK", wave.Index, wave.State)
	case !in.reverts() && !wave.State.deployed():
		return rule.Refuse(rule.WrongState, "input.instanceId", "the instance's wave %d is %s, not DEPLOYING", wave.Index, wave.State)
	}
	return nil
}

func notUnderWay(state RolloutState) error {
	return rule.Refuse(rule.WrongState, "id", "the rollout is %s, and takes reports only while it is under way", state)
}

// hasPromotion parses the ids only if their text holds this one, or could in another spelling.
func (w *RolloutWave) hasPromotion(id string) bool {
	text := string(w.PromotionIdsJSON)
	return (strings.Contains(text, `"`+id+`"`) || strings.Contains(text, `\`)) && slices.Contains(w.PromotionIds(), id)
}

func (w *RolloutWave) addPromotion(id *string) error {
	if id == nil || w.hasPromotion(*id) {
		return nil
	}
	// A list as we write it grows by its text, so that a report's cost does not follow the number before it.
	text := string(w.PromotionIdsJSON)
	if list, ours := strings.CutSuffix(text, `"]`); ours && w.Standing.ours() && strings.Count(text, ",")+1 < mostPromotions {
		w.PromotionIdsJSON = graph.JSON(list+`",`) + graph.EncodeJSON(*id) + "]"
		return nil
	}
	switch known := w.PromotionIds(); {
	case known == nil:
		return rule.Refuse(rule.WrongState, "input.promotionId", "another application stored the wave's promotion ids in another shape, so none can be added")
	case len(known) >= mostPromotions:
		return rule.Refuse(rule.Invalid, "input.promotionId", "the wave already has %d promotion ids, which is the most", mostPromotions)
	default:
		w.PromotionIdsJSON = graph.EncodeJSON(append(known, *id))
		return nil
	}
}

// GuardReportInput is a reading that the deployer took.
type GuardReportInput struct {
	rule.Intent
	Name       string
	Value      float64
	ObservedAt *time.Time
}

// ReportGuard applies a reported reading.
func (s *Step) ReportGuard(in *GuardReportInput) error {
	observed := *cmp.Or(in.ObservedAt, &s.by.Now)
	var check rule.Check
	check.Name("input.name", in.Name, guardNameLength)
	check.That(finite(in.Value), "input.value", "must be a finite number, not %g", in.Value)
	check.That(observed.Sub(s.by.Now) <= clockSkew, "input.observedAt", "must not be in the future")
	check.That(observed.Unix() > 0, "input.observedAt", "must be after 1970")
	if err := cmp.Or(check.Err(), s.drivable()); err != nil {
		return err
	}
	guards := s.Rollout.Guards()
	at := slices.IndexFunc(guards, func(g *RolloutGuard) bool { return g.Name == in.Name })
	switch {
	case at < 0:
		return rule.Refuse(rule.NotFound, "input.name", "the rollout has no guard %s", rule.Quote(in.Name))
	case guards[at].Query != nil:
		return rule.Refuse(rule.NotAllowed, "input.name", "the guard %s is read from Prometheus, and takes no reports", rule.Quote(in.Name))
	case !slices.Contains(Active, s.Rollout.State):
		return notUnderWay(s.Rollout.State)
	}
	if observed = observed.UTC().Truncate(time.Microsecond); observed.After(s.by.Now) {
		observed = s.by.Now
	}
	m := Measurement{Values: []float64{in.Value}, Oldest: observed, Newest: observed}
	if earlier := s.bakedAt(observed); earlier != nil && guards[at].excess(in.Value) > 0 {
		s.record(guards[at], m, earlier.WaveIndex, time.Time{})
	} else if bake := s.baking(); bake != nil {
		s.record(guards[at], m, bake.WaveIndex, *bake.BakeStartedAt)
	} else {
		s.record(guards[at], m, s.Rollout.CurrentWave, time.Time{})
	}
	s.advance()
	return nil
}

// bakedAt returns the status of the earlier wave that was baking at a time, or nil.
func (s *Standing) bakedAt(t time.Time) *WaveStatus {
	for _, wave := range s.Waves[:s.Rollout.CurrentWave] {
		status := s.WaveStatuses[wave.Index]
		if status.BakeStartedAt != nil && !t.Before(*status.BakeStartedAt) && wave.CompletedAt != nil && t.Before(*wave.CompletedAt) {
			return status
		}
	}
	return nil
}

// record judges a measurement of a wave, and acts on a breach.
func (s *Step) record(g *RolloutGuard, m Measurement, wave int, notBefore time.Time) {
	reading := g.judge(m, notBefore, s.by.Now)
	message := g.describe(reading)
	if wave != s.Rollout.CurrentWave {
		message += fmt.Sprintf("; that was observed while wave %d baked, and reported late", wave)
	}
	s.emit(RolloutEvent{Kind: EventGuardRead, WaveIndex: &wave, GuardName: &g.Name}, message)
	reading.RolloutID, reading.Sequence, reading.WaveIndex = s.Rollout.ID, s.Status.LastSequence, wave
	s.Readings = append(s.Readings, reading)

	if s.baking() != nil && wave == s.Rollout.CurrentWave {
		latest := s.Status.bakeReadings()
		// Reports can overtake each other; Prometheus is asked one round at a time.
		if last := latest[g.Name]; g.Query != nil || last == nil || last.ObservedAt == nil || !m.Newest.Before(*last.ObservedAt) {
			latest[g.Name] = reading
			s.Status.BakeReadingsJSON = new(graph.EncodeJSON(latest))
		}
	}
	// A guard that rolls back does so even if something milder has stopped the rollout first.
	turnsBack := g.OnBreach == BreachRollsBack && s.Rollout.State != RollingBack
	if reading.Verdict == Breached && (turnsBack || s.canFail()) {
		s.fail(RolloutHalt{Cause: HaltGuard, WaveIndex: wave, GuardName: &g.Name, Message: message}, g.OnBreach)
	}
}

func (g *RolloutGuard) describe(reading *RolloutGuardReading) string {
	var where string
	if reading.Detail != nil {
		where = " " + *reading.Detail
	}
	switch {
	case reading.Verdict == Breached && reading.Value == nil:
		return rule.Shorten(fmt.Sprintf("%s is infinite%s, and must be %s", g.Name, where, g.bounds()), messageLength)
	case reading.Verdict == Breached:
		return rule.Shorten(fmt.Sprintf("%s is %g%s, and must be %s", g.Name, g.rounded(*reading.Value), where, g.bounds()), messageLength)
	case reading.Detail != nil || reading.Value == nil:
		return fmt.Sprintf("%s has no usable reading:%s", g.Name, where)
	}
	return fmt.Sprintf("%s is %g, which passes", g.Name, g.rounded(*reading.Value))
}

// rounded cuts a reading to six digits for a message, unless that would put it on the other side of a bound.
func (g *RolloutGuard) rounded(value float64) float64 {
	short, err := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 6, 64), 64)
	if err != nil || (g.excess(short) > 0) != (g.excess(value) > 0) {
		return value
	}
	return short
}

// Round is one reading of all the guards that have a query.
type Round struct {
	Guards []*RolloutGuard
	// claimedUntil is the ReadAt that the claim set. Whatever ends or holds the bake clears it.
	claimedUntil time.Time
}

// ClaimRound returns the round that is due, or nil. No other replica can claim it for that long.
func (s *Step) ClaimRound(lease time.Duration) *Round {
	if s.Status.ReadAt == nil || s.Status.ReadAt.After(s.by.Now) || s.Rollout.State != Running {
		return nil
	}
	if s.Status.ReadAt = nil; s.baking() == nil || s.drivable() != nil {
		return nil
	}
	s.Status.ReadAt = new(s.by.Now.Add(lease).Truncate(time.Microsecond))
	return &Round{s.Rollout.queriedGuards(), *s.Status.ReadAt}
}

// RecordRound applies a measurement of each of the round's guards, unless the rollout has moved on.
func (s *Step) RecordRound(round *Round, measurements []Measurement) {
	bake := s.baking()
	if bake == nil || s.Rollout.State != Running || s.Status.ReadAt == nil || !s.Status.ReadAt.Equal(round.claimedUntil) || s.drivable() != nil {
		return
	}
	next := s.by.Now.Add(seconds(s.Status.GuardIntervalSeconds))
	if bake.BakeEndsAt.After(s.by.Now) && bake.BakeEndsAt.Before(next) {
		next = *bake.BakeEndsAt
	}
	s.Status.ReadAt = &next
	for i, g := range round.Guards {
		s.record(g, measurements[i], bake.WaveIndex, *bake.BakeStartedAt)
	}
	s.advance()
}
