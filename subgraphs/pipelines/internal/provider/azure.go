package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// azureEvent is a service hook's envelope. Microsoft's Go client has no types for the pipeline
// events' resources, so the few fields that are used are declared here.
type azureEvent[Resource any] struct {
	ID                 string
	EventType          string
	CreatedDate        azureTime
	Resource           Resource
	ResourceContainers struct{ Project struct{ ID string } }
}

// azureTime also reads a time with no offset, which is UTC.
type azureTime struct{ time.Time }

func (t *azureTime) UnmarshalJSON(data []byte) error {
	var text string
	if err := json.Unmarshal(data, &text); err != nil || text == "" {
		return err
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if parsed, err := time.Parse(layout, text); err == nil {
			t.Time = domain.Moment(parsed)
			return nil
		}
	}
	return fmt.Errorf("%.40q is not a time", text)
}

func (r *reader) azure() error {
	var envelope azureEvent[json.RawMessage]
	if err := r.decode(&envelope); err != nil {
		return err
	}
	r.reading.Event, r.reading.ExternalID = envelope.EventType, envelope.ID
	switch envelope.EventType {
	case "":
		return require(field{path: "eventType"})
	case "git.pullrequest.created", "git.pullrequest.updated", "git.pullrequest.merged":
		return readAs(r, r.azurePull)
	case "git.push":
		return readAs(r, r.azurePush)
	case "build.complete":
		return readAs(r, r.azureBuild)
	case "ms.vss-pipelines.run-state-changed-event", "ms.vss-pipelines.stage-state-changed-event":
		return readAs(r, r.azureRun)
	}
	return r.ignore(unusedEvent)
}

// allDetails ends the name of a field that a subscription with fewer details leaves out.
const allDetails = ` (set the subscription's "Resource details to send" to All)`

type azureRepository struct {
	ID, Name, DefaultBranch string
	Project                 struct{ Name string }
}

func (r *reader) azureRepository(a azureRepository) domain.Repository {
	return r.named(domain.RepositoryOf(domain.AzureDevOps, a.Project.Name+"/"+a.Name).WithID(a.ID))
}

type azurePull struct {
	PullRequestID int
	Title, Status string
	IsDraft       bool
	CreatedBy     struct{ UniqueName string }
	SourceRefName string
	Repository    struct {
		azureRepository
		WebURL string
	}
	ForkSource                             *struct{ Repository azureRepository }
	CreationDate, ClosedDate               azureTime
	LastMergeSourceCommit, LastMergeCommit struct{ CommitID string }
	Reviewers                              []struct {
		UniqueName  string
		Vote        int
		IsContainer bool
	}
}

func (r *reader) azurePull(event *azureEvent[azurePull]) error {
	pull := event.Resource
	if err := require(
		field{"resource.pullRequestId", pull.PullRequestID > 0},
		field{"resource.repository.name" + allDetails, pull.Repository.Name != ""},
		field{"resource.sourceRefName" + allDetails, pull.SourceRefName != ""},
	); err != nil {
		return err
	}
	into := r.azureRepository(pull.Repository.azureRepository)
	from := into
	if pull.ForkSource != nil {
		from = r.azureRepository(pull.ForkSource.Repository)
	}
	at := cmp.Or(event.CreatedDate.Time, r.ReceivedAt)
	page := fmt.Sprintf("%s/pullrequest/%d", pull.Repository.WebURL, pull.PullRequestID)
	fact := &domain.Fact{
		Branch: domain.BranchOf(from, pull.SourceRefName), At: at, Head: domain.CommitID(pull.LastMergeSourceCommit.CommitID),
		Pull:   domain.NewPull(into, pull.PullRequestID, cmp.Or(pull.CreationDate.Time, at), pull.Title, page, pull.CreatedBy.UniqueName),
		Status: domain.Open, Votes: map[string]domain.ProposalVerdict{},
	}
	for _, reviewer := range pull.Reviewers {
		if !reviewer.IsContainer && reviewer.UniqueName != "" { // a group's vote repeats a member's
			fact.Votes[login(reviewer.UniqueName)] = azureVerdict(reviewer.Vote)
		}
	}
	// Only the status tells a merge: git.pullrequest.merged also reports trial merges.
	switch status := strings.ToLower(pull.Status); {
	case status == "completed":
		fact.Status, fact.EndedAt, fact.MergedCommit = domain.Merged, pull.ClosedDate.Time, domain.CommitID(pull.LastMergeCommit.CommitID)
	case status == "abandoned":
		fact.Status, fact.EndedAt = domain.Closed, pull.ClosedDate.Time
	case pull.IsDraft:
		fact.Status = domain.Draft
	}
	r.reading.Facts = []*domain.Fact{fact}
	return nil
}

// azureVerdict reads 10 (approved), 5 (with suggestions), 0 (none), -5 (waiting for the author) and -10 (rejected).
func azureVerdict(vote int) domain.ProposalVerdict {
	switch {
	case vote > 0:
		return domain.ReviewApproved
	case vote < 0:
		return domain.ReviewObjected
	}
	return domain.ReviewRequested
}

type azurePush struct {
	Repository azureRepository
	Date       azureTime
	RefUpdates []struct{ Name, OldObjectID, NewObjectID string }
	Commits    []struct {
		CommitID, Comment string
		Author            struct{ Date azureTime }
	}
}

func (r *reader) azurePush(event *azureEvent[azurePush]) error {
	resource := event.Resource
	if err := require(
		field{"resource.repository.name" + allDetails, resource.Repository.Name != ""},
		field{"resource.refUpdates" + allDetails, len(resource.RefUpdates) > 0},
	); err != nil {
		return err
	}
	at := cmp.Or(resource.Date.Time, event.CreatedDate.Time, r.ReceivedAt)
	repository := r.azureRepository(resource.Repository)
	r.reading.Trunk = strings.TrimPrefix(resource.Repository.DefaultBranch, domain.BranchPrefix)
	var commits []domain.Commit
	byID := map[string][]domain.Commit{}
	for _, given := range resource.Commits {
		commit := domain.Commit{ID: domain.CommitID(given.CommitID), AuthoredAt: cmp.Or(given.Author.Date.Time, at), Trailers: domain.TrailersOf(given.Comment)}
		if commit.ID != "" {
			commits, byID[commit.ID] = append(commits, commit), []domain.Commit{commit}
		}
	}
	for _, update := range resource.RefUpdates {
		push := &domain.Fact{
			Branch: domain.BranchOf(repository, update.Name), At: at,
			Head: domain.CommitID(update.NewObjectID), Before: domain.CommitID(update.OldObjectID), Commits: commits,
		}
		if len(resource.RefUpdates) > 1 { // nothing says which branch the other commits are on
			push.Commits = byID[push.Head]
		}
		r.addPush(push, update.Name)
	}
	return nil
}
