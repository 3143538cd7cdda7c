package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rungraph/rungraph/internal/app/api"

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
		Short:     "List what needs attention, or " + strings.Join(names, ", "),
		Example:   "  rungraph list attention\n  rungraph list calls --state awaiting-approval",
		ValidArgs: append(names, "attention"),
	}, 1, 1, func(ctx context.Context, c *call) error {
		if l.most < 1 {
			return errors.New("--limit must be above 0")
		}
		if strings.EqualFold(c.args[0], "attention") {
			return c.listAttention(ctx, l, asJSON)
		}
		at := slices.Index(names, strings.TrimSuffix(strings.ToLower(c.args[0]), "s")+"s")
		if at < 0 {
			return errors.New("the kinds are " + strings.Join(names, ", ") + ", attention")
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

// listAttention prints what the services say waits for a person, with the limit for each kind.
func (c *call) listAttention(ctx context.Context, l listing, asJSON bool) error {
	const mostInAPage = 1000
	if len(l.states) > 0 {
		return errors.New("attention has no states")
	}
	of, err := api.ListAttention(ctx, c.api, min(l.most, mostInAPage))
	if err != nil {
		return err
	}
	channels, err := api.ListChannelsAttention(ctx, c.api, min(l.most, mostInAPage))
	if err != nil && !errors.Is(err, api.ErrNotInGraph) { // a graph may leave out that service
		return err
	}
	concerns := slices.Concat(of.RolloutsAttention, of.ToolsAttention, of.CapacityAttention, of.PipelinesAttention, channels.NotificationsAttention)
	if asJSON {
		return c.out.JSON(concerns)
	}
	var table [][]string
	for _, concern := range concerns {
		for _, item := range concern.Items {
			table = append(table, []string{short(item.SubjectId), words(concern.Kind), item.Name, when(item.Since), item.Detail})
		}
		if more := concern.Count - len(concern.Items); more > 0 {
			table = append(table, []string{"", words(concern.Kind), fmt.Sprint("and ", more, " more"), "", ""})
		}
	}
	c.out.Table(strings.Fields("ID KIND NAME SINCE WHY"), table)
	return nil
}
