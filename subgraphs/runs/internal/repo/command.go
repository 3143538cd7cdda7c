package repo

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/domain"
)

// Repo is the service's tables.
type Repo struct {
	db    *store.DB
	queue *command.Queue[*session, uuid.UUID]
}

// New returns the repo of a database.
func New(db *store.DB) *Repo {
	return &Repo{db, &command.Queue[*session, uuid.UUID]{DB: db, Begin: begin, End: func(ctx context.Context, s *session) error { return s.save(ctx) }}}
}

// Start records a new run.
func (r *Repo) Start(ctx context.Context, in *domain.RunStartInput) (run *domain.Record, err error) {
	if _, err := in.Record(uuid.Nil, "", time.Time{}); err != nil {
		return nil, err
	}
	err = r.queue.Run(ctx, command.Work[*session, uuid.UUID]{Shares: true, Do: func(ctx context.Context, s *session) (err error) {
		run, err = command.Once(ctx, s.tx, func(id string) (*domain.Record, error) { return s.replay(ctx, uuid.MustParse(id)) },
			func() (*domain.Record, command.Subject, error) { return s.start(ctx, in) })
		return err
	}})
	return run, err
}

func (s *session) start(ctx context.Context, in *domain.RunStartInput) (*domain.Record, command.Subject, error) {
	alike, err := store.From[domain.KnownProject](s.tx).Where(store.Eq("Folded", domain.Know(in.ProjectID).Folded)).All(ctx)
	switch {
	case err != nil:
	case len(alike) == 0:
		err = store.Insert(ctx, s.tx, domain.Know(in.ProjectID))
	case !slices.ContainsFunc(alike, func(p *domain.KnownProject) bool { return p.ID == in.ProjectID }):
		err = rule.Refuse(rule.Conflict, "input.projectId", "there is a project %s, from which %s differs only in letter case",
			rule.Quote(alike[0].ID), rule.Quote(in.ProjectID))
	}
	if err != nil {
		return nil, "", err
	}
	run, err := in.Record(entity.NewRunID(), s.tx.Actor, s.tx.Now())
	run.DueAt, s.runs[run.ID] = run.LostAt, run
	s.record(run, command.Change{To: run.State})
	return run, Subject(run.ID), err
}

// replay gives the first run only to its own starter, since a token comes with it.
func (s *session) replay(ctx context.Context, id uuid.UUID) (*domain.Record, error) {
	if err := s.read(ctx, id); err != nil {
		return nil, err
	}
	if run := s.runs[id]; run != nil && *run.StartedBy == rule.Shorten(s.tx.Actor, domain.NameLength) {
		return run, nil
	}
	return nil, rule.Refuse(rule.Conflict, "input.idempotencyKey", "the idempotency key was already used by another subject")
}

// hearWithin is how long a command waits for a run that another service may have heard of a moment ago.
const hearWithin = 1500 * time.Millisecond

// change runs a command on the run that the argument "id" names. It must change nothing before it refuses.
func (r *Repo) change(ctx context.Context, id string, apply func(context.Context, *session, *domain.Record) error) (*domain.Record, error) {
	key, err := rule.GUID("id", id)
	if err != nil {
		return nil, err
	}
	if !entity.WasStarted(key) && !load.Scope(ctx).Reach().Narrow() {
		r.await(ctx, key)
	}
	var run *domain.Record
	err = r.queue.Run(ctx, command.Work[*session, uuid.UUID]{Needs: key, Shares: true, Do: func(ctx context.Context, s *session) error {
		if run = s.runs[key]; run == nil {
			return rule.Missing("id", "run", key)
		}
		if err := apply(ctx, s, run); err != nil {
			return err
		}
		return s.review(ctx, run)
	}})
	return run, err
}

func (r *Repo) await(ctx context.Context, id uuid.UUID) {
	const pause = 50 * time.Millisecond
	for range hearWithin / pause {
		if run, err := store.Get[domain.Record](ctx, load.Scope(ctx), id); run != nil || err != nil {
			return
		}
		time.Sleep(pause)
	}
}

// Beat gives a run more time.
func (r *Repo) Beat(ctx context.Context, id string, ttlSeconds *int) (*domain.Record, error) {
	var check rule.Check
	if !check.OptionalInt("ttlSeconds", ttlSeconds, 1, domain.LongestBeatSeconds) {
		return nil, check.Err()
	}
	return r.change(ctx, id, func(_ context.Context, s *session, run *domain.Record) error {
		err := run.CanBeat()
		if err == nil {
			run.LostAt = new(s.tx.Now().Add(time.Duration(*cmp.Or(ttlSeconds, new(domain.DefaultBeatSeconds))) * time.Second))
		}
		return err
	})
}

// Finish records how a run ended.
func (r *Repo) Finish(ctx context.Context, id string, outcome domain.RunOutcome) (*domain.Record, error) {
	return r.change(ctx, id, func(_ context.Context, s *session, run *domain.Record) error {
		err := run.CanFinish(outcome)
		if err == nil && run.State != domain.Stopped {
			s.end(run, domain.RunState(outcome))
		}
		return err
	})
}

// Stop ends a run. The other services hear of it through the feed.
func (r *Repo) Stop(ctx context.Context, id string) (*domain.Record, error) {
	caller := command.Caller(ctx)
	return r.change(ctx, id, func(_ context.Context, s *session, run *domain.Record) error {
		if run.State == domain.Stopped {
			return nil
		}
		err := run.CanStop(caller)
		if err == nil {
			s.end(run, domain.Stopped)
		}
		return err
	})
}

func (s *session) end(run *domain.Record, state domain.RunState) {
	if run.State != state {
		s.record(run, command.Change{From: run.State, To: state})
		run.End(state, s.tx.Now(), s.tx.Reason)
	}
}

// SetBudget replaces a run's budget.
func (r *Repo) SetBudget(ctx context.Context, id string, usd *decimal.Decimal) (*domain.Record, error) {
	var check rule.Check
	budget := domain.CheckBudget(&check, "budgetUsd", usd)
	if err := check.Err(); err != nil {
		return nil, err
	}
	return r.change(ctx, id, func(_ context.Context, s *session, run *domain.Record) error {
		err := run.CanSetBudget()
		if err == nil && *cmp.Or(budget, new(domain.Usd)) != *cmp.Or(run.BudgetUsd, new(domain.Usd)) {
			run.BudgetUsd = budget
			s.record(run, command.Change{Detail: "a budget in USD of " + string(*cmp.Or(budget, new(domain.Usd("any size"))))})
		}
		return err
	})
}

// ReportUsage adds a model's cost to a run, once.
func (r *Repo) ReportUsage(ctx context.Context, id string, in *domain.RunUsageInput) (*domain.Record, error) {
	usage, err := in.Usage()
	if err != nil {
		return nil, err
	}
	return r.change(ctx, id, func(ctx context.Context, s *session, run *domain.Record) error {
		first, err := store.Get[domain.RunUsage](ctx, s.tx, run.ID, usage.IdempotencyKey)
		if first != nil {
			return usage.Repeats(first)
		} else if err != nil {
			return err
		}
		usage.RunID, usage.ReportedAt = run.ID, s.tx.Now()
		run.Totals.Add(1, usage.Totals())
		s.record(run, command.Change{Detail: string(usage.Cost) + " USD for " + usage.Model})
		return store.Insert(ctx, s.tx, usage)
	})
}
