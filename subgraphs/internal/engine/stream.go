package engine

import (
	"context"
	"errors"
	"sync"
	"time"
	"unique"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rounds"
)

// sharedFor is how long after it was made a response serves further subscribers.
const sharedFor = time.Second

// Shareable is a stream's event that many subscribers get. Those of a tenant that sent the same
// operation then share one response, unless it has errors or depends on who is calling.
type Shareable interface {
	// Identity returns a comparable value, which is equal for events that read the same.
	Identity() any
}

// offer is a Stream's next event.
type offer struct {
	// identity is nil unless the event is Shareable.
	identity any
	// accept hands the event to gqlgen, whose next response is then that event's.
	accept func()
}

func (o *operation) Subscribe(ctx context.Context, emit func([]byte) error) error {
	ctx, cancel := context.WithCancel(o.begin(ctx))
	defer cancel()
	setUp, r := o.beginResponse(ctx)
	next := o.schema.Exec(setUp)
	if len(r.Errors) > 0 {
		return &wire.Refusal{Errors: r.Errors}
	}
	if o.offers == nil {
		return errors.New("a subscription's resolver must return a Stream")
	}
	asked := unique.Make(question{o.caller.Tenant, o.caller.Key(), o.context.RawQuery, o.context.OperationName, graph.EncodeJSON(o.context.Variables)})
	for event := range o.offers {
		if _, err := o.checkRun(ctx); err != nil {
			return err
		}
		response := o.responses.get(asked, event.identity, func() ([]byte, bool) { return o.respond(ctx, event, next) })
		if ctx.Err() != nil {
			break
		}
		if err := emit(response); err != nil {
			return err
		}
	}
	if ctx.Err() != nil || o.broken == nil {
		return ctx.Err()
	}
	return &wire.Refusal{Errors: gqlerror.List{o.Present(ctx, o.broken)}}
}

func (o *operation) respond(ctx context.Context, event offer, next graphql.ResponseHandler) (text []byte, shareable bool) {
	ctx, r := o.beginResponse(ctx)
	defer r.cancel()
	consulted := command.Consultations(ctx)
	event.accept()
	root := graphql.CollectFields(o.context, o.context.Operation.SelectionSet, []string{"Subscription"})[0]
	resolved := next(rounds.Under(ctx, root.Field))
	if resolved == nil { // the subscriber has gone
		return nil, false
	}
	return r.appendTo(nil, resolved.Data), r.flawless() && command.Consultations(ctx) == consulted
}

// Stream is the body of a subscription's resolver. It runs produce until that returns, which it must
// once ctx ends; an error ends the stream as a failure. send reports false once the subscriber has
// gone. Each event's fields get fresh loaders; produce itself must not use them.
func Stream[T any](ctx context.Context, produce func(send func(T) bool) error) <-chan T {
	o := operationOf(ctx)
	o.offers = make(chan offer)
	accepted := make(chan T, 1)
	go func() {
		defer close(o.offers)
		defer func() {
			if value := recover(); value != nil {
				o.broken = recovered(ctx, value)
			}
		}()
		o.broken = produce(func(event T) bool {
			next := offer{accept: func() { accepted <- event }}
			if shareable, ok := any(event).(Shareable); ok {
				next.identity = shareable.Identity()
			}
			select {
			case o.offers <- next:
				return true
			case <-ctx.Done():
				return false
			}
		})
	}()
	return accepted
}

// question is all that a response depends on, beside its event and its caller.
type question struct {
	tenant, reach, query, operation string
	variables                       graph.JSON
}

type responseKey struct {
	asked unique.Handle[question]
	event any
}

type sharedResponse struct {
	once sync.Once
	// text stays nil if the first subscriber's response was its own.
	text []byte
}

// responses holds the recent responses to Shareable events.
type responses struct{ recent sync.Map }

// get returns the response to an event, which respond makes unless another subscriber's will do.
func (r *responses) get(asked unique.Handle[question], event any, respond func() (text []byte, shareable bool)) (text []byte) {
	if event == nil {
		text, _ = respond()
		return text
	}
	key := responseKey{asked, event}
	entry, _ := r.recent.LoadOrStore(key, &sharedResponse{})
	shared, first := entry.(*sharedResponse), false
	shared.once.Do(func() {
		time.AfterFunc(sharedFor, func() { r.recent.Delete(key) })
		var shareable bool
		first = true
		if text, shareable = respond(); shareable {
			shared.text = text
		}
	})
	switch {
	case shared.text != nil:
		return shared.text
	case !first:
		text, _ = respond()
	}
	return text
}
