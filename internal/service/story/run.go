package story

import (
	"time"

	"github.com/google/uuid"
)

// Phase is how far a run got.
type Phase int

// The phases of a run.
const (
	// Finished runs held a lease for each attempt, were placed, and called tools.
	Finished Phase = iota
	// Working runs hold a lease now, are placed, and have calls under way.
	Working
	// Queued runs only wait for a lease: the Working ones fill their project's quota.
	Queued
	// Denied runs only asked for a lease, larger than their limits allow.
	Denied
	// Cancelled runs only waited for a lease, and gave up.
	Cancelled
)

// Run is one run of an agent.
type Run struct {
	Tenant *Tenant
	ID     uuid.UUID
	// Age is 0 for the newest run. Services give rare states to small ages, so that a short
	// history has them all.
	Age   int
	Phase Phase

	Project, AgentRelease  string
	AgentPool, SandboxPool string
	// Attempts has one or two. All but the last lost their lease, to expiry or an operator.
	Attempts []Attempt

	// Review is set if the last attempt proposed a change: it is made at the start of the span, and
	// checked and merged or closed, if it ever is, by the end.
	Review *Span
	// Rollout is set if the change was merged and led to a rollout.
	Rollout *Rollout
}

// Attempt is one try at a run. For an attempt that is not over, the span ends at the present.
type Attempt struct {
	ID uuid.UUID
	Span
	// FencingToken is that of the attempt's lease. It rises with Span.Start among a tenant's attempts.
	FencingToken int64
}

// Rollout is the frame within which a run's change shipped.
type Rollout struct {
	// Age is 0 for the tenant's newest rollout. Those below 8 are the last of their products, so
	// they can be unfinished.
	Age     int
	Product string
	// Span overlaps that of no other rollout of the product.
	Span
}

// A run works for under workSteps, is reviewed until reviewSteps and has shipped by lifeSteps, so
// at most workSteps of a tenant's Finished runs hold leases at once.
const (
	workSteps   = 3
	reviewSteps = 5
	lifeSteps   = 10
	shipsOneIn  = 5
)

// Dice returns dice for one purpose in this run.
func (r *Run) Dice(purpose string) Dice { return NewDice(r.Tenant.ID, r.Age, purpose) }

// Last returns the run's last attempt.
func (r *Run) Last() Attempt { return r.Attempts[len(r.Attempts)-1] }

// Started reports whether the run ever held a lease.
func (r *Run) Started() bool { return r.Phase == Finished || r.Phase == Working }

func phaseAt(age int) Phase {
	switch {
	case age == 1 || age == 4 || age == 9:
		return Working
	case age == 3 || age == 8:
		return Queued
	case age%50 == 6:
		return Denied
	case age%50 == 11:
		return Cancelled
	}
	return Finished
}

func (t *Tenant) run(age int) *Run {
	r := &Run{Tenant: t, Age: age, Phase: phaseAt(age)}
	dice := r.Dice("plot")
	r.Project = Pick(dice, Projects...)
	r.AgentRelease = AgentReleases[(t.Count-1-age)*len(AgentReleases)/t.Count]
	region := dice.IntN(len(AgentPools))
	r.AgentPool, r.SandboxPool = AgentPools[region], SandboxPools[region]

	start := t.Span.End.Add(-time.Duration(age+lifeSteps) * t.step)
	work := Span{start, Span{start, start.Add(min(workSteps*t.step, 50*time.Minute))}.At(0.3 + 0.6*dice.Float64())}
	if r.Phase == Working || r.Phase == Queued {
		recently := Span{t.Span.End.Add(-min(t.step, 20*time.Minute)), t.Span.End}
		start = recently.Part(int(r.Phase-Working), 2).At(0.9 - float64(age)/12)
		r.Project, work = Projects[0], Span{start, t.Span.End}
	}
	r.ID = dice.ID(start)
	spans := []Span{work}
	if r.Phase == Finished && (age%20 == 5 || age%20 == 12) {
		// The first attempt is short, so that the second begins before the next run does.
		lost := Span{start, start.Add(min(t.step, work.End.Sub(start)))}
		spans = []Span{{start, lost.At(0.4)}, {lost.At(0.45), work.End}}
	}
	for _, span := range spans {
		r.Attempts = append(r.Attempts, Attempt{dice.ID(span.Start), span, span.Start.Sub(t.Span.Start).Milliseconds()})
	}

	if r.Phase == Finished && age%10 != 7 {
		r.Review = &Span{r.Last().At(0.9), start.Add(reviewSteps * t.step)}
	}
	if age%shipsOneIn == 0 {
		shipped := age / shipsOneIn
		r.Project = Projects[shipped%len(Projects)]
		r.Rollout = &Rollout{shipped, products[shipped%len(products)], Span{r.Review.End, start.Add(lifeSteps * t.step)}}
	}
	return r
}
