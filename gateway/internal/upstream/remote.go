package upstream

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Remote calls a subgraph over the network.
type Remote struct {
	client
	url, socketURL string
	standard       *http.Client
	// direct carries the queries where it can, and is nil elsewhere.
	direct  *pool
	breaker breaker
	// probes counts the fetches in flight that an open breaker let through.
	probes atomic.Int64
	// warned is when an outage was last logged, in Unix seconds.
	warned atomic.Int64
}

// NewRemote returns the client of the subgraph at address. It subscribes at socketAddress, or at
// address when that is empty. It connects only when it is called.
func NewRemote(address, socketAddress string, options Options) (*Remote, error) {
	target, err := parseURL(address, "http", "https")
	if err != nil {
		return nil, err
	}
	socketAddress = cmp.Or(socketAddress, address)
	if _, err := parseURL(socketAddress, "ws", "wss", "http", "https"); err != nil {
		return nil, err
	}
	return &Remote{
		client:    newClient(options),
		url:       address,
		socketURL: socketAddress,
		standard:  newStandardClient(),
		direct:    newPool(target),
		breaker:   breaker{threshold: options.BreakerFailures, cooldown: options.BreakerCooldown},
	}, nil
}

func parseURL(address string, schemes ...string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || !slices.Contains(schemes, parsed.Scheme) {
		return nil, fmt.Errorf("%q is not a URL that starts with %s://", address, strings.Join(schemes, ":// or "))
	}
	return parsed, nil
}

// Close drops the idle connections. The subgraph can still be called.
func (r *Remote) Close() {
	r.standard.CloseIdleConnections()
	if r.direct != nil {
		r.direct.closeIdle()
	}
}

// fault is a failed attempt to fetch.
type fault struct {
	refusal *wire.Refusal
	// cause is for the log only, since it can hold an address.
	cause error
	blame blame
	// transient is set when another attempt may do better.
	transient bool
	// unsent and answered are the two cases in which a mutation's outcome is known.
	unsent, answered bool
}

// Fetch implements execute.Subgraph.
func (r *Remote) Fetch(ctx context.Context, call *execute.Call, dst []byte) ([]byte, error) {
	response, failed := r.fetch(ctx, call, dst)
	switch {
	case failed == nil:
		return response, nil
	case call.Kind == ast.Mutation && !failed.answered:
		return dst, withOutcome(failed.refusal, !failed.unsent)
	}
	return dst, failed.refusal
}

func (r *Remote) fetch(ctx context.Context, call *execute.Call, dst []byte) ([]byte, *fault) {
	var tenant string
	if call.Client != nil && call.Client.Identity != nil {
		tenant = call.Client.Identity.Tenant
	}
	now := time.Now()
	allowed, probe := r.breaker.allow(tenant, now)
	if !allowed {
		return nil, &fault{refusal: r.breakerOpen(), unsent: true}
	}
	if probe {
		defer r.probes.Add(-1)
		// Probes of a subgraph that hangs would pile up, until they held all of their tenant's turns.
		if r.probes.Add(1) > patientProbes && call.Kind != ast.Mutation {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, patientProbes*r.BreakerCooldown, r.breakerOpen())
			defer cancel()
		}
	}
	deadline := now.Add(r.Timeout)
	if ctx.Err() != nil || !r.acquire(ctx, deadline) {
		return nil, &fault{refusal: r.late(ctx), unsent: true}
	}
	defer r.release()

	retries := r.Retries
	if call.Kind == ast.Mutation || probe {
		retries = 0
	}
	response, failed := r.attempt(ctx, call, deadline, dst)
	for wait := r.backoff; failed != nil && failed.transient && retries > 0 && pause(ctx, wait, deadline); retries-- {
		response, failed = r.attempt(ctx, call, deadline, dst)
		wait = min(3*wait, maxBackoff)
	}

	switch {
	case failed == nil || failed.answered && failed.blame == blameNobody:
		if r.breaker.succeed(tenant) {
			r.Log.InfoContext(ctx, "a subgraph is back", "subgraph", r.Name)
		}
	case failed.blame != blameNobody:
		r.breaker.fail(tenant, failed.blame, time.Now())
		r.warn(ctx, cmp.Or(failed.cause, error(failed.refusal)))
	}
	return response, failed
}

