package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/assembly"
	"github.com/rungraph/rungraph/store"
)

func (p *program) seedCommand() *cobra.Command {
	var runs int
	var until string
	command := &cobra.Command{
		Use:   "seed --runs N",
		Short: "Fill empty databases with generated history for the tenants acme and globex",
		Args:  arguments(0, 0),
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if runs < 1 {
				return errors.New("--runs must be 1 or more")
			}
			end, err := parseUntil(until)
			if err != nil {
				return err
			}
			ctx := command.Context()
			b, err := p.openOwned(ctx, "seed")
			if err != nil {
				return err
			}
			defer b.closeInto(&err)
			if _, err := b.migrate(ctx, store.Latest); err != nil {
				return err
			}
			if err := assembly.Seed(ctx, b.dbs(), runs, end); err != nil {
				return err
			}
			return p.printf("seeded %d runs, until %s\n", runs, end.Format(time.RFC3339))
		},
	}
	command.Flags().IntVar(&runs, "runs", 0, "the number of runs, `N`")
	command.Flags().StringVar(&until, "until", "", "the `TIME` at which the history ends; the same one gives the same rows (default now)")
	requireFlags(command, "runs")
	return command
}

func parseUntil(text string) (time.Time, error) {
	if text == "" {
		return time.Now().UTC().Truncate(time.Second), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if end, err := time.Parse(layout, text); err == nil {
			return end.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("--until is %q, and must be a time such as 2026-01-31T12:00:00Z or a date such as 2026-01-31", text)
}
