package client

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/api"
)

func watchCommand() *cobra.Command {
	return define(&cobra.Command{
		Use:   "watch ID",
		Short: "Follow a run or a rollout to its end, and fail unless it succeeds",
	}, 1, 1, func(ctx context.Context, c *call) error {
		found, err := c.find(ctx, c.args[0], runs, rollouts)
		if err != nil {
			return err
		}
		if found.kind == rollouts {
			return c.followRollout(ctx, found.id, false)
		}
		return c.followRun(ctx, found.id)
	})
}

// followRollout prints each state. It ends at a halt too, since that needs a person.
func (c *call) followRollout(ctx context.Context, id string, start bool) error {
	client := c.patient(c.api)
	for told := api.RolloutState(""); ; {
		progress, err := api.Progress(ctx, client, id)
		if err != nil {
			return err
		}
		rollout := progress.Rollout
		if rollout.State != told {
			told = rollout.State
			c.log.Line("rollout %s: %s", short(id), words(told))
		}
		c.log.Progress(rollout.WaitingFor.Message)
		switch rollout.State {
		case api.RolloutStateCompleted:
			return nil
		case api.RolloutStateHalted, api.RolloutStateRolledBack, api.RolloutStateAborted, api.RolloutStateRejected:
			return fmt.Errorf("%s; see `rungraph show %s`", cmp.Or(rollout.Halt.Message, "it was "+words(rollout.State)), short(id))
		case api.RolloutStateApproved:
			if start {
				if err := c.startIfFree(ctx, client, id, rollout.WaitingFor.BlockedBy.Id != ""); err != nil {
					return err
				}
			}
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

// startIfFree waits for another rollout of the product, but not for a gate that fails.
func (c *call) startIfFree(ctx context.Context, client api.Patient, id string, blocked bool) error {
	if blocked {
		return nil
	}
	_, refusal := api.StartRollout(ctx, client, id, "")
	if !api.IsRefusal(refusal) {
		return refusal
	}
	now, err := api.Progress(ctx, client, id)
	if err != nil || now.Rollout.State != api.RolloutStateApproved || now.Rollout.WaitingFor.BlockedBy.Id != "" {
		return err
	}
	return fmt.Errorf("%w; once that is mended or overridden, run `rungraph start %s`", refusal, short(id))
}

func (c *call) followRun(ctx context.Context, id string) error {
	for told := api.RunState(""); ; {
		status, err := api.JobStatus(ctx, c.patient(c.api), id, id, false)
		if err != nil {
			return err
		}
		if status.Run.State != told {
			told = status.Run.State
			c.log.Line("run %s: %s", short(id), words(told))
		}
		switch told {
		case api.RunStateSucceeded:
			return nil
		case api.RunStateObserved:
			return fmt.Errorf("nobody started this run, so nothing tells when it ends; see `rungraph show %s`", short(id))
		case api.RunStateActive:
			c.log.Progress("Waiting for it to end")
		default:
			return fmt.Errorf("%s; see `rungraph show %s`", cmp.Or(status.Run.EndReason, "it did not succeed"), short(id))
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}
