package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rungraph/rungraph/store"
)

// openRows says what becomes of the rows that hold a member, where that is not what a newcomer would expect.
var openRows = map[[2]string]string{
	{"WorkerPoolState", "ACTIVE"}:            "worker pools grant no new lease until workerPoolUpsert or `rungraph apply` gives the size of their nodes",
	{"LeaseState", "PENDING"}:                "waiting leases have no place in the queue, and can only be cancelled and requested again",
	{"LeaseState", "GRANTED"}:                "held leases count against pools and quotas until they expire or are released, and have no fencing token",
	{"InvocationState", "AWAITING_APPROVAL"}: "calls that wait for approval have no arguments to show, and can only be denied",
	{"InvocationState", "RUNNING"}:           "running calls have no deadline, and wait to be completed",
	{"RolloutState", "RUNNING"}:              "running rollouts stand still until an instance is reported or an operator pauses and resumes them, and then their wave starts over",
}

// takeover is an adoption of every service that is not ours yet.
type takeover struct {
	adoptions map[*database][]*store.Adoption
	names     []string
	problems  []string
	notes     strings.Builder
}

func (p *program) adopt(ctx context.Context, dryRun bool) (err error) {
	switch {
	case p.config.Attach:
		return errors.New("--adopt writes to the database, and --attach never does")
	case p.config.Enums == "":
		return errors.New("--adopt needs --enums: `rungraph check` prints a file to fill in, and --enums default says that the codes are rungraph's own")
	}
	enums, given, err := p.readEnums()
	if err != nil {
		return err
	}
	b, err := p.openSpecified(ctx, store.Config{Codes: given.Codes})
	if err != nil {
		return err
	}
	defer b.closeInto(&err)
	mapping, free, ambiguous := given.Complete(enums)
	t := &takeover{adoptions: map[*database][]*store.Adoption{}, problems: ambiguous}
	for _, d := range b.databases {
		for _, s := range d.services {
			if err := p.planAdoption(ctx, t, d, s, mapping, free); err != nil {
				return err
			}
		}
	}
	if len(t.problems) > 0 {
		return fmt.Errorf("nothing was changed, because:\n- %s", strings.Join(t.problems, "\n- "))
	}
	if dryRun {
		return p.printAdoption(b, t)
	}
	for _, d := range b.databases {
		if t.adoptions[d] == nil {
			continue
		}
		if err := d.Adopt(ctx, t.adoptions[d]); err != nil {
			return err
		}
	}
	if err := p.printf("adopted %s\n%s", cmp.Or(strings.Join(t.names, ", "), "nothing: the tables are rungraph's already, and keep their codes"), &t.notes); err != nil {
		return err
	}
	return p.migrate(ctx, store.Latest)
}

func (p *program) planAdoption(ctx context.Context, t *takeover, d *database, s *openService, mapping store.Mapping, free []store.FreeCode) error {
	if owned, err := s.db.Owned(ctx); owned || err != nil {
		return err
	}
	report, uses, err := p.examine(ctx, s)
	if err != nil {
		return err
	}
	if len(report.Problems) == 0 {
		adoption, err := s.db.PlanAdoption(ctx, mapping, s.Rows)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		t.adoptions[d], t.names, report.Problems = append(t.adoptions[d], adoption), append(t.names, s.Name), adoption.Problems
	}
	for _, use := range uses {
		if use.Member == "" {
			report.Problems = append(report.Problems, fmt.Sprintf("the code %q of %s has no mapping (rows: %d)", use.Code, use.Enum, use.Rows))
		} else if fate := openRows[[2]string{use.Enum, use.Member}]; fate != "" {
			fmt.Fprintf(&t.notes, "%s: %s (rows: %d)\n", s.Name, fate, use.Rows)
		}
	}
	for _, problem := range report.Problems {
		t.problems = append(t.problems, s.Name+": "+problem)
	}
	for _, note := range report.Notes {
		fmt.Fprintf(&t.notes, "%s: %s\n", s.Name, note)
	}
	own, err := store.Enums(map[string][]store.Row{s.Name: s.Rows})
	for _, code := range free {
		if slices.ContainsFunc(own, func(enum store.Enum) bool { return enum.Name == code.Enum }) {
			fmt.Fprintf(&t.notes, "%s: %s of %s had no code, and gets %s\n", s.Name, code.Member, code.Enum, code.Code)
		}
	}
	return err
}

// printAdoption writes a script that can be run as it is, with the rest as its comments.
func (p *program) printAdoption(b *backend, t *takeover) error {
	if t.names == nil {
		return p.printf("-- Nothing to adopt.\n")
	}
	var text strings.Builder
	text.WriteString("-- The old rows have no history, feed entries or idempotency keys, and their calls have no arguments.\n")
	for line := range strings.Lines(t.notes.String()) {
		text.WriteString("-- " + line)
	}
	for _, d := range b.databases {
		if t.adoptions[d] != nil {
			text.WriteString("\n-- The database of " + d.name() + "\n" + d.Script(d.AdoptionScript(t.adoptions[d])))
		}
	}
	return p.printf("%s", &text)
}
