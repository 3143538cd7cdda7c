package command

import (
	"context"
	"errors"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// System is the actor of what a service does by itself.
const System = "system"

const (
	reasonLength = 1000
	keyLength    = 128
)

// Tx is the transaction of one command.
type Tx struct {
	*store.Tx
	// Actor is the caller's subject.
	Actor string
	// Action is the mutation's name, or that of a background step.
	Action string
	Reason *string

	// call is nil in the background.
	call    *call
	history []*HistoryEntry
}

// Run runs the mutation that is being resolved as one transaction of the caller's tenant. Any
// error, a rule.Refusal included, undoes it. As with store.DB.Write, work may be run again.
func Run[T any](ctx context.Context, db *store.DB, work func(tx *Tx) (T, error)) (T, error) {
	var result, none T
	c, caller := ctx.Value(callKey{}).(*call), Caller(ctx)
	var check rule.Check
	reason, field := c.text("reason")
	check.OptionalText(field, reason, reasonLength)
	key, field := c.text("idempotencyKey")
	check.OptionalName(field, key, keyLength)
	if err := check.Err(); err != nil {
		return none, err
	}
	err := write(ctx, db, caller.Tenant, Tx{Actor: caller.Subject, Action: c.mutation, Reason: reason, call: c},
		func(tx *Tx) (err error) {
			result, err = work(tx)
			return err
		})
	if err != nil {
		return none, err
	}
	return result, nil
}

// Background is Run for a step that no GraphQL caller asked for: an expiry, a webhook delivery.
func Background(ctx context.Context, db *store.DB, tenant, actor, action string, work func(tx *Tx) error) error {
	return write(ctx, db, tenant, Tx{Actor: actor, Action: action}, work)
}

func write(ctx context.Context, db *store.DB, tenant string, blank Tx, work func(*Tx) error) error {
	return db.Write(ctx, tenant, func(inner *store.Tx) error {
		tx := blank
		tx.Tx = inner
		if err := work(&tx); err != nil {
			return err
		}
		return store.Insert(ctx, inner, tx.history...)
	})
}

// UserErrors splits a command's error into the payload's userErrors and a top-level error.
func UserErrors(err error) ([]*rule.UserError, error) {
	if errors.Is(err, store.ErrDuplicate) {
		err = rule.Refuse(rule.Conflict, "", "%s", store.ErrDuplicate)
	}
	if refusal, ok := errors.AsType[rule.Refusal](err); ok {
		return refusal, nil
	}
	return nil, err
}
