package engine

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/internal/kernel/limits"
)

// budget counts the work of one response as it happens. It counts both what is read and what is
// resolved: one batch can read very many rows, and one row can be resolved very many times.
type budget struct {
	limits         limits.Limits
	rows, rowBytes atomic.Int64
	objects, bytes int64
	passed         atomic.Pointer[gqlerror.Error]
	// cancel stops the reads that are under way.
	cancel context.CancelFunc
	// use takes from the process's memory.
	use func(bytes int) *gqlerror.Error
}

var errOverBudget = errors.New("over budget")

// exceeded returns the limit that was passed, or nil.
func (b *budget) exceeded() *gqlerror.Error { return b.passed.Load() }

// A row's memory beside its text, and how often an answer is copied on its way out.
const rowOverhead, answerCopies = 600, 2

func (b *budget) within(objects, bytes int64, memory int) bool {
	switch {
	case objects > int64(b.limits.Objects):
		b.passed.CompareAndSwap(nil, limits.Exceeded("the number of objects in the answer", "objects", b.limits.Objects))
	case bytes > int64(b.limits.ResponseBytes):
		b.passed.CompareAndSwap(nil, limits.Exceeded("the size of the answer", "response_bytes", b.limits.ResponseBytes))
	default:
		problem := b.use(memory)
		if problem == nil {
			return b.exceeded() == nil
		}
		b.passed.CompareAndSwap(nil, problem)
	}
	b.cancel()
	return false
}

func (b *budget) readRow(bytes int) error {
	if !b.within(b.rows.Add(1), b.rowBytes.Add(int64(bytes)), rowOverhead+bytes) {
		return errOverBudget
	}
	return nil
}

// Spend counts what has been resolved.
func (b *budget) Spend(objects, bytes int) bool {
	b.objects += int64(objects)
	b.bytes += int64(bytes)
	return b.within(b.objects, b.bytes, answerCopies*bytes)
}
