package domain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// mostItems bounds the commits or stages of one command.
const mostItems = 1000

var fullHash = regexp.MustCompile(`^([0-9a-fA-F]{40}|[0-9a-fA-F]{64})$`)

// check adds this service's kinds of value to rule.Check.
type check struct {
	rule.Check
	now time.Time
}

// commit wants the whole hash, since a shorter one would silently match no pipeline run.
func (c *check) commit(field, hash string) string {
	c.That(fullHash.MatchString(hash) && CommitID(hash) != "", field, "must be a full commit hash of 40 or 64 hexadecimal digits, not %s", rule.Quote(hash))
	return CommitID(hash)
}

// moment refuses the future, where a report would override all that follow it.
func (c *check) moment(field string, t *time.Time) time.Time {
	const skew = time.Hour
	if t == nil {
		return time.Time{}
	}
	if c.That(!t.After(c.now.Add(skew)), field, "must not be in the future") {
		c.That(!Moment(*t).IsZero(), field, "must be after 1970")
	}
	return Moment(*t)
}

func (c *check) url(field string, address *string) string {
	c.That(address == nil || WebURL(*address) != "", field, "must be an http or https URL of at most %d characters", urlLength)
	return Value(address)
}

// ProposalInput is a change that a run proposes.
type ProposalInput struct {
	rule.Intent
	ProjectID, RunID, AttemptID  string
	AgentReleaseID, ChangeSetRef string
	System                       DevOpsSystem
	Repository, Branch           string
	Draft                        *bool
	PullRequestNumber            *int
}

// Proposal checks the input and returns the new row, which has no time yet.
func (in *ProposalInput) Proposal(id uuid.UUID) (*ChangeProposal, error) {
	var c check
	c.Name("input.projectId", in.ProjectID, ProjectLength)
	p := &ChangeProposal{
		ID: id, ProjectID: in.ProjectID, RunID: c.GUID("input.runId", in.RunID), AttemptID: c.GUID("input.attemptId", in.AttemptID),
		AgentReleaseID: in.AgentReleaseID, ChangeSetRef: in.ChangeSetRef,
		System: in.System, Repository: in.Repository, Branch: in.Branch, State: Open,
	}
	c.Name("input.agentReleaseId", in.AgentReleaseID, RefLength)
	c.Name("input.changeSetRef", in.ChangeSetRef, longRefLength)
	c.Enum("input.system", in.System)
	if c.Name("input.repository", in.Repository, RefLength) {
		c.That(p.Source().Repository.Path != "", "input.repository", "must name a repository")
	}
	c.Name("input.branch", in.Branch, RefLength)
	if c.OptionalInt("input.pullRequestNumber", in.PullRequestNumber, 1, rule.MaxInt) && in.PullRequestNumber != nil {
		p.PullRequestRef = new(p.Source().Repository.PullRef(*in.PullRequestNumber))
	}
	if Value(in.Draft) {
		p.State = Draft
	}
	return p, c.Err()
}

// Situation is what a command on a proposal is decided on.
type Situation struct {
	Proposal *ChangeProposal
	Derived  *Derived
	Actor    string
	Now      time.Time

	namedPull int
}

// SituationOf returns the situation of a proposal with those facts.
func SituationOf(p *ChangeProposal, facts []*Fact, actor string, now time.Time) Situation {
	return Situation{p, Derive(facts), actor, now, NamedPull(facts)}
}

// NamedPull returns the number of the pull request that a proposal's commands last named, or 0.
func NamedPull(facts []*Fact) int {
	return pullOf(slices.DeleteFunc(inOrder(facts), func(f *Fact) bool { return f.For == uuid.Nil })).Number
}

// Command turns a mutation on a proposal into a fact. It gives none if there is nothing new.
type Command interface {
	Fact(Situation) (*Fact, error)
}

// begin returns a command's fact. With a time it is a report of the past, which no state refuses.
// With none it comes after all that is known, so that it takes effect whatever the providers' clocks say.
func (s Situation) begin(c *check, field string, at *time.Time, refusal error) (*Fact, error) {
	c.now = s.Now
	fact := &Fact{Branch: s.Proposal.Source(), For: s.Proposal.ID, At: c.moment(field, at)}
	if err := c.Err(); err != nil || at != nil {
		return fact, err
	}
	fact.At = latest(s.Now, s.Derived.LastAt.Add(time.Microsecond))
	return fact, refusal
}

// Unless refuses a command on a proposal in one of the states, or in one that cannot be read.
func (p *ChangeProposal) Unless(states ...ProposalState) error {
	switch {
	case !p.Known():
		return rule.Refuse(rule.WrongState, "id", "the proposal's stored state or system is not a known code")
	case slices.Contains(states, p.State):
		return rule.Refuse(rule.WrongState, "id", "the proposal is %s", rule.Words(p.State))
	}
	return nil
}

// Options returns the proposal's mutations. One that would change nothing is not offered, though
// sending it is harmless.
func (p *ChangeProposal) Options() []rule.Option {
	unended := p.Unless(Merged, Closed)
	return []rule.Option{
		{Mutation: "proposalCommitsReport", Refusal: unended},
		{Mutation: "proposalPullRequestReport", Refusal: p.Unless()},
		{Mutation: "proposalReview", Refusal: unended},
		{Mutation: "proposalMarkDraft", Refusal: p.Unless(Merged, Closed, Draft)},
		{Mutation: "proposalMarkReady", Refusal: p.Unless(Merged, Closed, Open, Approved, ChangesRequested)},
		{Mutation: "proposalClose", Refusal: unended},
		{Mutation: "proposalReopen", Refusal: p.Unless(Merged, Draft, Open, Approved, ChangesRequested)},
		{Mutation: "proposalMerge", Refusal: unended},
	}
}

