package job

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
)

// claim says that a replica is doing a task.
type claim struct {
	TenantID string    `bun:"TenantId"`
	Name     string    `bun:"Name"`
	Holder   uuid.UUID `bun:"Holder"`
	Until    time.Time `bun:"Until"`
}

func (claim) TableName() string { return "{Service}Jobs" }

// claimed does a task, unless another replica is doing it. The task's context ends if its claim cannot be renewed.
func (r *Runner) claimed(ctx context.Context, task Task) error {
	own := claim{Name: r.job.Name + "/" + task.Key, Holder: uuid.New()}
	if held, err := r.hold(ctx, task.Tenant, own); !held {
		return err
	}
	working, stop := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		defer stop()
		for held := true; held; held, _ = r.hold(working, task.Tenant, own) {
			select {
			case <-time.After(r.job.Claim / 3):
			case <-working.Done():
				return
			}
		}
	})
	err := guarded(working, task.Do)
	stop()
	renewing.Wait()
	releasing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	return errors.Join(err, r.db.Write(releasing, task.Tenant, func(tx *store.Tx) error {
		_, err := store.From[claim](tx).Where(store.Eq("Name", own.Name), store.Eq("Holder", own.Holder)).Delete(releasing)
		return err
	}))
}

// hold takes or renews a claim, and reports whether it did.
func (r *Runner) hold(ctx context.Context, tenant string, own claim) (held bool, err error) {
	err = r.db.Write(ctx, tenant, func(tx *store.Tx) error {
		stored, err := store.LockRow[claim](ctx, tx, own.Name)
		if held = stored == nil || stored.Holder == own.Holder || !stored.Until.After(tx.Now()); !held || err != nil {
			return err
		}
		own.Until = tx.Now().Add(r.job.Claim)
		return store.Save(ctx, tx, stored, &own)
	})
	return held && err == nil, err
}
