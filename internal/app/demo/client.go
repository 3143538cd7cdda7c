package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// vars is an operation's variables, or an input object among them.
type vars = map[string]any

// actor is one caller of the public API.
type actor struct {
	url string
	// token signs a new token each time, so that the demo can run for days.
	token func() (string, error)
}

// query decodes the value of the operation's root field, which must have the alias "it".
func (a actor) query(ctx context.Context, operation string, variables vars, into any) error {
	token, err := a.token()
	if err != nil {
		return err
	}
	body, err := json.Marshal(vars{"query": operation, "variables": variables})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct {
		Data   struct{ It any }
		Errors []struct{ Message string }
	}
	answer.Data.It = into
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return err
	}
	if len(answer.Errors) > 0 {
		return errors.New(answer.Errors[0].Message)
	}
	return nil
}

// object is what the simulation needs to know of anything that a command returns.
type object struct {
	ID, State    string
	FencingToken *string
}

// errRefused marks a user error. People act on the same objects, so the simulation expects some.
var errRefused = errors.New("refused")

// command runs a mutation whose payload's object has the alias "object".
func (a actor) command(ctx context.Context, parameters, call, selection string, variables vars) (object, error) {
	var payload struct {
		Object     object
		UserErrors []struct{ Message string }
	}
	operation := fmt.Sprintf(`mutation(%s) { it: %s { %s userErrors { message } } }`, parameters, call, selection)
	err := a.query(ctx, operation, variables, &payload)
	if err == nil && len(payload.UserErrors) > 0 {
		err = fmt.Errorf("%s %w: %s", call, errRefused, payload.UserErrors[0].Message)
	}
	return payload.Object, err
}

// create runs a mutation that takes only an input.
func (a actor) create(ctx context.Context, mutation, inputType, selection string, input vars) (object, error) {
	return a.command(ctx, "$input: "+inputType+"!", mutation+"(input: $input)", selection, vars{"input": input})
}

// report runs a mutation that takes an id and an input.
func (a actor) report(ctx context.Context, mutation, id, inputType string, input vars) error {
	_, err := a.command(ctx, "$id: ID!, $input: "+inputType+"!", mutation+"(id: $id, input: $input)", "", vars{"id": id, "input": input})
	return err
}

// act runs a mutation that takes an id and a reason.
func (a actor) act(ctx context.Context, mutation, id, reason string) error {
	_, err := a.command(ctx, "$id: ID!, $reason: String", mutation+"(id: $id, reason: $reason)", "", vars{"id": id, "reason": reason})
	return err
}
