package domain

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// The lengths of the text columns that more than one command fills.
const (
	PoolIDLength  = 64
	regionLength  = 32
	gpuTypeLength = 64
	modelLength   = 128
)

// ComputePool is a pool of GPUs.
type ComputePool struct {
	ID                    string           `bun:"PoolId"`
	TenantID              string           `bun:"TenantId"`
	Kind                  ComputePoolKind  `bun:"Kind"`
	State                 ComputePoolState `bun:"State"`
	Region                string           `bun:"Region"`
	SecurityBoundary      SecurityBoundary `bun:"SecurityBoundary"`
	GPUType               string           `bun:"GpuType"`
	GPUCount              int              `bun:"GpuCount"`
	VRAMGB                int              `bun:"VramGb"`
	CPUCores              int              `bun:"CpuCores"`
	RAMGB                 int              `bun:"RamGb"`
	PricePerHourUSD       decimal.Decimal  `bun:"PricePerHourUsd"`
	Utilization           decimal.Decimal  `bun:"Utilization"`
	QueueDepth            int              `bun:"QueueDepth"`
	ColdStartSeconds      int              `bun:"ColdStartSeconds"`
	EndpointRef           string           `bun:"EndpointRef"`
	UtilizationReportedAt *time.Time       `bun:"UtilizationReportedAt"`
	RowVersion            int64            `bun:"Version"`
}

// TableName implements store.Row.
func (ComputePool) TableName() string { return "ComputePools" }

// IsEntity marks the type for gqlgen.
func (ComputePool) IsEntity() {}

// setting is one thing that an operator edits.
type setting struct{ name, value string }

func (p *ComputePool) settings() []setting {
	return []setting{
		{"kind", string(p.Kind)}, {"region", p.Region}, {"securityBoundary", string(p.SecurityBoundary)},
		{"gpuType", p.GPUType}, {"gpuCount", fmt.Sprint(p.GPUCount)}, {"vramGb", fmt.Sprint(p.VRAMGB)},
		{"cpuCores", fmt.Sprint(p.CPUCores)}, {"ramGb", fmt.Sprint(p.RAMGB)}, {"pricePerHourUsd", p.PricePerHourUSD.String()},
		{"coldStartSeconds", fmt.Sprint(p.ColdStartSeconds)}, {"endpointRef", p.EndpointRef},
	}
}

