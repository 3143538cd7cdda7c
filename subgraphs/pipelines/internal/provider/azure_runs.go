package provider

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

var azureStates = map[string]domain.PipelineRunState{
	"succeeded": domain.Succeeded, "partiallysucceeded": domain.PartiallySucceeded, "succeededwithissues": domain.PartiallySucceeded,
	"failed": domain.Failed, "rejected": domain.Failed, "skipped": domain.Skipped,
	"canceled": domain.Cancelled, "stopped": domain.Cancelled, "abandoned": domain.Cancelled,
	"inprogress": domain.Running, "running": domain.Running, "canceling": domain.Running, "cancelling": domain.Running,
}

// azureState also reads version 1.0 of a build, whose status is its result.
func azureState(status, result string) domain.PipelineRunState {
	if strings.EqualFold(status, "completed") {
		if state := azureStates[strings.ToLower(result)]; state.Final() {
			return state
		}
		return domain.Failed
	}
	return cmp.Or(azureStates[strings.ToLower(status)], domain.Queued)
}

// azureReport names a run by its project, which unlike its repository is in every event. Azure
// DevOps keeps a run's id when its jobs are retried, and does not number those attempts.
func azureReport(project string, runID int64) (*domain.RunReport, error) {
	report := &domain.RunReport{System: domain.AzureDevOps, Ref: domain.RunRef(project, strconv.FormatInt(runID, 10), 1)}
	report.Implied.Repository.Host = domain.AzureDevOps
	return report, require(field{"id of a run in its resource", runID > 0}, field{"resourceContainers.project.id", project != ""})
}

// setCommit notes what a run checked. A pull request's run builds a trial merge, which no proposal
// has, so the commit from which that was made counts instead, where an event tells it.
func setCommit(report *domain.RunReport, built, fullRef, pullHead string) {
	report.Implied.Commit, report.Stated.Commit = domain.CommitID(built), domain.CommitID(pullHead)
	if isBranch(fullRef) {
		report.Stated.Branch = domain.BranchOf(domain.Repository{}, fullRef).Name
	}
}

const pullHeadVariable = "system.pullRequest.sourceCommitId"

type azureLinks struct{ Web struct{ Href string } }

type azureBuild struct {
	ID                               int64
	Status, Result                   string
	QueueTime, StartTime, FinishTime azureTime
	Definition                       struct{ Name string }
	Project                          struct{ ID, Name string }
	Repository                       struct{ ID, Type, Name string }
	SourceBranch, SourceVersion      string
	// SourceGetVersion is version 1.0's "LG:refs/heads/main:HASH".
	SourceGetVersion string
	TriggerInfo      struct {
		PullHead string `json:"pr.sourceSha"`
	}
	// Parameters is a JSON object of strings, as text.
	Parameters string
	Links      azureLinks `json:"_links"`
}

func (r *reader) azureBuild(event *azureEvent[azureBuild]) error {
	build := event.Resource
	report, err := azureReport(cmp.Or(event.ResourceContainers.Project.ID, build.Project.ID), build.ID)
	if err := cmp.Or(err, require(field{"resource.status" + allDetails, build.Status != ""})); err != nil {
		return err
	}
	state := azureState(build.Status, build.Result)
	report.Stated = domain.RunHeader{
		Definition: ref(build.Definition.Name), URL: domain.WebURL(build.Links.Web.Href), State: state,
		StartedAt:   cmp.Or(build.QueueTime.Time, build.StartTime.Time),
		CompletedAt: endOf(state, build.FinishTime.Time, event.CreatedDate.Time),
	}
	switch repository := build.Repository; {
	case isGitHub(repository.Type):
		report.Stated.Repository = gitHubRepository(repository.ID)
	case repository.Name != "":
		// By its name alone: a pipeline may build another project's repository.
		report.Stated.Repository = domain.RepositoryOf(domain.AzureDevOps, repository.Name).WithID(repository.ID)
	}
	if parts := strings.Split(build.SourceGetVersion, ":"); len(parts) == 3 {
		build.SourceBranch, build.SourceVersion = cmp.Or(build.SourceBranch, parts[1]), cmp.Or(build.SourceVersion, parts[2])
	}
	var parameters map[string]string
	_ = json.Unmarshal([]byte(build.Parameters), &parameters) // with none, or others, the built commit counts
	setCommit(report, build.SourceVersion, build.SourceBranch, cmp.Or(build.TriggerInfo.PullHead, parameters[pullHeadVariable]))
	r.reading.Run = report
	return nil
}

