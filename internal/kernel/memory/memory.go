// Package memory bounds, in sum, the memory of all the requests that a process works on at once.
package memory

import (
	"context"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

const (
	// allowance is what a request may use without asking, so that small ones are answered whatever the large ones hold.
	allowance = 1 << 20
	// withoutLimit is the budget of a process that has no memory limit.
	withoutLimit = 2 << 30
)

// Budget is the bytes that requests share.
type Budget struct {
	size int

	mu   sync.Mutex
	used int
	// holders have a part of the budget, the oldest first.
	holders []*Account
	// waiting is served in order.
	waiting []*wait
}

type wait struct {
	account *Account
	bytes   int
	granted chan struct{}
}

// NewBudget returns a budget of that many bytes.
func NewBudget(size int) *Budget { return &Budget{size: size} }

// Process is the budget of this process: half of the runtime's memory limit, which GOMEMLIMIT or the container sets.
// The other half is for caches, connections and garbage.
var Process = sync.OnceValue(func() *Budget {
	if limit := debug.SetMemoryLimit(-1); limit < math.MaxInt64 {
		return NewBudget(int(min(limit/2, math.MaxInt)))
	}
	return NewBudget(min(withoutLimit, math.MaxInt))
})

// Account is one request's part of a budget. A nil one has no bound.
type Account struct {
	budget *Budget
	// These are guarded by the budget's mutex, but for needed, which has its own.
	held   int
	closed bool

	mu     sync.Mutex
	needed int
}

type accountKey struct{}

// Open returns the context of a request, and its account, which must be closed.
func (b *Budget) Open(ctx context.Context) (context.Context, *Account) {
	a := &Account{budget: b}
	return context.WithValue(ctx, accountKey{}, a), a
}

// Of returns the account of a request, or nil.
func Of(ctx context.Context) *Account {
	a, _ := ctx.Value(accountKey{}).(*Account)
	return a
}

// Reserve is Use for a request that has not begun, and so holds up nobody if it waits for its turn.
func (a *Account) Reserve(ctx context.Context, bytes int) *gqlerror.Error {
	return a.add(ctx, bytes, true)
}

// Use notes bytes that the request is about to need. If the budget lacks them, the request that has held a part of it
// for longest waits. Any other is refused, so that they cannot all wait for each other.
func (a *Account) Use(ctx context.Context, bytes int) *gqlerror.Error {
	return a.add(ctx, bytes, false)
}

func (a *Account) add(ctx context.Context, bytes int, mayWait bool) *gqlerror.Error {
	if a == nil {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	steps := func(needed int) int { return max(needed-1, 0) / allowance }
	more := (steps(a.needed+bytes) - steps(a.needed)) * allowance
	if more > 0 {
		if problem := a.take(ctx, more, mayWait); problem != nil {
			return problem
		}
	}
	a.needed += bytes
	return nil
}

func (a *Account) take(ctx context.Context, bytes int, mayWait bool) *gqlerror.Error {
	b, w := a.budget, &wait{a, bytes, make(chan struct{})}
	b.mu.Lock()
	switch oldest := len(b.holders) > 0 && b.holders[0] == a; {
	case a.closed:
		b.mu.Unlock()
		return nil
	case a.held+bytes > b.size:
		b.mu.Unlock()
		return b.exceeded("the memory that the request needs", "ask for less, or give the process more")
	case a.held == 0 && mayWait:
		b.waiting = append(b.waiting, w)
	case oldest || (b.used+bytes <= b.size && (len(b.waiting) == 0 || b.waiting[0].account.held == 0)):
		b.waiting = slices.Insert(b.waiting, 0, w)
	default:
		b.mu.Unlock()
		return b.busy()
	}
	b.grant()
	b.mu.Unlock()
	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	at := slices.Index(b.waiting, w)
	if at < 0 {
		return nil
	}
	b.waiting = slices.Delete(b.waiting, at, at+1)
	b.grant()
	return b.busy()
}

func (b *Budget) grant() {
	for len(b.waiting) > 0 && b.used+b.waiting[0].bytes <= b.size {
		w := b.waiting[0]
		if b.waiting = b.waiting[1:]; w.account.held == 0 {
			b.holders = append(b.holders, w.account)
		}
		b.used, w.account.held = b.used+w.bytes, w.account.held+w.bytes
		close(w.granted)
	}
}

// Close gives back all that the request has used.
func (a *Account) Close() {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if a.closed = true; a.held > 0 {
		b.used, a.held = b.used-a.held, 0
		b.holders = slices.DeleteFunc(b.holders, func(other *Account) bool { return other == a })
		b.grant()
	}
}

func (b *Budget) busy() *gqlerror.Error {
	return b.exceeded("the memory of the requests that are running", "try again")
}

func (b *Budget) exceeded(what, advice string) *gqlerror.Error {
	return &gqlerror.Error{
		Message:    fmt.Sprintf("%s exceeds the budget of %d MB (half of GOMEMLIMIT); %s", what, b.size/1e6, advice),
		Extensions: map[string]any{"code": wire.CodeLimitExceeded, "setting": "GOMEMLIMIT"},
	}
}

// Reader reserves that many bytes for each that is read. Its error is then a *gqlerror.Error.
func (a *Account) Reader(ctx context.Context, source io.Reader, factor int) io.Reader {
	return &reader{ctx, a, source, factor}
}

type reader struct {
	ctx     context.Context
	account *Account
	source  io.Reader
	factor  int
}

func (r *reader) Read(into []byte) (int, error) {
	n, err := r.source.Read(into)
	if problem := r.account.Reserve(r.ctx, n*r.factor); problem != nil {
		return n, problem
	}
	return n, err
}

// PerByte is the memory that working on a byte of a request's text takes at most.
const PerByte = 12

// OfJSON estimates what working on JSON text takes beyond that. Each value becomes an object of its own, more than once.
func OfJSON(text []byte) int {
	const perValue, perObject = 150, 900
	values, objects, quoted := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ',' || c == '[':
			values++
		case c == '{':
			objects++
		}
	}
	return perValue*values + perObject*objects
}
