package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/api"
	"github.com/rungraph/rungraph/internal/kernel/child"
)

// leavingTime is how long a job that has ended waits for the server to take its last words.
const leavingTime = time.Minute

// job is a command under a run, and under a lease if it has a pool.
type job struct {
	*call
	project, title, release, budget, pool, cpu, memory string
	priority                                           int
	preemptible                                        bool
	ttl, maxWait                                       api.Seconds

	// own has the run's token, which outlasts the caller's.
	own                        api.Patient
	run, attempt, lease, token string
}

func runCommand() *cobra.Command {
	j := &job{ttl: 60}
	command := define(&cobra.Command{
		Use:     "run --project P [--pool ID] -- CMD...",
		Short:   "Run an agent's command as a run, under a lease",
		Example: "  rungraph run --project checkout --pool default --budget-usd 5 -- ./agent.sh",
	}, 1, -1, j.do)
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&j.project, "project", "", "the run's `PROJECT`")
	flags.StringVar(&j.title, "title", "", "what the run is for (default the command's name)")
	flags.StringVar(&j.release, "release", "", "the agent's `RELEASE`, such as coding-agent@2.5")
	flags.StringVar(&j.budget, "budget-usd", "", "the cost, in `DOLLARS`, at which the run is stopped")
	flags.StringVar(&j.pool, "pool", "", "the worker `POOL` to lease from; with none, the command starts at once")
	flags.StringVar(&j.cpu, "cpu", "1", "the `CPUS` to lease")
	flags.StringVar(&j.memory, "memory-gb", "1", "the `GB` of memory to lease")
	flags.IntVar(&j.priority, "priority", 0, "the lease's priority; a higher one goes first")
	flags.BoolVar(&j.preemptible, "preemptible", false, "let other work take the lease, after a SIGTERM as a warning")
	flags.Var(&j.maxWait, "max-wait", "how long to wait for the lease (default the server's)")
	flags.Var(&j.ttl, "ttl", "how long the run and its lease outlast this process, if it is killed")
	command.PreRunE = func(*cobra.Command, []string) error {
		for _, name := range []string{"cpu", "memory-gb", "priority", "preemptible", "max-wait"} {
			if flags.Changed(name) && j.pool == "" {
				return fmt.Errorf("--%s is about a lease, so it needs --pool", name)
			}
		}
		return nil
	}
	return command
}

func (j *job) do(ctx context.Context, c *call) (err error) {
	j.call = c
	switch {
	case j.project == "":
		return errors.New("--project is required")
	case j.ttl < 3:
		return errors.New("--ttl must be 3s or more")
	}
	if _, err := exec.LookPath(c.args[0]); err != nil {
		return err
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)

	// From here on, an interruption must not cut off an answer that names something to give back.
	steady := context.WithoutCancel(ctx)
	started, err := api.StartRun(steady, api.Brief{Client: c.api}, j.project, cmp.Or(j.title, filepath.Base(c.args[0])), j.release, j.budget, rand.Text())
	if err != nil {
		return err
	}
	j.run, j.attempt, j.token = started.RunStart.Run.Id, uuid.NewString(), started.RunStart.Token
	j.own = c.patient(c.api)
	defer func() { j.leave(steady, err) }()
	if j.token == "" {
		return errors.New("the server has no secret to sign a run's token with; set secrets.key_file in its config file")
	}
	j.own = c.patient(c.api.As(j.token))
	c.log.Line("rungraph: run %s", short(j.run))
	if err := j.ask(steady); err != nil {
		return err
	}

	watching, stop := context.WithCancel(steady)
	defer stop()
	statuses, failure := make(chan *api.JobStatusResponse), make(chan error, 1)
	go func() { failure <- j.watch(watching, statuses) }()
	return j.supervise(statuses, failure, signals)
}

// ask sends the first heartbeat, and requests the lease.
func (j *job) ask(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, leavingTime)
	defer cancel()
	if _, err := api.Heartbeat(ctx, j.own, j.run, int(j.ttl)); err != nil || j.pool == "" {
		return err
	}
	host, _ := os.Hostname() // the id will do without it
	asked, err := api.RequestLease(ctx, j.own, j.project, j.run, j.attempt, j.attempt, fmt.Sprintf("%.50s:%d", host, os.Getpid()),
		j.pool, j.cpu, j.memory, int(j.ttl), int(j.maxWait), j.priority, j.preemptible)
	if err == nil {
		j.lease = asked.LeaseRequest.Lease.Id
	}
	return err
}

