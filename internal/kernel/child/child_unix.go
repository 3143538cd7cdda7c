//go:build unix

package child

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

func isolate(command *exec.Cmd) (restore func()) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, ok := command.Stdin.(*os.File)
	if !ok {
		return func() {}
	}
	terminal, own := int(input.Fd()), syscall.Getpgrp()
	if front, err := unix.IoctlGetInt(terminal, unix.TIOCGPGRP); err != nil || front != own {
		return func() {}
	}
	command.SysProcAttr.Foreground, command.SysProcAttr.Ctty = true, terminal
	// The command inherits this. Suspended by Ctrl+Z, it would keep the terminal with no shell to take it back.
	signal.Ignore(syscall.SIGTSTP, syscall.SIGTTOU)
	return func() { _ = unix.IoctlSetPointerInt(terminal, unix.TIOCSPGRP, own) } // the terminal may be gone
}

func signalGroup(g *Group, signal syscall.Signal) bool {
	return syscall.Kill(-g.command.Process.Pid, signal) == nil
}

// Hold locks a file for a command that has not started, if nobody else has. The command inherits
// the lock, so it outlasts this process if that is killed.
func Hold(file *os.File, command *exec.Cmd) (bool, error) {
	err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	command.ExtraFiles = []*os.File{file}
	return err == nil, err
}

// Release closes a file, and frees its lock even if a daemon has inherited it.
func Release(file *os.File) error {
	return errors.Join(unix.Flock(int(file.Fd()), unix.LOCK_UN), file.Close())
}
