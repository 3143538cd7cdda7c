package client

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func listCommand() *cobra.Command {
	var l listing
	var asJSON bool
	kinds := []*kind{runs, rollouts, calls, leases, proposals, pools}
	var names []string
	for _, k := range kinds {
		names = append(names, k.noun+"s")
	}
	command := define(&cobra.Command{
		Use:       "list KIND",
		Short:     "List " + strings.Join(names, ", "),
		Example:   "  rungraph list calls --state awaiting-approval",
		ValidArgs: names,
	}, 1, 1, func(ctx context.Context, c *call) error {
		at := slices.Index(names, strings.TrimSuffix(strings.ToLower(c.args[0]), "s")+"s")
		if at < 0 {
			return errors.New("the kinds are " + strings.Join(names, ", "))
		}
		if l.most < 1 {
			return errors.New("--limit must be above 0")
		}
		rows, err := kinds[at].list(ctx, c.api, l)
		if err != nil {
			return err
		}
		values, table := []any{}, [][]string{}
		for _, r := range rows {
			if kinds[at] != pools {
				r.id = short(r.id)
			}
			values, table = append(values, r.value), append(table, append([]string{r.id}, r.cells...))
		}
		if asJSON {
			return c.out.JSON(values)
		}
		c.out.Table(kinds[at].headers, table)
		return nil
	})
	command.Flags().IntVar(&l.most, "limit", 30, "how many to list")
	command.Flags().StringSliceVar(&l.states, "state", nil, "only those in this `STATE`; repeats")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, with whole ids")
	return command
}
