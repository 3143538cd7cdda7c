package domain

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
)

// WaveState is where a wave stands.
type WaveState string

// The states of a wave.
const (
	WavePending     WaveState = "PENDING"
	WaveDeploying   WaveState = "DEPLOYING"
	WaveBaking      WaveState = "BAKING"
	WaveSucceeded   WaveState = "SUCCEEDED"
	WaveFailed      WaveState = "FAILED"
	WaveSkipped     WaveState = "SKIPPED"
	WaveRollingBack WaveState = "ROLLING_BACK"
	WaveRolledBack  WaveState = "ROLLED_BACK"
)

// Members implements graph.Enum.
func (WaveState) Members() []string {
	return graph.Members(WavePending, WaveDeploying, WaveBaking, WaveSucceeded, WaveFailed, WaveSkipped, WaveRollingBack, WaveRolledBack)
}

func (s WaveState) underWay() bool { return s == WaveDeploying || s == WaveBaking }

// deployed reports whether the wave's instances may have the target, and are not being reverted.
func (s WaveState) deployed() bool { return s.underWay() || s == WaveSucceeded || s == WaveFailed }

// RolloutWave is a group of instances that get the release together.
type RolloutWave struct {
	RolloutID        uuid.UUID  `bun:"RolloutId"`
	Index            int        `bun:"Index"`
	TenantID         string     `bun:"TenantId"`
	InstanceIdsJSON  graph.JSON `bun:"InstanceIdsJson"`
	PromotionIdsJSON graph.JSON `bun:"PromotionIdsJson"`
	BakeMinutes      int        `bun:"BakeMinutes"`
	State            WaveState  `bun:"State"`
	StartedAt        *time.Time `bun:"StartedAt"`
	CompletedAt      *time.Time `bun:"CompletedAt"`

	// Standing is set if the row was read as part of one.
	Standing *Standing `bun:"-"`
}

// TableName implements store.Row.
func (RolloutWave) TableName() string { return "RolloutWaves" }

// PromotionIds returns the promotions' ids, or nil if they are stored in another shape.
func (w *RolloutWave) PromotionIds() []string { return idList(w.PromotionIdsJSON) }

func idList(text graph.JSON) []string {
	if ids := graph.DecodeJSON[[]string](text); ids != nil && !slices.Contains(*ids, "") {
		return *ids
	}
	return nil
}

// WaveStatus is what the engine knows of a wave beyond its specified row.
type WaveStatus struct {
	TenantID         string     `bun:"TenantId"`
	RolloutID        uuid.UUID  `bun:"RolloutId"`
	WaveIndex        int        `bun:"WaveIndex"`
	ExtraBakeSeconds int        `bun:"ExtraBakeSeconds"`
	BakeStartedAt    *time.Time `bun:"BakeStartedAt"`
	BakeEndsAt       *time.Time `bun:"BakeEndsAt"`
	// The counts follow the wave's RolloutInstance rows, so that a decision need not read them.
	Healthy   int `bun:"Healthy"`
	Unhealthy int `bun:"Unhealthy"`
	Reverted  int `bun:"Reverted"`
}

// TableName implements store.Row.
func (WaveStatus) TableName() string { return "RolloutWaveStatuses" }

func (w *WaveStatus) count(status RolloutInstanceStatus, by int) {
	switch status {
	case InstanceHealthy:
		w.Healthy += by
	case InstanceUnhealthy, InstanceRevertFailed:
		w.Unhealthy += by
	case InstanceReverted:
		w.Reverted += by
	}
}

// RolloutInstanceCounts is how many of a wave's instances stand where.
type RolloutInstanceCounts struct{ Total, Pending, Healthy, Unhealthy, Reverted int }

// RolloutInstanceStatus is what an instance's last report said.
type RolloutInstanceStatus string

// The statuses of an instance.
const (
	InstancePending      RolloutInstanceStatus = "PENDING"
	InstanceHealthy      RolloutInstanceStatus = "HEALTHY"
	InstanceUnhealthy    RolloutInstanceStatus = "UNHEALTHY"
	InstanceReverted     RolloutInstanceStatus = "REVERTED"
	InstanceRevertFailed RolloutInstanceStatus = "REVERT_FAILED"
)

// Members implements graph.Enum.
func (RolloutInstanceStatus) Members() []string {
	return graph.Members(InstancePending, InstanceHealthy, InstanceUnhealthy, InstanceReverted, InstanceRevertFailed)
}

// RolloutInstance is an instance's last report. An instance with none has no row.
type RolloutInstance struct {
	TenantID    string                `bun:"TenantId"`
	RolloutID   uuid.UUID             `bun:"RolloutId"`
	InstanceID  string                `bun:"InstanceId"`
	WaveIndex   int                   `bun:"WaveIndex"`
	Status      RolloutInstanceStatus `bun:"Status"`
	PromotionID *string               `bun:"PromotionId"`
	Message     *string               `bun:"Message"`
	ReportedBy  *string               `bun:"ReportedBy"`
	ReportedAt  *time.Time            `bun:"ReportedAt"`
}

// TableName implements store.Row.
func (RolloutInstance) TableName() string { return "RolloutInstances" }

// WithReports returns each of the wave's instances, with its report if it has one among these.
func (w *RolloutWave) WithReports(reports []*RolloutInstance) []*RolloutInstance {
	ids := w.InstanceIds()
	if ids == nil {
		return nil
	}
	byID := make(map[string]*RolloutInstance, len(reports))
	for _, report := range reports {
		byID[report.InstanceID] = report
	}
	instances := make([]*RolloutInstance, len(ids))
	for i, id := range ids {
		if instances[i] = byID[id]; instances[i] == nil {
			instances[i] = &RolloutInstance{InstanceID: id, Status: InstancePending}
		}
	}
	return instances
}
