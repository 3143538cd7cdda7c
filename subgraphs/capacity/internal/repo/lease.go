package repo

import (
	"cmp"
	"context"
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
	return decideOnce(ctx, r, subject, func(s *session) (*domain.CapacityLease, error) {
		// An id made under the lock sorts as the queue does.
		lease := new(*asked)
		lease.ID = uuid.Must(uuid.NewV7())
		terms := &domain.LeaseTerms{LeaseID: lease.ID, RequestedAt: s.Now, RequestedBy: rule.Shorten(s.tx.Actor, domain.SubjectLength)}
		lease, why, err := s.answer(ctx, lease, in, terms)
		if err != nil {
			return nil, err
		}
		if err := s.write(ctx, nil, lease, command.Change{Detail: why}); err != nil {
			return nil, err
		}
		return lease, store.Insert(ctx, s.tx, terms)
	})
}

// answer returns a new lease in its first state, and why it was not granted. A grant's fencing
// token goes into the terms.
func (s *session) answer(ctx context.Context, lease *domain.CapacityLease, in *domain.LeaseRequestInput, terms *domain.LeaseTerms) (*domain.CapacityLease, string, error) {
	claim := lease.Claim(in.TTLSeconds)
	if denial, err := s.Denial(claim); denial != "" || err != nil {
		return lease.Ended(domain.Denied, s.Now), denial, err
	}
	wait := &domain.LeaseWait{Ticket: s.counters.LastTicket + 1, LeaseID: lease.ID, Claim: claim, Since: s.Now, Deadline: s.Deadline(in.MaxWaitSeconds)}
	blockers := s.Blockers(claim)
	if len(blockers) == 0 {
		older, err := s.Precedence(claim.PoolID, s.search.finder(ctx))
		if err != nil {
			return nil, "", err
		}
		if blockers = older.Blockers(wait); len(blockers) == 0 {
			granted, token, err := s.grant(ctx, lease, claim, older.Front)
			terms.FencingToken = &token
			return granted, "", err
		}
	}
	if !wait.Deadline.After(s.Now) {
		return lease.Ended(domain.Cancelled, s.Now), "it may not wait, and " + domain.Explain(blockers), nil
	}
	lease.JoinedAs = s.QueueLength(claim.PoolID) + 1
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
	return r.changeLease(ctx, key, func(s *session, lease *domain.CapacityLease) (*domain.CapacityLease, error) {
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
	return r.changeLease(ctx, key, func(s *session, lease *domain.CapacityLease) (*domain.CapacityLease, error) {
		if ending.Repeats(lease) {
			return lease, nil
		}
		if err := ending.Refusal(lease); err != nil {
			return nil, err
		}
		ended := lease.Ended(ending[lease.State], s.Now)
		if lease.State == domain.Granted {
			s.Replace(lease, ended)
			s.used.Enter(ended, s.Now)
		} else if err := s.withdraw(ctx, lease); err != nil {
			return nil, err
		}
		return ended, s.write(ctx, lease, ended, command.Change{})
	})
}

// withdraw removes a pending lease's wait. One that another writer made has none.
func (s *session) withdraw(ctx context.Context, lease *domain.CapacityLease) error {
	waits, err := s.waits().Where(store.Eq("LeaseId", lease.ID)).All(ctx)
	if err != nil {
		return err
	}
	return s.dequeue(ctx, waits...)
}

func (r *Repo) changeLease(ctx context.Context, id uuid.UUID, change func(*session, *domain.CapacityLease) (*domain.CapacityLease, error)) (*domain.CapacityLease, error) {
	return decide(ctx, r, func(s *session) (*domain.CapacityLease, error) {
		lease, err := store.Get[domain.CapacityLease](ctx, s.tx, id)
		if lease == nil {
			return nil, cmp.Or(err, rule.Missing("id", "lease", id))
		}
		return change(s, lease)
	})
}
