package command

import (
	"cmp"
	"context"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Action is a mutation that applies to an object, and whether the caller could use it now.
type Action struct {
	Mutation       string
	Enabled        bool
	DisabledReason *string
}

// Actions resolves an availableActions field. The options come from the same rules that the
// mutations apply; this adds what depends on the caller and the database.
func Actions(ctx context.Context, options []rule.Option) []*Action {
	var readOnly error
	if load.Scope(ctx).Attached() {
		readOnly = store.ErrReadOnly
	}
	actions := make([]*Action, len(options))
	for i, option := range options {
		actions[i] = &Action{Mutation: option.Mutation, Enabled: true}
		for _, obstacle := range []error{readOnly, option.Refusal, sessionOf(ctx).permits(option.Mutation)} {
			if obstacle != nil {
				actions[i].Enabled = false
				actions[i].DisabledReason = cmp.Or(actions[i].DisabledReason, new(obstacle.Error()))
			}
		}
	}
	return actions
}
