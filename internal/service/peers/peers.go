// Package peers lets a service ask the others, through the graph. Never ask while a transaction is open.
package peers

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/kernel/cache"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

const (
	timeout = 30 * time.Second
	// A service's token is used for tokenUse, and lasts longer to allow for other machines' clocks.
	tokenUse, tokenLife = 5 * time.Second, 10 * time.Minute
)

// Transport sends a request to the gateway, and returns the JSON response.
type Transport func(ctx context.Context, request *wire.Request) ([]byte, error)

// Client is one service's way to the graph. A nil one has no way.
type Client struct {
	service string
	send    Transport
	secret  auth.Secret
	tokens  *cache.Cache[string, signed]
}

type signed struct {
	header http.Header
	at     time.Time
}

// New returns the named service's client, or nil if there is no transport.
func New(service string, send Transport, secret auth.Secret) *Client {
	if send == nil {
		return nil
	}
	return &Client{service, send, secret, cache.New[string, signed](1024)}
}

// ErrNoGateway is the error of a nil Client.
var ErrNoGateway error = &graph.Error{
	Code:    wire.CodeUnavailable,
	Message: "this needs another service, and cannot reach it; set gateway_url in the config file",
}

// IsAbsent reports whether an operation failed because its service is not a part of the deployment.
func IsAbsent(err error) bool {
	coded, _ := errors.AsType[*graph.Error](err)
	return coded != nil && coded.Code == wire.CodeValidationFailed
}

// Variables are an operation's.
type Variables = map[string]any

// AskAsService runs an operation that can read all of one tenant and change nothing, and decodes its data.
// Any error in the response is a *graph.Error with the code of the first.
func (c *Client) AskAsService(ctx context.Context, tenant, query string, variables Variables, into any) error {
	if c == nil {
		return ErrNoGateway
	}
	identity := &wire.Identity{Tenant: tenant, Subject: "rungraph/" + c.service, Roles: []string{"viewer"}, Service: true, Expires: time.Now().Add(tokenLife)}
	token, ok := c.tokens.Get(tenant)
	if !ok || time.Since(token.at) > tokenUse {
		token = signed{http.Header{}, time.Now()}
		if text, err := c.secret.Sign(auth.ServiceTokens, *identity); err == nil {
			token.header.Set("Authorization", "Bearer "+text)
		} else if !errors.Is(err, auth.ErrNoSecret) { // in memory, the identity alone will do
			return err
		}
		c.tokens.Put(tenant, token, 1)
	}
	return c.ask(ctx, &wire.Request{Query: query, Identity: identity, Header: token.header}, variables, into)
}

func (c *Client) ask(ctx context.Context, request *wire.Request, variables Variables, into any) error {
	if variables != nil {
		request.Variables = []byte(graph.EncodeJSON(variables))
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	response := struct {
		Data   any
		Errors gqlerror.List
	}{Data: into}
	text, err := c.send(ctx, request)
	if err == nil {
		err = json.Unmarshal(text, &response)
	}
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		response.Errors = refusal.Errors
	} else if err != nil {
		return &graph.Error{Code: wire.CodeUnavailable, Message: "the gateway cannot be reached", Cause: err}
	}
	if len(response.Errors) == 0 {
		return nil
	}
	code, ok := response.Errors[0].Extensions["code"].(string)
	if !ok {
		code = wire.CodeUnavailable
	}
	return &graph.Error{Code: code, Message: response.Errors[0].Message}
}
