package domain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

const defaultMaxAgeSeconds = 300

// RolloutGuardAction is what a breach does.
type RolloutGuardAction string

// The things that a breach can do.
const (
	BreachHalts     RolloutGuardAction = "HALT"
	BreachRollsBack RolloutGuardAction = "ROLL_BACK"
)

// GuardInput is a guard as it is planned, and as GuardsJson stores it.
type GuardInput struct {
	Name          string              `json:"name"`
	Min           *float64            `json:"min,omitempty"`
	Max           *float64            `json:"max,omitempty"`
	Query         *string             `json:"query,omitempty"`
	OnBreach      *RolloutGuardAction `json:"onBreach,omitempty"`
	MaxAgeSeconds *int                `json:"maxAgeSeconds,omitempty"`
}

func checkGuards(check *rule.Check, guards []*GuardInput) {
	names := map[string]bool{}
	for i, g := range guards {
		field := fmt.Sprintf("input.guards.%d", i)
		if check.Name(field+".name", g.Name, guardNameLength) {
			check.That(!names[g.Name], field+".name", "repeats the guard %s", rule.Quote(g.Name))
			names[g.Name] = true
		}
		check.That(g.Min != nil || g.Max != nil, field, "needs min, max or both")
		check.That(g.Min == nil || finite(*g.Min), field+".min", "must be a finite number")
		check.That(g.Max == nil || finite(*g.Max), field+".max", "must be a finite number")
		check.That(g.Min == nil || g.Max == nil || !(*g.Min > *g.Max), field+".min", "must not be above max")
		if g.Query != nil && check.Text(field+".query", *g.Query, guardsLength) {
			check.That(strings.TrimSpace(*g.Query) != "", field+".query", "must not be empty")
		}
		check.That(g.OnBreach == nil || *g.OnBreach == BreachHalts || *g.OnBreach == BreachRollsBack, field+".onBreach", "must be HALT or ROLL_BACK")
		check.OptionalInt(field+".maxAgeSeconds", g.MaxAgeSeconds, 1, longestSeconds)
	}
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

// RolloutGuard is bounds on a value that must hold for each wave to pass.
type RolloutGuard struct {
	Of            *Rollout
	Name          string
	Min, Max      *float64
	Query         *string
	OnBreach      RolloutGuardAction
	MaxAgeSeconds int
}

// plannedGuards returns the guards as stored, or nil if they have another shape.
func (r *Rollout) plannedGuards() []*GuardInput {
	if slices.Contains([]string{"", "null", "{}"}, strings.TrimSpace(string(r.GuardsJSON))) {
		return []*GuardInput{} // how another writer says that there are none
	}
	planned := graph.DecodeJSON[[]*GuardInput](r.GuardsJSON)
	if planned == nil || slices.Contains(*planned, nil) {
		return nil
	}
	var check rule.Check
	if checkGuards(&check, *planned); check.Err() != nil {
		return nil
	}
	return *planned
}

// Guards returns the guards with their defaults, or nil if they are stored in another shape.
func (r *Rollout) Guards() []*RolloutGuard {
	planned := r.plannedGuards()
	if planned == nil {
		return nil
	}
	guards := make([]*RolloutGuard, len(planned))
	for i, g := range planned {
		guards[i] = &RolloutGuard{
			Of: r, Name: g.Name, Min: g.Min, Max: g.Max, Query: g.Query,
			OnBreach:      *cmp.Or(g.OnBreach, new(BreachHalts)),
			MaxAgeSeconds: *cmp.Or(g.MaxAgeSeconds, new(defaultMaxAgeSeconds)),
		}
	}
	return guards
}

func (r *Rollout) queriedGuards() []*RolloutGuard {
	return slices.DeleteFunc(r.Guards(), func(g *RolloutGuard) bool { return g.Query == nil })
}

// excess is how far a value lies outside the bounds. Inside them it is negative or zero.
func (g *RolloutGuard) excess(value float64) float64 {
	excess := math.Inf(-1)
	if g.Min != nil {
		excess = *g.Min - value
	}
	if g.Max != nil {
		excess = max(excess, value-*g.Max)
	}
	return excess
}

func (g *RolloutGuard) tooOld(observed, now time.Time) bool {
	return now.Sub(observed) > seconds(g.MaxAgeSeconds)
}

func (g *RolloutGuard) bounds() string {
	switch {
	case g.Min == nil:
		return fmt.Sprintf("at most %g", *g.Max)
	case g.Max == nil:
		return fmt.Sprintf("at least %g", *g.Min)
	}
	return fmt.Sprintf("from %g to %g", *g.Min, *g.Max)
}

// RolloutGuardVerdict is what a reading means for its guard.
type RolloutGuardVerdict string

// The verdicts.
const (
	Passing  RolloutGuardVerdict = "PASSING"
	Breached RolloutGuardVerdict = "BREACHED"
	Stale    RolloutGuardVerdict = "STALE"
	NoData   RolloutGuardVerdict = "NO_DATA"
)

// Members implements graph.Enum.
func (RolloutGuardVerdict) Members() []string { return graph.Members(Passing, Breached, Stale, NoData) }

// RolloutGuardReading is one reading of a guard.
type RolloutGuardReading struct {
	TenantID   string              `bun:"TenantId" json:"-"`
	RolloutID  uuid.UUID           `bun:"RolloutId" json:"-"`
	GuardName  string              `bun:"GuardName" json:"-"`
	Sequence   int                 `bun:"Sequence" json:"-"`
	WaveIndex  int                 `bun:"WaveIndex" json:"-"`
	At         time.Time           `bun:"At" json:"at"`
	ObservedAt *time.Time          `bun:"ObservedAt" json:"observedAt,omitempty"`
	Value      *float64            `bun:"Value" json:"-"`
	Verdict    RolloutGuardVerdict `bun:"Verdict" json:"verdict"`
	Detail     *string             `bun:"Detail" json:"detail,omitempty"`
}

// TableName implements store.Row.
func (RolloutGuardReading) TableName() string { return "RolloutGuardReadings" }

// Measurement is what a guard's source gave.
type Measurement struct {
	// Values has one for each series, and Series their labels, if the source has such a thing.
	Values []float64
	Series []string
	// Oldest and Newest are when the samples behind the values were taken; zero if none is recent.
	Oldest, Newest time.Time
	// Problem says why there are no values, or why they may be incomplete.
	Problem string
}

// judge turns a measurement into a reading. A breach needs one series outside the bounds and one
// fresh sample; passing needs every series inside them and every sample fresh. A sample from before
// notBefore is stale.
func (g *RolloutGuard) judge(m Measurement, notBefore, now time.Time) *RolloutGuardReading {
	reading := &RolloutGuardReading{GuardName: g.Name, At: now}
	conclude := func(verdict RolloutGuardVerdict, detail string) *RolloutGuardReading {
		if reading.Verdict = verdict; detail != "" {
			reading.Detail = new(rule.Shorten(strings.ReplaceAll(detail, "\x00", ""), messageLength))
		}
		return reading
	}
	numbers := slices.DeleteFunc(slices.Clone(m.Values), math.IsNaN)
	switch {
	case len(m.Values) == 0:
		return conclude(NoData, cmp.Or(m.Problem, "the query gave no series"))
	case len(numbers) == 0:
		return conclude(NoData, "the value is NaN")
	}
	worst := slices.MaxFunc(numbers, func(a, b float64) int { return cmp.Compare(g.excess(a), g.excess(b)) })
	breached, observed := g.excess(worst) > 0, m.Oldest
	if breached {
		observed = m.Newest
	}
	if finite(worst) {
		reading.Value = &worst
	}
	if observed.IsZero() {
		return conclude(Stale, "no series behind the value has a recent sample")
	}
	reading.ObservedAt = &observed
	switch {
	case g.tooOld(observed, now):
		return conclude(Stale, fmt.Sprintf("the value is %s old", now.Sub(observed).Round(time.Second)))
	case observed.Before(notBefore):
		return conclude(Stale, "the value was measured before the wave began to bake")
	case breached:
		return conclude(Breached, g.culprits(m, worst))
	case slices.ContainsFunc(m.Values, func(value float64) bool { return !finite(value) }):
		return conclude(NoData, "a value is NaN or infinite")
	case m.Problem != "":
		return conclude(NoData, m.Problem)
	}
	return conclude(Passing, "")
}

// culprits names the series that is furthest out of bounds, if it has labels.
func (g *RolloutGuard) culprits(m Measurement, worst float64) string {
	if len(m.Series) == 0 || m.Series[slices.Index(m.Values, worst)] == "" {
		return ""
	}
	name := m.Series[slices.Index(m.Values, worst)]
	if others := len(slices.DeleteFunc(slices.Clone(m.Values), func(v float64) bool { return math.IsNaN(v) || g.excess(v) <= 0 })) - 1; others > 0 {
		return fmt.Sprintf("in %s and %d more series", name, others)
	}
	return "in " + name
}

// bakeReadings returns each guard's latest reading since the bake began, by name.
func (s *Status) bakeReadings() map[string]*RolloutGuardReading {
	if s.BakeReadingsJSON != nil {
		if readings := graph.DecodeJSON[map[string]*RolloutGuardReading](*s.BakeReadingsJSON); readings != nil {
			return *readings
		}
	}
	return map[string]*RolloutGuardReading{}
}

// Verdict returns how a guard stands in the bake that is under way, or nil if there is none.
func (s *Standing) Verdict(g *RolloutGuard, now time.Time) *RolloutGuardVerdict {
	if s.baking() == nil {
		return nil
	}
	switch reading := s.Status.bakeReadings()[g.Name]; {
	case reading == nil:
		return new(NoData)
	case reading.Verdict == Passing && (reading.ObservedAt == nil || g.tooOld(*reading.ObservedAt, now)):
		return new(Stale)
	default:
		return &reading.Verdict
	}
}

// unmetGuards returns the names of the guards that hold back a wave whose bake time is over, and
// the same in words. Prometheus must have answered since then, so that no wave passes while it is down.
func (s *Standing) unmetGuards(now time.Time) (names []string, why string) {
	var reasons []string
	readings := s.Status.bakeReadings()
	for _, g := range s.Rollout.Guards() {
		var reason string
		switch reading := readings[g.Name]; {
		case reading == nil:
			reason = "no reading since the bake began"
		case reading.Detail != nil:
			reason = *reading.Detail
		case *s.Verdict(g, now) != Passing:
			reason = "the last reading is stale"
		case g.Query != nil && reading.At.Before(*s.baking().BakeEndsAt):
			reason = "the last reading is due"
		default:
			continue
		}
		names, reasons = append(names, g.Name), append(reasons, fmt.Sprintf("%s (%s)", g.Name, reason))
	}
	return names, strings.Join(reasons, ", ")
}
