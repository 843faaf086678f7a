package rpicam

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"example.org/saccade/internal/tether"
)

// exitWait is how long the program has to release the camera before it is killed.
// It notices an interrupt only when a frame comes, so a stalled one never does.
const exitWait = time.Second

func findProgram() (string, error) {
	for _, name := range []string{"rpicam-vid", "libcamera-vid"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("rpicam-vid is not installed; on a Raspberry Pi, run sudo apt install rpicam-apps")
}

// child is the running program.
type child struct {
	name      string
	output    *os.File
	log       lastWords
	interrupt context.CancelFunc
	exited    chan struct{} // closed once state is set
	state     *os.ProcessState
}

// start runs a program that writes pieces of up to the given number of bytes.
func start(path string, args []string, piece int) (*child, error) {
	name := filepath.Base(path)
	output, input, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("cannot make a pipe for %s (%w); raise the limit on open files", name, err)
	}
	defer input.Close()
	widen(input, piece)

	ctx, interrupt := context.WithCancel(context.Background())
	c := &child{name: name, output: output, interrupt: interrupt, exited: make(chan struct{})}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Stdout, cmd.Stderr = input, &c.log
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = exitWait

	if err := tether.Start(cmd, func(error) { // ProcessState tells the same
		c.state = cmd.ProcessState
		close(c.exited)
	}); err != nil {
		interrupt()
		return nil, errors.Join(fmt.Errorf("cannot run %s (%w); install rpicam-apps again", name, err), output.Close())
	}
	return c, nil
}

// read calls read on the program's output, and breaks it off when ctx ends.
func (c *child) read(ctx context.Context, read func(io.Reader) error) error {
	brokenOff := make(chan struct{})
	keepReading := context.AfterFunc(ctx, func() {
		_ = c.output.SetReadDeadline(time.Now()) // fails only once closed
		close(brokenOff)
	})
	err := read(c.output)
	if !keepReading() {
		<-brokenOff
		_ = c.output.SetReadDeadline(time.Time{})
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fmt.Errorf("%w%s", context.Cause(ctx), c.quote())
	}
	return err
}

// failure explains why the output has ended.
func (c *child) failure() error {
	c.stop()
	return fmt.Errorf("%s ended with %v; check the ribbon cable, and that no other program is using the camera%s", c.name, c.state, c.quote())
}

func (c *child) quote() string {
	if words := c.log.String(); words != "" {
		return fmt.Sprintf(" (%s said %q)", c.name, words)
	}
	return ""
}

// stop returns once the program has gone. It is safe to repeat.
func (c *child) stop() {
	c.interrupt()
	// The program cannot wind up while it is stuck writing a frame.
	go func() { _, _ = io.Copy(io.Discard, c.output) }()
	<-c.exited
	_ = c.output.Close() // nothing was written
}
