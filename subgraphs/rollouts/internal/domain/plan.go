package domain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

const (
	mostWaves      = 100
	mostInstances  = 10_000
	longestSeconds = 30 * 24 * 60 * 60

	defaultDeadlineSeconds = 1800
	defaultIntervalSeconds = 15
	longestIntervalSeconds = 3600
)

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// RolloutPlanInput is a rollout as a caller plans it.
type RolloutPlanInput struct {
	rule.Intent
	ProductID                                     string
	Kind                                          RolloutKind
	TargetReleaseID, TargetAssetReleaseID         *string
	PreviousReleaseID, PreviousAssetReleaseID     *string
	SourceRunID                                   *string
	Commits                                       []string
	Waves                                         []*WaveInput
	InstanceIds                                   []string
	Percentages                                   []*WavePercentageInput
	Guards                                        []*GuardInput
	ProgressDeadlineSeconds, GuardIntervalSeconds *int
}

// WaveInput is a wave as it is planned, and as WavesJson stores it.
type WaveInput struct {
	InstanceIds []string `json:"instanceIds"`
	BakeMinutes int      `json:"bakeMinutes"`
	BakeSeconds *int     `json:"bakeSeconds,omitempty"`
}

// WavePercentageInput is a wave as the share of all instances that is reached with it.
type WavePercentageInput struct {
	Percent     int
	BakeMinutes int
	BakeSeconds *int
}

// Plan is a valid plan, which Begin turns into a rollout.
type Plan struct {
	rollout Rollout
	status  Status
	waves   []*WaveInput
	commits []string
}

// Check returns the plan, or all that is wrong with it. canQuery says whether the tenant has a Prometheus.
func (in *RolloutPlanInput) Check(canQuery bool) (*Plan, error) {
	var check rule.Check
	check.Name("input.productId", in.ProductID, ProductIDLength)
	check.Enum("input.kind", in.Kind)
	check.OptionalInt("input.progressDeadlineSeconds", in.ProgressDeadlineSeconds, 1, longestSeconds)
	check.OptionalInt("input.guardIntervalSeconds", in.GuardIntervalSeconds, 1, longestIntervalSeconds)
	in.checkTargets(&check)
	p := &Plan{
		rollout: Rollout{
			ProductID: in.ProductID, Kind: in.Kind, State: AwaitingApproval,
			TargetReleaseID:      check.OptionalGUID("input.targetReleaseId", in.TargetReleaseID),
			TargetAssetReleaseID: in.TargetAssetReleaseID,
			SourceRunID:          check.OptionalGUID("input.sourceRunId", in.SourceRunID),
			GuardsJSON:           in.checkGuards(&check, canQuery),
		},
		status: Status{
			PreviousReleaseID:       check.OptionalGUID("input.previousReleaseId", in.PreviousReleaseID),
			PreviousAssetReleaseID:  in.PreviousAssetReleaseID,
			ProgressDeadlineSeconds: *cmp.Or(in.ProgressDeadlineSeconds, new(defaultDeadlineSeconds)),
			GuardIntervalSeconds:    *cmp.Or(in.GuardIntervalSeconds, new(defaultIntervalSeconds)),
		},
		waves: in.checkWaves(&check), commits: checkCommits(&check, in.Commits),
	}
	return p, check.Err()
}

func (in *RolloutPlanInput) checkTargets(check *rule.Check) {
	check.OptionalName("input.targetAssetReleaseId", in.TargetAssetReleaseID, idLength)
	check.OptionalName("input.previousAssetReleaseId", in.PreviousAssetReleaseID, idLength)
	check.That(in.PreviousReleaseID == nil || in.PreviousAssetReleaseID == nil,
		"input.previousAssetReleaseId", "cannot be given with previousReleaseId: a rollout has one previous target")
	release, asset := in.TargetReleaseID != nil, in.TargetAssetReleaseID != nil
	if check.That(!release || !asset, "input.targetAssetReleaseId", "cannot be given with targetReleaseId: a rollout has exactly one target, not two") &&
		check.That(release || asset, "input.targetReleaseId", "or targetAssetReleaseId must be given: a rollout has exactly one target") {
		check.That(in.Kind != KindProductRelease || release, "input.kind", "PRODUCT_RELEASE needs targetReleaseId as its target")
		check.That(in.Kind != KindAssetRelease || asset, "input.kind", "ASSET_RELEASE needs targetAssetReleaseId as its target")
	}
}

