package provider

import (
	"cmp"
	"errors"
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
	case "ping":
		r.reading.Ignored = "the ping shows that the endpoint and its secret work"
	default:
		r.reading.Ignored = unusedEvent
	}
	return r.decode(&struct{}{})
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
	into := gitHubRepository(cmp.Or(repository.GetFullName(), pull.GetBase().GetRepo().GetFullName()))
	head, number := pull.GetHead(), cmp.Or(pull.GetNumber(), number)
	if err := require(
		field{"pull_request", pull != nil}, field{"repository.full_name", into.Path != ""},
		field{"pull_request.number", number > 0}, field{"pull_request.head.ref", head.GetRef() != ""},
	); err != nil {
		return nil, err
	}
	// A fork's branch is not the repository's branch of the same name.
	from := into
	if name := head.GetRepo().GetFullName(); name != "" {
		from = gitHubRepository(name)
	} else if owner, _, ok := strings.Cut(head.GetLabel(), ":"); ok && !strings.HasPrefix(into.Path, strings.ToLower(owner)+"/") {
		return nil, r.ignore("the pull request is from a fork that was deleted")
	}
	at := cmp.Or(moment(pull.GetUpdatedAt()), moment(pull.GetCreatedAt()), r.ReceivedAt)
	fact := &domain.Fact{
		Branch: domain.BranchOf(from, domain.BranchPrefix+head.GetRef()), At: at, Head: domain.CommitID(head.GetSHA()),
		Pull:   domain.NewPull(into, number, cmp.Or(moment(pull.GetCreatedAt()), at), pull.GetTitle(), pull.GetHTMLURL()),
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
	repository := gitHubRepository(event.GetRepo().GetFullName())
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

var gitHubConclusions = map[string]domain.PipelineRunState{
	"success": domain.Succeeded, "neutral": domain.Succeeded, "skipped": domain.Skipped,
	"cancelled": domain.Cancelled, "stale": domain.Cancelled,
	"timed_out": domain.TimedOut, "action_required": domain.ActionRequired,
}

// gitHubState takes failure, startup_failure and any conclusion yet to be invented for a failure.
func gitHubState(status, conclusion string) domain.PipelineRunState {
	switch status {
	case "completed":
		return cmp.Or(gitHubConclusions[conclusion], domain.Failed)
	case "in_progress":
		return domain.Running
	}
	return domain.Queued
}

func gitHubReport(repository domain.Repository, runID, attempt int64) *domain.RunReport {
	return &domain.RunReport{System: domain.GitHub, Ref: domain.RunRef(repository.Path, strconv.FormatInt(runID, 10), int(max(1, attempt)))}
}

func (r *reader) gitHubRun(event *github.WorkflowRunEvent) error {
	r.reading.Action = event.GetAction()
	run, repository := event.GetWorkflowRun(), gitHubRepository(event.GetRepo().GetFullName())
	if err := require(field{"repository.full_name", repository.Path != ""}, field{"workflow_run.id", run.GetID() != 0}); err != nil {
		return err
	}
	state := gitHubState(run.GetStatus(), run.GetConclusion())
	r.reading.Run = gitHubReport(repository, run.GetID(), int64(run.GetRunAttempt()))
	if fork := run.GetHeadRepository().GetFullName(); fork != "" {
		repository = gitHubRepository(fork)
	}
	r.reading.Run.Stated = domain.RunHeader{
		Repository: repository, Branch: ref(run.GetHeadBranch()), Commit: domain.CommitID(run.GetHeadSHA()),
		Definition: ref(cmp.Or(run.GetPath(), event.GetWorkflow().GetPath(), run.GetName())),
		Trigger:    ref(run.GetEvent()), URL: domain.WebURL(run.GetHTMLURL()), State: state,
		StartedAt:   cmp.Or(moment(run.GetRunStartedAt()), moment(run.GetCreatedAt())),
		CompletedAt: endOf(state, moment(run.GetUpdatedAt())),
	}
	return nil
}

func (r *reader) gitHubJob(event *github.WorkflowJobEvent) error {
	r.reading.Action = event.GetAction()
	job, repository := event.GetWorkflowJob(), gitHubRepository(event.GetRepo().GetFullName())
	if err := require(
		field{"repository.full_name", repository.Path != ""},
		field{"workflow_job.id", job.GetID() != 0}, field{"workflow_job.run_id", job.GetRunID() != 0},
	); err != nil {
		return err
	}
	state := gitHubState(job.GetStatus(), job.GetConclusion())
	stage := &domain.PipelineStage{
		Key: strconv.FormatInt(job.GetID(), 10), Name: ref(job.GetName()), State: state,
		CompletedAt: domain.Optional(endOf(state, moment(job.GetCompletedAt()))), URL: domain.Optional(domain.WebURL(job.GetHTMLURL())),
	}
	if state != domain.Queued { // a queued job has a started_at, though it has not started
		stage.StartedAt = domain.Optional(moment(job.GetStartedAt()))
	}
	r.reading.Run = gitHubReport(repository, job.GetRunID(), job.GetRunAttempt())
	r.reading.Run.Stages = []*domain.PipelineStage{stage}
	r.reading.Run.Implied = domain.RunHeader{
		Repository: repository, Branch: ref(job.GetHeadBranch()), Commit: domain.CommitID(job.GetHeadSHA()),
		Definition: ref(job.GetWorkflowName()), State: impliedBy(state),
		StartedAt: cmp.Or(moment(job.GetCreatedAt()), moment(job.GetStartedAt())),
	}
	return nil
}
