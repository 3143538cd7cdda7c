package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
)

const (
	followEvery = 250 * time.Millisecond
	followSize  = 500
	// A follower asks for the feeds that grew in the last recently, and now and then, or after a failure, for all.
	recently, allEvery = 20 * time.Second, 10 * time.Minute
	// absentPause is how long a source that is not in the graph is left alone.
	absentPause = 5 * time.Second
	// stepsAtOnce bounds what a follower asks for all tenants together.
	stepsAtOnce = 4
	// anyTenant is for the list of heads, which is no tenant's own.
	anyTenant = "rungraph"
)

// Step is a follower's own work. It shares a transaction with the cursor, so it happens once. It may be nil.
type Step func(tx *command.Tx) error

// Follower reads another service's feed, for every tenant.
type Follower struct {
	// Source names the service, and Fields is what Read needs of an entry.
	Source, Fields string
	// Name tells two followers of one source apart. By default it is the source.
	Name string
	// ToStates, unless it is empty, leaves out the entries that lead to no such state.
	ToStates []string
	// Only, unless it is nil, returns the tenants to follow. The others fall behind.
	Only func(ctx context.Context) (map[string]int, error)
	// Read asks for whatever else it needs to know about some entries, and returns what to do with them.
	Read func(ctx context.Context, tenant string, entries []*Entry) (Step, error)
	// Recover makes up for entries that the feed lacks, such as those from before an upgrade, from the
	// source's lists. It is called with "", and then with each next until that is empty. It may be nil.
	Recover func(ctx context.Context, tenant, from string) (step Step, next string, err error)
}

func (f Follower) name() string { return cmp.Or(f.Name, f.Source) }

// bookmark is how far a tenant's feed has been followed.
type bookmark struct {
	TenantID string `bun:"TenantId"`
	Source   string `bun:"Source"`
	// Reached is nil to go on with the oldest entry that is kept.
	Reached *string `bun:"Reached"`
	// Recovering is the next argument of Recover, while there is one.
	Recovering *string `bun:"Recovering"`
}

func (bookmark) TableName() string { return "{Service}Cursors" }

type following struct {
	Follower
	env   service.Env
	turns chan struct{}
	// askedAt, askedAllAt and absentAt belong to due.
	askedAt, askedAllAt, absentAt time.Time

	mu sync.Mutex
	// heads holds the last known end of each tenant's feed, and behind the tenants that have not been followed to it.
	heads  map[string]string
	behind map[string]int
}

// Jobs returns the job that follows, or none if the service cannot ask others.
func (f Follower) Jobs(env service.Env) []job.Job {
	if env.Peers == nil {
		return nil
	}
	state := &following{Follower: f, env: env, turns: make(chan struct{}, stepsAtOnce), heads: map[string]string{}, behind: map[string]int{}}
	return []job.Job{{Name: "following " + f.name(), Every: followEvery, Due: state.due}}
}

