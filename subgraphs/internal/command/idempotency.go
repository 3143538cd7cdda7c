package command

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// usedKey is an idempotency key with what it created. It lasts as long as that does.
type usedKey struct {
	TenantID    string  `bun:"TenantId"`
	Command     string  `bun:"Command"`
	Key         string  `bun:"IdempotencyKey"`
	RequestHash string  `bun:"RequestHash"`
	Subject     Subject `bun:"Subject"`
}

func (usedKey) TableName() string { return "{Service}IdempotencyKeys" }

// Once calls create, unless this mutation was sent before with the same idempotency key. Then it
// calls replay with the id of what that made, or refuses if the arguments differ. Call it before
// taking any other lock.
func Once[T any](ctx context.Context, tx *Tx, replay func(id string) (T, error), create func() (T, Subject, error)) (T, error) {
	var none T
	key, field := tx.call.text("idempotencyKey")
	if key == nil {
		made, _, err := create()
		return made, err
	}
	hash := requestHash(tx.call.arguments)
	used, err := tx.usedKey(ctx, *key)
	switch {
	case err != nil:
		return none, err
	case used != nil && used.RequestHash != hash:
		return none, rule.Refuse(rule.Conflict, field, "the idempotency key %s was already used with other arguments", rule.Quote(*key))
	case used != nil:
		return replay(used.Subject.ID())
	}
	made, subject, err := create()
	if err != nil {
		return none, err
	}
	used = &usedKey{Command: tx.Action, Key: *key, RequestHash: hash, Subject: subject}
	if tx.keys != nil {
		tx.keys[store.Key{tx.Action, *key}] = used
	}
	return made, store.Insert(ctx, tx, used)
}

func (tx *Tx) usedKey(ctx context.Context, key string) (*usedKey, error) {
	if tx.keys != nil {
		return tx.keys[store.Key{tx.Action, key}], nil
	}
	// Without the lock, a twin of this request could be refused for clashing with what this one makes.
	if err := tx.Lock(ctx, "idempotency", key); err != nil {
		return nil, err
	}
	return store.Get[usedKey](ctx, tx, tx.Action, key)
}

// readKeys reads the keys of several commands at once. A lock that all of them need must be held.
func (tx *Tx) readKeys(ctx context.Context, origins []Origin) error {
	var wanted []store.Key
	for _, origin := range origins {
		if origin.call == nil {
			continue
		}
		if key, _ := origin.call.text("idempotencyKey"); key != nil {
			wanted = append(wanted, store.Key{origin.Action, *key})
		}
	}
	found, err := store.From[usedKey](tx).Each(ctx, []string{"Command", "IdempotencyKey"}, wanted)
	tx.keys = map[store.Key]*usedKey{}
	for i, used := range found {
		tx.keys[wanted[i]] = cmp.Or(used...)
	}
	return err
}

// ByKey is the usual replay for Once: it reads the row with that primary key.
func ByKey[T store.Row](ctx context.Context, tx *Tx) func(id string) (*T, error) {
	return func(id string) (*T, error) { return store.Get[T](ctx, tx, id) }
}

// requestHash is over the arguments as the client sent them, so it does not change when a later
// release adds an optional one.
func requestHash(arguments map[string]any) string {
	canonical := canonicalObject(arguments)
	for _, object := range []any{canonical, canonical["input"]} {
		if object, ok := object.(map[string]any); ok {
			delete(object, "reason")
		}
	}
	sum := sha256.Sum256([]byte(graph.EncodeJSON(canonical)))
	return hex.EncodeToString(sum[:])
}

// canonicalObject copies an object without its nulls, and with its scalars as text: "2" is 2.
func canonicalObject(object map[string]any) map[string]any {
	canonical := make(map[string]any, len(object))
	for name, value := range object {
		if value != nil {
			canonical[name] = canonicalValue(value)
		}
	}
	return canonical
}

func canonicalValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return canonicalObject(value)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = canonicalValue(item)
		}
		return list
	}
	return fmt.Sprint(value)
}
