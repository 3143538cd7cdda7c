package provider

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"

	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

func (r *reader) gitHub() error {
	switch r.Event {
	case "":
		return errors.New("the request has no X-GitHub-Event header")
	case "pull_request":
		return readAs(r, r.gitHubPull)
	case "pull_request_review":
		return readAs(r, r.gitHubReview)
	case "push":
		return readAs(r, r.gitHubPush)
	case "workflow_run":
		return readAs(r, r.gitHubRun)
	case "workflow_job":
		return readAs(r, r.gitHubJob)
	case "status":
		return readAs(r, r.gitHubStatus)
	case "check_run":
		return readAs(r, r.gitHubCheck)
	case "ping":
		r.reading.Ignored = "the ping shows that the endpoint and its secret work"
	default:
		r.reading.Ignored = unusedEvent
	}
	var event struct{ Repository json.RawMessage }
	err := r.decode(&event)
	var repository github.Repository
	if json.Unmarshal(event.Repository, &repository) == nil { // any event may tell of a new name
		r.repository(&repository)
	}
	return err
}

func readAs[Event any](r *reader, read func(*Event) error) error {
	var event Event
	if err := r.decode(&event); err != nil {
		return err
	}
	return read(&event)
}

func moment(t github.Timestamp) time.Time { return domain.Moment(t.Time) }

func gitHubRepository(fullName string) domain.Repository {
	return domain.RepositoryOf(domain.GitHub, fullName)
}

// identified is what go-github's types of a repository share.
type identified interface {
	GetID() int64
	GetFullName() string
	GetHTMLURL() string
}

// repository also notes the name in the reading. Each GitHub Enterprise server has ids of its own.
func (r *reader) repository(given identified) domain.Repository {
	repository := gitHubRepository(given.GetFullName())
	if given.GetID() == 0 || repository.Path == "" {
		return repository
	}
	id := strconv.FormatInt(given.GetID(), 10)
	if page, err := url.Parse(given.GetHTMLURL()); err == nil && page.Host != "" && page.Host != "github.com" {
		id += "@" + page.Host
	}
	return r.named(repository.WithID(id))
}

var gitHubTurns = map[string]domain.Turn{
	"closed": domain.TurnClose, "reopened": domain.TurnReopen,
	"converted_to_draft": domain.TurnReadiness, "ready_for_review": domain.TurnReadiness,
}

func (r *reader) gitHubPull(event *github.PullRequestEvent) error {
	r.reading.Action = event.GetAction()
	fact, err := r.addSnapshot(event.GetRepo(), event.GetPullRequest(), event.GetNumber())
	if fact != nil {
		fact.Turn, fact.Before = gitHubTurns[event.GetAction()], domain.CommitID(event.GetBefore())
	}
	return err
}

var gitHubVerdicts = map[string]domain.ProposalVerdict{
	"approved": domain.ReviewApproved, "changes_requested": domain.ReviewObjected, "dismissed": domain.ReviewDismissed,
}

func (r *reader) gitHubReview(event *github.PullRequestReviewEvent) error {
	r.reading.Action = event.GetAction()
	review := event.GetReview()
	if err := require(field{"review", review != nil}); err != nil {
		return err
	}
	fact, err := r.addSnapshot(event.GetRepo(), event.GetPullRequest(), 0)
	if fact == nil {
		return err
	}
	verdict := cmp.Or(gitHubVerdicts[strings.ToLower(review.GetState())], domain.ReviewCommented)
	if event.GetAction() == "dismissed" {
		verdict = domain.ReviewDismissed
	}
	fact.Reviews = []domain.Review{{
		Number: review.GetID(), Reviewer: login(cmp.Or(review.GetUser().GetLogin(), "ghost")), Verdict: verdict,
		Commit: domain.CommitID(review.GetCommitID()), At: cmp.Or(moment(review.GetSubmittedAt()), fact.At),
	}}
	return nil
}

