package service

import (
	"context"
	"log/slog"
	"time"
)

// Every calls step at once, and then after each pause, until ctx ends. A step that keeps failing
// is logged when it starts to and when it recovers.
func Every(ctx context.Context, log *slog.Logger, name string, pause time.Duration, step func(context.Context) error) {
	failing := false
	for {
		err := step(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			log.ErrorContext(ctx, "background work failed", "work", name, "error", err)
		case err == nil && failing:
			log.InfoContext(ctx, "background work recovered", "work", name)
		}
		failing = err != nil
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}
