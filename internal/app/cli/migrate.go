package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/store"
)

func (p *program) migrateCommand() *cobra.Command {
	to, dryRun, adopt := store.Latest, false, false
	command := &cobra.Command{
		Use:   "migrate",
		Short: "Bring the databases up to date",
		Args:  arguments(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			if adopt {
				return p.adopt(command.Context(), dryRun)
			}
			if command.Flags().Changed("to") {
				if err := p.checkVersion(to); err != nil {
					return err
				}
			}
			if dryRun {
				return p.printMigrations(command.Context(), to)
			}
			return p.migrate(command.Context(), to)
		},
	}
	command.Flags().IntVar(&to, "to", to, "stop at version `N`; 1 is exactly the specified tables (default the latest)")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "print the SQL, and change nothing")
	command.Flags().BoolVar(&adopt, "adopt", false, "take over another application's tables in place, with the codes of --enums")
	command.MarkFlagsMutuallyExclusive("adopt", "to")
	return command
}

func (p *program) checkVersion(version int) error {
	latest := 1
	for _, s := range p.services {
		migrations, err := ddl.Migrations(s.Name, ddl.SQLServer)
		if err != nil {
			return err
		}
		latest = max(latest, len(migrations))
	}
	if version < 1 || version > latest {
		return fmt.Errorf("--to is %d, and this release has the versions 1 to %d", version, latest)
	}
	return nil
}

func (p *program) migrate(ctx context.Context, to int) (err error) {
	b, err := p.openOwned(ctx, "migrate")
	if err != nil {
		return err
	}
	defer b.closeInto(&err)
	changed, err := b.migrate(ctx, to)
	switch {
	case err != nil:
		return err
	case len(changed) == 0:
		return p.printf("nothing to migrate\n")
	}
	return p.printf("migrated %s\n", strings.Join(changed, ", "))
}

func (p *program) printMigrations(ctx context.Context, to int) (err error) {
	// Opening a SQLite file creates it, so an empty one elsewhere stands in for each that is absent.
	scratch, err := os.MkdirTemp("", "rungraph-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	standIns := map[string]string{}
	for _, name := range p.serviceNames() {
		if path := p.absentFile(name); path != "" {
			if standIns[path] == "" {
				standIns[path] = "sqlite:" + filepath.Join(scratch, name)
			}
			p.config.Services[name].DB = standIns[path]
		}
	}

	b, err := p.openOwned(ctx, "migrate")
	if err != nil {
		return err
	}
	defer b.closeInto(&err)
	var scripts []string
	for _, d := range b.databases {
		script, err := d.migrationScript(ctx, to)
		if err != nil {
			return err
		}
		scripts = append(scripts, "-- The database of "+d.name()+"\n"+script)
	}
	return p.printf("%s", strings.Join(scripts, "\n"))
}

// absentFile returns the path of a service's SQLite file if there is no such file yet.
func (p *program) absentFile(service string) string {
	path, ok := strings.CutPrefix(p.databaseURL(service), "sqlite:")
	path = strings.TrimPrefix(path, "//")
	if !ok {
		return ""
	}
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return path
}

func (d *database) migrationScript(ctx context.Context, to int) (string, error) {
	var statements []string
	for _, s := range d.services {
		pending, err := s.db.Pending(ctx, to)
		if err != nil {
			return "", fmt.Errorf("%s: %w", s.Name, err)
		}
		// In a new database, each service would begin by creating the record of migrations.
		statements = append(statements, slices.DeleteFunc(pending, func(statement string) bool {
			return len(statements) > 0 && statement == statements[0]
		})...)
	}
	if len(statements) == 0 {
		return "-- Nothing to migrate.\n", nil
	}
	return d.Script(statements), nil
}
