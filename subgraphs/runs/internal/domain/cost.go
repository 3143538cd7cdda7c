package domain

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/graph"
)

// Usd is a sum of money, as text.
type Usd string

// Decimal returns the sum.
func (u Usd) Decimal() decimal.Decimal {
	amount, _ := decimal.NewFromString(string(u)) // only we write it
	return amount
}

// Totals is what a part adds to its run, and a run to its day. Its JSON is stored, so the names stay.
type Totals struct {
	Runs       int `json:"runs,omitzero"`
	Succeeded  int `json:"succeeded,omitzero"`
	Proposals  int `json:"proposals,omitzero"`
	Merged     int `json:"merged,omitzero"`
	RolledBack int `json:"rolledBack,omitzero"`
	// Held counts the leases that are held.
	Held            int             `json:"held,omitzero"`
	ModelUsd        decimal.Decimal `json:"modelUsd,omitzero"`
	CapacityUsd     decimal.Decimal `json:"capacityUsd,omitzero"`
	UnpricedSeconds decimal.Decimal `json:"unpricedSeconds,omitzero"`
	InputTokens     int64           `json:"inputTokens,omitzero"`
	OutputTokens    int64           `json:"outputTokens,omitzero"`
}

// Plus adds other totals, sign times.
func (t Totals) Plus(sign int, other Totals) Totals {
	add := func(a, b decimal.Decimal) decimal.Decimal {
		if b.IsZero() {
			return a
		}
		return a.Add(b.Mul(decimal.NewFromInt(int64(sign))))
	}
	return Totals{
		t.Runs + sign*other.Runs, t.Succeeded + sign*other.Succeeded, t.Proposals + sign*other.Proposals, t.Merged + sign*other.Merged,
		t.RolledBack + sign*other.RolledBack, t.Held + sign*other.Held,
		add(t.ModelUsd, other.ModelUsd), add(t.CapacityUsd, other.CapacityUsd), add(t.UnpricedSeconds, other.UnpricedSeconds),
		t.InputTokens + int64(sign)*other.InputTokens, t.OutputTokens + int64(sign)*other.OutputTokens,
	}
}

// TotalUsd returns the cost of models and leases together.
func (t Totals) TotalUsd() decimal.Decimal { return t.ModelUsd.Add(t.CapacityUsd) }

// Sums is Totals as they are stored.
type Sums string

// Sums returns the stored form.
func (t Totals) Sums() Sums { return Sums(graph.EncodeJSON(t)) }

// Read returns the totals.
func (s Sums) Read() (totals Totals) {
	if s != "{}" {
		_ = json.Unmarshal([]byte(s), &totals) // only we write it
	}
	return totals
}

// Add adds totals, sign times.
func (s *Sums) Add(sign int, other Totals) { *s = s.Read().Plus(sign, other).Sums() }

// RunCost is what a run has cost.
type RunCost struct{ Totals }

// Part is what a lease, a proposal or a rollout adds to its run.
type Part struct {
	TenantID string    `bun:"TenantId"`
	ID       uuid.UUID `bun:"PartId"`
	RunID    uuid.UUID `bun:"RunId"`
	Totals   Sums      `bun:"TotalsJson"`
	// HeldSince is set while a lease is held, and its price if it has one.
	HeldSince       *time.Time `bun:"HeldSince"`
	PricePerHourUsd *Usd       `bun:"PricePerHourUsd"`
}

// TableName implements store.Row.
func (Part) TableName() string { return "RunParts" }

// LeasePart returns the part of a lease that has been granted. The other two may be nil.
func LeasePart(id, run uuid.UUID, grantedAt time.Time, releasedAt *time.Time, price *decimal.Decimal) *Part {
	part := &Part{ID: id, RunID: run, Totals: Totals{Held: 1}.Sums(), HeldSince: &grantedAt}
	if price != nil {
		part.PricePerHourUsd = new(Usd(price.String()))
	}
	if releasedAt != nil {
		part.Totals, part.HeldSince = part.heldUntil(*releasedAt).Sums(), nil
	}
	return part
}

// ProposalPart returns a proposal's part.
func ProposalPart(id, run uuid.UUID, merged bool) *Part {
	totals := Totals{Proposals: 1}
	if merged {
		totals.Merged = 1
	}
	return &Part{ID: id, RunID: run, Totals: totals.Sums()}
}

// RollbackPart returns the part of a rollout that was rolled back or undone.
func RollbackPart(id, run uuid.UUID) *Part {
	return &Part{ID: id, RunID: run, Totals: Totals{RolledBack: 1}.Sums()}
}

// leasePlaces is what the cost of one lease is rounded to.
const leasePlaces = 9

var secondsPerHour = decimal.NewFromInt(3600)

func (p *Part) heldUntil(t time.Time) Totals {
	seconds := decimal.New(max(0, t.Sub(*p.HeldSince).Microseconds()), -6)
	if p.PricePerHourUsd == nil {
		return Totals{UnpricedSeconds: seconds}
	}
	return Totals{CapacityUsd: p.PricePerHourUsd.Decimal().Mul(seconds).DivRound(secondsPerHour, leasePlaces)}
}

// Cost returns the run's cost with its held leases' time until now.
func (r *Record) Cost(held []*Part, now time.Time) *RunCost {
	totals := r.Totals.Read()
	for _, lease := range held {
		totals = totals.Plus(1, lease.heldUntil(now))
	}
	return &RunCost{totals}
}

// Review ends a run whose budget is spent by now, or whose heartbeat was due by watched. Otherwise it notes when to look again.
func (r *Record) Review(held []*Part, now, watched time.Time) {
	if r.State == Active && !watched.Before(*r.LostAt) {
		r.End(Lost, *r.LostAt, new("its heartbeats ended"))
	}
	// A lost run that goes on spending must be stopped too.
	if r.DueAt = r.LostAt; r.BudgetUsd == nil || (r.State.Ended() && r.State != Lost) {
		return
	}
	left := r.BudgetUsd.Decimal().Sub(r.Cost(held, now).TotalUsd())
	if !left.IsPositive() {
		r.End(Stopped, now, new(fmt.Sprintf("its budget of %s USD is spent", *r.BudgetUsd)))
		return
	}
	var perHour decimal.Decimal
	for _, lease := range held {
		if lease.PricePerHourUsd != nil {
			perHour = perHour.Add(lease.PricePerHourUsd.Decimal())
		}
	}
	if perHour.IsPositive() {
		seconds := decimal.Min(left.Mul(secondsPerHour).Div(perHour), decimal.NewFromInt(LongestBeatSeconds))
		if spent := now.Add(time.Duration(seconds.Shift(3).Ceil().IntPart()+1) * time.Millisecond); r.DueAt == nil || spent.Before(*r.DueAt) {
			r.DueAt = &spent
		}
	}
}
