package repo

import (
	"context"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/retention"
)

// PlacementSubject names a placement's history.
func PlacementSubject(id uuid.UUID) command.Subject { return command.SubjectOf("placement", id) }

func readFleet(ctx context.Context, r store.Reader) (domain.Fleet, error) {
	pools, err := store.From[domain.ComputePool](r).All(ctx)
	if err != nil {
		return domain.Fleet{}, err
	}
	models, err := store.From[domain.CachedModel](r).All(ctx)
	fleet := domain.Fleet{Pools: pools, Caches: map[string]domain.Cache{}}
	for _, model := range models {
		fleet.Caches[model.PoolID] = append(fleet.Caches[model.PoolID], model)
	}
	return fleet, err
}

// Preview decides, and stores nothing.
func (r Repo) Preview(ctx context.Context, scope store.Scope, in *domain.PlacementInput) (*domain.PlacementPreview, error) {
	if _, err := in.Check(); err != nil {
		return nil, err
	}
	fleet, err := readFleet(ctx, scope)
	if err != nil {
		return nil, err
	}
	return r.Policy.Decide(fleet, &in.PlacementRequirements, scope.Now()), nil
}

// Place decides, and stores the decision and the chosen pool's cache.
func (r Repo) Place(ctx context.Context, in *domain.PlacementInput) (*domain.Placement, error) {
	run, err := in.Check()
	if err != nil {
		return nil, err
	}
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.Placement, error) {
		return command.Once(ctx, tx, command.ByKey[domain.Placement](ctx, tx), func() (*domain.Placement, command.Subject, error) {
			if err := lockFleet(ctx, tx); err != nil {
				return nil, "", err
			}
			fleet, err := readFleet(ctx, tx)
			if err != nil {
				return nil, "", err
			}
			decision := r.Policy.Decide(fleet, &in.PlacementRequirements, tx.Now())
			if pool := decision.ChosenPool; pool != nil {
				if _, evicted := fleet.Caches[pool.ID].Use(pool, in.Model, in.VRAMGB, tx.Now()); len(evicted) > 0 {
					tx.Record(PoolSubject(pool.ID), command.Change{Step: "evict", Detail: withEvictions("placed "+in.Model, evicted)})
				}
				if _, err := serve(ctx, tx, pool, fleet.Caches[pool.ID], decision.Cache); err != nil {
					return nil, "", err
				}
			}
			placement := decision.Placement(uuid.Must(uuid.NewV7()), in, run, tx.Now())
			tx.Record(PlacementSubject(placement.ID), command.Change{To: placement.Outcome}.Of(run, nil))
			return placement, PlacementSubject(placement.ID), store.Insert(ctx, tx, placement)
		})
	})
}

// Purge deletes the placements that are past their period.
func Purge(ctx context.Context, db *store.DB, dryRun bool) ([]service.Purged, error) {
	purged, err := retention.Sweep(ctx, db, dryRun, retention.Rule[domain.Placement, uuid.UUID]{
		Kind: "placements",
		Due:  store.Lt("DecidedAt", retention.DaysAgo(db, retention.InForce.PlacementDays)),
		Key:  func(p *domain.Placement) uuid.UUID { return p.ID },
		Children: func(ctx context.Context, tx *store.Tx, ids []uuid.UUID) error {
			return command.ForgetEach(ctx, tx, ids, PlacementSubject)
		},
	})
	return []service.Purged{purged}, err
}
