package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/api"
)

func usageCommand() *cobra.Command {
	var model, cost, key string
	var input, output int
	command := define(&cobra.Command{
		Use:   "usage --model M --cost-usd N",
		Short: "Inside a run: report what a model cost",
	}, 0, 0, func(ctx context.Context, c *call) error {
		if variable(runVariable) == "" {
			return errNoRun
		}
		if model == "" || cost == "" {
			return errors.New("--model and --cost-usd are required")
		}
		ctx, cancel := context.WithTimeout(ctx, leavingTime)
		defer cancel()
		_, err := api.ReportUsage(ctx, c.patient(c.api), variable(runVariable), cmp.Or(key, rand.Text()), model, cost, input, output)
		return err
	})
	flags := command.Flags()
	flags.StringVar(&model, "model", "", "the model's `NAME`")
	flags.StringVar(&cost, "cost-usd", "", "the cost, in `DOLLARS`")
	flags.IntVar(&input, "input-tokens", 0, "the tokens that it was sent")
	flags.IntVar(&output, "output-tokens", 0, "the tokens that it wrote")
	flags.StringVar(&key, "key", "", "a `NAME` for the report, so that it counts once however often it is sent")
	return command
}
