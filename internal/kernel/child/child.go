// Package child runs a command together with all that it starts, so that none of it is left behind.
package child

import (
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Grace is how long a command has between SIGTERM and SIGKILL.
const Grace = 10 * time.Second

// Group is a running command, and the processes that it has started.
type Group struct {
	// Exited is closed when the command itself has.
	Exited  <-chan struct{}
	command *exec.Cmd
	restore func()
}

// Start starts the command in a group of its own. If its input is the terminal, it gets the terminal.
func Start(command *exec.Cmd) (*Group, error) {
	restore := isolate(command)
	command.WaitDelay = time.Second // for what keeps a pipe open
	if err := command.Start(); err != nil {
		restore()
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = command.Wait() // End reads the state
		close(exited)
	}()
	return &Group{exited, command, restore}, nil
}

// Signal sends one to the whole group, and reports whether any process was left to take it.
func (g *Group) Signal(signal os.Signal) bool { return signalGroup(g, signal.(syscall.Signal)) }

// End ends whatever still runs, and returns the command's exit status as a shell gives it.
func (g *Group) End() int {
	defer g.restore()
	left := g.Signal(syscall.SIGTERM)
	for deadline := time.Now().Add(Grace); left && time.Now().Before(deadline); left = g.Signal(syscall.Signal(0)) {
		time.Sleep(20 * time.Millisecond)
	}
	if left {
		g.Signal(syscall.SIGKILL)
	}
	<-g.Exited
	if status := g.command.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return g.command.ProcessState.ExitCode()
}
