package domain

import (
	"context"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Status is what the engine knows of a rollout beyond its specified row.
type Status struct {
	TenantID  string    `bun:"TenantId"`
	RolloutID uuid.UUID `bun:"RolloutId"`
	// Number rises in the order in which a tenant's statuses were committed.
	Number       int64 `bun:"Number"`
	LastSequence int   `bun:"LastSequence"`

	PlannedAt               *time.Time `bun:"PlannedAt"`
	ApprovedBy              *string    `bun:"ApprovedBy"`
	ApprovedAt              *time.Time `bun:"ApprovedAt"`
	PreviousReleaseID       *uuid.UUID `bun:"PreviousReleaseId"`
	PreviousAssetReleaseID  *string    `bun:"PreviousAssetReleaseId"`
	UndoesID                *uuid.UUID `bun:"UndoesRolloutId"`
	ProgressDeadlineSeconds int        `bun:"ProgressDeadlineSeconds"`
	GuardIntervalSeconds    int        `bun:"GuardIntervalSeconds"`

	PausedAt   *time.Time  `bun:"PausedAt"`
	DeadlineAt *time.Time  `bun:"DeadlineAt"`
	HaltJSON   *graph.JSON `bun:"HaltJson"`
	// BakeReadingsJSON has each guard's latest reading since the bake that is under way began.
	BakeReadingsJSON *graph.JSON `bun:"BakeReadingsJson"`

	// DueAt is when time alone next changes the rollout, and ReadAt when Prometheus is next asked.
	DueAt  *time.Time `bun:"DueAt"`
	ReadAt *time.Time `bun:"ReadAt"`
	// JudgeAt is set while the next wave waits for a verdict of the gates, and Unjudged once a try has given none.
	JudgeAt  *time.Time `bun:"JudgeAt"`
	Unjudged *string    `bun:"Unjudged"`
}

// TableName implements store.Row.
func (Status) TableName() string { return "RolloutStatuses" }

// PreviousTarget returns what a rollback reverts to, or nil.
func (s *Status) PreviousTarget() *RolloutTarget {
	return targetOf(s.PreviousReleaseID, s.PreviousAssetReleaseID)
}

// Halt returns why the rollout stopped by itself, or nil.
func (s *Status) Halt() *RolloutHalt {
	if s.HaltJSON == nil {
		return nil
	}
	return graph.DecodeJSON[RolloutHalt](*s.HaltJSON)
}

// Standing is all that a decision on one rollout needs.
type Standing struct {
	Rollout *Rollout
	// Waves are in order.
	Waves []*RolloutWave
	// Status is nil, and WaveStatuses is empty, if only another application has written the rollout.
	Status       *Status
	WaveStatuses map[int]*WaveStatus

	// SharedReads is set if subscribers share the standing. It returns the context in which to load
	// anything else about the rollout, so that they share that too.
	SharedReads func() context.Context

	// Gates and Dossier are read only for a step. The dossier may be nil, and is if there are no gates.
	Gates   []RolloutGateKind
	Dossier *Dossier

	planned *Layout
}

// NewStanding returns the standing of the rows, which then refer to it.
func NewStanding(rollout *Rollout, waves []*RolloutWave, status *Status, waveStatuses []*WaveStatus) *Standing {
	s := &Standing{Rollout: rollout, Waves: waves, Status: status, WaveStatuses: make(map[int]*WaveStatus, len(waveStatuses))}
	rollout.Standing = s
	for _, wave := range waves {
		wave.Standing = s
	}
	for _, status := range waveStatuses {
		s.WaveStatuses[status.WaveIndex] = status
	}
	return s
}

// Sequence returns that of the latest event, or 0.
func (s *Status) Sequence() int {
	if s == nil {
		return 0
	}
	return s.LastSequence
}

// Equal reports whether two readings of the row hold the same values.
func (r Rollout) Equal(other Rollout) bool {
	r.Standing, other.Standing = nil, nil
	return reflect.DeepEqual(r, other)
}

// HasRows reports whether the standing's specified rows hold the same values as these.
func (s *Standing) HasRows(rollout *Rollout, waves []*RolloutWave) bool {
	return s.Rollout.Equal(*rollout) && slices.EqualFunc(s.Waves, waves, func(a, b *RolloutWave) bool {
		ours, theirs := *a, *b
		ours.Standing, theirs.Standing = nil, nil
		return reflect.DeepEqual(ours, theirs)
	})
}

// current returns the wave that is under way or was last, or nil if CurrentWave names none.
func (s *Standing) current() *RolloutWave {
	if i := slices.IndexFunc(s.Waves, func(w *RolloutWave) bool { return w.Index == s.Rollout.CurrentWave }); i >= 0 {
		return s.Waves[i]
	}
	return nil
}

// baking returns the status of the wave that is baking, or nil if none is or its times are not known.
func (s *Standing) baking() *WaveStatus {
	wave, status := s.current(), s.WaveStatuses[s.Rollout.CurrentWave]
	if wave == nil || wave.State != WaveBaking || status == nil || status.BakeStartedAt == nil || status.BakeEndsAt == nil {
		return nil
	}
	return status
}

// BakeSeconds returns a wave's whole bake time.
func (s *Standing) BakeSeconds(wave *RolloutWave) int {
	seconds := min(max(wave.BakeMinutes, 0), rule.MaxInt/60-1) * 60
	if status := s.WaveStatuses[wave.Index]; status != nil {
		seconds += status.ExtraBakeSeconds
	}
	return seconds
}

// BakeRemainingSeconds returns the bake time that a wave has left, or nil unless it is baking.
func (s *Standing) BakeRemainingSeconds(wave *RolloutWave, now time.Time) *int {
	bake := s.baking()
	if bake == nil || bake.WaveIndex != wave.Index {
		return nil
	}
	if s.Status.PausedAt != nil {
		now = *s.Status.PausedAt
	}
	return new(max(0, int(math.Ceil(bake.BakeEndsAt.Sub(now).Seconds()))))
}

// BakeEndsAt returns when a wave's latest bake ends or ended, or nil while a pause holds it.
func (s *Standing) BakeEndsAt(wave *RolloutWave) *time.Time {
	status := s.WaveStatuses[wave.Index]
	if status == nil || (status == s.baking() && s.Status.PausedAt != nil && status.BakeEndsAt.After(*s.Status.PausedAt)) {
		return nil
	}
	return status.BakeEndsAt
}

// InstanceCounts returns how many of a wave's instances stand where, or nil if that is not known.
func (s *Standing) InstanceCounts(wave *RolloutWave) *RolloutInstanceCounts {
	status, total := s.WaveStatuses[wave.Index], len(wave.InstanceIds())
	if status == nil || total == 0 {
		return nil
	}
	return &RolloutInstanceCounts{
		Total: total, Pending: max(0, total-status.Healthy-status.Unhealthy-status.Reverted),
		Healthy: status.Healthy, Unhealthy: status.Unhealthy, Reverted: status.Reverted,
	}
}

// drivable returns nil if the engine understands the plan, as it does any that it made.
func (s *Standing) drivable() error {
	refuse := func(why string) error {
		return rule.Refuse(rule.WrongState, "id", "the rollout was written by another application, and %s; it can only be aborted", why)
	}
	if s.Rollout.Guards() == nil {
		return refuse("its guards have another shape")
	}
	if s.current() == nil {
		return refuse("its current wave does not exist")
	}
	for i, wave := range s.Waves {
		if wave.Index != i || wave.State == graph.Unknown {
			return refuse("its waves are not numbered from 0 or have an unknown state")
		}
	}
	if !s.layout().sound {
		return refuse("its waves are not lists of distinct instance ids")
	}
	return nil
}