func isGitHub(repositoryType string) bool {
	return strings.HasPrefix(strings.ToLower(repositoryType), "github")
}

// azureRun is the resource of a run's or a stage's change of state.
type azureRun struct {
	ProjectID string
	Run       struct {
		ID                        int64
		URL, State, Result        string
		CreatedDate, FinishedDate azureTime
		Pipeline                  struct{ Name string }
		Links                     azureLinks `json:"_links"`
		Variables                 map[string]struct{ Value string }
		Resources                 struct {
			Repositories struct {
				Self struct {
					RefName, Version string
					Repository       struct{ Type, FullName string }
				}
			}
		}
	}
	Stage *struct {
		Name, DisplayName, State, Result string
		Attempt                          int
		StartTime, FinishTime            azureTime
		Links                            azureLinks `json:"_links"`
	}
	Repositories []struct {
		Alias, URL string
		Change     struct{ Version string }
	}
}

var azureRunURL = regexp.MustCompile(`/([^/]+)/_apis/[Pp]ipelines/\d+/runs/(\d{1,18})$`)

func (r *reader) azureRun(event *azureEvent[azureRun]) error {
	resource, run := event.Resource, event.Resource.Run
	project := cmp.Or(event.ResourceContainers.Project.ID, resource.ProjectID)
	if found := azureRunURL.FindStringSubmatch(run.URL); found != nil {
		id, _ := strconv.ParseInt(found[2], 10, 64) // 18 digits fit
		project, run.ID = cmp.Or(project, found[1]), cmp.Or(run.ID, id)
	}
	report, err := azureReport(project, run.ID)
	if err != nil {
		return err
	}
	state := azureState(run.State, run.Result)
	report.Stated = domain.RunHeader{
		Definition: ref(run.Pipeline.Name), URL: domain.WebURL(run.Links.Web.Href), State: state,
		StartedAt: run.CreatedDate.Time, CompletedAt: endOf(state, run.FinishedDate.Time, event.CreatedDate.Time),
	}
	self := run.Resources.Repositories.Self
	for _, repository := range resource.Repositories {
		if repository.Alias == "self" || len(resource.Repositories) == 1 {
			report.Stated.Repository = domain.RepositoryOf(domain.AzureDevOps, repository.URL)
			self.Version = cmp.Or(self.Version, repository.Change.Version)
		}
	}
	if isGitHub(self.Repository.Type) && self.Repository.FullName != "" {
		report.Stated.Repository = gitHubRepository(self.Repository.FullName)
	}
	setCommit(report, self.Version, self.RefName, run.Variables[pullHeadVariable].Value)

	if given := resource.Stage; given != nil {
		if err := require(field{"resource.stage.name", given.Name != ""}); err != nil {
			return err
		}
		state := azureState(given.State, given.Result)
		report.Implied.State = impliedBy(state)
		report.Stages = []*domain.PipelineStage{{
			Key: domain.StageKey(given.Name, given.Attempt), Name: ref(cmp.Or(given.DisplayName, given.Name)),
			State: state, StartedAt: domain.Optional(given.StartTime.Time),
			CompletedAt: domain.Optional(endOf(state, given.FinishTime.Time, event.CreatedDate.Time)),
			URL:         domain.Optional(domain.WebURL(given.Links.Web.Href)),
		}}
	}
	r.reading.Run = report
	return nil
}
