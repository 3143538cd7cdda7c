package repo

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/ended"
)

// A session reads only what its commands touch, and as much of that at once as it can foresee.

// readKept reads the holdings, with the kept totals in place of the leases if those can be trusted.
func readKept(ctx context.Context, tx *command.Tx, counters *domain.Counters) (*domain.Holdings, error) {
	holdings, err := readSettings(ctx, tx, tx.Now())
	if err == nil {
		holdings.Lanes, err = store.From[domain.Lane](tx).All(ctx)
	}
	if err == nil {
		err = readContest(ctx, tx, counters, holdings)
	}
	if err != nil {
		return nil, err
	}
	var totals *domain.Totals
	trusted := counters.TotalsJSON != nil && json.Unmarshal([]byte(*counters.TotalsJSON), &totals) == nil && totals.Fresh(tx.Now())
	if trusted && totals.Tenant.Leases <= domain.CheckedLeases {
		held, err := granted(tx).Count(ctx)
		if err != nil {
			return nil, err
		}
		trusted = held == totals.Tenant.Leases
	}
	if trusted {
		holdings.Totals = totals
		return holdings, nil
	}
	holdings.Granted, err = granted(tx).All(ctx)
	return holdings, err
}

func (s *session) prepare(ctx context.Context, wanted []needs) (err error) {
	var ids, runs []uuid.UUID
	var parties []domain.Party
	for _, n := range wanted {
		if n.lease != nil {
			ids = append(ids, *n.lease)
		}
		if n.party != nil && n.party.RunID != nil {
			runs = append(runs, *n.party.RunID)
		}
	}
	if err := s.readLeases(ctx, ids); err != nil {
		return err
	}
	if s.stopped, err = ended.AreStopped(ctx, s.tx, runs...); err != nil {
		return err
	}
	for _, n := range wanted {
		if n.party != nil {
			parties = append(parties, *n.party)
		} else if n.lease != nil && !n.renews && s.leases[*n.lease] != nil {
			parties = append(parties, s.leases[*n.lease].Claim(0).Party)
		}
	}
	for _, lane := range s.Lanes {
		parties = append(parties, lane.Party)
	}
	for _, wait := range s.Preempting {
		parties = append(parties, wait.Party)
	}
	return s.learn(ctx, parties)
}

func (s *session) readLeases(ctx context.Context, ids []uuid.UUID) error {
	ids = slices.DeleteFunc(ids, func(id uuid.UUID) bool {
		_, known := s.leases[id]
		return known
	})
	found, err := leasesByID(ctx, s.tx, ids)
	for _, id := range ids {
		s.leases[id] = found[id]
	}
	return err
}

// lease returns nil if there is none.
func (s *session) lease(ctx context.Context, id uuid.UUID) (*domain.CapacityLease, error) {
	err := s.readLeases(ctx, []uuid.UUID{id})
	return s.leases[id], err
}

func partiesOf(leases []*domain.CapacityLease) []domain.Party {
	parties := make([]domain.Party, len(leases))
	for i, lease := range leases {
		parties[i] = lease.Claim(0).Party
	}
	return parties
}

func (s *session) learn(ctx context.Context, parties []domain.Party) error {
	return s.Learn(parties, func(holder domain.Holder, ids []uuid.UUID) (held []*domain.CapacityLease, _ error) {
		keys := make([]store.Key, len(ids))
		for i, id := range ids {
			keys[i] = store.Key{id}
		}
		lists, err := granted(s.tx).Each(ctx, []string{string(holder)}, keys)
		return slices.Concat(lists...), err
	})
}

// foresee reads what granting a wait takes, and the same for those that were read with it.
func (s *session) foresee(ctx context.Context, next *domain.LeaseWait) error {
	if _, known := s.leases[next.LeaseID]; known {
		return s.learn(ctx, []domain.Party{next.Party})
	}
	var ids []uuid.UUID
	var parties []domain.Party
	for _, wait := range append([]*domain.LeaseWait{next}, s.search.heads[next.LaneID]...) {
		ids, parties = append(ids, wait.LeaseID), append(parties, wait.Party)
	}
	if err := s.readLeases(ctx, ids); err != nil {
		return err
	}
	if err := s.learn(ctx, parties); err != nil {
		return err
	}
	return s.countSharing(ctx, parties)
}

func (s *session) countSharing(ctx context.Context, parties []domain.Party) error {
	for _, holder := range []domain.Holder{domain.ByRun, domain.ByAttempt} {
		var keys []store.Key
		for _, party := range parties {
			if id := holder.Of(party); id != nil {
				keys = append(keys, store.Key{*id})
			}
		}
		counts, err := s.waits().Where(store.Eq("SharesLane", true)).CountEach(ctx, []string{string(holder)}, keys)
		if err != nil {
			return err
		}
		for i, count := range counts {
			s.sharing[sharer{holder, keys[i][0].(uuid.UUID)}] = count
		}
	}
	return nil
}

// sharer is a run or an attempt.
type sharer struct {
	domain.Holder
	id uuid.UUID
}

// noteSharing keeps the counts in step with a wait that comes or goes.
func (s *session) noteSharing(wait *domain.LeaseWait, by int) {
	for _, holder := range []domain.Holder{domain.ByRun, domain.ByAttempt} {
		if id := holder.Of(wait.Party); id != nil && wait.SharesLane {
			if _, known := s.sharing[sharer{holder, *id}]; known {
				s.sharing[sharer{holder, *id}] += by
			}
		}
	}
}
