package store

import (
	"time"

	"github.com/rungraph/rungraph/graph"
)

// Scope is the rows that a query can see: one tenant's, inside or outside a transaction.
type Scope struct {
	db *DB
	// tenant matches no row when it is empty, unless everyTenant is set.
	tenant      string
	everyTenant bool
	tx          *session
	meter       func(bytes int) error
	omitted     []string
	reach       graph.Reach
	owning      bool
}

// Reader is a Scope or a *Tx.
type Reader interface{ scope() Scope }

func (s Scope) scope() Scope { return s }

// Tenant returns one tenant's rows. The id matches exactly, on every dialect.
func (db *DB) Tenant(id string) Scope { return Scope{db: db, tenant: id} }

// AcrossTenants returns every tenant's rows, for background work to find what is due. It only
// reads: the work itself goes through Write, for the tenant that each row names.
func (db *DB) AcrossTenants() Scope { return Scope{db: db, everyTenant: true} }

// Metered returns a scope that calls meter with the size of each row that it reads, and stops at
// meter's error.
func (s Scope) Metered(meter func(bytes int) error) Scope {
	s.meter = meter
	return s
}

// Without returns a scope that leaves the columns of these names zero in the rows that it reads.
func (s Scope) Without(columns ...string) Scope {
	s.omitted = columns
	return s
}

// Charge gives the meter bytes that no row shows, such as those of a value that is about to be unpacked.
func (s Scope) Charge(bytes int) error {
	if s.meter == nil {
		return nil
	}
	return s.meter(bytes)
}

// TenantID returns the scope's tenant.
func (s Scope) TenantID() string { return s.tenant }

// Attached is DB.Attached.
func (s Scope) Attached() bool { return s.db.Attached() }

// Now is DB.Now.
func (s Scope) Now() time.Time { return s.db.Now() }
