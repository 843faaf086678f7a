package child

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// logInterval is how often a wait for output makes room in the log, or else the program could block on that.
const logInterval = 500 * time.Millisecond

// Producer is a running program whose output is read, such as a camera's or a decoder's
// frames. It belongs to one goroutine.
type Producer struct {
	cmd *exec.Cmd
	// output is a socket, since the two ends of a pipe spin on its lock while a frame goes through.
	output *os.File
	// log is a pipe that is kept from Go's poller, which would wake a thread for each piece of a line.
	log     int
	logTo   io.Writer
	buffer  []byte
	exited  chan struct{}
	stopped bool
}

// Produce starts a command, and takes over its Stdout and Stderr. The latter is passed
// on to log during Fill and Stop: by their return, all that came before the output.
func Produce(cmd *exec.Cmd, log io.Writer) (*Producer, error) {
	outputEnds, logEnds, err := openStreams()
	if err != nil {
		return nil, err
	}
	stdout, stderr := os.NewFile(uintptr(outputEnds[1]), "stdout"), os.NewFile(uintptr(logEnds[1]), "stderr")
	defer stdout.Close()
	defer stderr.Close()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	p := &Producer{
		cmd: cmd, output: os.NewFile(uintptr(outputEnds[0]), "output"), log: logEnds[0],
		logTo: log, buffer: make([]byte, 1<<14), exited: make(chan struct{}),
	}
	p.wakeIn(logInterval)
	if err := Start(cmd, func(error) { close(p.exited) }); err != nil { // ProcessState tells the same
		return nil, errors.Join(err, p.output.Close(), unix.Close(p.log))
	}
	return p, nil
}

// openStreams returns two pairs of descriptors, of which the first are for reading and do not block.
func openStreams() (output, log [2]int, err error) {
	syscall.ForkLock.RLock() // or another child could inherit them
	defer syscall.ForkLock.RUnlock()
	if output, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0); err != nil {
		return output, log, err
	}
	if err = unix.Pipe(log[:]); err != nil {
		return output, log, errors.Join(err, unix.Close(output[0]), unix.Close(output[1]))
	}
	for _, ends := range [][2]int{output, log} {
		unix.CloseOnExec(ends[0])
		unix.CloseOnExec(ends[1])
		_ = unix.SetNonblock(ends[0], true) // fails only once closed
	}
	_ = unix.SetsockoptInt(output[1], unix.SOL_SOCKET, unix.SO_SNDBUF, 2<<20) // a narrow one is only slower
	widen(log[0])
	return output, log, nil
}

// Fill appends output to buffer until its capacity is reached. It returns what it has so far
// with io.EOF if the output ends, and with context.Cause(ctx) if ctx does.
func (p *Producer) Fill(ctx context.Context, buffer []byte) ([]byte, error) {
	defer context.AfterFunc(ctx, func() { p.wakeIn(0) })()
	for !p.stopped {
		if ctx.Err() != nil {
			return buffer, context.Cause(ctx)
		}
		n, err := io.ReadFull(p.output, buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+n]
		switch flooded := p.passLog(); {
		case err == nil:
			return buffer, nil
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return buffer, io.EOF
		case flooded:
			p.wakeIn(logInterval / 50)
		default:
			p.wakeIn(logInterval)
		}
	}
	return buffer, io.EOF
}

func (p *Producer) wakeIn(d time.Duration) {
	_ = p.output.SetReadDeadline(time.Now().Add(d)) // fails only once closed
}

// passLog reports whether the log had a whole bufferful.
func (p *Producer) passLog() (flooded bool) {
	for {
		n, _ := unix.Read(p.log, p.buffer) // the error is that there is nothing
		if n > 0 {
			_, _ = p.logTo.Write(p.buffer[:n])
		}
		if n < len(p.buffer) {
			return flooded
		}
		flooded = true
	}
}

// Stop sends the program a signal, kills it if it is still there after grace, and tells
// how it ended. Signal 0 only waits. It is safe to repeat.
func (p *Producer) Stop(signal syscall.Signal, grace time.Duration) *os.ProcessState {
	if p.stopped {
		return p.cmd.ProcessState
	}
	_ = p.cmd.Process.Signal(signal) // fails only if it has gone
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = p.cmd.Process.Kill() })
	// It cannot wind up while it is stuck writing a frame.
	var err error
	for unwanted := make([]byte, 0, 1<<16); err == nil; {
		_, err = p.Fill(ctx, unwanted)
	}
	<-p.exited
	p.passLog()
	p.stopped = true
	_, _ = p.output.Close(), unix.Close(p.log) // nothing was written
	return p.cmd.ProcessState
}
