// Package assembly lists the subgraphs that the program holds.
package assembly

import (
	"context"
	"fmt"
	"github.com/rungraph/rungraph/subgraphs/notifications"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity"
	"github.com/rungraph/rungraph/subgraphs/compute"
	"github.com/rungraph/rungraph/subgraphs/pipelines"
	"github.com/rungraph/rungraph/subgraphs/rollouts"
	"github.com/rungraph/rungraph/subgraphs/runs"
	"github.com/rungraph/rungraph/subgraphs/tools"
)

// All returns the services, first the specified ones in the order in which a run meets them.
func All() []service.Service {
	return []service.Service{capacity.New(), compute.New(), tools.New(), pipelines.New(), rollouts.New(), runs.New(), notifications.New()}
}

// FirstPort is where the first service is expected when no URL is given. The rest follow.
const FirstPort = 4001

// DefaultURL returns that of the service at a place in All.
func DefaultURL(place int) string { return fmt.Sprintf("http://127.0.0.1:%d/graphql", FirstPort+place) }

// Seed fills every service's tables, which must be empty, with count runs of history ending at
// until. The same arguments give the same rows.
func Seed(ctx context.Context, dbs map[string]*store.DB, count int, until time.Time) error {
	for _, s := range All() {
		empty, err := dbs[s.Name].Empty(ctx)
		if err != nil {
			return err
		}
		if !empty {
			return fmt.Errorf("the %s tables already hold rows; seed only fills an empty database", s.Name)
		}
	}
	tenants := story.Tenants(count, until)
	for stage := range len(All()) {
		group, ctx := errgroup.WithContext(ctx)
		for _, s := range All() {
			group.Go(func() error {
				for _, tenant := range tenants {
					if s.SeedStage != stage {
						break
					}
					if err := s.Seed(ctx, dbs[s.Name], tenant); err != nil {
						return fmt.Errorf("seeding %s: %w", s.Name, err)
					}
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}
