package work

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

// backOff is how long a rollout whose job failed is left alone.
const backOff = 3 * time.Second

// crew runs a job for rollouts, each in its own goroutine, so that none waits for one that is slow
// or broken, and no tenant for another.
type crew struct {
	log    *slog.Logger
	atOnce int
	job    func(context.Context, *domain.Status) error
	jobs   sync.WaitGroup

	mu    sync.Mutex
	busy  map[uuid.UUID]bool
	turns map[string]chan struct{}
}

func newCrew(log *slog.Logger, atOnce int, job func(context.Context, *domain.Status) error) *crew {
	return &crew{log: log, atOnce: atOnce, job: job, busy: map[uuid.UUID]bool{}, turns: map[string]chan struct{}{}}
}

// start begins the job for a rollout, unless it is still going.
func (c *crew) start(ctx context.Context, of *domain.Status) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.busy[of.RolloutID] {
		return
	}
	if c.turns[of.TenantID] == nil {
		c.turns[of.TenantID] = make(chan struct{}, c.atOnce)
	}
	c.busy[of.RolloutID] = true
	turns := c.turns[of.TenantID]
	c.jobs.Go(func() {
		if err := c.run(ctx, of, turns); err != nil && ctx.Err() == nil {
			c.log.ErrorContext(ctx, "background work failed", "tenant", of.TenantID, "rollout", of.RolloutID, "error", err)
			select {
			case <-time.After(backOff):
			case <-ctx.Done():
			}
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.busy, of.RolloutID)
	})
}

func (c *crew) run(ctx context.Context, of *domain.Status, turns chan struct{}) (err error) {
	select {
	case turns <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() {
		<-turns
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return c.job(ctx, of)
}
