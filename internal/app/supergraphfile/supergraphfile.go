// Package supergraphfile reads the list of subgraphs from a supergraph.yaml in Rover's format.
package supergraphfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/goccy/go-yaml"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/kernel/textfile"
)

type file struct {
	FederationVersion string           `yaml:"federation_version"`
	Subgraphs         map[string]entry `yaml:"subgraphs"`
}

type entry struct {
	RoutingURL string `yaml:"routing_url"`
	Schema     struct {
		File                 string            `yaml:"file"`
		SDL                  string            `yaml:"sdl"`
		SubgraphURL          string            `yaml:"subgraph_url"`
		IntrospectionHeaders map[string]string `yaml:"introspection_headers"`

		// Rover's registry source is read only to be refused by name.
		GraphRef string `yaml:"graphref"`
		Subgraph string `yaml:"subgraph"`
	} `yaml:"schema"`
}

var federationVersion = regexp.MustCompile(`^(|[=v]?[012](\.\d+){0,2}(-[\w.]+)?|latest-[012])$`)

// Load returns the subgraphs that the file at path lists, by name, each with its schema read or
// fetched. Its error covers every subgraph that failed.
func Load(ctx context.Context, path string) ([]gateway.Subgraph, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	entries, err := parse(text, filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}

	names := slices.Sorted(maps.Keys(entries))
	subgraphs, failures := make([]gateway.Subgraph, len(names)), make([]error, len(names))
	var loading sync.WaitGroup
	for i, name := range names {
		loading.Go(func() {
			var err error
			if subgraphs[i], err = entries[name].load(ctx, name, filepath.Dir(path)); err != nil {
				failures[i] = fmt.Errorf("%s: subgraph %q: %w", path, name, err)
			}
		})
	}
	loading.Wait()
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	return subgraphs, nil
}

func parse(text []byte, dir string) (map[string]entry, error) {
	var f file
	decoder := yaml.NewDecoder(bytes.NewReader(text), yaml.Strict())
	if err := decoder.Decode(&f); err != nil && !errors.Is(err, io.EOF) {
		// The library's own text quotes the nearby lines, which may hold a token.
		if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
			return nil, fmt.Errorf("line %d: %s%s", located.GetToken().Position.Line, located.GetMessage(), textfile.YAMLHint(text))
		}
		return nil, err
	}
	if err := decoder.Decode(&file{}); !errors.Is(err, io.EOF) {
		return nil, errors.New("it holds more than one YAML document; list all subgraphs in the first")
	}
	if err := expand(&f.FederationVersion, dir); err != nil {
		return nil, err
	}
	if !federationVersion.MatchString(f.FederationVersion) {
		return nil, fmt.Errorf("federation_version %q is not a version of Federation 1 or 2; write 2", f.FederationVersion)
	}
	if len(f.Subgraphs) == 0 {
		return nil, errors.New(`it lists no subgraphs; add them by name under "subgraphs"`)
	}
	return f.Subgraphs, nil
}

func (e entry) load(ctx context.Context, name, dir string) (gateway.Subgraph, error) {
	err := errors.Join(expand(&e.RoutingURL, dir), expand(&e.Schema.File, dir), expand(&e.Schema.SubgraphURL, dir))
	if err != nil {
		return gateway.Subgraph{}, err
	}
	if e.RoutingURL == "" {
		e.RoutingURL = e.Schema.SubgraphURL
	}
	if err := e.check(); err != nil {
		return gateway.Subgraph{}, err
	}
	sdl, err := e.readSchema(ctx, dir)
	return gateway.Subgraph{Name: name, URL: e.RoutingURL, SDL: sdl}, err
}

func (e entry) check() error {
	sources := slices.DeleteFunc([]string{e.Schema.File, e.Schema.SDL, e.Schema.SubgraphURL}, func(s string) bool { return s == "" })
	switch {
	case e.Schema.GraphRef != "" || e.Schema.Subgraph != "":
		return errors.New("a schema cannot be fetched from a registry by graphref; use file, subgraph_url or sdl")
	case len(sources) != 1:
		return errors.New("schema needs exactly one of file, subgraph_url and sdl")
	case len(e.Schema.IntrospectionHeaders) > 0 && e.Schema.SubgraphURL == "":
		return errors.New("introspection_headers go only with subgraph_url")
	case e.RoutingURL == "":
		return errors.New("routing_url is missing; give the address of the subgraph's GraphQL endpoint")
	}
	_, err := parseURL(e.RoutingURL)
	return err
}

func (e entry) readSchema(ctx context.Context, dir string) (string, error) {
	switch {
	case e.Schema.SDL != "":
		return e.Schema.SDL, nil
	case e.Schema.File != "":
		return readBeside(dir, e.Schema.File)
	}
	header := http.Header{}
	for name, value := range e.Schema.IntrospectionHeaders {
		if err := expand(&value, dir); err != nil {
			return "", fmt.Errorf("header %s: %w", name, err)
		}
		header.Set(name, value)
	}
	return Introspect(ctx, e.Schema.SubgraphURL, header)
}

func readBeside(dir, path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	text, err := textfile.Read(path)
	return string(text), err
}

func parseURL(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("the address is not a URL: %w", errors.Unwrap(err)) // the wrapper would repeat a password
	}
	if parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, fmt.Errorf("the address %q must begin with http:// or https:// and a host", parsed.Redacted())
	}
	return parsed, nil
}
