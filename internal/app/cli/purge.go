package cli

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/store"
)

func (p *program) purgeCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:   "purge",
		Short: "Delete the rows that are past their retention period",
		Args:  arguments(0, 0),
		RunE:  func(command *cobra.Command, _ []string) error { return p.purge(command.Context(), dryRun) },
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "count the rows, and delete none")
	return command
}

func (p *program) purge(ctx context.Context, dryRun bool) (err error) {
	if err := p.requireFiles(); err != nil {
		return err
	}
	b, err := p.openOwned(ctx, "purge")
	if err != nil {
		return err
	}
	defer b.closeInto(&err)
	behind, err := b.behind(ctx, store.Latest)
	if err != nil {
		return err
	}
	if len(behind) > 0 {
		return fmt.Errorf("the tables of %s are not up to date; run `rungraph migrate` first", strings.Join(behind, ", "))
	}

	verb := "deleted"
	if dryRun {
		verb = "would delete"
	}
	for _, s := range b.services {
		kinds, err := s.Purge(ctx, s.db, dryRun)
		for _, kind := range kinds {
			if err := p.printf("%s: %s %d %s\n", s.Name, verb, kind.Rows, kind.Kind); err != nil {
				return err
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	return nil
}

// requireFiles stops a command that needs existing data from creating empty SQLite files.
func (p *program) requireFiles() error {
	for _, s := range p.services {
		if path := p.absentFile(s.Name); path != "" && s.Specified() {
			return fmt.Errorf("there is no database at %s; name one with --db or --data", path)
		}
	}
	return nil
}

func purgeJob(s *openService, every time.Duration, log *slog.Logger) job.Job {
	return job.Job{Name: "purging", Every: every, Claim: time.Minute, Due: job.Always(func(ctx context.Context) error {
		kinds, err := s.Purge(ctx, s.db, false)
		for _, kind := range kinds {
			if kind.Rows > 0 {
				log.InfoContext(ctx, "purged", "kind", kind.Kind, "rows", kind.Rows)
			}
		}
		return err
	})}
}
