package rule

import (
	"time"

	"github.com/google/uuid"
)

// Intent holds the fields that every command's input may have. Inputs embed it, and package
// command acts on the fields, so a service has no need to.
type Intent struct {
	Reason         *string
	IdempotencyKey *string
}

// TimeRange is a filter on a list's own time: From is included, and To is not.
type TimeRange struct {
	From, To *time.Time
}

// Option is a mutation that applies to an object, with the Refusal that the object's state gives
// it now, or nil.
type Option struct {
	Mutation string
	Refusal  error
}

// Picks is the part of a filter that goes by ids.
type Picks struct {
	IDs     []uuid.UUID
	IDMatch *string
}