func (f *following) due(ctx context.Context) ([]job.Task, error) {
	now := time.Now()
	if now.Sub(f.absentAt) < absentPause {
		return nil, nil
	}
	var only map[string]int
	if f.Only != nil {
		var err error
		if only, err = f.Only(ctx); len(only) == 0 {
			return nil, err
		}
	}
	variables := peers.Variables{"seconds": int(recently.Seconds())}
	if now.Sub(f.askedAt) > recently/2 || now.Sub(f.askedAllAt) > allEvery {
		variables = nil
	}
	heads, err := f.askHeads(ctx, f.env, variables)
	if peers.IsAbsent(err) {
		f.absentAt = now
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if f.askedAt = now; variables == nil {
		f.askedAllAt = now
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, head := range heads {
		if f.heads[head.Tenant] != head.Cursor {
			f.heads[head.Tenant] = head.Cursor
			f.behind[head.Tenant]++
		}
	}
	return slices.DeleteFunc(job.PerTenant(f.behind, f.follow), func(task job.Task) bool { return f.Only != nil && only[task.Tenant] == 0 }), nil
}

func (f Follower) askHeads(ctx context.Context, env service.Env, variables peers.Variables) ([]Head, error) {
	var answer struct{ Heads []Head }
	err := env.Peers.AskAsService(ctx, anyTenant, `query FeedHeads($seconds: Int) { heads: `+f.Source+`FeedHeads(seconds: $seconds) { tenant cursor } }`, variables, &answer)
	return answer.Heads, err
}

// SkipAhead returns the step after which the followers go on from the present ends of a tenant's feeds.
// One whose source does not answer in time goes on from where it was, which only takes longer.
func SkipAhead(ctx context.Context, env service.Env, tenant string, followers ...Follower) Step {
	asking, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	var marks []bookmark
	for _, f := range followers {
		heads, _ := f.askHeads(asking, env, nil)
		if at := slices.IndexFunc(heads, func(head Head) bool { return head.Tenant == tenant }); at >= 0 {
			marks = append(marks, bookmark{Source: f.name(), Reached: &heads[at].Cursor})
		}
	}
	return func(tx *command.Tx) error {
		for _, mark := range marks {
			stored, err := store.LockRow[bookmark](ctx, tx, mark.Source)
			if err == nil {
				err = store.Save(ctx, tx, stored, &mark)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// follow takes steps until it has read all of a tenant's feed.
func (f *following) follow(ctx context.Context, tenant string) error {
	f.mu.Lock()
	news := f.behind[tenant]
	f.mu.Unlock()
	for more := true; more; {
		var err error
		if more, err = f.step(ctx, tenant); err != nil {
			return err
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.behind[tenant] == news {
		delete(f.behind, tenant)
	}
	return nil
}

// step follows one page, and makes one step of a recovery beside it, so that new entries never wait for old rows.
func (f *following) step(ctx context.Context, tenant string) (more bool, err error) {
	select {
	case f.turns <- struct{}{}:
		defer func() { <-f.turns }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	stored, err := store.Get[bookmark](ctx, f.env.DB.Tenant(tenant), f.name())
	if err != nil {
		return false, err
	}
	next := bookmark{Source: f.name(), Reached: new(f.Source + "." + beginning)}
	if stored != nil {
		next = *stored
	}
	var steps [2]Step
	if next.Recovering != nil && f.Recover != nil {
		var from string
		if steps[0], from, err = f.Recover(ctx, tenant, *next.Recovering); err != nil {
			return false, err
		}
		if next.Recovering = &from; from == "" {
			next.Recovering = nil
		}
	}
	if steps[1], more, err = f.readPage(ctx, tenant, &next); err != nil {
		return false, err
	}
	if stored != nil && stored.equal(&next) {
		return false, nil
	}
	moved, err := f.commit(ctx, tenant, stored, &next, steps[:])
	return more || next.Recovering != nil || !moved, err
}

// readPage moves the bookmark over the next page.
func (f *following) readPage(ctx context.Context, tenant string, mark *bookmark) (step Step, more bool, err error) {
	var answer struct{ Page *Page }
	query := fmt.Sprintf(`query Follow($after: String, $states: [String!]) { page: %sFeed(after: $after, toStates: $states, first: %d) { cursor hasMore entries { %s } } }`, f.Source, followSize, f.Fields)
	err = f.env.Peers.AskAsService(ctx, tenant, query, peers.Variables{"after": mark.Reached, "states": f.ToStates}, &answer)
	// A cursor is also refused when the source's database has been restored from a backup.
	if coded, _ := errors.AsType[*graph.Error](err); coded != nil && mark.Reached != nil && (coded.Code == CodeExpired || coded.Code == wire.CodeBadUserInput) {
		if mark.Reached = nil; f.Recover != nil {
			mark.Recovering = new("")
		}
		return nil, true, nil
	}
	if err != nil || answer.Page == nil {
		return nil, false, err
	}
	if mark.Reached = &answer.Page.Cursor; len(answer.Page.Entries) > 0 {
		step, err = f.Read(ctx, tenant, answer.Page.Entries)
	}
	return step, answer.Page.HasMore, err
}

// commit does nothing if another replica has moved the bookmark meanwhile.
func (f *following) commit(ctx context.Context, tenant string, read, next *bookmark, steps []Step) (moved bool, err error) {
	err = command.Background(ctx, f.env.DB, tenant, command.System, "follow", func(tx *command.Tx) error {
		stored, err := store.LockRow[bookmark](ctx, tx, f.name())
		if moved = stored.equal(read); err != nil || !moved {
			return err
		}
		if err := store.Save(ctx, tx, stored, next); err != nil {
			return err
		}
		for _, step := range steps {
			if step != nil {
				if err := step(tx); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return moved, err
}

func (b *bookmark) equal(other *bookmark) bool { return reflect.DeepEqual(b, other) }
