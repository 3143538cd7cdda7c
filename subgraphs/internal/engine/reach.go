package engine

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/ended"
)

// checkRun returns how the run of a run's own token has ended, if it has, and refuses the token some time after that.
func (o *operation) checkRun(ctx context.Context) (*ended.Run, error) {
	if o.caller.RunID == nil {
		return nil, nil
	}
	run, err := store.Get[ended.Run](ctx, o.scope(), o.caller.RunID)
	switch {
	case err != nil:
		o.env.Log.ErrorContext(ctx, "a run's token cannot be checked", "error", err)
		return nil, wire.Refuse(http.StatusServiceUnavailable, wire.CodeUnavailable, "the database cannot be read, so the run's token cannot be checked")
	case run != nil && o.env.DB.Now().Sub(run.EndedAt) > ended.TokenWindUp:
		return nil, wire.Refuse(http.StatusUnauthorized, wire.CodeUnauthenticated, "the token has expired, since %s", run.Why())
	}
	return run, nil
}

func (o *operation) rules() command.Rules {
	rules := command.Rules{Needs: o.needs, Guards: o.guards, ProjectOf: o.projectOf}
	if o.ended != nil {
		rules.Ended = o.ended.Refusal("")
	}
	return rules
}

func (o *operation) projectOf(ctx context.Context, run uuid.UUID) (*string, error) {
	if o.env.Peers == nil {
		return nil, nil
	}
	found, err := peers.Each[struct{ Project struct{ ID *string } }](ctx, o.env.Peers, o.caller.Tenant, "run", "project { id }", []string{run.String()})
	if peers.IsAbsent(err) {
		return nil, nil
	} else if len(found) == 0 {
		return nil, err
	}
	return found[0].Project.ID, nil
}
