package domain

import (
	"cmp"
	"slices"
	"time"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// CachedModel is a model that a pool has loaded.
type CachedModel struct {
	PoolID     string    `bun:"PoolId"`
	Model      string    `bun:"Model"`
	TenantID   string    `bun:"TenantId"`
	LoadedAt   time.Time `bun:"LoadedAt"`
	LastUsedAt time.Time `bun:"LastUsedAt"`
	VRAMGB     int       `bun:"VramGb"`
}

// TableName implements store.Row.
func (CachedModel) TableName() string { return "PoolModelCache" }

// Cache is one pool's models. Its methods return a new cache, and share the rows that they leave alone.
type Cache []*CachedModel

// Find returns the named model, or nil.
func (c Cache) Find(model string) *CachedModel {
	if i := slices.IndexFunc(c, func(m *CachedModel) bool { return m.Model == model }); i >= 0 {
		return c[i]
	}
	return nil
}

// UsedGB returns the VRAM that the models take.
func (c Cache) UsedGB() int {
	used := 0
	for _, model := range c {
		used += model.VRAMGB
	}
	return used
}

// Without returns the cache less one model.
func (c Cache) Without(model string) Cache {
	return slices.DeleteFunc(slices.Clone(c), func(m *CachedModel) bool { return m.Model == model })
}

// Within evicts the least recently used models until the rest fit, and names them in that order.
func (c Cache) Within(vramGB int) (kept Cache, evicted []string) {
	kept = slices.SortedFunc(slices.Values(c), func(a, b *CachedModel) int {
		return cmp.Or(a.LastUsedAt.Compare(b.LastUsedAt), cmp.Compare(a.Model, b.Model))
	})
	for used := c.UsedGB(); used > vramGB && len(kept) > 0; kept = kept[1:] {
		used -= kept[0].VRAMGB
		evicted = append(evicted, kept[0].Model)
	}
	return kept, evicted
}

// Warm reports whether the pool can serve the model without loading it.
func (c Cache) Warm(pool *ComputePool, model string, vramGB int) bool {
	cached := c.Find(model)
	return pool.Running() && cached != nil && cached.VRAMGB >= vramGB
}

// Use touches a model that is warm, and otherwise makes room for it and loads it. The model must
// fit the pool.
func (c Cache) Use(pool *ComputePool, model string, vramGB int, now time.Time) (next Cache, evicted []string) {
	used := CachedModel{PoolID: pool.ID, Model: model, LoadedAt: now, LastUsedAt: now, VRAMGB: vramGB}
	if c.Warm(pool, model, vramGB) {
		used = *c.Find(model)
		used.LastUsedAt = now
	}
	next, evicted = c.Without(model).Within(pool.VRAMGB - used.VRAMGB)
	// The order of use must survive two uses in one microsecond, and a replica whose clock is behind.
	if len(next) > 0 && !next[len(next)-1].LastUsedAt.Before(now) {
		used.LastUsedAt = next[len(next)-1].LastUsedAt.Truncate(time.Microsecond).Add(time.Microsecond)
	}
	return append(next, &used), evicted
}

// ModelWarmInput is a model to load.
type ModelWarmInput struct {
	rule.Intent
	Model  string
	VRAMGB int
}

// Check refuses a model that the pool cannot load.
func (in *ModelWarmInput) Check(pool *ComputePool) error {
	var c rule.Check
	checkModel(&c, in.Model, in.VRAMGB)
	c.That(in.VRAMGB <= pool.VRAMGB, "input.vramGb", "must be at most the pool's %d GB", pool.VRAMGB)
	return cmp.Or(c.Err(), pool.CanLoad())
}

func checkModel(c *rule.Check, model string, vramGB int) {
	c.Name("input.model", model, modelLength)
	c.Int("input.vramGb", vramGB, 1, rule.MaxInt)
}
