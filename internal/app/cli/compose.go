package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/app/assembly"
	"github.com/rungraph/rungraph/internal/app/supergraphfile"
	"github.com/rungraph/rungraph/internal/service"
)

func (p *program) composeCommand() *cobra.Command {
	var urls []string
	var output string
	var all bool
	command := &cobra.Command{
		Use:   "compose [FILE]",
		Short: "Print the supergraph of a Rover-style supergraph.yaml, or with no file, of rungraph's own subgraphs",
		Example: "  rungraph compose supergraph.yaml\n" +
			"  rungraph compose --url capacity=http://capacity.internal/graphql --output supergraph.graphql",
		Args: arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			var subgraphs []gateway.Subgraph
			if len(args) == 1 {
				subgraphs, err = supergraphfile.Load(command.Context(), args[0])
			} else {
				subgraphs, err = p.subgraphs(command.Context())
				subgraphs = slices.DeleteFunc(subgraphs, func(s gateway.Subgraph) bool { return !all && p.leftOut(s.Name, urls) })
			}
			if err != nil {
				return err
			}
			if err := setURLs(subgraphs, urls); err != nil {
				return err
			}
			supergraph, err := gateway.Compose(subgraphs)
			if err != nil {
				return err
			}
			if output != "" {
				return replaceFile(output, supergraph)
			}
			return p.printf("%s", supergraph)
		},
	}
	command.Flags().StringArrayVar(&urls, "url", nil,
		fmt.Sprintf("a subgraph's address as `NAME=URL`; repeats (default: 127.0.0.1, ports %d and up)", assembly.FirstPort))
	command.Flags().BoolVar(&all, "all", false, "include every service; by default, beside the five, only those that are given an address")
	command.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` in one step, which is safe under a running gateway")
	return command
}

// leftOut reports whether a service is one that a deployment may lack, and nothing says that this one has it.
func (p *program) leftOut(name string, urls []string) bool {
	return slices.ContainsFunc(p.services, func(s service.Service) bool { return s.Name == name && !s.Specified() }) &&
		p.config.Gateway.Subgraphs[name].URL == "" && !slices.ContainsFunc(urls, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
}

// subgraphs returns our own, and those that the config adds.
func (p *program) subgraphs(ctx context.Context) ([]gateway.Subgraph, error) {
	configured := p.config.Gateway.Subgraphs
	var subgraphs []gateway.Subgraph
	for i, s := range p.services {
		address := cmp.Or(configured[s.Name].URL, assembly.DefaultURL(i))
		subgraphs = append(subgraphs, gateway.Subgraph{Name: s.Name, URL: address, SDL: s.SDL()})
	}
	if p.config.ExtraSubgraphs != "" {
		extra, err := supergraphfile.Load(ctx, p.config.ExtraSubgraphs)
		if err != nil {
			return nil, err
		}
		subgraphs = append(subgraphs, extra...)
	}
	for _, name := range slices.Sorted(maps.Keys(configured)) {
		if address := configured[name].URL; address != "" && indexOf(subgraphs, name) < 0 {
			sdl, err := supergraphfile.Introspect(ctx, address, nil)
			if err != nil {
				return nil, fmt.Errorf("subgraphs.%s: %w", name, err)
			}
			subgraphs = append(subgraphs, gateway.Subgraph{Name: name, URL: address, SDL: sdl})
		}
	}
	return subgraphs, nil
}

func indexOf(subgraphs []gateway.Subgraph, name string) int {
	return slices.IndexFunc(subgraphs, func(s gateway.Subgraph) bool { return s.Name == name })
}

func setURLs(subgraphs []gateway.Subgraph, pairs []string) error {
	for _, pair := range pairs {
		name, address, _ := strings.Cut(pair, "=")
		parsed, err := url.Parse(address)
		if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
			return errors.New("--url takes NAME=URL, such as capacity=http://127.0.0.1:4001/graphql")
		}
		at := indexOf(subgraphs, name)
		if at < 0 {
			var names []string
			for _, s := range subgraphs {
				names = append(names, s.Name)
			}
			return fmt.Errorf("--url: there is no subgraph %q; the subgraphs are %s", name, strings.Join(names, ", "))
		}
		subgraphs[at].URL = address
	}
	return nil
}

// replaceFile renames a finished file into place, so that no reader sees a part of it.
func replaceFile(path, text string) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, []byte(text), 0o644) // a link or a device is written through, not replaced
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }() // fails once it has been renamed
	_, err = draft.WriteString(text)
	if err := errors.Join(err, draft.Chmod(0o644), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
