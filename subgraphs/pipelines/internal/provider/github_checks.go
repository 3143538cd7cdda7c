package provider

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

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
	return &domain.RunReport{System: domain.GitHub, Scope: repository, Ref: domain.RunRef(repository.Path, strconv.FormatInt(runID, 10), int(max(1, attempt)))}
}

func (r *reader) gitHubRun(event *github.WorkflowRunEvent) error {
	r.reading.Action = event.GetAction()
	run, repository := event.GetWorkflowRun(), r.repository(event.GetRepo())
	if err := require(field{"repository.full_name", repository.Path != ""}, field{"workflow_run.id", run.GetID() != 0}); err != nil {
		return err
	}
	state := gitHubState(run.GetStatus(), run.GetConclusion())
	r.reading.Run = gitHubReport(repository, run.GetID(), int64(run.GetRunAttempt()))
	if fork := run.GetHeadRepository(); fork.GetFullName() != "" && !gitHubRepository(fork.GetFullName()).Matches(repository) {
		repository = r.repository(fork)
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
	job, repository := event.GetWorkflowJob(), r.repository(event.GetRepo())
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

// checkReport names a check that is no Actions run.
func checkReport(repository domain.Repository, kind, id string) *domain.RunReport {
	return &domain.RunReport{System: domain.GitHub, Scope: repository, Ref: ref(repository.Path + "/" + kind + "/" + id)}
}

var statusStates = map[string]domain.PipelineRunState{"pending": domain.Running, "success": domain.Succeeded}

// gitHubStatus reads a commit status. Its contexts match in any letter case, and error counts as failure does.
func (r *reader) gitHubStatus(event *github.StatusEvent) error {
	repository, commit := r.repository(event.GetRepo()), domain.CommitID(event.GetSHA())
	if err := require(field{"repository.full_name", repository.Path != ""}, field{"sha", commit != ""}, field{"state", event.GetState() != ""}); err != nil {
		return err
	}
	r.reading.Action = event.GetState()
	context, state := strings.ToLower(cmp.Or(event.GetContext(), "default")), cmp.Or(statusStates[event.GetState()], domain.Failed)
	at := cmp.Or(moment(event.GetUpdatedAt()), moment(event.GetCreatedAt()), r.ReceivedAt)
	r.reading.Run = checkReport(repository, "statuses", commit+"/"+url.PathEscape(context))
	r.reading.Run.Stated = domain.RunHeader{
		Repository: repository, Commit: commit, Definition: ref(context), Trigger: domain.StatusTrigger,
		URL: domain.WebURL(event.GetTargetURL()), StartedAt: at,
	}
	for _, branch := range event.Branches {
		if domain.QueuedPull(branch.GetName()) > 0 && cmp.Or(domain.CommitID(branch.GetCommit().GetSHA()), commit) == commit {
			r.reading.Run.Stated.Branch = ref(branch.GetName())
		}
	}
	// Of two statuses in one second, the later has the higher id.
	key := fmt.Sprintf("%019d", event.GetID())
	if event.GetID() == 0 {
		key = at.Format(time.RFC3339)
	}
	r.reading.Run.Stages = []*domain.PipelineStage{{
		Key: key, Name: ref(context), State: state, StartedAt: &at,
		CompletedAt: domain.Optional(endOf(state, at)), URL: domain.Optional(domain.WebURL(event.GetTargetURL())),
	}}
	return nil
}

func (r *reader) gitHubCheck(event *github.CheckRunEvent) error {
	r.reading.Action = event.GetAction()
	check, repository := event.GetCheckRun(), r.repository(event.GetRepo())
	commit := domain.CommitID(check.GetHeadSHA())
	if err := require(field{"repository.full_name", repository.Path != ""}, field{"check_run.id", check.GetID() != 0}, field{"check_run.head_sha", commit != ""}); err != nil {
		return err
	}
	if isActionsJob(check) {
		return r.ignore("the check run is a job of GitHub Actions, which workflow_run and workflow_job report")
	}
	state := gitHubState(check.GetStatus(), check.GetConclusion())
	r.reading.Run = checkReport(repository, "checks", strconv.FormatInt(check.GetID(), 10))
	r.reading.Run.Stated = domain.RunHeader{
		Repository: repository, Branch: ref(check.GetCheckSuite().GetHeadBranch()), Commit: commit, Definition: ref(check.GetName()),
		Trigger: ref("check_run " + cmp.Or(check.GetApp().GetSlug(), strconv.FormatInt(check.GetApp().GetID(), 10))),
		URL:     domain.WebURL(cmp.Or(check.GetHTMLURL(), check.GetDetailsURL())), State: state,
		StartedAt: moment(check.GetStartedAt()), CompletedAt: endOf(state, moment(check.GetCompletedAt())),
	}
	return nil
}

// isActionsJob tells a job from a check run that one of its steps made through the API, which has the same app.
func isActionsJob(check *github.CheckRun) bool {
	const actionsApp = 15368
	_, hasJobID := rule.ParseGUID(check.GetExternalID())
	madeByStep := check.GetDetailsURL() != "" && !strings.Contains(check.GetDetailsURL(), "/actions/runs/") && !hasJobID
	return (check.GetApp().GetSlug() == "github-actions" || check.GetApp().GetID() == actionsApp) && !madeByStep
}
