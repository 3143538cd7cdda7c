package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
)

// operatorSubject planned the seeded rollouts too.
const operatorSubject = "oncall-operator"

// products take turns, and each shows one way in which a rollout can go.
var products = []struct {
	id string
	// onBreach is empty for a product whose releases are sound.
	onBreach string
}{{"storefront-api", ""}, {"storefront-web", "HALT"}, {"storefront-search", "ROLL_BACK"}}

// ship plans a rollout of the run's change, and steers it to an end unless a visitor does first.
func (r *run) ship(ctx context.Context) error {
	product := products[r.number%len(products)]
	errorRate := vars{"name": "error-rate", "max": 0.02}
	if product.onBreach != "" {
		errorRate["onBreach"] = product.onBreach
	}
	var instances []string
	for i := range 8 {
		instances = append(instances, fmt.Sprintf("%s-%02d", product.id, i+1))
	}
	var waves []vars
	for _, wave := range [][]string{instances[:1], instances[1:4], instances[4:]} {
		waves = append(waves, vars{"instanceIds": wave, "bakeMinutes": 0, "bakeSeconds": max(1, int(10*r.Beat/time.Second))})
	}
	rollout, err := r.operator.create(ctx, "rolloutPlan", "RolloutPlanInput", "object: rollout { id }", vars{
		"productId": product.id, "kind": "PRODUCT_RELEASE", "targetReleaseId": uuid.NewString(), "sourceRunId": r.id,
		"waves": waves, "guards": []vars{errorRate, {"name": "p99-latency-ms", "max": 400}},
	})
	if err != nil {
		return err
	}
	if r.number == len(products)-1 {
		r.note(ctx, r.planGated(ctx))
	}
	if product.onBreach != "" {
		r.faulty.Store(rollout.ID, true)
		defer r.faulty.Delete(rollout.ID)
	}

	// Each step waits while the rollout is in a state, and acts if it still is.
	for _, step := range []struct {
		state            string
		beats            int
		who              actor
		mutation, reason string
	}{
		{"AWAITING_APPROVAL", approvalBeats / 2, r.approver, "rolloutApprove", "The checks pass"},
		{"APPROVED", 1, r.operator, "rolloutStart", "Within the release window"},
		{"APPROVED", 0, r.operator, "rolloutAbort", "Another rollout of the product is under way"},
		{state: "RUNNING", beats: untilDone},
		{"HALTED", 25, r.operator, "rolloutRollBack", "The error rate has not come down"},
	} {
		if rollout, err = r.await(ctx, "rollout", rollout.ID, step.beats, step.state); err == nil && rollout.State == step.state {
			err = step.who.act(ctx, step.mutation, rollout.ID, step.reason)
		}
		if err != nil && !errors.Is(err, errRefused) {
			return err
		}
	}
	return nil
}

// approveVisitorsPlans is the second person that a visitor's own rollout needs.
func (p *Platform) approveVisitorsPlans(ctx context.Context) error {
	var waiting struct {
		Nodes []struct{ ID, RequestedBy string }
	}
	err := p.approver.query(ctx, `{ it: rollouts(filter: {states: [AWAITING_APPROVAL]}) { nodes { id requestedBy } } }`, nil, &waiting)
	for _, rollout := range waiting.Nodes {
		if rollout.RequestedBy == Visitor {
			p.note(ctx, p.approver.act(ctx, "rolloutApprove", rollout.ID, "The plan looks right"))
		}
	}
	return err
}

// planGated leaves an approved rollout that a gate holds, since one of its commits was pushed by hand.
func (r *run) planGated(ctx context.Context) error {
	const product = "storefront-billing"
	_, err := r.admin.command(ctx, "$id: String!", "productGatesSet(productId: $id, gates: [KNOWN_ORIGIN, MERGED, CHECKS_PASSED, TOOLS_ACTIVE])", "", vars{"id": product})
	if err != nil {
		return err
	}
	rollout, err := r.operator.create(ctx, "rolloutPlan", "RolloutPlanInput", "object: rollout { id }", vars{
		"productId": product, "kind": "PRODUCT_RELEASE", "targetReleaseId": uuid.NewString(), "sourceRunId": r.id, "commits": []string{r.dice.Hex(40)},
		"waves": []vars{{"instanceIds": []string{product + "-01"}, "bakeMinutes": 0}, {"instanceIds": []string{product + "-02"}, "bakeMinutes": 0}},
	})
	if err != nil {
		return err
	}
	return r.approver.act(ctx, "rolloutApprove", rollout.ID, "It can go once its gates pass")
}
