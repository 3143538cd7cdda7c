package supergraphfile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/textfile"
)

const (
	serviceRequest    = `{"query":"query SubgraphIntrospectQuery { _service { sdl } }"}`
	introspectTimeout = 30 * time.Second
	maxAnswerBytes    = 64 << 20
)

// A redirect is not followed: it would carry the headers to another host, or turn the POST into a GET.
var client = &http.Client{
	Timeout:       introspectTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Introspect asks the running subgraph at url for its schema, sending header with the request.
func Introspect(ctx context.Context, url string, header http.Header) (sdl string, err error) {
	address, err := parseURL(url)
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(serviceRequest))
	if err != nil {
		return "", err
	}
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/graphql-response+json, application/json")
	for name, values := range header {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	request.Host = request.Header.Get("Host")

	response, err := client.Do(request)
	if err != nil {
		return "", fmt.Errorf("cannot fetch the schema: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	if sdl, err = readAnswer(response); err != nil {
		return "", fmt.Errorf("cannot fetch the schema from %s: %w", address.Redacted(), err)
	}
	return sdl, nil
}

func readAnswer(response *http.Response) (string, error) {
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		return "", fmt.Errorf("it answered %s; check the credentials in its introspection headers", response.Status)
	}
	if location := response.Header.Get("Location"); location != "" {
		return "", fmt.Errorf("it redirects to %s; use that address", location)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	if err != nil {
		return "", err
	}
	if len(body) > maxAnswerBytes {
		return "", fmt.Errorf("its answer is over %d MiB", maxAnswerBytes>>20)
	}
	var answer struct {
		Data struct {
			Service struct{ SDL string } `json:"_service"`
		}
		Errors []struct{ Message string }
	}
	if body, err = textfile.Decode(body); err != nil || json.Unmarshal(body, &answer) != nil {
		return "", fmt.Errorf("it answered %s, and not in GraphQL's JSON; check the URL's path", response.Status)
	}
	switch {
	case answer.Data.Service.SDL != "":
		return answer.Data.Service.SDL, nil
	case len(answer.Errors) > 0:
		return "", fmt.Errorf("it answered %q; it must be a Federation subgraph that allows { _service { sdl } }", answer.Errors[0].Message)
	case response.StatusCode != http.StatusOK:
		return "", fmt.Errorf("it answered %s", response.Status)
	}
	return "", errors.New("its answer has no _service.sdl; it must be a Federation subgraph")
}