const (
	maxBackoff = time.Second
	// patientProbes at once get the subgraph's whole timeout. More get only as many cooldowns.
	patientProbes = 4
)

func (r *Remote) breakerOpen() *wire.Refusal {
	return r.unavailable("is unavailable: its last calls failed, so the circuit breaker is open")
}

// pause waits for about wait, and reports whether there is time left to try again.
func pause(ctx context.Context, wait time.Duration, deadline time.Time) bool {
	wait += rand.N(wait/4 + 1)
	if time.Until(deadline) <= wait {
		return false
	}
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}

// warn logs an outage, at most once a second.
func (r *Remote) warn(ctx context.Context, cause error) {
	if now := time.Now().Unix(); r.warned.Swap(now) != now {
		r.Log.WarnContext(ctx, "a subgraph is failing", "subgraph", r.Name, "error", cause)
	}
}

var (
	errTooLarge = errors.New("the response is too large")
	// errUnreachable wraps an error that came before anything was sent.
	errUnreachable = errors.New("no connection")
)

func (r *Remote) attempt(ctx context.Context, call *execute.Call, deadline time.Time, dst []byte) ([]byte, *fault) {
	post := r.postStandard
	if r.direct != nil && call.Kind != ast.Mutation {
		post = r.postDirect
	}
	status, response, err := post(ctx, call, deadline, dst)
	unsent := errors.Is(err, errUnreachable)
	switch {
	case err == nil:
		return response, r.judge(call, status, response[len(dst):])
	case ctx.Err() != nil:
		return nil, &fault{refusal: r.late(ctx), unsent: unsent}
	case errors.Is(err, errTooLarge):
		return nil, &fault{refusal: r.tooLarge()}
	case unsent:
		return nil, &fault{refusal: r.unavailable("is unavailable: it cannot be reached"), cause: err, blame: blameSubgraph, transient: true, unsent: true}
	case !time.Now().Before(deadline):
		return nil, &fault{refusal: r.late(ctx), blame: blameTenant}
	}
	return nil, &fault{refusal: r.unavailable("is unavailable: the connection was lost"), cause: err, blame: blameTenant, transient: true}
}

// judge returns nil for a response that the executor should read.
func (r *Remote) judge(call *execute.Call, status int, body []byte) *fault {
	if status/100 == 2 {
		// The executor parses the body. A mutation's is checked here too, to tell of its outcome.
		body = bytes.TrimSpace(body)
		if len(body) > 1 && body[0] == '{' && body[len(body)-1] == '}' && (call.Kind != ast.Mutation || json.Valid(body)) {
			return nil
		}
		return &fault{refusal: r.unavailable("sent an answer that is not complete JSON"), blame: blameTenant}
	}

	var response struct {
		Data   json.RawMessage
		Errors gqlerror.List
	}
	if json.Unmarshal(body, &response) != nil {
		response.Data, response.Errors = nil, nil
	}
	if bytes.HasPrefix(response.Data, []byte("{")) {
		return nil
	}
	failed := &fault{refusal: r.relay(status, response.Errors), answered: status < http.StatusInternalServerError}
	if len(response.Errors) == 0 && status/100 != 4 {
		failed.refusal = r.unavailable("is unavailable: it answered with HTTP %d", status)
	}
	switch {
	case status == http.StatusBadGateway || status == http.StatusServiceUnavailable:
		failed.blame, failed.transient = blameSubgraph, true
	case status >= http.StatusInternalServerError:
		failed.blame = blameTenant
	}
	return failed
}

// appendRequest appends the JSON form of a call.
func appendRequest(dst []byte, call *execute.Call) []byte {
	query := call.QueryJSON
	if len(query) == 0 {
		query, _ = json.Marshal(call.Query) // a string always encodes
	}
	dst = append(append(dst, `{"query":`...), query...)
	if call.OperationName != "" {
		// A GraphQL name needs no escapes.
		dst = append(append(append(dst, `,"operationName":"`...), call.OperationName...), '"')
	}
	if len(call.Variables) > 0 {
		dst = append(append(dst, `,"variables":`...), call.Variables...)
	}
	return append(dst, '}')
}
