// Package follow turns the other services' feeds into events.
package follow

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/repo"
)

// cause says which entries of a feed raise a topic.
type cause struct {
	source, subjectType string
	topic               domain.NotificationTopic
	// An entry that leads to one of the states raises it. If lasts is set, one that leaves them ends it.
	states []string
	lasts  bool
	// describe fills the events in. One that it gives no title is none after all.
	describe func(a asker, events []*domain.Event, entries []*feed.Entry) error
}

var causes = []cause{
	{"tools", "ToolInvocation", domain.CallAwaitingApproval, []string{"AWAITING_APPROVAL"}, true, asker.calls},
	{"tools", "ToolInvocation", domain.CallIndeterminate, []string{"INDETERMINATE"}, true, asker.calls},
	{"tools", "McpDefinition", domain.ToolChanged, []string{"HELD"}, true, asker.definitions},
	{"rollouts", "Rollout", domain.RolloutAwaitingApproval, []string{"AWAITING_APPROVAL"}, true, asker.rollouts},
	{"rollouts", "Rollout", domain.RolloutHalted, []string{"HALTED", "ROLLING_BACK"}, true, asker.rollouts},
	{"rollouts", "Rollout", domain.RolloutFinished, []string{"COMPLETED", "ROLLED_BACK", "ABORTED"}, false, asker.rollouts},
	{"capacity", "CapacityLease", domain.LeaseWaiting, []string{"PENDING"}, true, nil},
	{"pipelines", "ChangeProposal", domain.MergeFlagged, []string{"MERGED"}, false, asker.proposals},
	{"runs", "Run", domain.RunStopped, []string{"STOPPED"}, false, asker.runs},
}

// Following is the work that hears of events.
type Following struct {
	Env  service.Env
	Repo *repo.Repo
}

func (f Following) followers() (all []feed.Follower) {
	for _, source := range []string{"tools", "rollouts", "capacity", "pipelines", "runs"} {
		all = append(all, feed.Follower{
			Source: source, Name: source + " for events", Fields: "cursor at actor action subjectType subjectId fromState toState",
			Only: store.From[domain.NotificationChannel](f.Env.DB.AcrossTenants()).Tenants,
			Read: func(ctx context.Context, tenant string, entries []*feed.Entry) (feed.Step, error) {
				return f.read(ctx, tenant, source, entries)
			},
		})
	}
	return all
}

// Jobs returns a follower for each source, and the job that looks at waiting leases.
func (f Following) Jobs() (jobs []job.Job) {
	for _, follower := range f.followers() {
		jobs = append(jobs, follower.Jobs(f.Env)...)
	}
	return append(jobs, job.Job{Name: "looking at waiting leases", Every: time.Second, Due: func(ctx context.Context) ([]job.Task, error) {
		tenants, err := store.From[domain.Wait](f.Env.DB.AcrossTenants()).Where(store.Le("DueAt", f.Env.DB.Now())).Tenants(ctx)
		return job.PerTenant(tenants, f.remind), err
	}})
}

// SkipAhead is for repo.Repo.
func (f Following) SkipAhead(ctx context.Context, tenant string) feed.Step {
	return feed.SkipAhead(ctx, f.Env, tenant, f.followers()...)
}

// sift returns the events that some entries raise or end, in their order, and of the raised ones each one's entry.
func (c cause) sift(entries []*feed.Entry) (all, raised []*domain.Event, by []*feed.Entry) {
	in := func(state *string) bool { return state != nil && slices.Contains(c.states, *state) }
	for _, entry := range entries {
		id, err := uuid.Parse(entry.SubjectID)
		raises := entry.ToState != nil && !in(entry.FromState) && in(entry.ToState)
		ends := entry.ToState != nil && in(entry.FromState) && !in(entry.ToState)
		if c.topic == domain.RolloutHalted { // trouble can also leave the state as it is
			raises = raises || entry.Action == "failWhilePaused" || entry.Action == "failToRevert"
			ends = ends || !raises && entry.FromState != nil && *entry.FromState == "PAUSED"
		}
		if err != nil || entry.SubjectType != c.subjectType || !raises && !ends {
			continue
		}
		e := &domain.Event{Key: entry.Cursor, Topic: c.topic, SubjectID: id, At: entry.At, Ends: ends}
		if !e.Ends {
			raised, by = append(raised, e), append(by, entry)
		}
		if !e.Ends || c.lasts {
			all = append(all, e)
		}
	}
	return all, raised, by
}

func (f Following) read(ctx context.Context, tenant, source string, entries []*feed.Entry) (feed.Step, error) {
	channels, err := store.From[domain.NotificationChannel](f.Env.DB.Tenant(tenant)).All(ctx)
	if err != nil {
		return nil, err
	}
	var events []*domain.Event
	var waits []*domain.Wait
	for _, c := range causes {
		if c.source != source {
			continue
		}
		all, raised, by := c.sift(entries)
		switch events = append(events, all...); {
		case !slices.ContainsFunc(channels, func(channel *domain.NotificationChannel) bool { return slices.Contains(channel.Topics(), c.topic) }):
		case c.describe == nil:
			if waits, err = (asker{ctx, f.Env.Peers, tenant}).waits(raised); err != nil {
				return nil, err
			}
		default:
			if err := c.describe(asker{ctx, f.Env.Peers, tenant}, raised, by); err != nil {
				return nil, err
			}
		}
	}
	return func(tx *command.Tx) error {
		for _, wait := range waits {
			stored, err := store.Get[domain.Wait](ctx, tx, wait.LeaseID)
			if stored == nil && err == nil {
				err = store.Insert(ctx, tx, wait)
			}
			if err != nil {
				return err
			}
		}
		return f.Repo.Queue(ctx, tx.Tx, told(events))
	}, nil
}

func told(events []*domain.Event) []*domain.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e *domain.Event) bool { return e.Title == "" && !e.Ends })
}

// remind tells of the leases that still wait.
func (f Following) remind(ctx context.Context, tenant string) error {
	if f.Env.Peers == nil {
		return peers.ErrNoGateway
	}
	waits, err := store.From[domain.Wait](f.Env.DB.Tenant(tenant)).Where(store.Le("DueAt", f.Env.DB.Now())).OrderBy("DueAt").Limit(store.MaxKeys).All(ctx)
	var events []*domain.Event
	var ids []uuid.UUID
	for _, wait := range waits {
		events, ids = append(events, &domain.Event{Key: wait.LeaseID.String(), Topic: domain.LeaseWaiting, SubjectID: wait.LeaseID, At: wait.DueAt}), append(ids, wait.LeaseID)
	}
	if err == nil {
		err = asker{ctx, f.Env.Peers, tenant}.leases(events)
	}
	if err != nil {
		return err
	}
	return f.Env.DB.Write(ctx, tenant, func(tx *store.Tx) error {
		if _, err := store.From[domain.Wait](tx).Where(store.In("LeaseId", ids...)).Delete(ctx); err != nil {
			return err
		}
		return f.Repo.Queue(ctx, tx, told(events))
	})
}
