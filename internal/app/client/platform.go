package client

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/goccy/go-yaml"
	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/api"
	"github.com/rungraph/rungraph/internal/app/config"
)

// platform is the file of apply and export. A section that is absent is nil.
type platform struct {
	Pools    []poolEntry    `yaml:"pools"`
	Quotas   []quotaEntry   `yaml:"quotas"`
	Products []productEntry `yaml:"products"`
	Rules    []ruleEntry    `yaml:"rules"`
	Channels []channelEntry `yaml:"channels,omitempty"`
}

type ruleEntry struct {
	config.Place `yaml:"-"`
	api.Rule     `yaml:",inline"`
}

type poolEntry struct {
	config.Place `yaml:"-"`
	api.Pool     `yaml:",inline"`
	// StartSize is the size of a new pool. From then on its size is an autoscaler's to set.
	StartSize *int32 `yaml:"start_size,omitempty"`
	stored    api.StoredPool
}

type quotaEntry struct {
	config.Place `yaml:"-"`
	api.Quota    `yaml:",inline"`
	id           string
}

type productEntry struct {
	config.Place `yaml:"-"`
	ID           string     `yaml:"id"`
	Gates        []api.Gate `yaml:"gates,flow"`
}

// current returns what the server has, retired pools too.
func (c *call) current(ctx context.Context) (p platform, _ error) {
	storedPools, err := api.Collect(math.MaxInt, func(first int, after string) ([]api.StoredPool, api.PageInfo, error) {
		page, err := api.Pools(ctx, c.api, first, after)
		return page.WorkerPools.Nodes, page.WorkerPools.PageInfo, err
	})
	if err != nil {
		return p, err
	}
	for _, s := range storedPools {
		p.Pools = append(p.Pools, poolEntry{stored: s, Pool: api.Pool{
			ID: s.Id, Kind: api.Kind(s.Kind), SecurityBoundary: s.SecurityBoundary, Region: s.Region, NodeProfile: s.NodeProfile,
			NodeCPU: s.NodeCpu, NodeMemoryGb: s.NodeMemoryGb, NodePrice: s.NodePricePerHourUsd, MinSize: int32(s.MinSize), MaxSize: int32(s.MaxSize),
		}})
	}
	quotas, err := api.Collect(math.MaxInt, func(first int, after string) ([]api.StoredQuota, api.PageInfo, error) {
		page, err := api.Quotas(ctx, c.api, first, after)
		return page.Quotas.Nodes, page.Quotas.PageInfo, err
	})
	if err != nil {
		return p, err
	}
	for _, s := range quotas {
		s.Project = s.Of.ID
		p.Quotas = append(p.Quotas, quotaEntry{Quota: s.Quota, id: s.ID})
	}
	slices.SortFunc(p.Quotas, func(a, b quotaEntry) int { return cmp.Compare(a.Project, b.Project) })
	rules, err := api.Rules(ctx, c.api)
	if err != nil {
		return p, err
	}
	for _, rule := range rules.ToolRules {
		p.Rules = append(p.Rules, ruleEntry{Rule: rule})
	}
	if p.Channels, err = c.channels(ctx); err != nil {
		return p, err
	}
	gated, err := api.GatedProducts(ctx, c.api)
	for _, s := range gated.GatedProducts {
		entry := productEntry{ID: s.Id}
		for _, gate := range s.Gates {
			entry.Gates = append(entry.Gates, api.Gate(gate))
		}
		p.Products = append(p.Products, entry)
	}
	return p, err
}

func (e poolEntry) retired() bool { return e.stored.State == api.WorkerPoolStateRetired }

func exportCommand() *cobra.Command {
	return define(&cobra.Command{
		Use:   "export",
		Short: "Print the worker pools, quotas, gates, rules and channels, as apply reads them",
	}, 0, 0, func(ctx context.Context, c *call) error {
		p, err := c.current(ctx)
		if err != nil {
			return err
		}
		p.Pools = slices.DeleteFunc(p.Pools, poolEntry.retired)
		text, err := yaml.MarshalWithOptions(p, yaml.IndentSequence(true))
		c.out.Text(string(text))
		return err
	})
}
