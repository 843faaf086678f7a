package rpicam

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"example.org/saccade/internal/process/child"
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

// program is a running rpicam-vid.
type program struct {
	*child.Producer
	name string
	log  lastWords
}

func start(path string, args ...string) (_ *program, err error) {
	p := &program{name: filepath.Base(path)}
	if p.Producer, err = child.Produce(exec.Command(path, args...), &p.log); err != nil {
		return nil, fmt.Errorf("cannot run %s (%w); install rpicam-apps again", p.name, err)
	}
	return p, nil
}

// fill is Fill, with the program's last words added to a time-out.
func (p *program) fill(ctx context.Context, buffer []byte) ([]byte, error) {
	buffer, err := p.Fill(ctx, buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w%s", err, p.quote())
	}
	return buffer, err
}

// failure explains why the output has ended.
func (p *program) failure() error {
	state := p.stop()
	return fmt.Errorf("%s ended with %v; check the ribbon cable, and that no other program is using the camera%s", p.name, state, p.quote())
}

func (p *program) stop() *os.ProcessState { return p.Stop(syscall.SIGINT, exitWait) }

func (p *program) quote() string {
	if words := p.log.String(); words != "" {
		return fmt.Sprintf(" (%s said %q)", p.name, words)
	}
	return ""
}
