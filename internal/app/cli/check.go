package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/config"
	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/store"
)

func (p *program) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Compare a database with the specified tables, and print its codes as an enum mapping to fill in",
		Long: "Compares a database with the specified tables, and changes nothing. The differences and advised indexes go to stderr,\n" +
			"and the codes in use to stdout, as a file for --enums. It fails if a difference would make queries fail.",
		Example: "  rungraph check --db \"$DATABASE_URL\" > enums.yaml",
		Args:    arguments(0, 0),
		RunE:    func(command *cobra.Command, _ []string) error { return p.check(command.Context()) },
	}
}

func (p *program) check(ctx context.Context) (err error) {
	enums, mapping, err := p.readEnums()
	if err != nil {
		return err
	}
	b, err := p.openSpecified(ctx, store.Config{Attach: true, Codes: mapping.Codes})
	if err != nil {
		return err
	}
	defer b.closeInto(&err)
	var uses []store.CodeUse
	problems := 0
	for _, s := range b.services {
		report, found, err := p.examine(ctx, s)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(p.stderr, p.describe(s.Name, report, found)); err != nil {
			return err
		}
		uses, problems = append(uses, found...), problems+len(report.Problems)
	}
	if err := config.WriteEnums(p.stdout, enums, uses); err != nil {
		return err
	}
	if problems > 0 {
		return fmt.Errorf("problems that would make queries fail: %d", problems)
	}
	return nil
}

// openSpecified opens the five services whose tables another application may have made.
func (p *program) openSpecified(ctx context.Context, settings store.Config) (*backend, error) {
	five := *p
	five.services = slices.DeleteFunc(slices.Clone(p.services), func(s service.Service) bool { return !s.Specified() })
	if err := five.requireFiles(); err != nil {
		return nil, err
	}
	return p.open(ctx, five.services, settings)
}

func (p *program) examine(ctx context.Context, s *openService) (store.Report, []store.CodeUse, error) {
	report, err := s.db.Check(ctx)
	if err != nil {
		return report, nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	uses, err := p.codesInUse(ctx, s)
	if err != nil {
		// Such as a table that the role may not read. The other services are still worth a look.
		report.Problems = append(report.Problems, "the codes cannot be read: "+err.Error())
	}
	return report, uses, nil
}

// codesInUse gives an integer a member only from --enums: our own numbering would be a guess. A
// text code that spells a member is none.
func (p *program) codesInUse(ctx context.Context, s *openService) ([]store.CodeUse, error) {
	uses, err := s.db.CodesInUse(ctx, s.Rows)
	for i, use := range uses {
		if p.config.Enums == "" && !use.Text {
			uses[i].Member = ""
		}
	}
	return uses, err
}

func (p *program) describe(service string, report store.Report, uses []store.CodeUse) string {
	var text strings.Builder
	if len(report.Problems)+len(report.Notes) == 0 {
		fmt.Fprintf(&text, "%s: the tables are as specified\n", service)
	}
	for _, problem := range report.Problems {
		fmt.Fprintf(&text, "%s: problem: %s\n", service, problem)
	}
	for _, note := range report.Notes {
		fmt.Fprintf(&text, "%s: note: %s\n", service, note)
	}
	for _, use := range uses {
		if p.config.Enums != "" && use.Member == "" {
			fmt.Fprintf(&text, "%s: note: the code %q of %s has no mapping, and reads as UNKNOWN (rows: %d)\n", service, use.Code, use.Enum, use.Rows)
		}
	}
	if len(report.Indexes) > 0 {
		fmt.Fprintf(&text, "%s: these indexes are advised:\n  %s;\n", service, strings.Join(report.Indexes, ";\n  "))
	}
	return text.String()
}
