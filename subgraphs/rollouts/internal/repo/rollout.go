// Package repo runs each command as one transaction: lock, load, decide, write. Locks are taken in
// the order: idempotency key, rollout, product, number.
package repo

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/kernel/cache"
	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

// Repo is the service's commands.
type Repo struct {
	DB     *store.DB
	Peers  *peers.Client
	Secret auth.Secret
	Log    *slog.Logger
	// CanQuery reports whether the tenant has a Prometheus.
	CanQuery func(tenant string) bool
	// Reported is called after a commit that gave a rollout events of which the feed does not tell, such as a guard's reading.
	Reported func(tenant string, id uuid.UUID)

	// layouts keeps those of the rollouts that are being worked on, so that a report's cost does not follow the fleet's size.
	layouts *cache.Cache[uuid.UUID, *domain.Layout]
}

// New returns the commands on a service's database.
func New(env service.Env, canQuery func(string) bool, reported func(string, uuid.UUID)) Repo {
	return Repo{env.DB, env.Peers, env.Secret, env.Log, canQuery, reported, cache.New[uuid.UUID, *domain.Layout](16 << 20)}
}

// Plan makes a rollout.
func (r Repo) Plan(ctx context.Context, in *domain.RolloutPlanInput) (*domain.Rollout, error) {
	plan, err := in.Check(r.CanQuery(command.Caller(ctx).Tenant))
	if err != nil {
		return nil, err
	}
	planned, err := r.create(ctx, func(tx *command.Tx) (*domain.Step, error) {
		around, err := lockProduct(ctx, tx, plan.Rollout())
		if err != nil {
			return nil, err
		}
		id := uuid.Must(uuid.NewV7())
		step, err := plan.Begin(id, causeOf(tx), around)
		if err != nil {
			return nil, err
		}
		return step, store.Insert(ctx, tx, plan.Changes(id)...)
	})
	if err == nil {
		const patience = 3 * time.Second
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		_ = r.Link(ctx, planned) // so that the answer shows the changes; the job does it in any case
	}
	return planned, err
}

// Undo makes the rollout that undoes a completed one.
func (r Repo) Undo(ctx context.Context, id string) (*domain.Rollout, error) {
	return r.create(ctx, func(tx *command.Tx) (*domain.Step, error) {
		undone, err := r.lockNamed(ctx, tx, id)
		if err != nil {
			return nil, err
		}
		around, err := lockProduct(ctx, tx, undone.Rollout)
		if err != nil {
			return nil, err
		}
		undoes := store.Linked[domain.Status]("RolloutId", "RolloutId", store.Eq("UndoesRolloutId", undone.Rollout.ID))
		if around.UndoneBy, err = InStates(tx, domain.Undoing).Where(undoes).First(ctx); err != nil {
			return nil, err
		}
		plan, err := undone.UndoPlan(around)
		if err != nil {
			return nil, err
		}
		return plan.Begin(uuid.Must(uuid.NewV7()), causeOf(tx), around)
	})
}

func (r Repo) create(ctx context.Context, begin func(*command.Tx) (*domain.Step, error)) (*domain.Rollout, error) {
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.Rollout, error) {
		return command.Once(ctx, tx, command.ByKey[domain.Rollout](ctx, tx), func() (*domain.Rollout, command.Subject, error) {
			step, err := begin(tx)
			if err != nil {
				return nil, "", err
			}
			return step.Rollout, RolloutSubject(step.Rollout.ID), r.save(ctx, tx, nil, step)
		})
	})
}

// lockNamed is lockStanding for a command's argument "id".
func (r Repo) lockNamed(ctx context.Context, tx *command.Tx, id string) (*domain.Standing, error) {
	key, err := rule.GUID("id", id)
	if err != nil {
		return nil, err
	}
	standing, err := r.lockStanding(ctx, tx, key)
	if standing == nil && err == nil {
		err = rule.Missing("id", "rollout", key)
	}
	return standing, err
}