// Version is a token of what an operator edits. The row's own version would not do: every report
// changes it, so an edit would nearly always conflict.
func (p *ComputePool) Version() string {
	state := p.State
	if state == Cold {
		state = Ready // a placement wakes a pool, and is no edit
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q", state, p.settings()))
	return hex.EncodeToString(sum[:12])
}

// Edits describes how another version of the pool differs from this one.
func (p *ComputePool) Edits(next *ComputePool) string {
	var edits []string
	was := p.settings()
	for i, is := range next.settings() {
		if is != was[i] {
			edits = append(edits, fmt.Sprintf("%s: %s → %s", is.name, was[i].value, is.value))
		}
	}
	return strings.Join(edits, ", ")
}

// Stale reports whether the pool has stopped reporting. One that never has counts as fresh.
func (p *ComputePool) Stale(now time.Time, after time.Duration) bool {
	return p.UtilizationReportedAt != nil && now.Sub(*p.UtilizationReportedAt) > after
}

// ComputePoolInput is what an operator sets of a pool.
type ComputePoolInput struct {
	rule.Intent
	ID               string
	Kind             ComputePoolKind
	Region           string
	SecurityBoundary SecurityBoundary
	GPUType          string
	GPUCount         int
	VRAMGB           int
	CPUCores         int
	RAMGB            int
	PricePerHourUSD  decimal.Decimal
	ColdStartSeconds int
	EndpointRef      string
}

// Check refuses what the columns cannot hold.
func (in *ComputePoolInput) Check() error {
	var c rule.Check
	c.Name("input.id", in.ID, PoolIDLength)
	c.Enum("input.kind", in.Kind)
	c.Name("input.region", in.Region, regionLength)
	c.Enum("input.securityBoundary", in.SecurityBoundary)
	c.Name("input.gpuType", in.GPUType, gpuTypeLength)
	c.Int("input.gpuCount", in.GPUCount, 0, rule.MaxInt)
	c.Int("input.vramGb", in.VRAMGB, 0, rule.MaxInt)
	c.Int("input.cpuCores", in.CPUCores, 0, rule.MaxInt)
	c.Int("input.ramGb", in.RAMGB, 0, rule.MaxInt)
	c.Decimal("input.pricePerHourUsd", in.PricePerHourUSD, 10, 4)
	c.Int("input.coldStartSeconds", in.ColdStartSeconds, 0, rule.MaxInt)
	c.Text("input.endpointRef", in.EndpointRef, 512)
	return c.Err()
}

// Upsert returns the pool as the input makes it. The existing one is nil for a new pool.
func Upsert(existing *ComputePool, in *ComputePoolInput, expectedVersion *string) (*ComputePool, error) {
	pool := ComputePool{ID: in.ID, State: Ready}
	version := rule.NoVersion
	if existing != nil {
		pool, version = *existing, existing.Version()
	}
	if err := rule.Expect(expectedVersion, version, "pool"); err != nil {
		return nil, err
	}
	if pool.State == Retired {
		return nil, pool.refusal("input.id")
	}
	pool.Kind, pool.Region, pool.SecurityBoundary = in.Kind, in.Region, in.SecurityBoundary
	pool.GPUType, pool.GPUCount, pool.VRAMGB, pool.CPUCores, pool.RAMGB = in.GPUType, in.GPUCount, in.VRAMGB, in.CPUCores, in.RAMGB
	pool.PricePerHourUSD, pool.ColdStartSeconds, pool.EndpointRef = in.PricePerHourUSD, in.ColdStartSeconds, in.EndpointRef
	return &pool, nil
}

// UtilizationReportInput is a pool's load.
type UtilizationReportInput struct {
	rule.Intent
	Utilization decimal.Decimal
	QueueDepth  int
}

// Report returns the pool with a new load.
func (p ComputePool) Report(in *UtilizationReportInput, now time.Time) (*ComputePool, error) {
	var c rule.Check
	utilization := in.Utilization.RoundUp(4) // a monitor sends the whole of a quotient
	if c.That(in.Utilization.LessThanOrEqual(decimal.NewFromInt(1)), "input.utilization", "must be at most 1") {
		c.Decimal("input.utilization", utilization, 5, 4)
	}
	c.Int("input.queueDepth", in.QueueDepth, 0, rule.MaxInt)
	if err := c.Err(); err != nil {
		return nil, err
	}
	p.Utilization, p.QueueDepth, p.UtilizationReportedAt = utilization, in.QueueDepth, &now
	return &p, p.unlessRetired()
}

// MoveTo returns the pool in another state. Any state but Retired leads to any other.
func (p ComputePool) MoveTo(state ComputePoolState) (*ComputePool, error) {
	if state != p.State {
		if err := p.unlessRetired(); err != nil {
			return nil, err
		}
	}
	if p.State = state; !p.Running() {
		p.Utilization, p.QueueDepth, p.UtilizationReportedAt = decimal.Zero, 0, nil
	}
	return &p, nil
}

// Running reports whether the pool can hold models.
func (p *ComputePool) Running() bool { return p.State == Ready || p.State == Draining }

// CanLoad returns nil if the pool takes new models.
func (p *ComputePool) CanLoad() error {
	if p.State == Ready || p.State == Cold {
		return nil
	}
	return p.refusal("id")
}

func (p *ComputePool) unlessRetired() error {
	if p.State == Retired {
		return p.refusal("id")
	}
	return nil
}

func (p *ComputePool) refusal(field string) error {
	return rule.Refuse(rule.WrongState, field, "the pool is %s", rule.Words(p.State))
}

// Options lists the mutations that apply to the pool.
func (p *ComputePool) Options() []rule.Option {
	move := func(state ComputePoolState) error {
		if state == p.State {
			return p.refusal("id") // it would be accepted, and change nothing
		}
		return p.unlessRetired()
	}
	return []rule.Option{
		{Mutation: "computePoolUpsert", Refusal: p.unlessRetired()},
		{Mutation: "computePoolDrain", Refusal: move(Draining)},
		{Mutation: "computePoolResume", Refusal: move(Ready)},
		{Mutation: "computePoolSuspend", Refusal: move(Cold)},
		{Mutation: "computePoolTakeOffline", Refusal: move(Offline)},
		{Mutation: "computePoolRetire", Refusal: move(Retired)},
		{Mutation: "computePoolUtilizationReport", Refusal: p.unlessRetired()},
		{Mutation: "computePoolModelWarm", Refusal: p.CanLoad()},
		{Mutation: "computePoolModelEvict"},
	}
}

// ComputePoolFilter says which pools to list.
type ComputePoolFilter struct {
	States          []ComputePoolState
	Region, GPUType *string
}