// addSnapshot adds the pull request as an event shows it, and returns the fact, if there is one.
func (r *reader) addSnapshot(repository *github.Repository, pull *github.PullRequest, number int) (*domain.Fact, error) {
	if repository.GetFullName() == "" {
		repository = pull.GetBase().GetRepo()
	}
	into := r.repository(repository)
	head, number := pull.GetHead(), cmp.Or(pull.GetNumber(), number)
	if err := require(
		field{"pull_request", pull != nil}, field{"repository.full_name", into.Path != ""},
		field{"pull_request.number", number > 0}, field{"pull_request.head.ref", head.GetRef() != ""},
	); err != nil {
		return nil, err
	}
	// A fork's branch is not the repository's branch of the same name.
	from := into
	if owner, _, labelled := strings.Cut(head.GetLabel(), ":"); head.GetRepo().GetFullName() != "" {
		if fork := gitHubRepository(head.GetRepo().GetFullName()); !fork.Matches(into) {
			from = r.repository(head.GetRepo())
		}
	} else if labelled && !strings.HasPrefix(into.Path, strings.ToLower(owner)+"/") { // the fork was deleted
		from = domain.Repository{Host: domain.GitHub}
	}
	at := cmp.Or(moment(pull.GetUpdatedAt()), moment(pull.GetCreatedAt()), r.ReceivedAt)
	fact := &domain.Fact{
		Branch: domain.BranchOf(from, domain.BranchPrefix+head.GetRef()), At: at, Head: domain.CommitID(head.GetSHA()),
		Pull:   domain.NewPull(into, number, cmp.Or(moment(pull.GetCreatedAt()), at), pull.GetTitle(), pull.GetHTMLURL(), pull.GetUser().GetLogin()),
		Status: domain.Open, Requested: []string{},
	}
	for _, reviewer := range pull.RequestedReviewers {
		fact.Requested = append(fact.Requested, login(reviewer.GetLogin()))
	}
	// Unmerged pull requests have a merge_commit_sha too: that of a trial merge.
	switch mergedAt := moment(pull.GetMergedAt()); {
	case pull.GetMerged() || !mergedAt.IsZero():
		fact.Status, fact.EndedAt, fact.MergedCommit = domain.Merged, mergedAt, domain.CommitID(pull.GetMergeCommitSHA())
	case pull.GetState() == "closed":
		fact.Status, fact.EndedAt = domain.Closed, moment(pull.GetClosedAt())
	case pull.GetDraft():
		fact.Status = domain.Draft
	}
	r.reading.Facts = append(r.reading.Facts, fact)
	return fact, nil
}

func (r *reader) gitHubPush(event *github.PushEvent) error {
	repository := r.repository(event.GetRepo())
	r.reading.Trunk = event.GetRepo().GetDefaultBranch()
	if err := require(field{"repository.full_name", repository.Path != ""}, field{"ref", event.GetRef() != ""}); err != nil {
		return err
	}
	push := &domain.Fact{
		Branch: domain.BranchOf(repository, event.GetRef()),
		At:     cmp.Or(moment(event.GetRepo().GetPushedAt()), moment(event.GetHeadCommit().GetTimestamp()), r.ReceivedAt),
		Head:   domain.CommitID(event.GetAfter()), Before: domain.CommitID(event.GetBefore()),
	}
	for _, commit := range event.Commits {
		// A commit that is not distinct came from another branch, as when main is merged into this one.
		id := domain.CommitID(commit.GetID())
		if id != "" && (id == push.Head || commit.Distinct == nil || commit.GetDistinct()) {
			push.Commits = append(push.Commits, domain.Commit{
				ID: id, AuthoredAt: cmp.Or(moment(commit.GetTimestamp()), push.At), Trailers: domain.TrailersOf(commit.GetMessage()),
			})
		}
	}
	r.addPush(push, event.GetRef())
	return nil
}
