package domain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
)

// Fact is one report about a branch, whoever made it. Its JSON is stored, so the names stay.
type Fact struct {
	// ID is a hash of the rest, so a report that repeats is one fact.
	ID         string    `json:"-"`
	ReceivedAt time.Time `json:"-"`
	Branch     Branch    `json:"branch"`
	// For is the proposal that a command named. Assign finds the proposal of any other fact.
	For uuid.UUID `json:"for,omitzero"`
	// Origin marks what the proposal's rows said before its first fact, as of UpdatedAt.
	Origin    bool      `json:"origin,omitzero"`
	UpdatedAt time.Time `json:"updatedAt,omitzero"`
	// At is when the fact held, by the reporter's clock.
	At time.Time `json:"at,omitzero"`

	Pull *Pull `json:"pull,omitzero"`
	// Status is Draft, Open, Merged or Closed. Turn is set if the report is of a change to it.
	Status       ProposalState `json:"status,omitzero"`
	Turn         Turn          `json:"turn,omitzero"`
	EndedAt      time.Time     `json:"endedAt,omitzero"`
	MergedCommit string        `json:"mergedCommit,omitzero"`

	// Head is the tip of the branch, and Before the tip that it replaced.
	Head    string   `json:"head,omitzero"`
	Before  string   `json:"before,omitzero"`
	Commits []Commit `json:"commits,omitzero"`

	// Requested, unless it is nil, lists all who are asked to review and have not.
	Requested []string `json:"requested,omitzero"`
	Reviews   []Review `json:"reviews,omitzero"`
	// Votes, unless it is nil, has every reviewer's standing verdict. Azure DevOps reports those
	// instead of reviews.
	Votes map[string]ProposalVerdict `json:"votes,omitzero"`
}

// Turn is a change of status.
type Turn string

// The changes of status, apart from a merge.
const (
	TurnReadiness Turn = "readiness"
	TurnClose     Turn = "close"
	TurnReopen    Turn = "reopen"
)

// Pull is a pull request.
type Pull struct {
	Ref      string    `json:"ref"`
	Number   int       `json:"number"`
	OpenedAt time.Time `json:"openedAt,omitzero"`
	Title    string    `json:"title,omitzero"`
	URL      string    `json:"url,omitzero"`
	Author   string    `json:"author,omitzero"`
	// IntoID is the provider's id of the repository that it goes into.
	IntoID string `json:"intoId,omitzero"`
}

// NewPull returns a pull request into a repository.
func NewPull(into Repository, number int, openedAt time.Time, title, url, author string) *Pull {
	return &Pull{into.PullRef(number), number, openedAt, Prose(title, longRefLength), WebURL(url), Fit(author, LabelLength), into.ID}
}

// Into returns the repository that the fact's pull request goes into.
func (f *Fact) Into() Repository {
	path, _, _ := strings.Cut(f.Pull.Ref, "#")
	return Repository{f.Branch.Repository.Host, path, f.Pull.IntoID}
}

// PullKey is the same for a provider's reports of one pull request, whatever has been renamed. It is empty for other facts.
func (f *Fact) PullKey() string {
	if f.Pull == nil || f.For != uuid.Nil {
		return ""
	}
	into := f.Into()
	return Digest(string(into.Host), cmp.Or(into.ID, into.Path), strconv.Itoa(f.Pull.Number))
}

// Trailers returns those of a push's head commit.
func (f *Fact) Trailers() CommitTrailers {
	for _, commit := range f.Commits {
		if commit.ID == f.Head {
			return Value((&ProposalCommit{TrailerJSON: commit.Trailers}).Trailers())
		}
	}
	return CommitTrailers{}
}

// Commit is a commit whose message is known.
type Commit struct {
	ID         string     `json:"id"`
	AuthoredAt time.Time  `json:"authoredAt"`
	Trailers   graph.JSON `json:"trailers"`
}

// Review is one thing that a reviewer said. A dismissal has the time and number of what it dismisses.
type Review struct {
	Number   int64           `json:"number,omitzero"`
	Reviewer string          `json:"reviewer,omitzero"`
	Verdict  ProposalVerdict `json:"verdict"`
	Commit   string          `json:"commit,omitzero"`
	At       time.Time       `json:"at,omitzero"`
}

// Topic says what the fact is about, for a person.
func (f *Fact) Topic() string {
	if f.Pull != nil {
		return fmt.Sprintf("pull request %s from branch %s", f.Pull.Ref, f.Branch.Name)
	}
	return fmt.Sprintf("push to branch %s of %s", f.Branch.Name, f.Branch.Repository.Path)
}