func (in *RolloutPlanInput) checkGuards(check *rule.Check, canQuery bool) graph.JSON {
	checkGuards(check, in.Guards)
	for i, g := range in.Guards {
		check.That(g.Query == nil || canQuery, fmt.Sprintf("input.guards.%d.query", i),
			"needs a Prometheus, and the config file names none for this tenant")
	}
	if len(in.Guards) == 0 || check.Err() != nil { // a bound may be NaN, which JSON cannot hold
		return "[]"
	}
	text := graph.EncodeJSON(in.Guards)
	length := rule.Length(string(text))
	check.That(length <= guardsLength, "input.guards", "must fit %d characters as JSON, and take %d", guardsLength, length)
	return text
}

func (in *RolloutPlanInput) checkWaves(check *rule.Check) []*WaveInput {
	if len(in.Percentages) > 0 || len(in.InstanceIds) > 0 {
		if !check.That(len(in.Waves) == 0, "input.waves", "cannot be given with instanceIds or percentages") {
			return nil
		}
		return in.divide(check)
	}
	check.That(len(in.Waves) > 0, "input.waves", "must have at least one wave, unless instanceIds and percentages are given")
	check.That(len(in.Waves) <= mostWaves, "input.waves", "must have at most %d waves, not %d", mostWaves, len(in.Waves))
	seen := instanceSet{}
	for i, wave := range in.Waves {
		field := fmt.Sprintf("input.waves.%d", i)
		seen.add(check, field+".instanceIds", i, wave.InstanceIds)
		wave.checkBake(check, field)
	}
	check.That(len(seen) <= mostInstances, "input.waves", "must have at most %d instances in all, not %d", mostInstances, len(seen))
	return in.Waves
}

// divide turns rising percentages of one list into waves.
func (in *RolloutPlanInput) divide(check *rule.Check) (waves []*WaveInput) {
	total := len(in.InstanceIds)
	if !check.That(total > 0 && total <= mostInstances, "input.instanceIds", "must have 1 to %d instances, not %d", mostInstances, total) ||
		!check.That(len(in.Percentages) > 0, "input.percentages", "must be given with instanceIds") {
		return nil
	}
	instanceSet{}.add(check, "input.instanceIds", 0, in.InstanceIds)
	percent, taken := 0, 0
	for i, share := range in.Percentages {
		field := fmt.Sprintf("input.percentages.%d", i)
		if !check.Int(field+".percent", share.Percent, 1, 100) ||
			!check.That(share.Percent > percent, field+".percent", "must be above the %d before it: each is the share reached so far", percent) {
			return nil
		}
		reached := (total*share.Percent + 99) / 100
		check.That(reached > taken, field+".percent", "gives an empty wave: %d%% of %d instances adds none", share.Percent, total)
		wave := &WaveInput{in.InstanceIds[taken:reached], share.BakeMinutes, share.BakeSeconds}
		wave.checkBake(check, field)
		waves, percent, taken = append(waves, wave), share.Percent, reached
	}
	check.That(percent == 100, "input.percentages", "must end at 100, not %d", percent)
	return waves
}

func (w *WaveInput) checkBake(check *rule.Check, field string) {
	check.Int(field+".bakeMinutes", w.BakeMinutes, 0, longestSeconds/60)
	if w.BakeSeconds != nil && check.Int(field+".bakeSeconds", *w.BakeSeconds, 0, longestSeconds) {
		check.That(w.BakeMinutes == 0, field+".bakeSeconds", "replaces bakeMinutes, which must then be 0")
	}
}

// instanceSet gives the wave of each instance.
type instanceSet map[string]int

