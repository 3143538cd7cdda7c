package execute

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/plan"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// eventKey is all that the response to an event depends on, beside the caller.
type eventKey struct {
	plan             *plan.Plan
	variables, event string
	explain          bool
}

// fetchKey is all that a subgraph is sent, beside the caller. Subscribers that are at different
// events of a burst still share their fetches by it.
type fetchKey struct {
	subgraph         int
	query, variables string
}

// Subscribe runs a subscription. Each event is a run of its own, so what it joins from other
// subgraphs is fresh, and the next event waits for it, so their order holds.
func (e *Executor) Subscribe(ctx context.Context, p *plan.Plan, request Request, emit func(response []byte) error) error {
	if len(p.Fetches) == 0 {
		return refuseSubscription(p)
	}
	source := p.Fetches[0]
	stream := newCall(p, source, request, e.sourceVariables(p, request))
	widest, variables := e.audienceOf(request.Client), string(request.Client.Variables)
	who := audience{caller: widest.caller}
	return e.subgraphs[source.Subgraph.Index].Subscribe(ctx, &stream, func(event []byte) error {
		made := e.events.share(ctx, eventKey{p, variables, string(event), request.Explain}, who, func() product {
			r := e.begin(p, request)
			r.audience = who
			made := r.join(ctx, event)
			r.release()
			return made
		})
		// One event foretells the next, and waiting with peers for a personal response would be in vain.
		if who.peers = ""; made.impersonal {
			who = widest
		}
		return emit(made.response)
	})
}

func (e *Executor) audienceOf(client *wire.Request) (a audience) {
	if identity := client.Identity; identity != nil {
		a.peers = fmt.Sprintf("%q %q %q %q %#v", identity.Tenant, identity.Roles, identity.Scopes, identity.Run, identity.Projects)
		a.caller = fmt.Sprintf("%s %q", a.peers, identity.Subject)
	}
	for _, name := range e.forward {
		a.caller += fmt.Sprintf("\n%q", client.Header.Values(name))
	}
	return a
}

func (e *Executor) sourceVariables(p *plan.Plan, request Request) []byte {
	r := e.begin(p, request)
	defer r.release()
	r.prepare(&r.calls[0])
	return slices.Clone(r.calls[0].variables)
}

// join completes one event of the plan's first fetch.
func (r *run) join(ctx context.Context, event []byte) product {
	if len(r.plan.Fetches) > 1 && r.limits.Time > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.limits.Time)
		defer cancel()
	}
	c := &r.calls[0]
	r.unstarted--
	r.prepare(c)
	c.body, c.started = append(c.body[:0], event...), time.Now()
	r.absorb(ctx, c)
	r.finish(c)
	r.drive(ctx)
	r.event = r.respond(r.event[:0])
	personal := slices.ContainsFunc(r.calls[1:], func(c call) bool { return c.result != skipped && !c.request.Impersonal })
	return product{response: slices.Clone(r.event), impersonal: !personal}
}

// fetchShared makes a fetch that completes an event, so that the event costs a subgraph a few
// fetches and not one for each subscriber.
func (r *run) fetchShared(ctx context.Context, c *call) ([]byte, error) {
	index := c.fetch.Subgraph.Index
	made := r.fetches.share(ctx, fetchKey{index, c.request.Query, string(c.variables)}, r.audience, func() product {
		response, err := r.subgraphs[index].Fetch(ctx, &c.request, nil)
		return product{response, err, err == nil && c.request.Impersonal}
	})
	c.request.Impersonal = made.impersonal
	return append(c.body[:0], made.response...), made.err
}

func refuseSubscription(p *plan.Plan) *wire.Refusal {
	for _, output := range p.Root.Variants[0].Outputs {
		if output.Refusal != nil {
			return &wire.Refusal{Errors: gqlerror.List{output.Refusal}}
		}
	}
	return wire.Refuse(0, wire.CodeBadUserInput, "the subscription selects no field")
}
