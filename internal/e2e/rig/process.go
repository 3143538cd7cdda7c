package rig

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/rungraph/rungraph/internal/testkit/nettest"
)

// Process is a running server. It is killed when the test ends, and its log is shown if that failed.
type Process struct {
	// URL and AdminURL have no path.
	URL, AdminURL string

	rig     *Rig
	args    []string
	command *exec.Cmd
	exited  chan struct{}
	log     lockedBuffer
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

var ready = regexp.MustCompile(`ready at (\S+)\nmetrics are at (\S+)/metrics\n`)

// Start runs a server's command on a free port, and waits until it is ready.
func (r *Rig) Start(args ...string) *Process {
	r.t.Helper()
	return r.startAt("127.0.0.1:0", args)
}

func (r *Rig) startAt(address string, args []string) *Process {
	r.t.Helper()
	p := &Process{URL: "http://" + address, rig: r, args: args}
	r.t.Cleanup(func() {
		p.Kill()
		if log := p.Log(); r.t.Failed() && log != "" {
			r.t.Logf("rungraph %s:\n%s", strings.Join(args, " "), log[max(0, len(log)-8000):])
		}
	})
	p.Restart()
	return p
}

// Restart starts a process that has ended again, at the same URL.
func (p *Process) Restart() {
	t := p.rig.t
	t.Helper()
	var stdout lockedBuffer
	args := slices.Concat(p.args, []string{"--listen", strings.TrimPrefix(p.URL, "http://"), "--admin-listen", "127.0.0.1:0"})
	command, exited := p.rig.command(context.Background(), args), make(chan struct{})
	command.Stdout, command.Stderr = &stdout, &p.log
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	p.command, p.exited = command, exited
	go func() {
		_ = command.Wait() // Stop reads the state
		close(exited)
	}()
	Eventually(t, "rungraph "+p.args[0]+" is ready", func() bool {
		select {
		case <-exited:
			t.Fatalf("rungraph %s exited", strings.Join(args, " "))
		default:
		}
		return ready.MatchString(stdout.String())
	})
	if addresses := ready.FindStringSubmatch(stdout.String()); p.URL != addresses[1] {
		p.URL, p.AdminURL = addresses[1], addresses[2]
	} else {
		p.AdminURL = addresses[2] // clients may be reading URL
	}
}

// PID returns the process's id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Log returns all that the process has written to stderr.
func (p *Process) Log() string { return p.log.String() }

func (p *Process) end(signal os.Signal) {
	if p.command != nil {
		_ = p.command.Process.Signal(signal) // it may have ended already
		<-p.exited
	}
}

// Kill ends the process at once, as kill -9 does.
func (p *Process) Kill() { p.end(os.Kill) }

// Stop sends SIGTERM, and checks that the process ends cleanly.
func (p *Process) Stop() {
	p.rig.t.Helper()
	p.end(syscall.SIGTERM)
	if state := p.command.ProcessState; !state.Success() {
		p.rig.t.Errorf("rungraph %s: %s", p.args[0], state)
	}
}

// Federation is the gateway and the subgraphs, each in a process of its own.
type Federation struct {
	Gateway    *Process
	Subgraphs  map[string]*Process
	Supergraph string
}

// StartFederation starts the processes, each with the flags. No subgraph knows the gateway, so none follows another.
func (r *Rig) StartFederation(flags ...string) *Federation {
	r.t.Helper()
	return r.federation(Services, "127.0.0.1:0", flags)
}

// StartSpecified is StartFederation for the five alone.
func (r *Rig) StartSpecified(flags ...string) *Federation {
	r.t.Helper()
	return r.federation(Specified, "127.0.0.1:0", flags)
}

// StartConnected is StartFederation with subgraphs that ask each other through the gateway.
func (r *Rig) StartConnected() *Federation {
	r.t.Helper()
	address := nettest.FreeAddress(r.t).String()
	return r.federation(Services, address, []string{"--config", r.File("connected.yaml", "gateway_url: http://"+address+"/graphql")})
}

func (r *Rig) federation(services []string, gateway string, flags []string) *Federation {
	r.t.Helper()
	f := &Federation{Subgraphs: map[string]*Process{}}
	compose := []string{"compose"}
	for _, name := range services {
		f.Subgraphs[name] = r.Start(append([]string{"subgraph", name}, flags...)...)
		compose = append(compose, "--url", name+"="+f.Subgraphs[name].URL+"/graphql")
	}
	f.Supergraph = r.File("supergraph.graphql", r.Run(compose...))
	f.Gateway = r.startAt(gateway, append([]string{"gateway", "--supergraph", f.Supergraph}, flags...))
	return f
}