// Move is a change of status other than a merge.
type Move struct {
	Turn Turn
	To   ProposalState
	At   *time.Time
}

// Fact implements Command.
func (m Move) Fact(s Situation) (*Fact, error) {
	state := s.Proposal.State
	refusal, done := s.Proposal.Unless(Merged), (state == Closed) == (m.To == Closed)
	if m.Turn == TurnReadiness {
		refusal, done = s.Proposal.Unless(Merged, Closed), (state == Draft) == (m.To == Draft)
	}
	fact, err := s.begin(&check{}, "at", m.At, refusal)
	if err != nil || (done && m.At == nil) {
		return nil, err
	}
	fact.Status, fact.Turn = m.To, m.Turn
	return fact, nil
}

// Merge reports that a proposal was merged.
type Merge struct {
	Commit string
	At     *time.Time
}

// Fact implements Command.
func (m Merge) Fact(s Situation) (*Fact, error) {
	var c check
	commit := c.commit("mergedCommit", m.Commit)
	fact, err := s.begin(&c, "at", m.At, s.Proposal.Unless(Closed))
	switch known := lower(s.Derived.MergedCommit); {
	case err != nil || known == commit:
		return nil, err
	case known != "":
		return nil, rule.Refuse(rule.Conflict, "mergedCommit", "the proposal was already merged as %s", known)
	}
	fact.Status, fact.MergedCommit = Merged, commit
	return fact, nil
}

// ProposalCommitsInput is commits that were pushed, oldest first.
type ProposalCommitsInput struct {
	rule.Intent
	Commits []*ProposalCommitInput
	At      *time.Time
}

// ProposalCommitInput is a commit.
type ProposalCommitInput struct {
	Commit     string
	AuthoredAt *time.Time
	Message    *string
}

// Fact implements Command.
func (in *ProposalCommitsInput) Fact(s Situation) (*Fact, error) {
	c := check{now: s.Now}
	c.That(len(in.Commits) > 0 && len(in.Commits) <= mostItems, "input.commits", "must have 1 to %d commits", mostItems)
	var commits []Commit
	news := in.At != nil
	for i, given := range in.Commits {
		field := fmt.Sprintf("input.commits.%d.", i)
		commit := Commit{c.commit(field+"commit", given.Commit), c.moment(field+"authoredAt", given.AuthoredAt), TrailersOf(Value(given.Message))}
		known, ok := s.Derived.Commits[commit.ID]
		news = news || !ok || (known.Trailers == noTrailers && commit.Trailers != noTrailers)
		commits = append(commits, commit)
	}
	if !news {
		return nil, c.Err()
	}
	fact, err := s.begin(&c, "input.at", in.At, s.Proposal.Unless(Merged, Closed))
	if err != nil {
		return nil, err
	}
	for _, commit := range commits {
		commit.AuthoredAt = cmp.Or(commit.AuthoredAt, fact.At)
		fact.Commits = append(fact.Commits, commit)
	}
	// A late report of a known commit does not move the head back to it.
	last := commits[len(commits)-1].ID
	if _, known := s.Derived.Commits[last]; !known || in.At != nil {
		fact.Head = last
	}
	return fact, nil
}

// ProposalPullRequestInput names a proposal's pull request.
type ProposalPullRequestInput struct {
	rule.Intent
	Number     int
	Title, URL *string
}

// Fact implements Command.
func (in *ProposalPullRequestInput) Fact(s Situation) (*Fact, error) {
	var c check
	c.Int("input.number", in.Number, 1, rule.MaxInt)
	c.OptionalText("input.title", in.Title, longRefLength)
	url := c.url("input.url", in.URL)
	fact, err := s.begin(&c, "", nil, nil)
	if err != nil {
		return nil, err
	}
	pull, known := NewPull(fact.Branch.Repository, in.Number, time.Time{}, Value(in.Title), url, ""), s.Derived.Pull
	switch {
	case s.namedPull == in.Number && cmp.Or(pull.Title, known.Title) == known.Title && cmp.Or(pull.URL, known.URL) == known.URL:
		return nil, nil
	case s.Proposal.State == Merged && s.namedPull != 0 && s.namedPull != in.Number:
		return nil, rule.Refuse(rule.Conflict, "input.number", "the proposal was merged as %s", known.Ref)
	}
	fact.Pull = pull
	return fact, nil
}

// ProposalReviewInput is a review.
type ProposalReviewInput struct {
	rule.Intent
	Verdict          ProposalVerdict
	Reviewer, Commit *string
	At               *time.Time
}

// Fact implements Command.
func (in *ProposalReviewInput) Fact(s Situation) (*Fact, error) {
	var c check
	c.OptionalName("input.reviewer", in.Reviewer, LabelLength)
	review := Review{Reviewer: cmp.Or(Value(in.Reviewer), Fit(s.Actor, LabelLength)), Verdict: in.Verdict}
	if in.Commit != nil {
		review.Commit = c.commit("input.commit", *in.Commit)
	} else if in.At == nil && in.Verdict != ReviewRequested {
		review.Commit = s.Derived.Head
	}
	fact, err := s.begin(&c, "input.at", in.At, s.Proposal.Unless(Merged, Closed))
	repeats := in.At == nil && slices.ContainsFunc(s.Derived.Reviews, func(r *ProposalReview) bool {
		return r.Reviewer == review.Reviewer && r.Verdict == review.Verdict && Value(r.Commit) == review.Commit
	})
	if err != nil || repeats {
		return nil, err
	}
	review.At = fact.At
	fact.Reviews = []Review{review}
	return fact, nil
}
