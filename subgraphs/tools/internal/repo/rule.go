package repo

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

// previewed is how many of the latest calls a preview goes through.
const previewed = 500

// AllRules selects a tenant's rules, by name.
func AllRules(from store.Reader) store.Query[domain.ToolRule] {
	return store.From[domain.ToolRule](from).OrderBy("Name")
}

// SetRule adds or replaces a rule.
func (r Repo) SetRule(ctx context.Context, wanted *domain.ToolRule, expectedVersion *string) error {
	_, err := command.Run(ctx, r.db, func(tx *command.Tx) (*domain.ToolRule, error) {
		if err := tx.Lock(ctx, "rules", ""); err != nil {
			return nil, err
		}
		_, stored, err := otherRules(ctx, tx, wanted.Name)
		wanted.TenantID = tx.TenantID()
		if err := cmp.Or(err, rule.Expect(expectedVersion, stored.Version(), "rule")); err != nil {
			return nil, err
		}
		detail := rule.Words(wanted.Effect) + " for " + string(wanted.ToolsJSON) + " when " + wanted.When
		tx.Record(command.SubjectOf("rule", wanted.Name), command.Change{Detail: rule.Shorten(detail, 1000)})
		return nil, store.Save(ctx, tx, stored, wanted)
	})
	return err
}

// otherRules returns the rule of a name, which may be nil, and the others. It refuses if there is no room for one more.
func otherRules(ctx context.Context, from store.Reader, name string) (others []*domain.ToolRule, stored *domain.ToolRule, _ error) {
	all, err := AllRules(from).All(ctx)
	for _, r := range all {
		if r.Name == name {
			stored = r
		} else {
			others = append(others, r)
		}
	}
	if len(others) >= domain.MostRules {
		err = rule.Refuse(rule.NotAllowed, "input.name", "a tenant may have %d rules; delete one first", domain.MostRules)
	}
	return others, stored, err
}

// DeleteRule removes a rule, and returns it.
func (r Repo) DeleteRule(ctx context.Context, name string) (*domain.ToolRule, error) {
	var check rule.Check
	if !check.Name("name", name, domain.ToolIDLength) {
		return nil, check.Err()
	}
	return command.Run(ctx, r.db, func(tx *command.Tx) (*domain.ToolRule, error) {
		stored, err := store.LockRow[domain.ToolRule](ctx, tx, name)
		if stored == nil {
			return nil, cmp.Or(err, rule.Refuse(rule.NotFound, "name", "there is no rule %s", rule.Quote(name)))
		}
		tx.Record(command.SubjectOf("rule", name), command.Change{})
		return stored, store.Delete(ctx, tx, stored)
	})
}

// usedBy returns domain.Rules.Used for a call. It reads once, and leaves a failure of that in failure.
func usedBy(ctx context.Context, from store.Reader, call *domain.ToolInvocation, failure *error, among ...store.Cond) func() ([]string, error) {
	if call.RunID == nil {
		return nil
	}
	return sync.OnceValues(func() (used []string, _ error) {
		groups, err := store.From[domain.ToolInvocation](from).Where(store.Eq("RunId", call.RunID)).Where(among...).Totals(ctx, []string{"ToolId", "State"})
		for _, group := range groups {
			if slices.Contains(domain.Started, group.Row.State) {
				used = append(used, group.Row.ToolID)
			}
		}
		*failure = cmp.Or(*failure, err)
		return slices.Compact(used), err
	})
}

// Preview judges the latest calls again, with and without a rule.
func Preview(ctx context.Context, draft *domain.ToolRule) (*domain.ToolRulePreview, error) {
	scope := load.Scope(ctx)
	others, stored, err := otherRules(ctx, scope, draft.Name)
	if err != nil {
		return nil, err
	}
	without, with := others, append(slices.Clone(others), draft)
	if stored != nil {
		without = append(without, stored)
	}
	calls, err := store.From[domain.ToolInvocation](scope).OrderBy("-StartedAt").Limit(previewed).All(ctx)
	preview := &domain.ToolRulePreview{Differences: []*domain.ToolRuleDifference{}}
	for _, call := range calls {
		if err != nil || !draft.IsFor(call.ToolID) && (stored == nil || !stored.IsFor(call.ToolID)) {
			continue
		}
		tool, toolErr := store.Get[domain.Tool](ctx, scope, call.ToolID, call.ToolVersion)
		details, detailsErr := store.Get[domain.Details](ctx, scope, call.ID)
		args, argsErr := store.Get[domain.StoredArguments](ctx, scope, call.ID)
		if err = cmp.Or(toolErr, detailsErr, argsErr); tool != nil && args != nil && details != nil && details.RequestedBy != nil {
			used := usedBy(ctx, scope, call, &err, store.Lt("StartedAt", call.StartedAt))
			preview.Examine(call, args.Redacted, tool, *details.RequestedBy, domain.Rules{All: without, Used: used}, domain.Rules{All: with, Used: used})
		}
	}
	return preview, err
}
