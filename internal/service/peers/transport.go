package peers

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"go.opentelemetry.io/otel/propagation"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// InMemory reaches a gateway of this process. It calls gateway for each request, since the services are made first.
func InMemory(gateway func() wire.Engine) Transport {
	return func(ctx context.Context, request *wire.Request) ([]byte, error) {
		// The caller's context holds its own response's state, which must not reach another.
		fresh, cancel := context.WithCancel(context.Background())
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		operation, err := gateway().Prepare(fresh, request)
		if err != nil {
			return nil, err
		}
		return operation.Execute(fresh, nil), ctx.Err()
	}
}

// OverHTTP reaches the gateway at a URL, and reads at most that much of an answer.
func OverHTTP(url string, responseBytes int) Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 32
	client := &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return func(ctx context.Context, request *wire.Request) ([]byte, error) {
		authorization := request.Header.Get("Authorization")
		if authorization == "" {
			return nil, auth.ErrNoSecret
		}
		payload := graph.EncodeJSON(map[string]any{"query": request.Query, "variables": request.Variables})
		post, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(string(payload)))
		if err != nil {
			return nil, err
		}
		post.Header = http.Header{"Authorization": {authorization}, "Content-Type": {"application/json"}, "Accept": {"application/json"}}
		propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(post.Header))
		response, err := client.Do(post)
		if err != nil {
			return nil, err
		}
		defer func() { _ = response.Body.Close() }()
		if !strings.Contains(response.Header.Get("Content-Type"), "json") {
			return nil, fmt.Errorf("gateway_url answered %s, and not with JSON", response.Status)
		}
		return io.ReadAll(io.LimitReader(response.Body, int64(responseBytes)))
	}
}
