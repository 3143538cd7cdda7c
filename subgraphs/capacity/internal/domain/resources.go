// Package domain holds the capacity service's rows and its rules: who may run now.
package domain

import (
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// The limits of the columns.
const (
	IDLength       = 64
	SubjectLength  = 256
	holderLength   = 128
	labelLength    = 32
	sourceLength   = 16
	amountDigits   = 6
	amountDecimals = 2
)

// MaxSeconds is the longest that a lease is granted or renewed for, and the longest that it waits.
const MaxSeconds = 7 * 24 * 60 * 60

// Resources is an amount of CPU and memory.
type Resources struct {
	CPU      decimal.Decimal `bun:"Cpu" json:"cpu"`
	MemoryGb decimal.Decimal `bun:"MemoryGb" json:"memoryGb"`
}

func (r Resources) plus(other Resources) Resources {
	return Resources{r.CPU.Add(other.CPU), r.MemoryGb.Add(other.MemoryGb)}
}

func (r Resources) minus(other Resources) Resources {
	return Resources{r.CPU.Sub(other.CPU), r.MemoryGb.Sub(other.MemoryGb)}
}

func (r Resources) times(n int) Resources {
	if n == 1 {
		return r
	}
	factor := decimal.NewFromInt(int64(n))
	return Resources{r.CPU.Mul(factor), r.MemoryGb.Mul(factor)}
}

func (r Resources) least(other Resources) Resources {
	return Resources{decimal.Min(r.CPU, other.CPU), decimal.Min(r.MemoryGb, other.MemoryGb)}
}

func (r Resources) within(room Resources) bool {
	return r.CPU.LessThanOrEqual(room.CPU) && r.MemoryGb.LessThanOrEqual(room.MemoryGb)
}

func (r Resources) describe() string { return fmt.Sprintf("%s CPU and %s GB", r.CPU, r.MemoryGb) }

// Size is what a request asks for, or the most that one could be given.
type Size struct {
	Resources
	TTLSeconds int `bun:"TtlSeconds"`
}

// largest is above every size that a request can have.
var largest = Size{Resources{decimal.NewFromInt(10_000), decimal.NewFromInt(10_000)}, MaxSeconds}

// Within reports whether no part of the size is larger than the room.
func (s Size) Within(room Size) bool {
	return s.TTLSeconds <= room.TTLSeconds && s.within(room.Resources)
}

// Least returns the smaller of each part.
func (s Size) Least(other Size) Size {
	return Size{s.least(other.Resources), min(s.TTLSeconds, other.TTLSeconds)}
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

func checkAmount(check *rule.Check, field string, amount decimal.Decimal) {
	if check.Decimal(field, amount, amountDigits, amountDecimals) {
		check.That(amount.IsPositive(), field, "must be more than 0")
	}
}
