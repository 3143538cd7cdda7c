package repo

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// RequestLease grants, queues or denies a request.
func (r *Repo) RequestLease(ctx context.Context, in *domain.LeaseRequestInput) (*domain.CapacityLease, error) {
	asked, err := in.Lease()
	if err != nil {
		return nil, err
	}
	subject := func(lease *domain.CapacityLease) command.Subject { return LeaseSubject(lease.ID) }
	return decideOnce(ctx, r, needs{party: new(asked.Claim(0).Party)}, subject, func(ctx context.Context, s *session) (*domain.CapacityLease, error) {
		if asked.RunID != nil && s.stopped[*asked.RunID] != nil {
			return nil, s.stopped[*asked.RunID].Refusal("input.runId")
		}
		// An id made under the lock sorts as the queue does.
		lease := new(*asked)
		lease.ID = uuid.Must(uuid.NewV7())
		terms := &domain.LeaseTerms{LeaseID: lease.ID, RequestedAt: s.Now, RequestedBy: rule.Shorten(s.tx.Actor, domain.SubjectLength), Urgency: in.Urgency()}
		lease, why, err := s.answer(ctx, lease, in, terms)
		if err != nil {
			return nil, err
		}
		if err := s.write(ctx, nil, lease, command.Change{Detail: why}); err != nil {
			return nil, err
		}
		return lease, cmp.Or(store.Insert(ctx, s.tx, terms), s.noteLoan(ctx, domain.Party{ProjectID: lease.ProjectID, Urgency: terms.Urgency}))
	})
}

// answer returns a new lease in its first state, and why it was not granted. A grant's fencing
// token goes into the terms.
func (s *session) answer(ctx context.Context, lease *domain.CapacityLease, in *domain.LeaseRequestInput, terms *domain.LeaseTerms) (*domain.CapacityLease, string, error) {
	claim := lease.Claim(in.TTLSeconds)
	claim.Urgency = terms.Urgency
	if err := s.CheckPriority(claim.Party); err != nil {
		return nil, "", err
	}
	if denial, err := s.Denial(claim); denial != "" || err != nil {
		return lease.Ended(domain.Denied, s.Now), denial, err
	}
	wait := &domain.LeaseWait{Ticket: claim.Ticket(s.counters.LastTicket + 1), LeaseID: lease.ID, Claim: claim, Since: s.Now, Deadline: s.Deadline(in.MaxWaitSeconds)}
	blockers := s.Blockers(claim)
	if len(blockers) == 0 {
		older, err := s.Precedence(claim.PoolID, s.search.finder(ctx))
		if err != nil {
			return nil, "", err
		}
		if blockers = older.Blockers(wait); len(blockers) == 0 {
			granted, token, err := s.grant(ctx, lease, claim, older.Passed(wait))
			terms.FencingToken, terms.PricePerHourUsd = &token, s.Sites[claim.PoolID].Shape.PriceOf(lease.Resources)
			terms.Yields = claim.Preemptible
			return granted, "", err
		}
	}
	if !wait.Deadline.After(s.Now) {
		return lease.Ended(domain.Cancelled, s.Now), "it may not wait, and " + domain.Explain(blockers), nil
	}
	if !slices.ContainsFunc(s.Lanes, func(lane *domain.Lane) bool { return lane.Priority < claim.Priority }) {
		lease.JoinedAs = s.QueueLength(claim.PoolID) + 1
	}
	return lease, domain.Explain(blockers), s.enqueue(ctx, wait)
}

// RenewLease gives a held lease that long to live from now.
func (r *Repo) RenewLease(ctx context.Context, id string, ttlSeconds int) (*domain.CapacityLease, error) {
	var check rule.Check
	key := check.GUID("id", id)
	check.Int("ttlSeconds", ttlSeconds, 1, domain.MaxSeconds)
	if err := check.Err(); err != nil {
		return nil, err
	}
	return r.changeLease(ctx, needs{lease: &key, renews: true}, func(ctx context.Context, s *session, lease *domain.CapacityLease) (*domain.CapacityLease, error) {
		renewed, err := s.Renew(lease, ttlSeconds)
		if err != nil {
			return nil, err
		}
		s.Replace(lease, renewed)
		return renewed, s.write(ctx, lease, renewed, command.Change{Detail: "until " + renewed.ExpiresAt.Format(time.RFC3339)})
	})
}

// EndLease releases, cancels or revokes a lease. A repeat changes nothing.
func (r *Repo) EndLease(ctx context.Context, id string, ending domain.Ending) (*domain.CapacityLease, error) {
	key, err := rule.GUID("id", id)
	if err != nil {
		return nil, err
	}
	return r.changeLease(ctx, needs{lease: &key}, func(ctx context.Context, s *session, lease *domain.CapacityLease) (*domain.CapacityLease, error) {
		if ending.Repeats(lease) {
			return lease, nil
		}
		if err := ending.Refusal(lease); err != nil {
			return nil, err
		}
		return s.endAs(ctx, lease, ending[lease.State], command.Change{})
	})
}

// endAs puts a held or a waiting lease into a final state.
func (s *session) endAs(ctx context.Context, lease *domain.CapacityLease, state domain.LeaseState, change command.Change) (*domain.CapacityLease, error) {
	ended := lease.Ended(state, s.Now)
	if lease.State == domain.Granted {
		return ended, s.end(ctx, lease, ended, change)
	}
	if err := s.withdraw(ctx, lease); err != nil {
		return nil, err
	}
	return ended, s.write(ctx, lease, ended, change)
}

// withdraw removes a pending lease's wait. One that another writer made has none.
func (s *session) withdraw(ctx context.Context, lease *domain.CapacityLease) error {
	waits, err := s.waits().Where(store.Eq("LeaseId", lease.ID)).All(ctx)
	if err != nil {
		return err
	}
	return s.dequeue(ctx, waits...)
}

func (r *Repo) changeLease(ctx context.Context, n needs, change func(context.Context, *session, *domain.CapacityLease) (*domain.CapacityLease, error)) (*domain.CapacityLease, error) {
	return decide(ctx, r, n, func(ctx context.Context, s *session) (*domain.CapacityLease, error) {
		lease, err := s.lease(ctx, *n.lease)
		if lease == nil {
			return nil, cmp.Or(err, rule.Missing("id", "lease", *n.lease))
		}
		return change(ctx, s, lease.AsOf(s.watched)) // a session that is behind may not have stored its expiry
	})
}
