package mcpproxy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// DefaultWait is below the minute after which clients give up.
const DefaultWait = 50 * time.Second

// Graph runs an operation, and returns its data. Its error is that of the first of the response's errors.
type Graph func(ctx context.Context, query string, variables map[string]any) (json.RawMessage, error)

// Gate is how a session's calls are admitted.
type Gate struct {
	// Server is the name under which the server's tools are in the catalogue.
	Server string
	// Ask acts as the caller. Import, unless it is nil, acts as an admin, and accepts a server's first list.
	Ask, Import Graph
	// Run, Attempt and Fence may be empty.
	Project, Run, Attempt, Fence string
	// URL is the dashboard's.
	URL string
	// Wait is how long a call waits for approval before it answers that it still does.
	Wait time.Duration
}

// refused is the userErrors of a command.
type refused struct{ code, message string }

func (r refused) Error() string { return r.message }

// command runs a mutation whose one field is called it.
func command[Payload any](ctx context.Context, graph Graph, query string, variables map[string]any) (payload Payload, _ error) {
	data, err := graph(ctx, query, variables)
	if err != nil {
		return payload, err
	}
	it := objectOf(data)["it"]
	var problems struct {
		UserErrors []struct{ Code, Message string }
	}
	if err := errors.Join(json.Unmarshal(it, &problems), json.Unmarshal(it, &payload)); err != nil || len(problems.UserErrors) == 0 {
		return payload, err
	}
	var messages []string
	for _, problem := range problems.UserErrors {
		messages = append(messages, problem.Message)
	}
	return payload, refused{problems.UserErrors[0].Code, strings.Join(messages, "; ")}
}

// standing is whether a listed tool may be used: only if it has a version.
type standing struct {
	Name, Version, Problem string
	TimeoutSeconds         int
}

// pin tells rungraph what the server lists. With accept, that also accepts it.
func (g Gate) pin(ctx context.Context, tools []json.RawMessage, accept bool) ([]standing, error) {
	graph, field := g.Ask, "mcpToolsReport(input: $input)"
	if accept {
		field = "mcpToolsAccept(input: $input)"
	} else if g.Import != nil {
		graph, field = g.Import, "mcpToolsAccept(input: $input, ifFirst: true)"
	}
	payload, err := command[struct{ Tools []standing }](ctx, graph,
		`mutation McpTools($input: McpToolsInput!) { it: `+field+` { tools { name version problem timeoutSeconds } userErrors { code message } } }`,
		map[string]any{"input": map[string]any{"mcpServerId": g.Server, "tools": tools}})
	if err == nil && len(payload.Tools) != len(tools) {
		err = fmt.Errorf("rungraph answered for %d tools of %d", len(payload.Tools), len(tools))
	}
	return payload.Tools, err
}

// invocation is rungraph's record of a call.
type invocation struct {
	ID, State, EffectiveClass, FailureClass string
	PolicyDecision                          struct{ Explanation string }
	Approval                                struct{ DecidedBy, Reason string }
}

type invocationPayload struct{ Invocation invocation }

const (
	// approvalSeconds is how long a call may take to be approved and asked for again.
	approvalSeconds  = 3600
	invocationFields = `id state effectiveClass failureClass policyDecision { explanation } approval { decidedBy reason }`
)

func (g Gate) request(ctx context.Context, key string, tool standing, arguments json.RawMessage) (invocation, error) {
	input := map[string]any{
		"idempotencyKey": key, "projectId": g.Project, "callerKind": "Agent", "toolId": g.Server + "/" + tool.Name, "toolVersion": tool.Version,
		"declaredClass": "READ", "arguments": arguments, "approvalSeconds": approvalSeconds, "resume": true, "start": true,
	}
	for name, value := range map[string]string{"runId": g.Run, "attemptId": g.Attempt, "fencingToken": g.Fence} {
		if value != "" {
			input[name] = value
		}
	}
	payload, err := command[invocationPayload](ctx, g.Ask, `mutation McpRequest($input: InvocationRequestInput!) {
		it: invocationRequest(input: $input) { invocation { id state effectiveClass } userErrors { code message } } }`, map[string]any{"input": input})
	return payload.Invocation, err
}

func (g Gate) read(ctx context.Context, id string) (invocation, error) {
	return command[invocation](ctx, g.Ask, `query McpCall($id: ID!) { it: invocation(id: $id) { `+invocationFields+` } }`, map[string]any{"id": id})
}

func (g Gate) start(ctx context.Context, key, id string) (invocation, error) {
	payload, err := command[invocationPayload](ctx, g.Ask, `mutation McpStart($id: ID!, $key: String) {
		it: invocationStart(id: $id, idempotencyKey: $key) { invocation { id state effectiveClass } userErrors { code message } } }`, map[string]any{"id": id, "key": key})
	return payload.Invocation, err
}

// complete tries for a while, since a write that is not reported needs a person. After that the call's own timeout settles it.
func (g Gate) complete(id string, result map[string]any) {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	for ctx.Err() == nil {
		_, err := command[struct{}](ctx, g.Ask, `mutation McpComplete($id: ID!, $input: InvocationResultInput!) {
			it: invocationComplete(id: $id, input: $input) { userErrors { code message } } }`, map[string]any{"id": id, "input": result})
		if _, final := errors.AsType[refused](err); final || err == nil {
			return
		}
		sleep(ctx, time.Second)
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
