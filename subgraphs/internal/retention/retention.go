// Package retention holds the periods for which rows are kept, and deletes rows that are past theirs.
package retention

import (
	"context"
	"time"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/store"
)

// Periods is the Retention type of the schema, to which each service adds its fields. In an
// attached database they are what the tables specify; their owner applies them.
type Periods struct {
	LeaseDays, PlacementDays                 *int
	InvocationYears, AuditedInvocationYears  *int
	ProposalYears, PipelineRunYears          *int
	WebhookDeliveryDays, RetiredRolloutYears *int
	RunYears, NotificationDays               *int
}

// InForce is the periods that Sweep's callers apply.
var InForce = Periods{
	LeaseDays: new(90), PlacementDays: new(90),
	InvocationYears: new(1), AuditedInvocationYears: new(7),
	ProposalYears: new(1), PipelineRunYears: new(1),
	WebhookDeliveryDays: new(30), RetiredRolloutYears: new(7),
	RunYears: new(1), NotificationDays: new(30),
}

// DaysAgo returns the time before which rows with that period are due.
func DaysAgo(db *store.DB, days *int) time.Time { return db.Now().AddDate(0, 0, -*days) }

// YearsAgo is DaysAgo in calendar years.
func YearsAgo(db *store.DB, years *int) time.Time { return db.Now().AddDate(-*years, 0, 0) }

// batchSize keeps each transaction short, so that commands run between them.
const batchSize = 200

// Rule says which rows of a table are due, and what goes with them.
type Rule[T store.Row, K any] struct {
	// Kind names the rows in the report, in the plural.
	Kind string
	Due  store.Cond
	// Key returns a row's primary key, which must be one column.
	Key func(*T) K
	// Children deletes what belongs to the rows with these keys, their history included.
	Children func(ctx context.Context, tx *store.Tx, keys []K) error
}

// Sweep deletes every tenant's rows that are due, or with dryRun only counts them.
func Sweep[T store.Row, K any](ctx context.Context, db *store.DB, dryRun bool, rule Rule[T, K]) (service.Purged, error) {
	purged := service.Purged{Kind: rule.Kind}
	due := store.From[T](db.AcrossTenants()).Where(rule.Due)
	if dryRun {
		var err error
		purged.Rows, err = due.Count(ctx)
		return purged, err
	}
	// SQL Server counts acme and ACME as one, so look again until a pass finds nothing to delete.
	for before := -1; before < purged.Rows; {
		before = purged.Rows
		tenants, err := due.Tenants(ctx)
		if err != nil {
			return purged, err
		}
		for tenant := range tenants {
			for deleted := batchSize; deleted == batchSize; purged.Rows += deleted {
				err := db.Write(ctx, tenant, func(tx *store.Tx) (err error) {
					deleted, err = rule.deleteBatch(ctx, tx)
					return err
				})
				if err != nil {
					return purged, err
				}
			}
		}
	}
	return purged, nil
}

func (r Rule[T, K]) deleteBatch(ctx context.Context, tx *store.Tx) (int, error) {
	table := store.From[T](tx)
	keysOf := func(q store.Query[T]) ([]K, store.Query[T], error) {
		rows, err := q.Where(r.Due).All(ctx)
		keys := make([]K, len(rows))
		for i, row := range rows {
			keys[i] = r.Key(row)
		}
		return keys, table.Where(store.In(table.KeyColumns()[0], keys...)), err
	}
	_, batch, err := keysOf(table.Limit(batchSize))
	if err != nil {
		return 0, err
	}
	// A row can come back to life, as a closed proposal does when it reopens: lock, and look again.
	if found, err := batch.Lock(ctx); !found {
		return 0, err
	}
	keys, batch, err := keysOf(batch)
	if err == nil && r.Children != nil {
		err = r.Children(ctx, tx, keys)
	}
	if err != nil {
		return 0, err
	}
	return batch.Delete(ctx)
}

// DeleteAll is Sweep for a small table whose rows have no children, and are not reported.
func DeleteAll[T store.Row](ctx context.Context, db *store.DB, due store.Cond) error {
	tenants, err := store.From[T](db.AcrossTenants()).Where(due).Tenants(ctx)
	for tenant := range tenants {
		if err == nil {
			err = db.Write(ctx, tenant, func(tx *store.Tx) error {
				_, err := store.From[T](tx).Where(due).Delete(ctx)
				return err
			})
		}
	}
	return err
}