func (set instanceSet) add(check *rule.Check, field string, wave int, ids []string) {
	check.That(len(ids) > 0, field, "must not be empty: a wave needs at least one instance")
	for i, id := range ids {
		var alone rule.Check // spares writing the path of each of thousands of good ids
		other, seen := set[id]
		if alone.Name("", id, idLength) && !seen {
			set[id] = wave
			continue
		}
		if field := fmt.Sprintf("%s.%d", field, i); check.Name(field, id, idLength) {
			check.That(other != wave, field, "repeats the instance %s", rule.Quote(id))
			check.That(other == wave, field, "overlaps wave %d, which already has the instance %s: waves must be disjoint", other, rule.Quote(id))
		}
	}
}

// UndoPlan returns the plan that ships a completed rollout's previous target to its waves in reverse.
func (s *Standing) UndoPlan(around Surroundings) (*Plan, error) {
	if err := s.Refusal(Undo, "", around); err != nil {
		return nil, err
	}
	undone := s.Rollout
	p := &Plan{
		rollout: Rollout{
			ProductID: undone.ProductID, Kind: KindRollback, State: AwaitingApproval, GuardsJSON: undone.GuardsJSON,
			TargetReleaseID: s.Status.PreviousReleaseID, TargetAssetReleaseID: s.Status.PreviousAssetReleaseID,
		},
		status: Status{
			PreviousReleaseID: undone.TargetReleaseID, PreviousAssetReleaseID: undone.TargetAssetReleaseID, UndoesID: &undone.ID,
			ProgressDeadlineSeconds: s.Status.ProgressDeadlineSeconds, GuardIntervalSeconds: s.Status.GuardIntervalSeconds,
		},
	}
	for _, wave := range slices.Backward(s.Waves) {
		planned := &WaveInput{InstanceIds: wave.InstanceIds(), BakeMinutes: wave.BakeMinutes}
		if bake := s.BakeSeconds(wave); bake%60 != 0 {
			planned.BakeMinutes, planned.BakeSeconds = 0, &bake
		}
		p.waves = append(p.waves, planned)
	}
	return p, nil
}

// Rollout returns the rollout's row, as far as the plan fixes it.
func (p *Plan) Rollout() *Rollout { return &p.rollout }

// Begin returns the step that makes the rollout.
func (p *Plan) Begin(id uuid.UUID, by Cause, around Surroundings) (*Step, error) {
	if around.Retirement != nil {
		return nil, around.Retirement.refusal("input.productId")
	}
	rollout, status := p.rollout, p.status
	rollout.ID, rollout.RequestedBy, rollout.WavesJSON = id, by.subject(), graph.EncodeJSON(p.waves)
	status.RolloutID, status.PlannedAt = id, &by.Now
	if rollout.Kind == KindRollback && around.LastCompleted != nil {
		status.UndoesID = &around.LastCompleted.ID
	}
	var waves []*RolloutWave
	var statuses []*WaveStatus
	instances := 0
	for i, planned := range p.waves {
		bake := *cmp.Or(planned.BakeSeconds, new(planned.BakeMinutes*60))
		waves = append(waves, &RolloutWave{
			RolloutID: id, Index: i, State: WavePending, BakeMinutes: bake / 60,
			InstanceIdsJSON: graph.EncodeJSON(planned.InstanceIds), PromotionIdsJSON: "[]",
		})
		statuses = append(statuses, &WaveStatus{RolloutID: id, WaveIndex: i, ExtraBakeSeconds: bake % 60})
		instances += len(planned.InstanceIds)
	}
	s := &Step{Standing: NewStanding(&rollout, waves, &status, statuses), by: by}
	message := fmt.Sprintf("planned %s for %s in %s", rollout.Target(), counted(instances, "instance"), counted(len(waves), "wave"))
	s.Transitions = append(s.Transitions, Transition{To: AwaitingApproval, Detail: message})
	s.emit(RolloutEvent{Kind: EventPlanned}, message)
	return s, nil
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
