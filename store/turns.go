package store

import (
	"context"
	"slices"
	"sync"
)

// turns shares the places for transactions among tenants, in rotation, so that one with a long queue delays
// another by one transaction at most.
type turns struct {
	mu sync.Mutex
	// free counts the places that nobody has, and most is how many one tenant may have.
	free, most int
	held       map[string]int
	waiting    map[string][]chan struct{}
	// rotation lists the tenants that wait, the next first.
	rotation []string
}

func newTurns(places int) *turns {
	// Some are kept from a tenant whose transactions all wait for one lock.
	return &turns{free: places, most: places - places/4, held: map[string]int{}, waiting: map[string][]chan struct{}{}}
}

// take waits for a place. Unless it fails, give must follow.
func (t *turns) take(ctx context.Context, tenant string) error {
	turn := make(chan struct{})
	t.mu.Lock()
	if t.waiting[tenant] = append(t.waiting[tenant], turn); len(t.waiting[tenant]) == 1 {
		t.rotation = append(t.rotation, tenant)
	}
	t.grant()
	t.mu.Unlock()
	select {
	case <-turn:
		return nil
	case <-ctx.Done():
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	at := slices.Index(t.waiting[tenant], turn)
	if at < 0 { // it was granted meanwhile
		return nil
	}
	if t.waiting[tenant] = slices.Delete(t.waiting[tenant], at, at+1); len(t.waiting[tenant]) == 0 {
		delete(t.waiting, tenant)
		t.rotation = slices.DeleteFunc(t.rotation, func(other string) bool { return other == tenant })
	}
	return ctx.Err()
}

func (t *turns) grant() {
	for t.free > 0 {
		at := slices.IndexFunc(t.rotation, func(tenant string) bool { return t.held[tenant] < t.most })
		if at < 0 {
			return
		}
		tenant := t.rotation[at]
		t.rotation = slices.Delete(t.rotation, at, at+1)
		t.free--
		t.held[tenant]++
		close(t.waiting[tenant][0])
		if t.waiting[tenant] = t.waiting[tenant][1:]; len(t.waiting[tenant]) > 0 {
			t.rotation = append(t.rotation, tenant)
		} else {
			delete(t.waiting, tenant)
		}
	}
}

func (t *turns) give(tenant string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.release(tenant)
}

func (t *turns) release(tenant string) {
	if t.held[tenant]--; t.held[tenant] == 0 {
		delete(t.held, tenant)
	}
	t.free++
	// The tenant that has just had a place goes behind those that came meanwhile.
	if at := slices.Index(t.rotation, tenant); at >= 0 {
		t.rotation = append(slices.Delete(t.rotation, at, at+1), tenant)
	}
	t.grant()
}

// pass is give, but only if the place then goes to the same tenant and no other waits. It reports whether it gave.
func (t *turns) pass(tenant string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	alone := len(t.rotation) == 1 && t.rotation[0] == tenant
	if alone {
		t.release(tenant)
	}
	return alone
}
