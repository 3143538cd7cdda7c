package domain

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"
)

// Claimant is a proposal that may own some of its branch's facts.
type Claimant struct {
	ID, RunID uuid.UUID
	Branch    Branch
	CreatedAt time.Time
}

// claim is a Claimant with the facts that it has been given so far.
type claim struct {
	Claimant
	facts   []*Fact
	derived *Derived
	// supersededAt is when the branch's next proposal was created.
	supersededAt time.Time
	// earlier counts the branch's proposals before it.
	earlier int
}

func (c *claim) take(facts ...*Fact) {
	c.facts = append(c.facts, facts...)
	c.derived = Derive(c.facts)
}

func (c *claim) endedBefore(t time.Time) bool {
	return c.derived.State.Ended() && c.derived.EndedAt.Before(t)
}

// Assign shares facts among proposals, whatever order either came in. A branch can be used again and again, so it
// may have several proposals and several pull requests. Facts that no proposal claims are left out.
func (n Names) Assign(claimants []Claimant, facts []*Fact) map[uuid.UUID][]*Fact {
	named := map[uuid.UUID][]*Fact{}
	var reports, pushes []*Fact
	for _, fact := range inOrder(facts) {
		switch {
		case fact.For != uuid.Nil:
			named[fact.For] = append(named[fact.For], fact)
		case fact.Pull != nil:
			reports = append(reports, fact)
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
	pulls := n.pullsOf(reports)
	for _, branch := range n.byBranch(claims) {
		n.assignPulls(branch, pulls)
	}
	pushed, unowned := map[*claim][]*Fact{}, []*Fact(nil)
	for _, push := range pushes {
		if c := n.ownerOfPush(claims, push); c != nil {
			pushed[c] = append(pushed[c], push)
		} else {
			unowned = append(unowned, push)
		}
	}
	owned := map[uuid.UUID][]*Fact{}
	for _, c := range claims {
		c.facts = append(c.facts, pushed[c]...)
		unowned = n.adoptStray(c, pulls, unowned)
		owned[c.ID] = c.facts
	}
	return owned
}

func (n Names) sameBranch(a, b Branch) bool {
	return a.Name == b.Name && n.Same(a.Repository, b.Repository)
}

// byBranch groups proposals, which are in order, and tells each of its neighbours.
func (n Names) byBranch(claims []*claim) (branches [][]*claim) {
	for _, c := range claims {
		at := slices.IndexFunc(branches, func(others []*claim) bool { return n.sameBranch(others[0].Branch, c.Branch) })
		if at < 0 {
			branches = append(branches, []*claim{c})
			continue
		}
		c.earlier = len(branches[at])
		branches[at][c.earlier-1].supersededAt = c.CreatedAt
		branches[at] = append(branches[at], c)
	}
	return branches
}

// pullRequest is all that is known of one.
type pullRequest struct {
	*Derived
	// branch has no repository if every report came after its fork was deleted.
	branch Branch
	facts  []*Fact
	taken  bool
}

func (n Names) pullsOf(reports []*Fact) (pulls []*pullRequest) {
	for _, fact := range reports {
		at := slices.IndexFunc(pulls, func(p *pullRequest) bool {
			return p.facts[0].Pull.Number == fact.Pull.Number && n.Same(p.facts[0].Into(), fact.Into())
		})
		if at < 0 {
			at, pulls = len(pulls), append(pulls, &pullRequest{})
		}
		if pulls[at].facts = append(pulls[at].facts, fact); pulls[at].branch.Repository.Path == "" {
			pulls[at].branch = fact.Branch
		}
	}
	for _, p := range pulls {
		p.Derived = Derive(p.facts)
	}
	slices.SortFunc(pulls, func(a, b *pullRequest) int {
		return cmp.Or(a.Pull.Number-b.Pull.Number, cmp.Compare(a.Pull.Ref, b.Pull.Ref))
	})
	return pulls
}

func (c *claim) takePull(p *pullRequest) {
	p.taken = true
	c.take(p.facts...)
}

// assignPulls gives each of one branch's proposals the pull request that it names, and pairs the rest.
func (n Names) assignPulls(claims []*claim, all []*pullRequest) {
	var free []*claim
	for _, c := range claims {
		number := c.derived.Pull.Number
		i := slices.IndexFunc(all, func(p *pullRequest) bool {
			return !p.taken && p.Pull.Number == number && p.branch.Name == c.Branch.Name && (p.branch.Repository.Path == "" || n.sameBranch(p.branch, c.Branch))
		})
		switch {
		case number == 0:
			free = append(free, c)
		case i >= 0:
			c.takePull(all[i])
		}
	}
	var pulls []*pullRequest
	var earlier []int
	count := 0
	for _, p := range all {
		if slices.ContainsFunc(claims, func(c *claim) bool { return n.sameBranch(p.branch, c.Branch) }) {
			if !p.taken {
				pulls, earlier = append(pulls, p), append(earlier, count)
			}
			count++
		}
	}
	pair(free, pulls, func(i, j int) int64 {
		if !n.sameBranch(free[i].Branch, pulls[j].branch) {
			return 0
		}
		return affinity(free[i], pulls[j], earlier[j])
	})
}

// adoptStray gives a proposal with no pull request one from another branch whose head has been one of its commits, as
// when the branch was renamed or its fork deleted. The pushes to that branch go with it; the others are returned.
func (n Names) adoptStray(c *claim, pulls []*pullRequest, pushes []*Fact) []*Fact {
	if len(pulls) == 0 || slices.ContainsFunc(c.facts, func(f *Fact) bool { return f.PullKey() != "" }) {
		return pushes
	}
	commits := commitsOf(c.facts)
	for _, p := range pulls {
		from := p.branch.Repository
		fits := !p.taken && !c.endedBefore(p.Pull.OpenedAt) && (from.Path == "" || n.Same(from, c.Branch.Repository)) &&
			(c.derived.Pull.Number == 0 || c.derived.Pull.Number == p.Pull.Number) && !n.sameBranch(p.branch, c.Branch)
		if !fits || !slices.ContainsFunc(p.facts, func(f *Fact) bool { return commits[f.Head].ID != "" }) {
			continue
		}
		c.takePull(p)
		return slices.DeleteFunc(pushes, func(push *Fact) bool {
			follows := n.sameBranch(push.Branch, p.branch) && !c.endedBefore(push.At)
			if follows {
				c.facts = append(c.facts, push)
			}
			return follows
		})
	}
	return pushes
}

// pair matches proposals with pull requests, both oldest first, so that the pairs keep that order
// and their affinities have the largest sum. Of equal pairings it takes the one with the oldest.
func pair(claims []*claim, pulls []*pullRequest, affinity func(claim, pull int) int64) {
	// best[i][j] is the largest sum for claims[i:] and pulls[j:].
	best := make([][]int64, len(claims)+1)
	for i := range best {
		best[i] = make([]int64, len(pulls)+1)
	}
	for i := len(claims) - 1; i >= 0; i-- {
		for j := len(pulls) - 1; j >= 0; j-- {
			best[i][j] = max(affinity(i, j)+best[i+1][j+1], best[i][j+1], best[i+1][j])
		}
	}
	for i, j := 0, 0; i < len(claims) && j < len(pulls); {
		switch score := affinity(i, j); {
		case score > 0 && best[i][j] == score+best[i+1][j+1]:
			claims[i].takePull(pulls[j])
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

// affinity is 0 if it cannot be. earlier counts the branch's pull requests before this one.
func affinity(c *claim, p *pullRequest, earlier int) int64 {
	const near = 24 * time.Hour
	opened := p.Pull.OpenedAt
	if c.endedBefore(opened) {
		return 0
	}
	_, sameHead := c.derived.Commits[p.Head]
	over := p.State.Ended() && p.EndedAt.Before(c.CreatedAt.Truncate(time.Second))
	superseded := !c.supersededAt.IsZero() && !c.supersededAt.After(opened)
	switch gap := opened.Sub(c.CreatedAt); {
	case sameHead || (p.MergedCommit != "" && p.MergedCommit == c.derived.MergedCommit):
		return sameCommit
	case p.State.Ended() && gap < -time.Second && earlier < c.earlier:
		return 0 // it is left over from an earlier proposal
	case over && (len(c.derived.Commits) > 0 || (c.CreatedAt.Sub(p.EndedAt) > near && p.facts[0].ReceivedAt.Before(c.CreatedAt.Add(-near)))):
		return 0 // it is from an earlier use of the branch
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
func (n Names) ownerOfPush(claims []*claim, push *Fact) *claim {
	var runID string
	for _, commit := range push.Commits {
		trailers := (&ProposalCommit{TrailerJSON: commit.Trailers}).Trailers()
		runID = cmp.Or(Value(Value(trailers).RunID), runID)
	}
	var owner *claim
	for _, c := range claims {
		if !n.sameBranch(c.Branch, push.Branch) || c.endedBefore(push.At) {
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
