package repo

import (
	"context"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/ended"
)

// StepStop is the history's name for the end of a stopped run's lease.
const StepStop = "runStop"

// StopRun cancels a run's waiting leases, and then revokes those that it holds, so that none of its own takes the room.
func (r *Repo) StopRun(ctx context.Context, run *ended.Run) error {
	for more := true; more; {
		err := r.queue.Background(ctx, run.TenantID, StepStop, command.Work[*session, needs]{Do: func(ctx context.Context, s *session) error {
			theirs := store.Eq("RunId", run.ID)
			if err := s.dismiss(ctx, s.waits().Where(theirs), domain.Cancelled, StepStop, run.Why()); err != nil {
				return err
			}
			held, err := granted(s.tx).Where(theirs).Limit(stepSize).All(ctx)
			if err == nil {
				err = s.learn(ctx, partiesOf(held))
			}
			for _, lease := range held {
				if err == nil {
					_, err = s.endAs(ctx, lease, domain.Revoked, command.Change{Step: StepStop, Detail: run.Why()})
				}
			}
			if more = len(held) == stepSize; err != nil {
				return err
			}
			return s.admit(ctx)
		}})
		if err != nil {
			return err
		}
	}
	return nil
}
