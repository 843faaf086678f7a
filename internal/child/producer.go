package child

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"
)

// Producer is a running program whose output is read, such as a camera's or a decoder's frames.
type Producer struct {
	cmd    *exec.Cmd
	output *os.File
	exited chan struct{}
}

// Produce starts a command, and takes over its Stdout.
func Produce(cmd *exec.Cmd) (*Producer, error) {
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	widen(input)
	cmd.Stdout = input
	cmd.WaitDelay = time.Second // its own children may hold Stderr open
	p := &Producer{cmd: cmd, output: output, exited: make(chan struct{})}
	if err := Start(cmd, func(error) { close(p.exited) }); err != nil { // ProcessState tells the same
		return nil, errors.Join(err, output.Close())
	}
	return p, nil
}

// Fill appends output to buffer until its capacity is reached. It returns what it has so far
// with io.EOF if the output ends, and with context.Cause(ctx) if ctx does.
func (p *Producer) Fill(ctx context.Context, buffer []byte) ([]byte, error) {
	brokenOff := make(chan struct{})
	keepReading := context.AfterFunc(ctx, func() {
		_ = p.output.SetReadDeadline(time.Now()) // fails only once closed
		close(brokenOff)
	})
	n, err := io.ReadFull(p.output, buffer[len(buffer):cap(buffer)])
	if !keepReading() {
		<-brokenOff
		_ = p.output.SetReadDeadline(time.Time{})
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = context.Cause(ctx)
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = io.EOF
	}
	return buffer[:len(buffer)+n], err
}

// Exited is closed once the program has gone, and all that it said has reached its Stderr.
func (p *Producer) Exited() <-chan struct{} { return p.exited }

// Stop interrupts the program, kills it if it is still there after grace, and
// tells how it ended. It is safe to repeat.
func (p *Producer) Stop(grace time.Duration) *os.ProcessState {
	_ = p.cmd.Process.Signal(os.Interrupt) // fails only if it has gone
	defer time.AfterFunc(grace, func() { _ = p.cmd.Process.Kill() }).Stop()
	// It cannot wind up while it is stuck writing a frame.
	go func() { _, _ = io.Copy(io.Discard, p.output) }()
	<-p.exited
	_ = p.output.Close() // nothing was written
	return p.cmd.ProcessState
}
