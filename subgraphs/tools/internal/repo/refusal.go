package repo

import (
	"context"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

// keptRefusals is how many a tenant's trace holds.
const keptRefusals = 1000

// trace notes a refused request, if the caller's token is for its project and run.
func (r Repo) trace(ctx context.Context, request *domain.Request, refusal rule.Refusal) error {
	caller := command.Caller(ctx)
	if caller.Narrow() && (!caller.Has(request.ProjectID) || (caller.RunID != nil && (request.RunID == nil || *request.RunID != *caller.RunID))) {
		return nil
	}
	return r.db.Write(ctx, caller.Tenant, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "refusals", ""); err != nil {
			return err
		}
		all, refused := store.From[domain.RefusedRequest](tx), request.Refused(refusal, caller.Subject, tx.Now())
		last, err := all.OrderBy("-Number").First(ctx)
		if err != nil {
			return err
		}
		if last != nil {
			refused.Number = last.Number + 1
		}
		if _, err := all.Where(store.Le("Number", refused.Number-keptRefusals)).Delete(ctx); err != nil {
			return err
		}
		return store.Insert(ctx, tx, refused)
	})
}
