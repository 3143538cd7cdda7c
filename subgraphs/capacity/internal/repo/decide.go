package repo

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
)

// catchUpFor is how long a command that made room stays to see its waiters granted. The sweep does the rest.
const catchUpFor = 2 * time.Second

// needs is what a command will ask of its session, so that a batch reads it all at once.
type needs struct {
	lease *uuid.UUID
	// renews is set if the lease only gets more time.
	renews bool
	// party is that of a new lease.
	party *domain.Party
}

// shares reports whether the command is a lease's. Those change nothing before they refuse.
func (n needs) shares() bool { return n != needs{} }

// decide runs a command in a session, and admits whatever fits after it. A request for a lease is put off while the
// session is behind, so that it cannot pass those that wait.
func decide[T any](ctx context.Context, r *Repo, n needs, work func(context.Context, *session) (T, error)) (T, error) {
	var result, none T
	var done, wasBehind, behind bool
	for !done {
		err := r.queue.Run(ctx, command.Work[*session, needs]{Needs: n, Shares: n.shares(), Do: func(ctx context.Context, s *session) (err error) {
			wasBehind = s.behind
			if done = n.party == nil || !s.behind; !done {
				return nil
			}
			if result, err = work(ctx, s); err == nil {
				err = s.admit(ctx)
			}
			behind = s.behind
			return err
		}})
		if err != nil {
			return none, err
		}
	}
	if behind && !wasBehind {
		ctx, cancel := context.WithTimeout(ctx, catchUpFor)
		defer cancel()
		_ = r.catchUp(ctx, command.Caller(ctx).Tenant) // the command itself has been committed
	}
	return result, nil
}

// decideOnce is decide for a command that takes an idempotency key.
func decideOnce[T store.Row](ctx context.Context, r *Repo, n needs, subject func(*T) command.Subject, work func(context.Context, *session) (*T, error)) (*T, error) {
	return decide(ctx, r, n, func(ctx context.Context, s *session) (*T, error) {
		return command.Once(ctx, s.tx, command.ByKey[T](ctx, s.tx), func() (*T, command.Subject, error) {
			made, err := work(ctx, s)
			if err != nil {
				return nil, "", err
			}
			return made, subject(made), nil
		})
	})
}

// catchUp runs sessions until one is not behind. Other commands get their turns in between.
func (r *Repo) catchUp(ctx context.Context, tenant string) error {
	for behind := true; behind; {
		err := r.queue.Background(ctx, tenant, "sweep", command.Work[*session, needs]{Shares: true, Do: func(_ context.Context, s *session) error {
			behind = s.behind
			return nil
		}})
		if err != nil {
			return err
		}
	}
	return nil
}
