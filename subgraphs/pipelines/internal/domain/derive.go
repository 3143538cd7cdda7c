package domain

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Derived is what a set of facts says of a proposal.
type Derived struct {
	State ProposalState
	// EndedAt is zero unless the proposal is merged or closed.
	EndedAt      time.Time
	MergedCommit string
	Pull         Pull
	Head         string
	// HeadSince and HeadAt are as in ProposalDetail.
	HeadSince, HeadAt time.Time
	// Commits is by hash, in lower case.
	Commits map[string]Commit
	Reviews []*ProposalReview
	// LastAt is the time of the latest fact.
	LastAt time.Time
}

// Derive gives the same result for the same facts, in any order and with any repeats.
func Derive(facts []*Fact) *Derived {
	facts = inOrder(facts)
	s := &Derived{State: Open, Pull: pullOf(facts), Commits: commitsOf(facts)}
	for _, fact := range facts {
		s.LastAt = latest(s.LastAt, latest(fact.At, fact.UpdatedAt))
	}
	s.Head, s.HeadAt = headOf(facts)
	if status := statusOf(facts); status != nil {
		s.State = status.Status
		if s.State.Ended() {
			s.EndedAt = cmp.Or(status.EndedAt, status.At)
		}
		if s.State == Merged {
			s.MergedCommit, s.Head = status.MergedCommit, cmp.Or(status.Head, s.Head)
		}
	}
	if i := slices.IndexFunc(facts, func(f *Fact) bool { return f.Head == s.Head }); i >= 0 && s.Head != "" {
		s.HeadSince = facts[i].At
	}
	var reviewed ProposalState
	s.Reviews, reviewed = reviewsOf(facts, s.Head, s.HeadSince)
	if s.State == Open {
		s.State = reviewed
	}
	return s
}

// statusOf returns the fact whose status stands: a merge, or else the latest.
func statusOf(facts []*Fact) *Fact {
	var merges, others []*Fact
	turns := map[Turn]map[time.Time]bool{TurnClose: {}, TurnReopen: {}}
	for _, fact := range facts {
		switch fact.Status {
		case "":
		case Merged:
			merges = append(merges, fact)
		default:
			others = append(others, fact)
		}
		if times := turns[fact.Turn]; times != nil {
			times[fact.At] = true
		}
	}
	if len(merges) > 0 {
		// The first to name the commit; and a provider knows better than a command when it merged.
		return slices.MinFunc(merges, func(a, b *Fact) int {
			return cmp.Or(compareBools(a.MergedCommit == "", b.MergedCommit == ""), compareBools(a.Head == "", b.Head == ""))
		})
	}
	if len(others) == 0 {
		return nil
	}
	// GitHub's times are whole seconds, so ties are common. Closing and reopening take turns: of the
	// two in one second, the reopening came last if there are as many of those.
	reopened := len(turns[TurnReopen]) >= len(turns[TurnClose])
	return slices.MaxFunc(others, func(a, b *Fact) int {
		return cmp.Or(
			a.At.Compare(b.At),
			compareBools(reopened && a.Turn == TurnReopen, reopened && b.Turn == TurnReopen),
			compareBools(a.Status == Closed, b.Status == Closed),
			compareBools(a.Turn != "", b.Turn != ""),
			compareBools(!a.Origin, !b.Origin),
			compareBools(a.Status == Open, b.Status == Open),
		)
	})
}

// headOf returns the latest head. Of those seen at the same moment, one that a push replaced loses. It also
// returns that moment, unless several were not replaced.
func headOf(facts []*Fact) (head string, at time.Time) {
	var seen []*Fact
	replaced := map[string]time.Time{}
	for _, fact := range facts {
		if fact.Head != "" {
			seen = append(seen, fact)
			replaced[fact.Before] = fact.At
		}
	}
	if len(seen) == 0 {
		return "", at
	}
	last := slices.MaxFunc(seen, func(a, b *Fact) int {
		return cmp.Or(a.At.Compare(b.At), replaced[b.Head].Compare(replaced[a.Head]), compareBools(a.Before != "", b.Before != ""))
	})
	for _, fact := range seen {
		if fact.At.Equal(last.At) && (fact.Head == last.Head) == replaced[fact.Head].Equal(last.At) {
			return last.Head, at
		}
	}
	return last.Head, last.At
}

