// Package api is the typed client of the public API, for the commands that talk to a server.
package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Khan/genqlient/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

const (
	timeout    = 70 * time.Second // above the default of limits.time
	mostAnswer = 256 << 20
)

// Client talks to one server as one caller.
type Client struct {
	// URL has no /graphql.
	URL   string
	Token func(context.Context) (string, error)
}

// As returns a client of the same server with another token.
func (c *Client) As(token string) *Client {
	return &Client{c.URL, func(context.Context) (string, error) { return token, nil }}
}

// Refusal is a command's userErrors.
type Refusal struct{ Code, Message string }

func (r *Refusal) Error() string { return r.Message }

// IsRefusal reports whether the server took a command, and said no.
func IsRefusal(err error) bool {
	_, ok := errors.AsType[*Refusal](err)
	return ok
}

// Outage is a failure that may pass. The command may or may not have been done.
type Outage struct{ error }

// IsOutage reports whether asking again may help.
func IsOutage(err error) bool {
	_, ok := errors.AsType[Outage](err)
	return ok
}

// Response is a GraphQL response.
type Response struct {
	Data   json.RawMessage `json:"data,omitempty"`
	Errors gqlerror.List   `json:"errors,omitempty"`
}

// Send returns the response to a request. Its errors are for Err to tell.
func (c *Client) Send(ctx context.Context, request *graphql.Request) (*Response, error) {
	token, err := c.Token(ctx)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	post, err := http.NewRequestWithContext(limited, http.MethodPost, c.URL+"/graphql", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	post.Header.Set("Content-Type", "application/json")
	if token != "" {
		post.Header.Set("Authorization", "Bearer "+token)
	}
	answer, err := http.DefaultClient.Do(post)
	if err == nil {
		defer func() { _ = answer.Body.Close() }()
		body, err = io.ReadAll(io.LimitReader(answer.Body, mostAnswer))
	}
	if err != nil {
		return nil, c.Unreachable(ctx, err)
	}
	var response Response
	if json.Unmarshal(body, &response) == nil && (response.Data != nil || len(response.Errors) > 0) {
		return &response, nil
	}
	if answer.StatusCode >= http.StatusInternalServerError || answer.StatusCode == http.StatusTooManyRequests {
		return nil, Outage{fmt.Errorf("%s answered %s; try again", c.URL, answer.Status)}
	}
	return nil, fmt.Errorf("%s answered %s, and not as rungraph does; check --url or RUNGRAPH_URL", c.URL, answer.Status)
}

// Unreachable explains a failure to get any answer.
func (c *Client) Unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return Outage{fmt.Errorf("cannot reach %s (%w); start it with `rungraph serve`, or set --url or RUNGRAPH_URL", c.URL, err)}
}

// Err returns the first error or the refusal in a response, with what to do next.
func (r *Response) Err() error {
	if len(r.Errors) == 0 {
		return refusalIn(r.Data)
	}
	message := r.Errors[0].Message
	code, _ := r.Errors[0].Extensions["code"].(string)
	switch code {
	case wire.CodeUnauthenticated:
		return fmt.Errorf("%s; run `rungraph login`, or set RUNGRAPH_TOKEN to what `rungraph token` prints on the server", message)
	case wire.CodeForbidden:
		return fmt.Errorf("%s; ask an admin for a token that allows it, and set RUNGRAPH_TOKEN or run `rungraph login` again", message)
	case wire.CodeUnavailable, wire.CodeInternal, wire.CodeLimitExceeded:
		return Outage{errors.New(message)}
	}
	return errors.New(message)
}

func refusalIn(data json.RawMessage) error {
	var payloads map[string]struct{ UserErrors []Refusal }
	_ = json.Unmarshal(data, &payloads) // a field of another shape is no payload
	for _, payload := range payloads {
		var messages []string
		for _, refusal := range payload.UserErrors {
			messages = append(messages, refusal.Message)
		}
		if len(messages) > 0 {
			return &Refusal{payload.UserErrors[0].Code, strings.Join(messages, "; ")}
		}
	}
	return nil
}

// ErrNotInGraph is the error of an operation that the server's schema lacks.
var ErrNotInGraph = errors.New("upgrade the server, or add the missing service to its graph with `rungraph compose --all`")

// MakeRequest implements graphql.Client.
func (c *Client) MakeRequest(ctx context.Context, request *graphql.Request, into *graphql.Response) error {
	response, err := c.Send(ctx, request)
	if err != nil {
		return err
	}
	if len(response.Errors) > 0 && response.Errors[0].Extensions["code"] == wire.CodeValidationFailed {
		return fmt.Errorf("%s; %w", response.Errors[0].Message, ErrNotInGraph)
	}
	if err := response.Err(); err != nil {
		return err
	}
	return json.Unmarshal(response.Data, into.Data)
}

// Patient sends a request again each second for as long as the server is out. So it is for requests that are safe to repeat.
type Patient struct {
	*Client
	// Waiting is told of each failure.
	Waiting func(error)
}

// MakeRequest implements graphql.Client.
func (p Patient) MakeRequest(ctx context.Context, request *graphql.Request, into *graphql.Response) error {
	for {
		err := p.Client.MakeRequest(ctx, request, into)
		if !IsOutage(err) {
			return err
		}
		p.Waiting(err)
		select {
		case <-ctx.Done():
			return err
		case <-time.After(time.Second):
		}
	}
}

// Brief is a client whose requests are sent Briefly.
type Brief struct{ *Client }

// MakeRequest implements graphql.Client.
func (b Brief) MakeRequest(ctx context.Context, request *graphql.Request, into *graphql.Response) error {
	_, err := Briefly(ctx, func() (any, error) { return nil, b.Client.MakeRequest(ctx, request, into) })
	return err
}

// Briefly sends a request that is safe to repeat again for three seconds, which is enough for a proxy to pass over a lost replica.
func Briefly[Answer any](ctx context.Context, send func() (Answer, error)) (Answer, error) {
	for pause := 100 * time.Millisecond; ; pause *= 2 {
		answer, err := send()
		if !IsOutage(err) || pause > 2*time.Second {
			return answer, err
		}
		select {
		case <-ctx.Done():
			return answer, err
		case <-time.After(pause):
		}
	}
}

// PageInfo tells where a list goes on.
type PageInfo struct {
	HasNextPage bool   `json:"hasNextPage"`
	EndCursor   string `json:"endCursor"`
}

// Collect returns the first nodes of a list, up to the most.
func Collect[Node any](most int, page func(first int, after string) ([]Node, PageInfo, error)) ([]Node, error) {
	all := []Node{}
	for next := (PageInfo{HasNextPage: true}); next.HasNextPage && len(all) < most; {
		nodes, info, err := page(min(most-len(all), 500), next.EndCursor)
		if err != nil {
			return nil, err
		}
		all, next = append(all, nodes...), info
	}
	return all, nil
}
