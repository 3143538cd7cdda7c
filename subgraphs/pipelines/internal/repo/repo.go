// Package repo runs the pipelines service's commands and deliveries, one transaction each.
//
// Locks are taken in this order: the idempotency key or the delivery, the pipeline run, the tenant's proposals. The last
// guards them, their facts, and which runs they have. It is not one repository's, since those are renamed and forked.
package repo

import (
	"context"
	"github.com/rungraph/rungraph/internal/kernel/auth"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// Repo is the service's tables.
type Repo struct {
	DB *store.DB
	// Secret encrypts the endpoints' signing keys.
	Secret auth.Secret
}

// ProposalSubject names a proposal's history.
func ProposalSubject(id uuid.UUID) command.Subject { return command.SubjectOf("proposal", id) }

// RunSubject names a pipeline run's history.
func RunSubject(id uuid.UUID) command.Subject { return command.SubjectOf("pipelineRun", id) }

// EndpointSubject names an endpoint's history.
func EndpointSubject(id uuid.UUID) command.Subject { return command.SubjectOf("webhookEndpoint", id) }

// DeliverySubject names a delivery's history.
func DeliverySubject(id uuid.UUID) command.Subject { return command.SubjectOf("webhookDelivery", id) }

func recordProposal(tx *command.Tx, p *domain.ChangeProposal, change command.Change) {
	tx.Record(ProposalSubject(p.ID), change.Of(&p.RunID, &p.ProjectID))
}

func newID() uuid.UUID { return uuid.Must(uuid.NewV7()) }

func lockProposals(ctx context.Context, tx *command.Tx) error { return tx.Lock(ctx, "proposals", "") }

// runOn runs a command on the row that its argument "id" names, as read before any lock.
func runOn[T store.Row](ctx context.Context, db *store.DB, noun, id string, work func(*command.Tx, *T) (*T, error)) (*T, error) {
	key, err := rule.GUID("id", id)
	if err != nil {
		return nil, err
	}
	return command.Run(ctx, db, func(tx *command.Tx) (*T, error) {
		row, err := store.Get[T](ctx, tx, key)
		if err != nil {
			return nil, err
		}
		if row == nil {
			return nil, rule.Missing("id", noun, key)
		}
		return work(tx, row)
	})
}

// whereIn returns the rows whose column has one of any number of values.
func whereIn[T store.Row, V any](ctx context.Context, r store.Reader, column string, values []V) ([]*T, error) {
	return store.AllIn(ctx, store.From[T](r), column, values)
}

func pluck[T, V any](rows []T, value func(T) V) []V {
	values := make([]V, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}

func index[T any, K comparable](rows []T, key func(T) K) map[K]T {
	byKey := make(map[K]T, len(rows))
	for _, row := range rows {
		byKey[key(row)] = row
	}
	return byKey
}

// replaceRows writes the difference between two sets of rows, and returns the rows that came or went.
func replaceRows[T store.Row, K comparable](ctx context.Context, tx *command.Tx, before, after []*T, key func(*T) K) (added, removed []*T, err error) {
	stored := index(before, key)
	for _, row := range after {
		if old := stored[key(row)]; old == nil {
			added = append(added, row)
		} else if err := store.Update(ctx, tx, old, row); err != nil {
			return nil, nil, err
		}
	}
	kept := index(after, key)
	for _, row := range before {
		if kept[key(row)] == nil {
			removed = append(removed, row)
			if err := store.Delete(ctx, tx, row); err != nil {
				return nil, nil, err
			}
		}
	}
	return added, removed, store.Insert(ctx, tx, added...)
}

func proposalID(p *domain.ChangeProposal) uuid.UUID { return p.ID }

func detailID(d *domain.ProposalDetail) uuid.UUID { return d.ProposalID }

func commitHash(c *domain.ProposalCommit) string { return c.Commit }

func runID(r *domain.PipelineRun) uuid.UUID { return r.ID }
