package upstream

import (
	"context"
	"errors"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Local calls a subgraph of this process, with the client's identity. It needs neither retries nor
// a breaker.
type Local struct {
	client
	engine wire.Engine
	// expired is the cause of a fetch's context when the timeout has passed.
	expired *wire.Refusal
}

// NewLocal returns the client of engine.
func NewLocal(engine wire.Engine, options Options) *Local {
	l := &Local{client: newClient(options), engine: engine}
	l.expired = l.timedOut()
	return l
}

// Fetch implements execute.Subgraph.
func (l *Local) Fetch(ctx context.Context, call *execute.Call, dst []byte) (response []byte, err error) {
	deadline := time.Now().Add(l.Timeout)
	if !l.acquire(ctx, deadline) {
		if call.Kind == ast.Mutation {
			return dst, withOutcome(l.late(ctx), false)
		}
		return dst, l.late(ctx)
	}
	defer l.release()
	defer l.rescue(ctx, &err)

	limited, cancel := context.WithDeadlineCause(ctx, deadline, l.expired)
	defer cancel()
	operation, err := l.prepare(limited, call)
	if err != nil {
		return dst, err
	}
	response = operation.Execute(limited, dst)
	// A late mutation keeps its own answer, which says more than a timeout would.
	if limited.Err() != nil && call.Kind != ast.Mutation {
		return dst, l.late(ctx)
	}
	if sharer, ok := operation.(wire.Sharer); ok {
		call.Impersonal = sharer.Impersonal()
	}
	return response, nil
}

// Subscribe implements execute.Subgraph.
func (l *Local) Subscribe(ctx context.Context, call *execute.Call, emit func([]byte) error) (err error) {
	defer l.rescue(ctx, &err)
	operation, err := l.prepare(ctx, call)
	if err != nil {
		return err
	}
	var emitErr error
	err = operation.Subscribe(ctx, func(response []byte) error {
		emitErr = emit(response)
		return emitErr
	})
	switch {
	case emitErr != nil:
		return emitErr
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return l.failure(ctx, err)
	}
	return nil
}

func (l *Local) prepare(ctx context.Context, call *execute.Call) (wire.Operation, error) {
	request := &wire.Request{Query: call.Query, OperationName: call.OperationName, Variables: call.Variables, Header: l.forwardedHeader(call)}
	if call.Client != nil {
		request.Identity = call.Client.Identity
	}
	operation, err := l.engine.Prepare(ctx, request)
	if err != nil {
		return nil, l.failure(ctx, err)
	}
	return operation, nil
}

func (l *Local) failure(ctx context.Context, err error) *wire.Refusal {
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		return l.relay(refusal.Status, refusal.Errors)
	}
	l.Log.ErrorContext(ctx, "a subgraph failed", "subgraph", l.Name, "error", err)
	return l.internal()
}

// rescue keeps a subgraph's panic from ending the process, as fetches run on goroutines of their own.
func (l *Local) rescue(ctx context.Context, err *error) {
	if value := recover(); value != nil {
		l.Log.ErrorContext(ctx, "a subgraph panicked", "subgraph", l.Name, "panic", value, "stack", string(debug.Stack()))
		*err = l.internal()
	}
}

func (l *Local) internal() *wire.Refusal {
	return l.relay(http.StatusInternalServerError, gqlerror.List{{Message: "internal error"}})
}
