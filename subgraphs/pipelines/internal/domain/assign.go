package domain

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
)

// Claimant is a proposal that may own some of its branch's facts.
type Claimant struct {
	ID, RunID  uuid.UUID
	Repository Repository
	CreatedAt  time.Time
}

// claim is a Claimant with the facts that it has been given so far.
type claim struct {
	Claimant
	facts   []*Fact
	derived *Derived
	// supersededAt is when the branch's next proposal was created.
	supersededAt time.Time
}

func (c *claim) take(facts ...*Fact) {
	c.facts = append(c.facts, facts...)
	c.derived = Derive(c.facts)
}

func (c *claim) endedBefore(t time.Time) bool {
	return c.derived.State.Ended() && c.derived.EndedAt.Before(t)
}

// Assign shares one branch's facts among its proposals, whatever order either came in. A branch can
// be used again and again, so it may have several proposals and several pull requests. Facts that no
// proposal claims are left out.
func Assign(claimants []Claimant, facts []*Fact) map[uuid.UUID][]*Fact {
	named, pulls := map[uuid.UUID][]*Fact{}, map[string][]*Fact{}
	var pushes []*Fact
	for _, fact := range inOrder(facts) {
		switch {
		case fact.For != uuid.Nil:
			named[fact.For] = append(named[fact.For], fact)
		case fact.Pull != nil:
			pulls[fact.Pull.Ref] = append(pulls[fact.Pull.Ref], fact)
		default:
			pushes = append(pushes, fact)
		}
	}
	claims := make([]*claim, len(claimants))
	for i, claimant := range claimants {
		claims[i] = &claim{Claimant: claimant}
		claims[i].take(named[claimant.ID]...)
	}
	slices.SortFunc(claims, func(a, b *claim) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), slices.Compare(a.ID[:], b.ID[:]))
	})
	for i := 1; i < len(claims); i++ {
		claims[i-1].supersededAt = claims[i].CreatedAt
	}
	assignPulls(claims, pulls)

	owned := map[uuid.UUID][]*Fact{}
	for _, c := range claims {
		owned[c.ID] = c.facts
	}
	for _, push := range pushes {
		if c := ownerOfPush(claims, push); c != nil {
			owned[c.ID] = append(owned[c.ID], push)
		}
	}
	return owned
}

// pullRequest is all that is known of one.
type pullRequest struct {
	*Derived
	repository Repository
	facts      []*Fact
}

// assignPulls gives each proposal the pull request that it names, and pairs the rest.
func assignPulls(claims []*claim, facts map[string][]*Fact) {
	var pulls []*pullRequest
	for _, ref := range slices.Sorted(maps.Keys(facts)) {
		pulls = append(pulls, &pullRequest{Derive(facts[ref]), facts[ref][0].Branch.Repository, facts[ref]})
	}
	slices.SortStableFunc(pulls, func(a, b *pullRequest) int { return a.Pull.Number - b.Pull.Number })
	var free []*claim
	for _, c := range claims {
		number := c.derived.Pull.Number
		i := slices.IndexFunc(pulls, func(p *pullRequest) bool { return p.Pull.Number == number && p.repository.Matches(c.Repository) })
		switch {
		case number == 0:
			free = append(free, c)
		case i >= 0:
			c.take(pulls[i].facts...)
			pulls = slices.Delete(pulls, i, i+1)
		}
	}
	pair(free, pulls)
}

// pair matches proposals with pull requests, both oldest first, so that the pairs keep that order
// and their affinities have the largest sum. Of equal pairings it takes the one with the oldest.
func pair(claims []*claim, pulls []*pullRequest) {
	// best[i][j] is the largest sum for claims[i:] and pulls[j:].
	best := make([][]int64, len(claims)+1)
	for i := range best {
		best[i] = make([]int64, len(pulls)+1)
	}
	for i := len(claims) - 1; i >= 0; i-- {
		for j := len(pulls) - 1; j >= 0; j-- {
			best[i][j] = max(affinity(claims[i], pulls[j])+best[i+1][j+1], best[i][j+1], best[i+1][j])
		}
	}
	for i, j := 0, 0; i < len(claims) && j < len(pulls); {
		switch score := affinity(claims[i], pulls[j]); {
		case score > 0 && best[i][j] == score+best[i+1][j+1]:
			claims[i].take(pulls[j].facts...)
			i, j = i+1, j+1
		case best[i][j] == best[i][j+1]:
			j++
		default:
			i++
		}
	}
}

// How likely it is that a pull request is a proposal's. Each level outweighs any sum of lower ones.
const (
	onlyTheBranch int64 = 1 << (10 * iota)
	stillWaiting
	openedLater
	openedTogether
	sameCommit
)

func affinity(c *claim, p *pullRequest) int64 {
	const near = 24 * time.Hour
	opened := p.Pull.OpenedAt
	if !p.repository.Matches(c.Repository) || c.endedBefore(opened) {
		return 0
	}
	_, sameHead := c.derived.Commits[p.Head]
	over := p.State.Ended() && p.EndedAt.Before(c.CreatedAt.Truncate(time.Second))
	superseded := !c.supersededAt.IsZero() && !c.supersededAt.After(opened)
	switch gap := opened.Sub(c.CreatedAt); {
	case sameHead || (p.MergedCommit != "" && p.MergedCommit == c.derived.MergedCommit):
		return sameCommit
	case !over && !superseded && gap.Abs() <= near:
		return openedTogether
	case !superseded && gap > 0:
		return openedLater
	case !c.derived.State.Ended():
		return stillWaiting
	}
	return onlyTheBranch
}

// ownerOfPush chooses among the proposals that had not ended: one whose pull request shows the
// commit, or one whose run the trailers name, or else the newest that was there by then.
func ownerOfPush(claims []*claim, push *Fact) *claim {
	var runID string
	for _, commit := range push.Commits {
		trailers := (&ProposalCommit{TrailerJSON: commit.Trailers}).Trailers()
		runID = cmp.Or(Value(Value(trailers).RunID), runID)
	}
	var owner *claim
	for _, c := range claims {
		if !c.Repository.Matches(push.Branch.Repository) || c.endedBefore(push.At) {
			continue
		}
		if owner == nil || cmp.Or(
			compareBools(c.shows(push.Head), owner.shows(push.Head)),
			compareBools(c.RunID.String() == runID, owner.RunID.String() == runID),
			compareBools(c.openAt(push.At), owner.openAt(push.At)),
			compareBools(!c.CreatedAt.After(push.At), false),
		) > 0 {
			owner = c
		}
	}
	return owner
}

func (c *claim) shows(commit string) bool {
	_, ok := c.derived.Commits[commit]
	return ok
}

// openAt reports whether the proposal's pull request had been opened by then.
func (c *claim) openAt(t time.Time) bool {
	opened := c.derived.Pull.OpenedAt
	return !opened.IsZero() && !opened.After(t)
}
