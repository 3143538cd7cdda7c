package client

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/api"
)

var (
	errNoRun = errors.New("this works inside a run, which sets " + runVariable + "; start the script with `rungraph run --project P -- SCRIPT`")
	azure    = regexp.MustCompile(`dev\.azure\.com|\.visualstudio\.com|/_git/`)
)

func proposeCommand() *cobra.Command {
	var repository, branch, base string
	command := define(&cobra.Command{
		Use:   "propose",
		Short: "Inside a run: record the git branch and its commits as a proposal",
	}, 0, 0, func(ctx context.Context, c *call) (err error) {
		run := variable(runVariable)
		if run == "" {
			return errNoRun
		}
		if branch == "" {
			if branch, err = git(ctx, "symbolic-ref", "--short", "HEAD"); err != nil {
				return fmt.Errorf("%w; run it in a checkout that is on a branch, or give --branch", err)
			}
		}
		if repository == "" {
			if repository, err = git(ctx, "remote", "get-url", "origin"); err != nil {
				return fmt.Errorf("%w; give --repository OWNER/NAME", err)
			}
		}
		if address, err := url.Parse(repository); err == nil && address.User != nil {
			address.User = nil // a checkout's remote often holds a token
			repository = address.String()
		}
		if base = cmp.Or(base, defaultBase(ctx)); base == "" {
			return errors.New("cannot tell where the branch began; give --base")
		}
		commits, err := commitsIn(ctx, base+"..HEAD", 5000)
		if err != nil {
			return fmt.Errorf("%w; commit the change on a branch, or give --base", err)
		}
		return c.propose(ctx, run, repository, branch, commits)
	})
	command.Flags().StringVar(&repository, "repository", "", "its `NAME` or URL (default the remote origin)")
	command.Flags().StringVar(&branch, "branch", "", "its `NAME` (default the one that is checked out)")
	command.Flags().StringVar(&base, "base", "", "the `REF` that the branch left (default origin's HEAD, main or master)")
	return command
}

func defaultBase(ctx context.Context) string {
	for _, ref := range []string{"origin/HEAD", "origin/main", "origin/master", "main", "master"} {
		if _, err := git(ctx, "rev-parse", "--verify", ref); err == nil {
			return ref
		}
	}
	return ""
}

// propose can be repeated: a later call adds the branch's new commits to the same proposal.
func (c *call) propose(ctx context.Context, run, repository, branch string, commits []api.Commit) error {
	ctx, cancel := context.WithTimeout(ctx, leavingTime)
	defer cancel()
	client := c.patient(c.api)
	status, err := api.JobStatus(ctx, client, run, run, false)
	if err != nil {
		return err
	}
	system := api.DevOpsSystemGithub
	if azure.MatchString(repository) {
		system = api.DevOpsSystemAzureDevops
	}
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{run, repository, branch})))
	made, err := api.Propose(ctx, client, status.Run.Project.Id, run, cmp.Or(variable(attemptVariable), run),
		cmp.Or(status.Run.AgentRelease.Id, "unknown"), system, repository, branch, key)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(commits, 1000) {
		if _, err := api.ReportCommits(ctx, client, made.ProposalCreate.Proposal.Id, some); err != nil {
			return err
		}
	}
	c.out.Line("%s", made.ProposalCreate.Proposal.Id)
	return nil
}