// inOrder sorts facts by time. The hash makes the order total, and so the same for any order of arrival.
func inOrder(facts []*Fact) []*Fact {
	return slices.SortedFunc(slices.Values(facts), func(a, b *Fact) int {
		return cmp.Or(a.At.Compare(b.At), compareBools(b.Origin, a.Origin), cmp.Compare(a.ID, b.ID))
	})
}

// StoredFact is a Fact's row.
type StoredFact struct {
	TenantID  string `bun:"TenantId"`
	ID        string `bun:"FactId"`
	BranchKey string `bun:"BranchKey"`
	// ProposalID is nil while the fact waits for a proposal.
	ProposalID *uuid.UUID `bun:"ProposalId"`
	ReceivedAt time.Time  `bun:"ReceivedAt"`
	JSON       graph.JSON `bun:"FactJson"`
	// A provider's report of a pull request is also found by these two.
	PullKey  *string `bun:"PullKey"`
	PullHead *string `bun:"PullHead"`
	// StrayKey is BranchKey while the fact belongs to a proposal on another branch.
	StrayKey *string `bun:"StrayKey"`
}

// TableName implements store.Row.
func (StoredFact) TableName() string { return "ProposalFacts" }

// Stored gives the fact its ID, and returns its row.
func (f *Fact) Stored(now time.Time) *StoredFact {
	text := graph.EncodeJSON(f)
	f.ID, f.ReceivedAt = Digest(string(text)), now
	row := &StoredFact{ID: f.ID, BranchKey: f.Branch.Key(), ProposalID: Optional(f.For), ReceivedAt: now, JSON: text}
	if row.PullKey = Optional(f.PullKey()); row.PullKey != nil {
		row.PullHead = Optional(f.Head)
	}
	return row
}

// Fact reads the row. Fields that a newer release added are passed over.
func (s *StoredFact) Fact() (*Fact, error) {
	fact := &Fact{ID: s.ID, ReceivedAt: s.ReceivedAt}
	if err := json.Unmarshal([]byte(s.JSON), fact); err != nil {
		return nil, fmt.Errorf("the stored fact %s: %w", s.ID, err)
	}
	return fact, nil
}

// OriginOf returns a proposal's first fact: what its rows say. So a proposal that was seeded, or
// written by another application, keeps what it has. Unless the proposal has ended the fact has no
// time, and any report overrides it. The commits are given newest first.
func OriginOf(p *ChangeProposal, detail *ProposalDetail, commits []*ProposalCommit) *Fact {
	fact := &Fact{Branch: p.Source(), For: p.ID, Origin: true, Status: p.State, Head: Value(detail.HeadCommit)}
	if p.UpdatedAt.After(detail.CreatedAt) {
		fact.UpdatedAt = p.UpdatedAt
	}
	if p.State.Ended() {
		fact.At = p.UpdatedAt.Truncate(time.Microsecond)
		fact.EndedAt, fact.MergedCommit = Value(detail.MergedAt), Value(p.MergedCommit)
	}
	if p.PullRequestRef != nil {
		fact.Pull = &Pull{Ref: *p.PullRequestRef, Number: numberIn(*p.PullRequestRef), Title: Value(detail.Title), URL: Value(detail.URL), Author: Value(detail.Author)}
	}
	for _, commit := range commits {
		fact.Head = cmp.Or(fact.Head, CommitID(commit.Commit))
		fact.Commits = append(fact.Commits, Commit{commit.Commit, commit.AuthoredAt, commit.TrailerJSON})
	}
	for _, review := range detail.Reviews() {
		fact.Reviews = append(fact.Reviews, Review{
			Reviewer: review.Reviewer, Verdict: review.Verdict, Commit: Value(review.Commit), At: Value(review.At),
		})
	}
	reviewed := len(fact.Reviews) > 0
	for _, login := range p.Reviewers() {
		fact.Reviews = append(fact.Reviews, Review{Reviewer: login, Verdict: ReviewRequested})
	}
	if verdict, ok := map[ProposalState]ProposalVerdict{Approved: ReviewApproved, ChangesRequested: ReviewObjected}[p.State]; ok {
		fact.Status = Open
		if !reviewed { // the row does not say by whom
			fact.Reviews = append(fact.Reviews, Review{Verdict: verdict, Commit: fact.Head})
		}
	}
	return fact
}
