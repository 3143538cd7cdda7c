// Package notifications is the service that tells people of what needs them.
package notifications

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/follow"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/resolver"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/send"
)

// New returns the service.
func New() service.Service {
	return service.Service{
		Name: "notifications",
		SDL:  engine.SDL(gql.NewExecutableSchema(gql.Config{})),
		// A channel needs a receiver, which a history cannot give it.
		Seed:  func(context.Context, *store.DB, *story.Tenant) error { return nil },
		Purge: repo.Purge,
		Open:  open,
	}
}

func open(env service.Env) (*service.Instance, error) {
	var settings struct {
		AllowNetworks []string `yaml:"allow_networks"`
	}
	if err := env.Settings(&settings); err != nil {
		return nil, err
	}
	var allowed []netip.Prefix
	for _, text := range settings.AllowNetworks {
		network, err := netip.ParsePrefix(text)
		if err != nil {
			return nil, fmt.Errorf("allow_networks: %q is not a network such as 10.0.0.0/8", text)
		}
		allowed = append(allowed, network)
	}
	r := &repo.Repo{DB: env.DB, Secret: env.Secret, Sender: send.New(allowed, env.PublicURL), Wake: job.NewSignal()}
	following := follow.Following{Env: env, Repo: r}
	r.SkipAhead = following.SkipAhead
	return engine.Open(env, engine.Parts{
		Schema: gql.NewExecutableSchema(gql.Config{Resolvers: resolver.New(r)}),
		Feed:   feed.New(env.DB, feed.Types{"channel": "NotificationChannel"}),
		Jobs:   append(following.Jobs(), r.Sending(), r.Resealing()),
	})
}
