package child

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

func isolate(*exec.Cmd) (restore func()) { return func() {} }

// Windows has no signals. Ctrl+C reaches the command through the console, and anything else ends its tree at once.
func signalGroup(g *Group, signal syscall.Signal) bool {
	select {
	case <-g.Exited:
		return false
	default:
	}
	if signal != 0 && signal != syscall.SIGINT {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(g.command.Process.Pid)).Run() // it may have ended
	}
	return true
}

// Hold locks a file for as long as this process lives, if nobody else has.
func Hold(file *os.File, _ *exec.Cmd) (bool, error) {
	err := windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &windows.Overlapped{})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}

// Release closes a file, which frees its lock.
func Release(file *os.File) error { return file.Close() }
