package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/api"
	"github.com/rungraph/rungraph/internal/app/config"
)

type shipment struct {
	file, release, previous, commits, run string
	waves                                 []string
	bake                                  api.Seconds
	ofProduct, wait                       bool
}

func shipCommand() *cobra.Command {
	s := &shipment{}
	command := define(&cobra.Command{
		Use:     "ship PRODUCT",
		Short:   "Plan a rollout, and with --wait see it through",
		Example: "  rungraph ship checkout-api --release v1.5 --commits v1.4..HEAD --wave eu-1 --wave eu-2,us-1 --bake 10m --wait",
	}, 1, 1, s.do)
	flags := command.Flags()
	flags.StringVarP(&s.file, "file", "f", "", "the plan, as a YAML `FILE`; flags win over it")
	flags.StringVar(&s.release, "release", "", "the `RELEASE` to deploy (default the hash of the last of --commits)")
	flags.StringVar(&s.previous, "previous", "", "the `RELEASE` to roll back to (default the last that completed)")
	flags.BoolVar(&s.ofProduct, "product-release", false, "the releases are GUIDs of product releases")
	flags.StringVar(&s.commits, "commits", "", "the git `RANGE` that it carries, such as v1.4..HEAD")
	flags.StringVar(&s.run, "run", "", "the `ID` of the run that made the release")
	flags.StringArrayVar(&s.waves, "wave", nil, "a wave's `INSTANCES`, with commas between them; repeats")
	flags.Var(&s.bake, "bake", "how long each --wave bakes")
	flags.BoolVar(&s.wait, "wait", false, "start it once it is approved, follow it, and fail unless it completes")
	return command
}

func (s *shipment) do(ctx context.Context, c *call) error {
	plan, err := s.plan(ctx, c)
	if err != nil {
		return err
	}
	planned, err := api.PlanRollout(ctx, api.Brief{Client: c.api}, *plan)
	if err != nil {
		return err
	}
	id := planned.RolloutPlan.Rollout.Id
	c.out.Line("%s", id)
	c.log.Line("Someone else must approve it: rungraph approve %s", short(id))
	if !s.wait {
		c.log.Line("Then: rungraph start %s", short(id))
		return nil
	}
	return c.followRollout(ctx, id, true)
}

func (s *shipment) plan(ctx context.Context, c *call) (*api.Plan, error) {
	plan := &api.Plan{ProductID: c.args[0], Kind: api.RolloutKindAssetRelease, IdempotencyKey: rand.Text()}
	if s.file != "" {
		if err := config.ReadFile(s.file, plan); err != nil {
			return nil, err
		}
	}
	if len(s.waves) > 0 {
		plan.Waves = nil
	} else if s.bake > 0 {
		return nil, errors.New("--bake is the time of each --wave; in a file, give each wave its own bake")
	}
	for _, list := range s.waves {
		plan.Waves = append(plan.Waves, api.Wave{Instances: strings.Fields(strings.ReplaceAll(list, ",", " ")), Bake: s.bake})
	}
	if len(plan.Waves) == 0 {
		return nil, errors.New("a rollout needs waves; give --wave INSTANCES, or a file with -f")
	}
	plan.Release, plan.Previous = cmp.Or(s.release, plan.Release), cmp.Or(s.previous, plan.Previous)
	if s.commits != "" {
		commits, err := commitsIn(ctx, s.commits, 5000)
		if err != nil {
			return nil, fmt.Errorf("--commits: %w", err)
		}
		for _, commit := range commits {
			plan.Commits = append(plan.Commits, commit.Hash)
		}
		plan.Release = cmp.Or(plan.Release, commits[len(commits)-1].Hash)
	}
	if plan.Release == "" {
		return nil, errors.New("give --release, or --commits to ship the last of them")
	}
	if s.ofProduct {
		plan.Kind, plan.ProductRelease, plan.PreviousOfProduct, plan.Release, plan.Previous = api.RolloutKindProductRelease, plan.Release, plan.Previous, "", ""
	}
	if s.run == "" {
		return plan, nil
	}
	run, err := c.find(ctx, s.run, runs)
	plan.SourceRunID = run.id
	return plan, err
}
