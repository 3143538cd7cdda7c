package client

import (
	"context"
	"fmt"

	"github.com/Khan/genqlient/graphql"
	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/api"
)

// decision is what a command does to one kind of object.
type decision struct {
	kind *kind
	done string
	send func(ctx context.Context, client graphql.Client, id, reason string) error
}

func on[Response any](k *kind, done string, mutation func(context.Context, graphql.Client, string, string) (Response, error)) decision {
	return decision{k, done, func(ctx context.Context, client graphql.Client, id, reason string) error {
		_, err := mutation(ctx, client, id, reason)
		return err
	}}
}

func decisionCommands() []*cobra.Command {
	return []*cobra.Command{
		decide("approve", "Approve a call or a rollout", on(calls, "approved", api.ApproveCall), on(rollouts, "approved", api.ApproveRollout)),
		decide("deny", "Deny a call, or reject a rollout", on(calls, "denied", api.DenyCall), on(rollouts, "rejected", api.RejectRollout)),
		decide("stop", "Stop a run, or abort a rollout where it stands", on(runs, "stopped", api.StopRun), on(rollouts, "aborted", api.AbortRollout)),
		decide("start", "Start an approved rollout", on(rollouts, "started", api.StartRollout)),
		decide("resume", "Resume a halted or paused rollout", on(rollouts, "resumed", api.ResumeRollout)),
		decide("rollback", "Roll back a rollout that is under way", on(rollouts, "rolling back", api.RollBack)),
	}
}

func decide(verb, summary string, decisions ...decision) *cobra.Command {
	var reason string
	command := define(&cobra.Command{Use: verb + " ID", Short: summary}, 1, 1, func(ctx context.Context, c *call) error {
		var kinds []*kind
		byKind := map[*kind]decision{}
		for _, d := range decisions {
			kinds, byKind[d.kind] = append(kinds, d.kind), d
		}
		found, err := c.find(ctx, c.args[0], kinds...)
		if err != nil {
			return err
		}
		// It is not sent again unasked: a second resume could undo a halt that nobody has seen.
		if err := byKind[found.kind].send(ctx, c.api, found.id, reason); api.IsOutage(err) {
			return fmt.Errorf("%w; it may have been done, so look at `rungraph show %s` first", err, short(found.id))
		} else if err != nil {
			return err
		}
		c.out.Line("%s %s: %s", found.kind.noun, short(found.id), byKind[found.kind].done)
		return nil
	})
	command.Flags().StringVar(&reason, "reason", "", "why, for the history")
	return command
}
