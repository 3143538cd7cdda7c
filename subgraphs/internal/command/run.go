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

// Origin is who asks for a command, and why.
type Origin struct {
	// Actor is the caller's subject.
	Actor string
	// Action is the mutation's name, or that of a background step.
	Action string
	Reason *string

	// call is nil in the background.
	call *call
}

// Tx is the transaction of one command, or of several that a Queue runs in turn.
type Tx struct {
	*store.Tx
	Origin

	history []*HistoryEntry
	// keys, unless it is nil, has the used ones among the idempotency keys of a Queue's commands.
	keys map[store.Key]*usedKey
}

// originOf checks the arguments that every mutation may have, and that it stays in its caller's reach.
func originOf(ctx context.Context) (Origin, error) {
	c := ctx.Value(callKey{}).(*call)
	var check rule.Check
	reason, field := c.text("reason")
	check.OptionalText(field, reason, reasonLength)
	key, field := c.text("idempotencyKey")
	check.OptionalName(field, key, keyLength)
	origin := Origin{Actor: Caller(ctx).Subject, Action: c.mutation, Reason: reason, call: c}
	if err := check.Err(); err != nil {
		return origin, err
	}
	return origin, sessionOf(ctx).guard(ctx, c)
}

// Run runs the mutation that is being resolved as one transaction of the caller's tenant. Any
// error, a rule.Refusal included, undoes it. As with store.DB.Write, work may be run again.
func Run[T any](ctx context.Context, db *store.DB, work func(tx *Tx) (T, error)) (T, error) {
	var result, none T
	origin, err := originOf(ctx)
	if err != nil {
		return none, err
	}
	err = write(ctx, db, Caller(ctx).Tenant, origin, func(tx *Tx) (err error) {
		if result, err = work(tx); err != nil {
			return err
		}
		return tx.staysIn(Caller(ctx).Reach)
	})
	if err != nil {
		return none, err
	}
	return result, nil
}

// Background is Run for a step that no GraphQL caller asked for: an expiry, a webhook delivery.
func Background(ctx context.Context, db *store.DB, tenant, actor, action string, work func(tx *Tx) error) error {
	return write(ctx, db, tenant, Origin{Actor: actor, Action: action}, work)
}

func write(ctx context.Context, db *store.DB, tenant string, origin Origin, work func(*Tx) error) error {
	return db.Write(ctx, tenant, func(inner *store.Tx) error {
		tx := &Tx{Tx: inner, Origin: origin}
		if err := work(tx); err != nil {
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
