package demo

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

const activeRollouts = `{ it: rollouts(filter: {states: [RUNNING, ROLLING_BACK]}) { nodes {
	id requestedBy
	guards { name min max query latestReading { at } }
	waves { index state bakeSeconds bakeRemainingSeconds instances { instanceId status } } } } }`

type activeRollout struct {
	ID, RequestedBy string
	Guards          []guard
	Waves           []wave
}

type guard struct {
	Name          string
	Min, Max      *float64
	Query         *string
	LatestReading *struct{ At time.Time }
}

type wave struct {
	Index                             int
	State                             string
	BakeSeconds, BakeRemainingSeconds int
	Instances                         []instance
}

type instance struct{ InstanceID, Status string }

// deploy takes one step in each rollout of the seed, the simulation or a visitor. Those planned
// with any other token are left to their planner's own deployer.
func (p *Platform) deploy(ctx context.Context) error {
	var active struct{ Nodes []activeRollout }
	err := p.deployer.query(ctx, activeRollouts, nil, &active)
	for _, rollout := range active.Nodes {
		if rollout.RequestedBy != operatorSubject && rollout.RequestedBy != Visitor {
			continue
		}
		for _, wave := range rollout.Waves {
			switch wave.State {
			case "DEPLOYING":
				p.note(ctx, p.deployOne(ctx, rollout.ID, wave, "HEALTHY"))
			case "ROLLING_BACK":
				p.note(ctx, p.deployOne(ctx, rollout.ID, wave, "REVERTED"))
			case "BAKING":
				p.note(ctx, p.readGuards(ctx, rollout, wave))
			}
		}
	}
	return err
}

// deployOne reports the wave's next instance as healthy, on the new target or the previous one.
func (p *Platform) deployOne(ctx context.Context, id string, w wave, goal string) error {
	next := slices.IndexFunc(w.Instances, func(i instance) bool { return i.Status != goal })
	if next < 0 {
		return nil
	}
	return p.deployer.report(ctx, "rolloutInstanceReport", id, "InstanceReportInput", vars{
		"instanceId": w.Instances[next].InstanceID, "healthy": true, "reverted": goal == "REVERTED", "promotionId": fmt.Sprintf("promo-%06x", rand.IntN(1<<24)),
	})
}

// readGuards reports about ten readings a bake.
func (p *Platform) readGuards(ctx context.Context, rollout activeRollout, w wave) error {
	interval := min(time.Duration(w.BakeSeconds)*time.Second/10, 30*p.Beat) - p.Beat/2
	_, faulty := p.faulty.Load(rollout.ID)
	for i, g := range rollout.Guards {
		if g.Query != nil || (g.LatestReading != nil && time.Since(g.LatestReading.At) < interval) {
			continue
		}
		strain := 0.3 + 0.2*rand.Float64()
		if faulty && i == 0 && w.Index == 1 {
			strain += 1.5 * (1 - float64(w.BakeRemainingSeconds-1)/float64(max(1, w.BakeSeconds)))
		}
		if err := p.deployer.report(ctx, "rolloutGuardReport", rollout.ID, "GuardReportInput", vars{"name": g.Name, "value": g.valueAt(strain)}); err != nil {
			return err
		}
	}
	return nil
}

// valueAt returns a reading that passes while the strain is between 0 and 1.
func (g guard) valueAt(strain float64) float64 {
	var from, to float64
	switch {
	case g.Min != nil && g.Max != nil:
		from, to = *g.Min, *g.Max
	case g.Max != nil:
		from, to = *g.Max-math.Abs(*g.Max), *g.Max
	case g.Min != nil:
		from, to = *g.Min+math.Abs(*g.Min)/100, *g.Min
	}
	return from + (to-from)*math.Round(strain*100)/100
}

// reportLoad keeps fresh the telemetry of the GPU pools that have any.
func (p *Platform) reportLoad(ctx context.Context) error {
	var pools struct {
		Nodes []struct {
			ID                    string
			UtilizationReportedAt *time.Time
		}
	}
	err := p.deployer.query(ctx, `{ it: computePools(filter: {states: [READY]}) { nodes { id utilizationReportedAt } } }`, nil, &pools)
	for _, pool := range pools.Nodes {
		if pool.UtilizationReportedAt != nil {
			p.note(ctx, p.deployer.report(ctx, "computePoolUtilizationReport", pool.ID, "UtilizationReportInput",
				vars{"utilization": fmt.Sprintf("0.%d", 40+rand.IntN(50)), "queueDepth": rand.IntN(3)}))
		}
	}
	return err
}
