// Package child runs programs that must not outlive this one.
package child

import (
	"bytes"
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

// Lines is a writer for a program's output, which passes on each line as it is completed.
type Lines struct {
	Each    func(line string) // without its newline
	pending []byte
}

func (l *Lines) Write(text []byte) (int, error) {
	l.pending = append(l.pending, text...)
	for {
		line, rest, complete := bytes.Cut(l.pending, []byte("\n"))
		if !complete {
			return len(text), nil
		}
		l.Each(string(line))
		l.pending = rest
	}
}
