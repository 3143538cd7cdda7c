package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/app/pages"
	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/web"
)

func (p *program) serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the gateway, the subgraphs and the web pages in one process",
		Args:  arguments(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			return p.runServer(ctx, "rungraph", servicesHeadroom, func(h *host) error {
				return p.buildWhole(ctx, h, pages.Options{})
			})
		},
	}
}

// buildWhole puts the whole product in one host. A service that the config gives a URL runs there instead.
func (p *program) buildWhole(ctx context.Context, h *host, site pages.Options) error {
	subgraphs, err := p.subgraphs(ctx)
	if err != nil {
		return err
	}
	supergraph, err := gateway.Compose(subgraphs)
	if err != nil {
		return err
	}
	local := slices.DeleteFunc(slices.Clone(p.services), func(s service.Service) bool {
		return p.config.Gateway.Subgraphs[s.Name].URL != ""
	})
	var g *gateway.Gateway
	p.toGateway = peers.InMemory(func() gateway.Engine { return g })
	options, err := p.buildBackend(ctx, h, local)
	if err != nil {
		return err
	}
	options.Local = map[string]gateway.Engine{}
	for _, s := range h.backend.services {
		options.Local[s.Name] = s.Engine
	}
	site.Dashboard, site.TokenRequired, site.Issuers = true, true, p.config.Auth.Issuers
	if h.pages, err = pages.Handler(web.Files(), site); err != nil {
		return err
	}
	g, err = gateway.New(supergraph, options)
	h.graphql = g
	return err
}

// buildBackend gives the host its services, and returns the options of the endpoint in front of them.
func (p *program) buildBackend(ctx context.Context, h *host, services []service.Service) (gateway.Options, error) {
	b, err := p.openToServe(ctx, services)
	if err != nil {
		return gateway.Options{}, err
	}
	h.backend = b
	p.authenticate, err = p.authenticator(true)
	return p.gatewayOptions(p.authenticate), err
}

func (p *program) subgraphCommand() *cobra.Command {
	names := strings.Join(p.serviceNames(), ", ")
	return &cobra.Command{
		Use:       "subgraph NAME",
		Short:     "Run one subgraph: " + names,
		Args:      arguments(1, 1),
		ValidArgs: p.serviceNames(),
		RunE: func(command *cobra.Command, args []string) error {
			at := slices.Index(p.serviceNames(), args[0])
			if at < 0 {
				return fmt.Errorf("there is no subgraph %.12q; the subgraphs are %s", args[0], names)
			}
			if p.config.GatewayURL != "" {
				p.toGateway = peers.OverHTTP(p.config.GatewayURL, p.config.Gateway.Limits.ResponseBytes)
			}
			ctx := command.Context()
			return p.runServer(ctx, "rungraph-"+args[0], servicesHeadroom, func(h *host) error {
				options, err := p.buildBackend(ctx, h, p.services[at:at+1])
				if err != nil {
					return err
				}
				h.graphql, err = gateway.NewSubgraphHandler(h.backend.services[0].Engine, options)
				return err
			})
		},
	}
}
