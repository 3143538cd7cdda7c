package engine

import (
	"errors"
	"reflect"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/limits"
)

// budget counts the work of one response as it happens. It counts both what is read and what is
// resolved: one batch can read very many rows, and one row can be resolved very many times.
type budget struct {
	limits         limits.Limits
	rows, rowBytes atomic.Int64
	objects, bytes atomic.Int64
	passed         atomic.Pointer[gqlerror.Error]
}

var errOverBudget = errors.New("over budget")

func (b *budget) reset(bounds limits.Limits) { *b = budget{limits: bounds} }

// exceeded returns the limit that was passed, or nil.
func (b *budget) exceeded() *gqlerror.Error { return b.passed.Load() }

func (b *budget) within(objects, bytes int64) bool {
	switch {
	case objects > int64(b.limits.Objects):
		b.passed.CompareAndSwap(nil, limits.Exceeded("the number of objects in the answer", "objects", b.limits.Objects))
	case bytes > int64(b.limits.ResponseBytes):
		b.passed.CompareAndSwap(nil, limits.Exceeded("the size of the answer", "response_bytes", b.limits.ResponseBytes))
	}
	return b.exceeded() == nil
}

func (b *budget) readRow(bytes int) error {
	if !b.within(b.rows.Add(1), b.rowBytes.Add(int64(bytes))) {
		return errOverBudget
	}
	return nil
}

// resolved counts a field's value before gqlgen descends into it.
func (b *budget) resolved(field graphql.CollectedField, value any) bool {
	const punctuation = len(`"":null,`)
	objects, bytes := 0, len(field.Alias)+punctuation
	switch value := value.(type) {
	case string:
		bytes += len(value)
	case *string:
		bytes += length(value)
	case graph.JSON:
		bytes += len(value)
	case *graph.JSON:
		bytes += length(value)
	case []string:
		for _, item := range value {
			bytes += len(item) + len(`"",`)
		}
	default:
		if len(field.Selections) > 0 {
			objects = 1
			if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
				objects = list.Len()
			}
		}
	}
	return b.within(b.objects.Add(int64(objects)), b.bytes.Add(int64(bytes)))
}

func length[S ~string](text *S) int {
	if text == nil {
		return 0
	}
	return len(*text)
}
