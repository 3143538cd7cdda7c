package repo

import (
	"cmp"
	"context"
	"slices"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
)

// search finds waits in lanes. It reads each lane's head, and looks further only in a lane whose head
// is too large. The more heads have been granted, the more waits it reads ahead.
type search struct {
	waits store.Query[domain.LeaseWait]
	// heads has the oldest waits of some lanes, and removed counts those that have left.
	heads   map[int64][]*domain.LeaseWait
	removed int
	// missed, if set, is told of a lane whose size promised a wait that it did not have.
	missed func(context.Context, *domain.Lane) error
}

const mostAhead = 100

func newSearch(r store.Reader) *search {
	return &search{waits: store.From[domain.LeaseWait](r), heads: map[int64][]*domain.LeaseWait{}}
}

// ReadPrecedence is domain.Snapshot.Precedence for a reader, which leaves the snapshot as it is.
func ReadPrecedence(ctx context.Context, r store.Reader, snapshot *domain.Snapshot, poolID string) (*domain.Precedence, error) {
	return snapshot.Precedence(poolID, newSearch(r).finder(ctx))
}

func (s *search) finder(ctx context.Context) domain.Finder {
	return func(openings []domain.Opening) (oldest *domain.LeaseWait, err error) {
		if err := s.readHeads(ctx, openings); err != nil {
			return nil, err
		}
		for _, opening := range openings {
			wait := cmp.Or(s.heads[opening.Lane.ID]...)
			if wait == nil || (oldest != nil && oldest.Ticket < wait.Ticket) {
				continue
			}
			if !wait.Within(opening.Room) {
				if wait, err = s.firstFit(ctx, opening); err != nil {
					return nil, err
				}
			}
			if wait != nil && (oldest == nil || wait.Ticket < oldest.Ticket) {
				oldest = wait
			}
		}
		return oldest, nil
	}
}

func (s *search) readHeads(ctx context.Context, openings []domain.Opening) error {
	var lanes []store.Key
	for _, opening := range openings {
		if len(s.heads[opening.Lane.ID]) == 0 {
			lanes = append(lanes, store.Key{opening.Lane.ID})
		}
	}
	heads, err := s.waits.Limit(min(max(1, 4*(s.removed-1)), mostAhead)).Each(ctx, []string{"LaneId"}, lanes)
	for _, head := range heads {
		if len(head) > 0 {
			s.heads[head[0].LaneID] = head
		}
	}
	return err
}

func (s *search) firstFit(ctx context.Context, opening domain.Opening) (*domain.LeaseWait, error) {
	room := opening.Room
	wait, err := s.waits.Where(store.Eq("LaneId", opening.Lane.ID),
		store.Le("Cpu", room.CPU), store.Le("MemoryGb", room.MemoryGb), store.Le("TtlSeconds", room.TTLSeconds)).First(ctx)
	if wait == nil && err == nil && s.missed != nil {
		err = s.missed(ctx, opening.Lane)
	}
	return wait, err
}

// forget is for a lane whose waits have changed.
func (s *search) forget(laneID int64) { delete(s.heads, laneID) }

func (s *search) remove(wait *domain.LeaseWait) {
	s.removed++
	s.heads[wait.LaneID] = slices.DeleteFunc(s.heads[wait.LaneID], func(other *domain.LeaseWait) bool { return other.Ticket == wait.Ticket })
}

// tighten raises a lane's size to that of its smallest waits, so that the miss is not repeated.
func (s *search) tighten(ctx context.Context, lane *domain.Lane) error {
	sizes, err := s.waits.Where(store.Eq("LaneId", lane.ID)).Totals(ctx, []string{"Cpu", "MemoryGb", "TtlSeconds"})
	if len(sizes) > 0 {
		lane.Size = sizes[0].Row.Size
	}
	for _, size := range sizes {
		lane.Size = lane.Least(size.Row.Size)
	}
	return err
}
