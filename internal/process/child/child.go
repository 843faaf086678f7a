// Package child runs programs that must not outlive this one.
package child

import (
	"os/exec"
	"runtime"
)

// Start starts a command, and calls ended with the outcome of its Wait.
func Start(cmd *exec.Cmd, ended func(error)) error {
	cmd.SysProcAttr = attributes()
	started := make(chan error)
	go func() {
		// Linux kills the child when the thread that started it ends, so that thread is kept.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			ended(cmd.Wait())
		}
	}()
	return <-started
}
