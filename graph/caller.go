package graph

import "slices"

// Role is a kind of work that a token permits. Every role reads.
type Role string

// The roles, as the schema spells them. Tokens spell them in any case.
const (
	RoleViewer   Role = "VIEWER"
	RoleAgent    Role = "AGENT"
	RoleDeployer Role = "DEPLOYER"
	RoleOperator Role = "OPERATOR"
	RoleApprover Role = "APPROVER"
	RoleAdmin    Role = "ADMIN"
)

// Caller is who sent a request.
type Caller struct {
	Tenant  string
	Subject string
	Roles   []Role
	Reach
	// Service is set for another service's background work.
	Service bool
}

// Can reports whether the caller has one of the roles. An admin has them all.
func (c *Caller) Can(roles ...Role) bool {
	return slices.ContainsFunc(c.Roles, func(held Role) bool {
		return held == RoleAdmin || slices.Contains(roles, held)
	})
}