// change runs a command on a rollout that exists.
func (r Repo) change(ctx context.Context, id string, decide func(*command.Tx, *domain.Standing) (*domain.Step, error)) (*domain.Rollout, error) {
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.Rollout, error) {
		standing, err := r.lockNamed(ctx, tx, id)
		if err != nil {
			return nil, err
		}
		step, err := decide(tx, standing)
		if err != nil {
			return nil, err
		}
		return step.Rollout, r.save(ctx, tx, standing, step)
	})
}

// Steer applies a person's command.
func (r Repo) Steer(ctx context.Context, id string, what domain.Command) (_ *domain.Rollout, err error) {
	var verdict domain.Verdict
	gated := what == domain.Start || what == domain.Resume
	if gated {
		if verdict, err = r.judgeNamed(ctx, id); err != nil {
			return nil, err
		}
	}
	return r.change(ctx, id, func(tx *command.Tx, standing *domain.Standing) (_ *domain.Step, err error) {
		var around domain.Surroundings
		if what == domain.Start {
			if around, err = lockProduct(ctx, tx, standing.Rollout); err != nil {
				return nil, err
			}
		}
		step := standing.Step(causeOf(tx))
		if gated {
			if err := cmp.Or(step.Refusal(what, tx.Actor, around), step.Clear(verdict)); err != nil {
				return nil, err
			}
		}
		return step, step.Steer(what, around, uuid.Must(uuid.NewV7()))
	})
}

// ReportInstance applies the deployer's report on an instance.
func (r Repo) ReportInstance(ctx context.Context, id string, in *domain.InstanceReportInput) (*domain.Rollout, error) {
	if err := in.Check(); err != nil {
		return nil, err
	}
	return r.change(ctx, id, func(tx *command.Tx, standing *domain.Standing) (*domain.Step, error) {
		last, err := store.Get[domain.RolloutInstance](ctx, tx, standing.Rollout.ID, in.InstanceID)
		if err != nil {
			return nil, err
		}
		step := standing.Step(causeOf(tx))
		if err := step.ReportInstance(in, last); err != nil || step.Instance == nil {
			return step, err
		}
		return step, store.Save(ctx, tx, last, step.Instance)
	})
}

// ReportGuard applies the deployer's reading of a guard.
func (r Repo) ReportGuard(ctx context.Context, id string, in *domain.GuardReportInput) (*domain.Rollout, error) {
	return r.change(ctx, id, func(tx *command.Tx, standing *domain.Standing) (*domain.Step, error) {
		step := standing.Step(causeOf(tx))
		return step, step.ReportGuard(in)
	})
}

// Due returns the statuses of every tenant's running rollouts whose timer, "DueAt", "ReadAt" or "JudgeAt", has run out.
func (r Repo) Due(ctx context.Context, timer string) ([]*domain.Status, error) {
	return store.From[domain.Status](r.DB.AcrossTenants()).
		Where(store.Le(timer, r.DB.Now()), store.Linked[domain.Rollout]("RolloutId", "RolloutId", store.Eq("State", domain.Running))).
		All(ctx)
}

// AfterOutage makes up for an outage in every running rollout.
func (r Repo) AfterOutage(ctx context.Context, since time.Time) error {
	running, err := store.From[domain.Status](r.DB.AcrossTenants()).
		Where(store.NotNull("DueAt"), store.Linked[domain.Rollout]("RolloutId", "RolloutId", store.Eq("State", domain.Running))).All(ctx)
	for _, of := range running {
		if err == nil {
			err = r.Background(ctx, of, func(step *domain.Step) { step.AfterOutage(since) })
		}
	}
	return err
}

// Background runs a step that no caller asked for. Replicas may race to it: each decides on the
// rollout as it is under the lock, so the loser finds nothing to do.
func (r Repo) Background(ctx context.Context, of *domain.Status, decide func(*domain.Step)) error {
	return command.Background(ctx, r.DB, of.TenantID, command.System, "advance", func(tx *command.Tx) error {
		standing, err := r.lockStanding(ctx, tx, of.RolloutID)
		if standing == nil || err != nil {
			return err
		}
		step := standing.Step(causeOf(tx))
		decide(step)
		return r.save(ctx, tx, standing, step)
	})
}
