package domain

import (
	"time"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// RolloutProduct is something whose instances rollouts change. It has no row of its own.
type RolloutProduct struct{ ID string }

// Product returns the rollout's product.
func (r *Rollout) Product() *RolloutProduct { return &RolloutProduct{r.ProductID} }

// RolloutProductRetirement is the end of a product's life.
type RolloutProductRetirement struct {
	TenantID  string    `bun:"TenantId"`
	ProductID string    `bun:"ProductId"`
	RetiredAt time.Time `bun:"RetiredAt"`
	RetiredBy string    `bun:"RetiredBy"`
}

// TableName implements store.Row.
func (RolloutProductRetirement) TableName() string { return "RolloutProductRetirements" }

func (r *RolloutProductRetirement) refusal(field string) error {
	return rule.Refuse(rule.WrongState, field, "the product %s was retired on %s; productReinstate takes that back",
		rule.Quote(r.ProductID), r.RetiredAt.Format(time.DateOnly))
}

// RetireRefusal returns why the product cannot be retired, given any one of its rollouts and any
// unfinished one.
func (p *RolloutProduct) RetireRefusal(some, unfinished *Rollout) error {
	switch {
	case some == nil:
		return rule.Missing("productId", "rollout of the product", p.ID)
	case unfinished != nil:
		return rule.Refuse(rule.WrongState, "productId", "the product's rollout %s is %s; finish or abort it first", unfinished.ID, unfinished.State)
	}
	return nil
}

// Retire returns the product's retirement.
func (p *RolloutProduct) Retire(by Cause) *RolloutProductRetirement {
	return &RolloutProductRetirement{ProductID: p.ID, RetiredAt: by.Now, RetiredBy: by.subject()}
}

// Options returns the commands on a product, with why each would do nothing or be refused.
func (p *RolloutProduct) Options(retirement *RolloutProductRetirement, some, unfinished *Rollout) []rule.Option {
	retire, reinstate := p.RetireRefusal(some, unfinished), rule.Refuse(rule.WrongState, "productId", "the product is not retired")
	if retirement != nil {
		retire, reinstate = retirement.refusal("productId"), nil
	}
	return []rule.Option{{Mutation: "productRetire", Refusal: retire}, {Mutation: "productReinstate", Refusal: reinstate}, {Mutation: "productGatesSet"}}
}

// CheckProductID refuses an id that no product can have.
func CheckProductID(id string) error {
	var check rule.Check
	check.Name("productId", id, ProductIDLength)
	return check.Err()
}