// pullOf returns the pull request that was last named, with the latest of what is known of it.
func pullOf(facts []*Fact) (pull Pull) {
	for _, fact := range facts {
		if fact.Pull != nil && (pull.Ref == "" || fact.Pull.Number != 0) {
			pull.Ref, pull.Number = fact.Pull.Ref, fact.Pull.Number
		}
	}
	for _, fact := range facts {
		if fact.Pull == nil || fact.Pull.Number != pull.Number {
			continue
		}
		pull.Title, pull.URL = cmp.Or(fact.Pull.Title, pull.Title), cmp.Or(fact.Pull.URL, pull.URL)
		pull.Author = cmp.Or(fact.Pull.Author, pull.Author)
		if !fact.Pull.OpenedAt.IsZero() { // from the provider, which knows the repository that it goes into
			pull.Ref, pull.OpenedAt = fact.Pull.Ref, fact.Pull.OpenedAt
		}
	}
	return pull
}

const noTrailers graph.JSON = "{}"

// commitsOf prefers a commit with trailers to one without, and that to a head of which no more is known.
func commitsOf(facts []*Fact) map[string]Commit {
	commits := map[string]Commit{}
	for _, fact := range facts {
		for _, commit := range fact.Commits {
			id := lower(commit.ID)
			if known, ok := commits[id]; !ok || (known.Trailers == noTrailers && commit.Trailers != noTrailers) {
				commits[id] = commit
			}
		}
	}
	for _, fact := range facts {
		if _, ok := commits[fact.Head]; !ok && fact.Head != "" {
			commits[fact.Head] = Commit{fact.Head, fact.At, noTrailers}
		}
	}
	return commits
}

// Rows returns changed copies of a proposal's rows, and its commits. The checks are left to Judge.
func (s *Derived) Rows(p ChangeProposal, detail ProposalDetail) (*ChangeProposal, *ProposalDetail, []*ProposalCommit) {
	p.State, p.UpdatedAt = s.State, latest(detail.CreatedAt, s.LastAt)
	p.PullRequestRef, p.MergedCommit = Optional(s.Pull.Ref), Optional(s.MergedCommit)
	if p.Reviewers() != nil { // another application's shape is left as it is
		p.ReviewersJSON = loginsOf(s.Reviews)
	}
	detail.Title, detail.URL, detail.HeadCommit = Optional(s.Pull.Title), Optional(s.Pull.URL), Optional(s.Head)
	detail.Author, detail.HeadSince, detail.HeadAt = Optional(s.Pull.Author), Optional(s.HeadSince), Optional(s.HeadAt)
	detail.ReviewsJSON, detail.MergedAt = graph.EncodeJSON(s.Reviews), nil
	if s.State == Merged {
		detail.MergedAt = &s.EndedAt
	}
	var commits []*ProposalCommit
	for _, id := range slices.Sorted(maps.Keys(s.Commits)) {
		commit := s.Commits[id]
		commits = append(commits, &ProposalCommit{ProposalID: p.ID, Commit: commit.ID, AuthoredAt: commit.AuthoredAt, TrailerJSON: commit.Trailers})
	}
	return &p, &detail, commits
}

// AfterPush returns what all of a proposal's facts would say with a push, from its rows alone, but with only the push's
// commits. None of those may be known. It is nil unless the push plainly comes after the head.
func AfterPush(p *ChangeProposal, detail *ProposalDetail, push *Fact) *Derived {
	at := detail.HeadAt
	follows := at != nil && (push.At.After(*at) || (push.At.Equal(*at) && push.Before == Value(detail.HeadCommit)))
	// A verdict that another application stored has no reviewer, and so is not in the rows.
	unnamed := p.State == ChangesRequested && !slices.ContainsFunc(detail.Reviews(), func(r *ProposalReview) bool { return r.Verdict == ReviewObjected })
	if !follows || unnamed || p.State.Ended() || detail.MadeBy != nil {
		return nil
	}
	rows := OriginOf(p, detail, nil)
	rows.Head = ""
	return Derive([]*Fact{rows, push})
}

// loginsOf returns as many logins as the column holds. The detail has them all.
func loginsOf(reviews []*ProposalReview) *graph.JSON {
	var text graph.JSON
	var logins []string
	for _, review := range reviews {
		logins = append(logins, review.Reviewer)
		longer := graph.EncodeJSON(logins)
		if rule.Length(string(longer)) > jsonLength {
			break
		}
		text = longer
	}
	return Optional(text)
}
