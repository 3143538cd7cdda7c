package client

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/api"
	"github.com/rungraph/rungraph/internal/kernel/child"
)

type deployer struct {
	*call
	parallel int
	timeout  api.Seconds
	client   api.Patient
	tenant   string
	locks    string
}

// step is an instance to deploy or revert.
type step struct {
	rollout, instance, release string
	revert                     bool
}

func deployCommand() *cobra.Command {
	d := &deployer{timeout: 600}
	command := define(&cobra.Command{
		Use:     "deploy PRODUCT -- CMD...",
		Short:   "Deploy and revert a product's instances, by running CMD INSTANCE RELEASE",
		Example: "  rungraph deploy checkout-api -- ./deploy.sh",
	}, 2, -1, d.do)
	command.Flags().IntVar(&d.parallel, "parallel", 4, "how many instances to work on at once")
	command.Flags().Var(&d.timeout, "timeout", "how long one instance may take")
	return command
}

// do works until it is interrupted. It keeps no state: the server knows what is left to do.
func (d *deployer) do(ctx context.Context, c *call) error {
	d.call, d.client = c, c.patient(c.api)
	if err := d.prepare(ctx); err != nil {
		return err
	}
	c.log.Line("Deploying %s until interrupted", c.args[0])
	type result struct {
		instance string
		err      error
	}
	busy, done := map[string]bool{}, make(chan result)
	var failure error
	for failure == nil && ctx.Err() == nil {
		var steps []step
		steps, failure = d.steps(ctx)
		for _, s := range steps {
			if !busy[s.instance] && len(busy) < d.parallel {
				busy[s.instance] = true
				go func() { done <- result{s.instance, d.take(ctx, s)} }()
			}
		}
		select {
		case r := <-done:
			delete(busy, r.instance)
			failure = cmp.Or(failure, r.err)
		case <-time.After(pollEvery):
		}
	}
	for range busy {
		failure = cmp.Or(failure, (<-done).err)
	}
	if ctx.Err() != nil {
		return nil
	}
	return failure
}

func (d *deployer) prepare(ctx context.Context) error {
	if d.parallel < 1 || d.timeout < 1 {
		return errors.New("--parallel and --timeout must be above 0")
	}
	if _, err := exec.LookPath(d.args[1]); err != nil {
		return err
	}
	caller, err := api.Viewer(ctx, d.api)
	if err != nil {
		return err
	}
	if roles := caller.Viewer.Roles; !slices.Contains(roles, api.RoleDeployer) && !slices.Contains(roles, api.RoleAdmin) {
		return errors.New("this needs the deployer role; ask an admin for a token that has it, and set " + tokenVariable)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	d.tenant, d.locks = caller.Viewer.Tenant, filepath.Join(cache, "rungraph", "deploying")
	return os.MkdirAll(d.locks, 0o700)
}

// steps returns what the product's rollout waits for.
func (d *deployer) steps(ctx context.Context) (steps []step, _ error) {
	work, err := api.Work(ctx, d.client, d.args[0])
	if err != nil {
		return nil, err
	}
	for _, rollout := range work.Rollouts.Nodes {
		for _, wave := range rollout.Waves {
			for _, instance := range wave.Instances {
				switch status := instance.Status; {
				case rollout.State == api.RolloutStateRunning && wave.State == api.WaveStateDeploying && status == api.RolloutInstanceStatusPending:
					steps = append(steps, step{rollout.Id, instance.InstanceId, cmp.Or(rollout.Target.AssetReleaseId, rollout.Target.ReleaseId), false})
				case wave.State == api.WaveStateRollingBack && status != api.RolloutInstanceStatusReverted:
					steps = append(steps, step{rollout.Id, instance.InstanceId, cmp.Or(rollout.PreviousTarget.AssetReleaseId, rollout.PreviousTarget.ReleaseId), true})
				}
			}
		}
	}
	return steps, nil
}

// take does a step under the instance's lock, and reports it.
func (d *deployer) take(ctx context.Context, s step) error {
	name := sha256.Sum256(fmt.Appendf(nil, "%q", []string{d.tenant, d.args[0], s.instance}))
	lock, err := os.OpenFile(filepath.Join(d.locks, fmt.Sprintf("%x", name[:16])), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = child.Release(lock) }() // the process's end frees it too
	command := exec.Command(d.args[1], slices.Concat(d.args[2:], []string{s.instance, s.release})...)
	command.Stdout, command.Stderr = d.stdout, d.stderr
	command.Env = append(os.Environ(), "RUNGRAPH_ROLLOUT_ID="+s.rollout, fmt.Sprint("RUNGRAPH_REVERT=", s.revert))
	for told := false; ; told = true {
		held, err := child.Hold(lock, command)
		if held {
			break
		}
		if err = cmp.Or(err, pause(ctx)); err != nil {
			return err
		}
		if !told {
			d.log.Line("%s: waiting for an earlier deployer's command to end", s.instance)
		}
	}
	if steps, err := d.steps(ctx); err != nil || !slices.Contains(steps, s) {
		return err
	}

	problem := d.execute(command, s)
	reporting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(child.Grace, cancel) })()
	verb := map[bool]string{false: "deployed", true: "reverted to"}[s.revert]
	d.log.Line("%s: %s", s.instance, cmp.Or(problem, verb+" "+s.release))
	_, err = api.ReportInstance(reporting, d.client, s.rollout, s.instance, problem == "", s.revert, problem)
	if api.IsRefusal(err) {
		d.log.Line("%s: the report was not taken: %s", s.instance, err)
		err = nil
	}
	if s.revert && problem != "" { // it is tried again, though not at once
		select {
		case <-ctx.Done():
		case <-time.After(child.Grace):
		}
	}
	return err
}

// execute returns what went wrong, if anything did. An interruption lets the command finish.
func (d *deployer) execute(command *exec.Cmd, s step) string {
	if strings.HasPrefix(s.instance, "-") || strings.HasPrefix(s.release, "-") {
		return "an instance or a release that begins with - would be read as an option"
	}
	d.log.Progress("")
	group, err := child.Start(command)
	if err != nil {
		return err.Error()
	}
	select {
	case <-group.Exited:
	case <-time.After(d.timeout.Duration()):
		group.End()
		return fmt.Sprint("the command took longer than ", d.timeout)
	}
	if status := group.End(); status != 0 {
		return fmt.Sprint("the command ended with status ", status)
	}
	return ""
}
