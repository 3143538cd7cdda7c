package domain

import (
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// RunLease is one of a run's leases, as the capacity service tells of it.
type RunLease struct {
	State        string
	FencingToken string
	Attempt      struct{ ID uuid.UUID }
}

// CheckLeases refuses a call in a started run that shows a token which none of these leases was granted, or whose attempt has lost
// its lease and holds no other.
func (i *ToolInvocation) CheckLeases(leases []*RunLease, field string) error {
	attempt := i.AttemptID
	if i.FencingToken != nil {
		at := slices.IndexFunc(leases, func(l *RunLease) bool { return l.FencingToken == fmt.Sprint(*i.FencingToken) })
		if at < 0 {
			return rule.Refuse(rule.NotAllowed, field, "no lease of the run was granted the fencing token %d", *i.FencingToken)
		}
		if attempt == nil {
			attempt = &leases[at].Attempt.ID
		}
	}
	lost := ""
	for _, lease := range leases {
		switch {
		case attempt == nil || lease.Attempt.ID != *attempt:
		case lease.State == "GRANTED":
			return nil
		case lease.State == "EXPIRED" || lease.State == "REVOKED":
			lost = lease.State
		}
	}
	if lost != "" {
		return rule.Refuse(rule.NotAllowed, field, "the attempt has lost its lease, which is %s", rule.Words(lost))
	}
	return nil
}