// watch keeps the run and its lease alive, and tells how they stand.
func (j *job) watch(ctx context.Context, statuses chan<- *api.JobStatusResponse) error {
	for renewed := time.Now(); ; {
		status, err := api.JobStatus(ctx, j.own, j.run, cmp.Or(j.lease, j.run), j.lease != "")
		if err != nil {
			return err
		}
		select {
		case statuses <- status:
		case <-ctx.Done():
			return nil
		}
		// What follows from a refusal, the next status tells.
		if time.Since(renewed) >= j.ttl.Duration()/3 {
			renewed = time.Now()
			_, _ = api.Heartbeat(ctx, j.own, j.run, int(j.ttl))
			if status.Lease.State == api.LeaseStateGranted {
				if _, err := api.RenewLease(ctx, j.own, j.lease, int(j.ttl)); api.IsRefusal(err) && status.Lease.PreemptAt.IsZero() {
					j.log.Line("rungraph: the lease was not renewed: %s", err)
				}
			}
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

// over returns why the job may not go on, if it may not.
func (j *job) over(status *api.JobStatusResponse) error {
	switch run, lease := status.Run, status.Lease; {
	case run.State == api.RunStateStopped || run.State == api.RunStateLost:
		return fmt.Errorf("the run was %s%s", words(run.State), with(":", run.EndReason))
	case j.lease != "" && lease.State != api.LeaseStateGranted && lease.State != api.LeaseStatePending:
		return fmt.Errorf("the lease is %s%s", words(lease.State), with(":", lease.EndReason))
	}
	return nil
}

// supervise starts the command once it may, and returns when nothing of it is left.
func (j *job) supervise(statuses <-chan *api.JobStatusResponse, failure <-chan error, signals <-chan os.Signal) (err error) {
	var group *child.Group
	var exited <-chan struct{}
	var waited bool
	var warned time.Time
	for err == nil {
		select {
		case err = <-failure:
		case <-exited:
			if status := j.end(group, statuses); status != 0 {
				return Exit(status)
			}
			return nil
		case received := <-signals:
			if group == nil {
				return Exit(128 + received.(syscall.Signal))
			}
			group.Signal(received)
		case status := <-statuses:
			switch lease := status.Lease; {
			case j.over(status) != nil:
				err = j.over(status)
			case lease.State == api.LeaseStatePending:
				j.tellWait(status, waited)
				waited = true
			case group == nil:
				if group, err = j.start(lease.FencingToken); err == nil {
					exited = group.Exited
				}
			case !lease.PreemptAt.IsZero() && !lease.PreemptAt.Equal(warned):
				warned = lease.PreemptAt
				j.log.Line("rungraph: other work takes the lease at %s", warned.Local().Format(time.TimeOnly))
				group.Signal(syscall.SIGTERM)
			}
		}
	}
	if group != nil {
		group.End()
	}
	return err
}

// end ends what the command left behind, while the lease is still renewed.
func (j *job) end(group *child.Group, statuses <-chan *api.JobStatusResponse) int {
	ended := make(chan int)
	go func() { ended <- group.End() }()
	for {
		select {
		case <-statuses:
		case status := <-ended:
			return status
		}
	}
}

// tellWait says once why the lease waits. A terminal also shows how that changes.
func (j *job) tellWait(status *api.JobStatusResponse, told bool) {
	var blockers []string
	for _, blocker := range status.Lease.Wait.Blockers {
		blockers = append(blockers, blocker.Message)
	}
	why := cmp.Or(strings.Join(blockers, "; "), "others are ahead of it")
	if !told {
		j.log.Line("rungraph: waiting for a lease: %s", why)
	}
	j.log.Progress(fmt.Sprintf("Number %d in the queue: %s", status.Lease.QueuePosition, why))
}

func (j *job) start(fence string) (*child.Group, error) {
	j.log.Progress("")
	command := exec.Command(j.args[0], j.args[1:]...)
	command.Stdin, command.Stdout, command.Stderr = j.stdin, j.stdout, j.stderr
	command.Env = append(os.Environ(),
		urlVariable+"="+j.api.URL, tokenVariable+"="+j.token, runVariable+"="+j.run, attemptVariable+"="+j.attempt, fenceVariable+"="+fence)
	return child.Start(command)
}

// leave gives the lease back, and finishes the run. A refusal means that it had ended already.
func (j *job) leave(ctx context.Context, failure error) {
	ctx, cancel := context.WithTimeout(ctx, leavingTime)
	defer cancel()
	outcome, reason := api.RunOutcomeSucceeded, ""
	if failure != nil {
		outcome, reason = api.RunOutcomeFailed, fmt.Sprintf("%.200s", failure)
	}
	if j.lease != "" {
		if _, err := api.ReleaseLease(ctx, j.own, j.lease); err != nil && !api.IsRefusal(err) {
			j.log.Line("rungraph: the lease was not released, and will expire: %s", err)
		}
	}
	if _, err := api.FinishRun(ctx, j.own, j.run, outcome, reason); err != nil && !api.IsRefusal(err) {
		j.log.Line("rungraph: the run was not finished, and will read as lost: %s", err)
	}
}
